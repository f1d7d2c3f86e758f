"""Plays one batch of matches in lock-step, asking each entrant once for all of its rows."""
