"""Which models there are, and fetching and building their files."""
