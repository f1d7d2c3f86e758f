"""A person against agents: at the terminal, in a browser, or as one of a hall."""
