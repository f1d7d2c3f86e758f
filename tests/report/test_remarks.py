"""What bears on a leaderboard is said in the terminal, on the page and in leaderboard.json."""

import html
import json
from pathlib import Path

import pytest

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


def test_multiples_with_the_default_stones_says_that_even_play_neutralises_it():
    source = agent_file("even.py", "return random.choice(view.legal)", top="import random")
    run([source, "mentalist", "fixed"], {"name": "multiples"}, repetitions=10, out="out")
    for text in shown()[0]:
        assert "Even play neutralises this game" in text and "max_stones = 3 it would not" in text
        assert "they may well be equal" in text and "would settle" not in text


@pytest.mark.parametrize(("name", "players"), [("multiples", 4), ("evens-and-odds", 3)])
def test_even_play_is_remarked_on_just_where_it_neutralises_the_table(name, players):
    field = ["random", {"use": "fixed", "copies": players - 1}]
    for stones in (2, 3, 4):
        game = {"name": name, "players": players, "max_stones": stones}
        text = str(run(field, game, rounds=2))
        assert ("Even play neutralises" in text) == (stones == 3)
    assert "Even play" not in str(run(field, game | {"max_stones": 3, "magic": True}, rounds=2))


def test_a_graded_run_does_not_remark_on_ranks():
    field = [{"use": "fixed", "name": name} for name in "ab"] + ["cycle"]
    assert "told apart" in str(run(field, challengers=["a", "b"]))
    graded = run(field, challengers=["a", "b"], grades={"scale": {"markov": 100}})
    assert "told apart" not in str(graded)
