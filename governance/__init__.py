"""Workspaces, their people and agents, what they may do, and the record of what they did. Every app builds on it."""
