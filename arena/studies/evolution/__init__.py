"""Who survives when entrants breed by their scores."""

GENERATIONS, SELECTION = 1000, 1.0  # the defaults, here so that the command imports no more
