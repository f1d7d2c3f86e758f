"""Plays a list of matches, or one that pauses for a person. It needs no config and no folder."""
