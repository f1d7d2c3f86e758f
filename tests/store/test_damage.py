"""A flipped bit is reported as damage or does no harm, and a contest's disk must be fit for it."""

import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import arena
from arena import InputError
from arena.contest.store import ContestStore
from tests.helpers import ROOT, command, config_file, run, write

FIXTURES = ROOT / "tests" / "fixtures"
STORE, CONTEST = Path("out/matches.sqlite"), Path("out/contest.sqlite")
SCHEMA = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL"


def outcomes(path, query, read, flips):
    """Flip one bit at a time in the texts that `query` gives, and count what `read` makes of it."""
    with closing(sqlite3.connect(path)) as database:
        texts = [text for (text,) in database.execute(f"SELECT CAST(t AS BLOB) FROM ({query})")]
    whole, right, luck, seen = path.read_bytes(), read(), random.Random(0), Counter()
    spots = [at + n for text in texts if (at := whole.find(text)) > 0 for n in range(len(text))]
    for spot in luck.choices(spots, k=flips):
        flipped = bytearray(whole)
        flipped[spot] ^= 1 << luck.randrange(8)
        path.write_bytes(flipped)
        try:
            seen["harmless" if read() == right else "silent"] += 1
        except InputError as error:
            seen["damaged" if "is damaged" in str(error) else str(error)] += 1
    assert seen.pop("damaged") > flips / 4  # the rest hit stale copies, which SQLite may leave
    return seen.keys() - {"harmless"}


def texts(*queries):
    return f"WITH texts(t) AS ({' UNION ALL '.join(queries)}) SELECT t FROM texts"


def result():
    results = arena.load("out")
    return results.standings, results.excluded, str(results)


def contest():
    with (store := ContestStore(CONTEST)).kept_open(), store.reading() as records:
        uploads = [(each, records.data(each.id)) for each in records.versions()]
        return records.students(), uploads, records.get("board"), records.get("organiser")


def test_no_flipped_bit_changes_a_result_that_has_a_checksum():
    run(["markov", "cycle", "fixed"], out="out", title="Autumn")
    query = texts(SCHEMA, "SELECT value FROM meta", "SELECT curves FROM sittings")

    def read():
        with closing(sqlite3.connect(STORE)) as database:
            return result(), database.execute("SELECT * FROM meta, sittings").fetchall()

    assert not outcomes(STORE, query, read, 150)


@pytest.mark.parametrize("fixture", ["format_1", "format_2"])
def test_a_store_without_a_checksum_is_checked_against_itself(fixture):
    shutil.copytree(FIXTURES / fixture, "out")
    query = texts(SCHEMA, "SELECT key || value FROM meta WHERE key IN ('config', 'rules')")
    assert not outcomes(STORE, query, lambda: arena.load("out").standings, 150)


@pytest.mark.parametrize("was_stopped", [False, True])
def test_a_flipped_bit_in_a_contest(was_stopped):
    shutil.copytree(FIXTURES / "contest_1", "out")
    rows = ["SELECT value FROM meta", "SELECT token FROM students", "SELECT data FROM files"]
    if was_stopped:
        contest()
    assert not outcomes(CONTEST, texts(SCHEMA, *rows * was_stopped), contest, 60)


@pytest.mark.parametrize("whole, flipped", [(b'"rounds"', b'"roundr"'), (b"NULL,", b"N\xd5LL,")])
def test_every_command_says_that_the_store_is_damaged(whole, flipped):
    shutil.copytree(FIXTURES / "format_2", "out")
    STORE.write_bytes(STORE.read_bytes().replace(whole, flipped, 1))
    readers = ["report out", "report out --public", "grades out", "audit out", "replay out cycle"]
    for line in [*readers, *(f"{each} out/config.toml --out out" for each in ("run", "evolve"))]:
        done = command(*line.split())
        assert done.status == 2 and "matches.sqlite is damaged" in done.err, line


def test_an_edit_through_sql_is_no_damage():
    run(["markov", "cycle"], out="out")
    with closing(sqlite3.connect(STORE)) as database, database:
        database.execute("CREATE VIEW mine AS SELECT name FROM entrants")
        database.execute("UPDATE entrants SET name = 'wheel' WHERE name = 'cycle'")
    assert {each["agent"] for each in arena.load("out").standings} == {"markov", "wheel"}


@pytest.mark.posix
def test_a_contest_is_refused_where_sqlite_cannot_keep_its_log(monkeypatch):
    def without_shared_memory(connect, path, **options):
        return connect(f"file:{path}?vfs=unix-dotfile", uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", partial(without_shared_memory, sqlite3.connect))
    monkeypatch.setattr("arena.web.server.server_of", lambda app: pytest.fail("it serves"))
    roster = write("class.csv", "id,name\n1,Ann")
    done = command("serve", config_file(["fixed"], seed=None, roster=roster), "--port", 0)
    assert done.status == 2 and "on a local disk" in done.err and "write-ahead" in done.err
