"""The browser game and the live contest, on one guarded server."""
