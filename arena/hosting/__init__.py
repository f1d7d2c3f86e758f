"""Loads agents' code, and keeps each submission's matches from affecting each other."""
