"""Seats a person at a table, for `arena play`."""
