"""No order gives a name away, and making the handouts leaves the teacher's files alone."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from arena.course.anonymiser import Anonymiser
from arena.ratings.standings import rate
from arena.store.read import open_stored
from tests.helpers import CONFINES, agent_file, command, run

ALIASES = {"ann": "Mole", "bo": "Wren", "cy": "Elk", "di": "Yak", "ed": "Vole", "flo": "Bat"}


@pytest.fixture
def published():
    """The board, and what `flo` sees. The code of `di` and `ed` is broken."""
    for name in ALIASES:
        agent_file(f"class/{name}.py", "return (" if name in ("di", "ed") else "return 0")
    run(["class"], out="out", trust=True)
    with open_stored(Path("out/matches.sqlite")) as stored:
        anonymiser = Anonymiser(stored, rate(stored), ALIASES)
        flo = next(entrant for entrant in stored.entrants if entrant.name == "flo")
        return anonymiser.board(), anonymiser.own(flo, tables=3)


def test_the_boards_lists_are_in_the_order_of_aliases(published):
    board, _ = published
    assert [*board.against] == ["Bat", "Elk", "Mole", "Wren"]
    assert board.excluded == ["Vole", "Yak"]


def test_sample_matches_are_in_the_order_of_aliases(published):
    _, own = published
    met = [{*match.agents} - {"flo"} for kind, match in own.matches if kind == "sample"]
    assert met == [{"Elk"}, {"Mole"}, {"Wren"}]


@pytest.mark.skipif(not CONFINES, reason="this system cannot confine")
def test_a_match_that_is_played_again_for_a_page_is_confined_even_after_a_trusted_run():
    mark = Path("mark").resolve()
    top = f"import contextlib\nwith contextlib.suppress(OSError): open({str(mark)!r}, 'w').close()"
    agent_file("class/ann.py", "return self.rng.randrange(2)", top)
    run(["class", "cycle"], out="out", repetitions=20, trust=True)
    mark.unlink()
    with closing(sqlite3.connect("out/matches.sqlite")) as database, database:
        database.execute("DELETE FROM highlights")  # so the best and the worst are played again
    assert command("grades", "out").status == 0 and not mark.exists()
