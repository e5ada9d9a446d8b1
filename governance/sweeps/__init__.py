"""The sweep runner. It knows no rule itself: each app declares its own in `sweeps.py`."""
