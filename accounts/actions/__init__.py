"""Inviting people, and deciding whose an account is."""
