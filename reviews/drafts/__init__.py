"""Turning sources into a first revision, with or without a language model."""
