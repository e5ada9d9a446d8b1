"""Bringing files in: `formats` reads them, `plans` says what each thing would become, and `actions.apply` does it."""
