"""Snapshots and restores. They know no table themselves: each app declares its own in `snapshots.py`."""
