"""Locks, transactions and prepared statements."""
