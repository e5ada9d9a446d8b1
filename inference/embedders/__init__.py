"""Turning texts into vectors, in this process or at an endpoint."""
