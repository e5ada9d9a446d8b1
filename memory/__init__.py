"""Private memories, and the sessions that they are captured from."""
