"""The guarded web server that the browser game and the live contest both build on."""
