"""Triggers at a tool call. `actions`, `cues` and `matches` run for every call, so they import next to nothing."""
