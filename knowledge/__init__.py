"""What the team knows: collections of entries, each a line of immutable, signed versions with an expiry."""
