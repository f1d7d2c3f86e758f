"""The browser game: a person against agents, alone or as one of a hall."""
