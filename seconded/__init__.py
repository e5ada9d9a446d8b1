"""Wiring: settings, URLs, Celery and the server's commands. The public Python API is `seconded_client`."""
