"""The first rounds are random, seen by all, and not scored."""

import pytest

import arena
from arena import InputError
from tests.forms import FORMS
from tests.helpers import PENNIES, agent_file, command, config_file, game_of, run


def test_agents_are_asked_and_see_random_moves_that_do_not_count():
    asked = []

    def one(view):
        asked.append(view.round)
        return 1

    seen = arena.match(
        one, "fixed", config={"game": PENNIES, "rounds": 410, "opening": 400, "seed": 1}
    )
    moves = [each["moves"] for each in seen.rounds]
    assert asked == [*range(410)] and moves[400:] == [[1, 0]] * 10
    assert all(70 < moves[:400].count([a, b]) < 130 for a in (0, 1) for b in (0, 1))
    assert seen.scores == seen.raw_scores == [1, 0] and "not scored" in repr(seen)


@pytest.mark.parametrize("form", ["simultaneous-elimination", "duel", "reroll", "own-game"])
def test_a_stored_match_with_an_opening_plays_again(form):
    field = [{"use": "random", "copies": game_of(FORMS[form]).players}]
    results = run(field, FORMS[form], opening=5, rounds=8)
    seen = arena.replay(results, "random-1", worst=True, trust=True)
    points = [sum(each["points"][seat] for each in seen.rounds[5:]) / 3 for seat in (0, 1)]
    assert seen.agrees and not seen.remarks and seen.raw_scores[:2] == pytest.approx(points)


def test_an_illegal_answer_still_forfeits():
    results = run([agent_file("a.py", "return 0 if view.round else 7"), "nash"], opening=3)
    assert results.standings[-1]["forfeits"] == 4


def test_it_is_part_of_the_rules_unless_it_is_zero():
    def messages(**settings):
        return command("run", config_file(["nash", "cycle"], **settings), "--jobs", 1).err

    messages()
    assert "0 to play" in messages(opening=0) and "The rules changed" in messages(opening=1)
    with pytest.raises(InputError, match="opening must be below rounds"):
        run(["nash", "cycle"], opening=20)
