"""matches.sqlite: its format, and opening it safely. docs/results.md describes the tables."""

import io
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.engine.details import Details
from arena.errors import InputError
from arena.games.field import Field
from arena.store import damage
from arena.text import one_line

FILE = "matches.sqlite"
FORMAT = 2
APPLICATION_ID = 0x41524E41  # "ARNA"
FRESH_IMPORTS = 4  # as an entrant's `apart`: each of its matches played as if freshly imported
END_CHUNK = "~"  # starts a log's `chunk` if the log is of an error in `match_over`
SAME_DRAWS = ["same_draws", True]  # among the `rules`, if the challengers shared their luck
DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
# Scores, rounds and files have checksums of their own.
SUMMED = ("entrants", "logs", "tables", "sittings")

FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, source_hash TEXT NOT NULL, params TEXT NOT NULL,
    isolated INTEGER NOT NULL, use TEXT, likeness TEXT, current INTEGER, limits TEXT, reason TEXT,
    UNIQUE (name, source_hash, params, isolated));
CREATE TABLE logs (
    entrant INTEGER, chunk TEXT, text TEXT NOT NULL, PRIMARY KEY (entrant, chunk));
CREATE TABLE tables (id INTEGER PRIMARY KEY, entrants TEXT NOT NULL UNIQUE, current INTEGER);
CREATE TABLE sittings (
    table_id INTEGER, repetition INTEGER, neutralised INTEGER, curves BLOB NOT NULL,
    PRIMARY KEY (table_id, repetition)) WITHOUT ROWID;
CREATE TABLE scores (
    table_id INTEGER, repetition INTEGER, rotation INTEGER, seat INTEGER,
    entrant INTEGER NOT NULL, score REAL NOT NULL, raw_score REAL NOT NULL,
    forfeit INTEGER NOT NULL, PRIMARY KEY (table_id, repetition, rotation, seat)) WITHOUT ROWID;
