"""Chunks that are played as one batch give what they give singly."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from arena.tournament import joining
from arena.tournament.tasks import ChunkTask
from tests.helpers import agent_file, leaderboards, run, write

BATCHED = """
    import numpy as np
    from arena import BatchAgent

    class Rows(BatchAgent):
        def act(self, view):
            assert view.rows <= 512
            return np.zeros(view.rows)
"""


@pytest.fixture
def batches(monkeypatch):
    """How many chunks each batch held. Any agent counts as quick, however busy the machine is."""
    held, play = [], ChunkTask.play

    def noting(self, sandbox, sizes, *rest):
        held.append(len(sizes))
        return play(self, sandbox, sizes, *rest)

    monkeypatch.setattr(ChunkTask, "play", noting)
    monkeypatch.setattr(joining, "QUICK_MS", 1e9)
    return held


def stored(folder):
    with closing(sqlite3.connect(Path(folder, "matches.sqlite"))) as database:
        tables = ("scores", "sittings", "replays", "highlights")
        rows = [sorted(database.execute(f"SELECT * FROM {table}")) for table in tables]
    return rows, leaderboards(folder), [log.read_text() for log in Path(folder).glob("logs/*")]


@pytest.mark.parametrize(
    ("act", "init", "expected"),
    [
        ("return self.rng.randrange(2)", "pass", [4]),
        ("return 0", "pass", [4]),
        ("return 1 / self.lucky > 0", "self.lucky = self.rng.randrange(150)", [4, 1, 1, 1, 1]),
        pytest.param(
            "return 0", "self.table = b'x' * 100_000", [4, 1, 1, 1, 1], marks=pytest.mark.posix
        ),
    ],
    ids=["draws", "ties in every match", "forfeits now and then", "fits only its usual rows"],
)
def test_the_result_is_that_of_the_single_chunks(act, init, expected, batches, monkeypatch):
    field = [agent_file("bot.py", act, init=init), "cycle"]
    settings = {"rounds": 4, "repetitions": 900, "limits": {"memory_mb": 128}}
    assert not run(field, out="joined", **settings).excluded
    assert batches == expected
    monkeypatch.setattr(joining, "MOST_JOINED", 1)
    run(field, out="single", **settings)
    assert batches[len(expected) :] == [1] * 4 and stored("joined") == stored("single")


def test_a_batch_agent_never_gets_more_than_its_512_rows(batches):
    results = run([write("rows.py", BATCHED), "random"], rounds=4, repetitions=900)
    assert batches == [1] * 4 and not results.faults
