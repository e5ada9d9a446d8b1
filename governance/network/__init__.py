"""Talking to what is outside this process: Redis, the mail server, and addresses that admins choose."""
