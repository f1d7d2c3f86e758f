"""Questions about agents and people, one to a module."""
