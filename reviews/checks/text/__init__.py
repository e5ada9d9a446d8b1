"""Reads English and Chinese wording with no language model and no database. Each finding is a piece of the text."""