CREATE TABLE replays (table_id INTEGER PRIMARY KEY, rounds BLOB NOT NULL);
"""
TO_FORMAT_2 = """
ALTER TABLE entrants ADD apart INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entrants ADD caveat TEXT NOT NULL DEFAULT '';
ALTER TABLE entrants ADD code TEXT;
ALTER TABLE tables ADD repetitions INTEGER;
ALTER TABLE sittings ADD checksum INTEGER;
CREATE TABLE files (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE highlights (
    table_id INTEGER, repetition INTEGER, rotation INTEGER, rounds BLOB NOT NULL,
    PRIMARY KEY (table_id, repetition, rotation));
PRAGMA user_version = 2;
"""


@contextmanager
def connect(
    path: Path, create: bool = False, thorough: bool = True
) -> Iterator[sqlite3.Connection]:
    """Open the store at `path`. Any database error becomes an `InputError` with a clear message."""
    try:
        if create:
            # Built aside and moved in, so that a store is never half made.
            draft = path.with_name(f".{path.name}.new")
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as database:
                database.executescript(f"BEGIN; {FORMAT_1} {TO_FORMAT_2} COMMIT;")
            draft.replace(path)
        with closing(sqlite3.connect(path, timeout=30)) as database:
            _check(database, path, thorough)
            yield database
            if database.total_changes and format_of(database) == FORMAT:
                damage.store_checksum(database, SUMMED)
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(DISK_ERRORS):
            raise InputError(
                f"cannot write {path} ({error}). Finished matches are safe. "
                "Free some space or mend the permissions, then run the same command."
            ) from None
        if name.startswith("SQLITE_BUSY"):
            raise InputError(f"{path} is in use by another program. Close that.") from None
        raise InputError(
            f"{path} is damaged ({one_line(str(error))}). Restore a copy, or run with --fresh, "
            "which sets it aside and starts again."
        ) from None


def _check(database: sqlite3.Connection, path: Path, thorough: bool) -> None:
    (application,) = database.execute("PRAGMA application_id").fetchone()
    version = format_of(database)
    if application == APPLICATION_ID and version > FORMAT:
        raise InputError(
            f"{path} has format {version}, from a newer Arena; this one reads format {FORMAT}. "
            "Upgrade Arena, or use another --out."
        )
    if application != APPLICATION_ID or version < 1:
        raise sqlite3.DatabaseError("it is not an Arena store")
    if thorough:
        damage.check_structure(database, FORMAT_1 + TO_FORMAT_2 * (version > 1))
        damage.check_checksum(database, SUMMED)


def format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def checksums(entrant: Array, score: Floats, raw_score: Floats, forfeit: Array) -> Ints:
    """Return each sitting's checksum, from arrays of (sittings, rotations, seats).

    Any one changed bit changes it.
    """
    # SQLite does not keep the sign of a zero.
    columns = [entrant, (score + 0.0).view(np.int64), (raw_score + 0.0).view(np.int64), forfeit]
    words = np.stack(columns, axis=-1).astype(np.int64).reshape(len(score), -1)
    halves = words.view("<u4")
    weights = np.arange(1, 2 * halves.shape[1], 2, dtype=np.uint32)
    return np.asarray((halves * weights).sum(axis=1, dtype=np.uint32), np.int64)


def read_meta(database: sqlite3.Connection) -> dict[str, Any]:
    """Return the stored settings, which are empty until a tournament has been entered."""
    try:
        meta = {key: json.loads(value) for key, value in database.execute("SELECT * FROM meta")}
        if meta:
            _check_meta(meta)
    except (ValueError, TypeError, AttributeError):  # which covers a message that is no UTF-8
        raise sqlite3.DatabaseError("its settings cannot be read") from None
    return meta


def _check_meta(meta: dict[str, Any]) -> None:
    """Check the settings against each other, since a store may have no checksum."""
    damage.check_keys(meta, "config rules game versions seed secret draw")
    config, game = meta["config"], meta["game"]
    damage.check_keys(
        config,
        "rounds repetitions max_tables challengers game limits",
        "opening noise end_chance self_play settle max_repetitions house_imports packages",
    )
    damage.check_keys(config["limits"], "move_ms hang_s memory_mb")
    damage.check_keys(
        game,
        "name players rules total pure_chance",
        "lowest highest fields shown unsolved approximate",
    )
    damage.check_keys(meta["draw"], "field seats max_tables groups", "pods")
    if meta.get("settling"):
        damage.check_keys(meta["settling"], "number", "settled")
    for described in game.get("fields", ()):
        damage.check_keys(described, "name in_round", " ".join(f.name for f in fields(Field)))
    _, options, _, rounds, *conditions = json.loads(meta["rules"])
    stated = {"game": options, "rounds": rounds, **dict(conditions)}
    stated.pop("self_play", None)  # evolution adds that to the rules of a store that it copies
    stated.pop("same_draws", None)  # it follows from the entrants
    if any(config.get(key) != value for key, value in stated.items()):
        raise sqlite3.DatabaseError("its config and its rules disagree")
    if min(config["repetitions"], config["max_tables"], *config["limits"].values()) <= 0:
        raise sqlite3.DatabaseError("its config holds a number that is too low")


def pack_rounds(rounds: Array, details: Details) -> bytes:
    """Compress a match's records, and after them its details, into the bytes that are stored."""
    buffer = io.BytesIO()
    np.save(buffer, rounds, allow_pickle=False)
    if arrays := {name: array for name, array in details._asdict().items() if array is not None}:
        shapes = json.dumps({name: array.shape for name, array in arrays.items()})
        buffer.write(f"{shapes}\n".encode())
        buffer.writelines(array.astype("<i4").tobytes() for array in arrays.values())
    return zlib.compress(buffer.getvalue(), 3)


_layouts: dict[bytes, tuple[np.dtype[Any], int]] = {}


def unpack_rounds(packed: bytes) -> tuple[Array, Details]:
    try:
        data = zlib.decompress(packed)
        header = data[: data.index(b"\n", 12) + 1]  # it is padded, and ends its line
        if header not in _layouts:  # matches of one length have the same one, which is slow to read
            first = np.load(io.BytesIO(data), allow_pickle=False)
            _layouts[header] = first.dtype, len(first)
        rounds = np.frombuffer(data, *_layouts[header], offset=len(header))
        return rounds, _unpack_details(data[len(header) + rounds.nbytes :])
    except (zlib.error, ValueError, TypeError):
        raise sqlite3.DatabaseError("a stored match cannot be read") from None


def _unpack_details(data: bytes) -> Details:
    if not data:
        return Details()
    shapes, _, rest = data.partition(b"\n")
    numbers, arrays = np.frombuffer(rest, "<i4"), dict[str, Array]()
    for name, shape in json.loads(shapes).items():
        arrays[name], numbers = numbers[: prod(shape)].reshape(shape), numbers[prod(shape) :]
    return Details(**arrays)
