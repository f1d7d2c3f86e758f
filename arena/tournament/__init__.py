"""Chooses a tournament's matches, plays them on workers, and resumes where it left off."""
