"""The result folder, and the SQLite file that holds every finished match."""
