"""What is kept from sessions, by each road."""
