"""Comparing texts: are they on the same matter, a repeat, or in conflict?"""
