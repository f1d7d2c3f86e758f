"""The Python entry points, which the commands call too. Each module imports only what it needs."""
