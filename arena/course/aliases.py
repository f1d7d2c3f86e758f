"""Draws the names under which entrants are shown to others."""

import json
import secrets
import sqlite3
from collections.abc import Container, Iterable, Mapping

from arena.store.database import read_meta

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # with no vowel, an alias spells nobody's name


def new_alias(taken: Container[str]) -> str:
    """Draw a random alias that is not `taken`. It reveals nothing about the real name."""
    while (alias := "Player " + "".join(secrets.choice(LETTERS) for _ in range(4))) in taken:
        pass
    return alias


def aliases_for(
    database: sqlite3.Connection, names: Iterable[str], given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Return the aliases by name, drawing any that are neither stored nor `given`.

    All are stored.
    """
    stored = read_meta(database).get("aliases", {})
    aliases: dict[str, str] = {**stored, **(given or {})}
    taken = {*aliases.values()}
    for name in names:
        if name not in aliases:
            aliases[name] = new_alias(taken)
            taken.add(aliases[name])
    if aliases != stored:
        with database:
            database.execute("REPLACE INTO meta VALUES ('aliases', ?)", (json.dumps(aliases),))
    return aliases
