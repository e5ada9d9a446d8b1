"""Dify's external knowledge API, under /compat/dify."""
