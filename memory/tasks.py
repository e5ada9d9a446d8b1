from memory.actions import capture, clear_echoes, erase

# These register their jobs as they load.
__all__ = ["capture", "clear_echoes", "erase"]
