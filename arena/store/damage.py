"""Finds damage in a result's store or a contest's, and raises it as `sqlite3.DatabaseError`.

SQLite checks its own structure, but not what the rows hold. So a writer that has finished leaves a
checksum of them in `meta`. Triggers delete it at any later change, whichever program makes that,
so a checksum that does not match can only mean damage.
"""

import marshal
import sqlite3
import zlib
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from functools import cache
from typing import Any

CHECKSUM = "checksum"
_TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table'"
_COLUMNS = "SELECT * FROM pragma_table_info(?)"


def check_structure(database: sqlite3.Connection, schema: str) -> None:
    """Check the pages, the indexes, and that each table of the script `schema` is as it says."""
    try:
        (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        for table, columns in _tables_of(schema).items():
            if database.execute(_COLUMNS, (table,)).fetchall() != columns:
                raise sqlite3.DatabaseError(f"the columns of {table} have changed")
            for _, column, kind, *_ in columns:
                wrong = f"SELECT 1 FROM {table} WHERE typeof({column}) NOT IN ('text', 'null')"
                if kind == "TEXT" and database.execute(wrong).fetchone():
                    raise sqlite3.DatabaseError(f"a {column} in {table} is not text")
    except UnicodeDecodeError:  # SQLite's own message quotes the damaged bytes
        raise sqlite3.DatabaseError("its tables cannot be read") from None


def store_checksum(database: sqlite3.Connection, tables: Collection[str]) -> None:
    """Leave a checksum of `meta` and `tables`. On a full disk the file goes without one."""
    with suppress(sqlite3.OperationalError):
        database.execute("BEGIN IMMEDIATE")
        with database:
            for table in ("meta", *tables):
                for change in ("insert", "update", "delete"):
                    database.execute(
                        f"CREATE TRIGGER IF NOT EXISTS {CHECKSUM}_{table}_{change} "
                        f"BEFORE {change} ON {table} "
                        f"BEGIN DELETE FROM meta WHERE key = '{CHECKSUM}'; END"
                    )
            row = CHECKSUM, _checksum(database, tables)
            database.execute("REPLACE INTO meta VALUES (?, ?)", row)


def check_checksum(database: sqlite3.Connection, tables: Collection[str]) -> None:
    """Check what `store_checksum` left, if that is still there."""
    database.execute("BEGIN")  # so that a writer cannot come between the reads
    with database:
        stored = database.execute("SELECT value FROM meta WHERE key = ?", (CHECKSUM,)).fetchone()
        if stored and stored[0] != _checksum(database, tables):
            raise sqlite3.DatabaseError("its contents do not match their checksum")


def check_keys(found: Mapping[str, Any], required: str, optional: str = "") -> None:
    """Check that no required key is missing, and that no optional one has a letter changed."""
    if missing := {*required.split()} - found.keys():
        raise sqlite3.DatabaseError(f"its settings lack {min(missing)}")
    known = {*required.split(), *optional.split()}
    for absent in known - found.keys():
        for key in found.keys() - known:
            if len(key) == len(absent) and sum(map(str.__ne__, key, absent)) == 1:
                raise sqlite3.DatabaseError(f"its settings lack {absent}")


@cache
def _tables_of(schema: str) -> dict[str, list[Any]]:
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(schema)
        names = model.execute(_TABLES).fetchall()
        return {name: model.execute(_COLUMNS, (name,)).fetchall() for (name,) in names}


def _checksum(database: sqlite3.Connection, tables: Collection[str]) -> str:
    triggers = f"SELECT sql FROM sqlite_schema WHERE name LIKE '{CHECKSUM}%' ORDER BY name"
    settings = f"SELECT * FROM meta WHERE key != '{CHECKSUM}' ORDER BY key"
    total = 0
    for query in (triggers, settings, *(f"SELECT * FROM {table}" for table in tables)):
        for row in database.execute(query):
            # Version 2 gives equal bytes for equal values, and is faster than repr or JSON.
            total = zlib.crc32(marshal.dumps(row, 2), total)
    return str(total)
