"""Putting Seconded into an agent's own config files, and taking it out again."""
