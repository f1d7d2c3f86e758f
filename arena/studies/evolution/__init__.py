"""Who survives when entrants breed by their scores."""
