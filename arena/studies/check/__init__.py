"""`arena check`: an author's test of an agent, as a tournament would run it."""
