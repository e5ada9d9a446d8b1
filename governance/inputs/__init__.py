"""Checking and cleaning what users send."""
