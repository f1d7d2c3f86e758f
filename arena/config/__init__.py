"""Turns a TOML file or a dict into a match set-up, entrants and a schedule's options."""
