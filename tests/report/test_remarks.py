"""What bears on a leaderboard is said in the terminal, on the page and in leaderboard.json."""

import html
import json
from pathlib import Path

from arena.ratings.standings import rate
from arena.report.files import write_files
from arena.store.read import open_stored
from tests.helpers import agent_file, run


def shown(change=lambda stored: None):
    """The text that people read, in both forms, and the JSON."""
    with open_stored(Path("out/matches.sqlite")) as stored:
        change(stored)
        results = write_files(Path("out"), stored, rate(stored), with_page=True)
    page = html.unescape(Path("out/report.html").read_text(encoding="utf-8"))
    return [str(results), page], json.loads(Path("out/leaderboard.json").read_bytes())


def test_an_opponent_that_forfeits_against_one_challenger_is_named_with_it():
    act = "assert not any(sum(past.moves) for past in view.history)\nreturn 0"
    field = [{"use": "fixed", "name": f"plays {move}", "params": {"move": move}} for move in (0, 1)]
    challengers = [entry["name"] for entry in field]
    run([*field, agent_file("quitter.py", act)], challengers=challengers, trust=True, out="out")
    texts, document = shown()
    remark = "quitter, who is not ranked, forfeited 4 matches (4 against plays 1)"
    assert all(remark in text for text in texts)
    assert document["forfeits"] == [{"agent": "quitter", "matches": 4, "against": {"plays 1": 4}}]


def test_a_caveat_and_an_unsolved_game_are_told_everywhere():
    def change(stored):
        stored.game["unsolved"] = True
        vars(stored.playing[0])["caveat"] = "reads the clock"

    run(["cycle", "random"], out="out")
    remarks = ["Warning: cycle reads the clock.", "the house learners play it at random"]
    texts, document = shown()
    assert not any(remark in text for remark in remarks for text in texts)
    assert (document["caveats"], document["unsolved"]) == ({}, False)
    texts, document = shown(change)
    assert all(remark in text for remark in remarks for text in texts)
    assert (document["caveats"], document["unsolved"]) == ({"cycle": "reads the clock"}, True)
