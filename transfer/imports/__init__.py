"""Bringing files in: `formats` reads them, `planning` says what each thing would become, and `applying` does it."""
