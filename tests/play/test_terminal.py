import os
import re
import signal
import subprocess

import pytest

from tests.forms import FORMS
from tests.helpers import (
    ARENA,
    MULTIPLES,
    PENNIES,
    agent_file,
    command,
    config_file,
    run,
    write,
)


def play(table, typed, *options):
    return command("play", config_file([], table), *options, typed="\n".join(typed) + "\n")


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_every_game_can_be_played_to_its_end(table):
    done = play(table, ["1", "", "2", "0", "3", "4"] * 200, "--rounds", 4, "--seat", 1, "--seed", 1)
    assert (
        done.status == 0 and "Final score after 4 rounds" in done.out and "forfeit" not in done.out
    )


def test_a_slip_is_asked_again_and_the_score_is_kept():
    done = play(PENNIES, ["7", "x", "", "-1", "1", "0", "1", "q"], "--against", "fixed")
    assert done.out.count("not a legal move") == 4
    assert (
        "Hands: you 1, fixed 0" in done.out
        and "Final score after 3 rounds: you 2, fixed 1" in done.out
    )
    assert "within luck" in done.out


def test_the_default_is_evens_and_odds_against_mentalist_and_input_may_end():
    done = command("play", typed="odds\n3\n")
    assert done.status == 0 and "Calls: you odds, mentalist evens" in done.out
    assert "Final score after 1 round" in done.out


def test_spells_are_typed_and_shown():
    typed = ["0", "illusion 9", "illusion Fixed-1, 2", "0", "split 1", "merge 1", "q"]
    out = play(MULTIPLES | {"magic": {}}, typed, "--against", "fixed").out
    assert out.count("cannot cast that") == 2 and "Spells: you illusion 2 on seat 1" in out
    assert "Hands: you 0, fixed-1 2, fixed-2 0" in out and "Mana: you 1, fixed-1 4" in out


def test_a_spell_that_is_too_dear_is_refused_with_its_cost_and_the_mana_left():
    table = MULTIPLES | {"magic": {"mana": [0, 6, 0], "costs": {"illusion": 5}}}
    typed = ["0", "split 0", "0", "Illusion 0 1", "plant 9 1", "fly 0", "plant 0 1", "q"]
    out = play(table, typed, "--against", "fixed", "--seat", 1).out
    assert "The cost of illusion is 5 mana, and you have 4 left." in out  # 6, less 2 for split
    assert out.count("The cost of") == 1 and out.count("cannot cast that") == 3
    assert "you plant 1 on seat 0" in out


@pytest.mark.parametrize(
    ("names", "offer", "slips"),
    [
        (["1", "2"], "1, 2", ["0"]),
        (["10", "20"], "10, 20", ["0", "1", "2"]),
        (["-1", "0"], "-1, 0", ["1", "-"]),
        (["1", "many"], "1, many", ["0"]),
    ],
)
def test_moves_that_are_named_by_numbers_are_typed_by_name_alone(names, offer, slips):
    table = {"name": "matrix", "payoffs": [[1, 0], [0, 1]], "moves": names}
    out = play(table, [*slips, *names], "--against", "fixed").out
    assert f"Your move ({offer})" in out and out.count("not a legal move") == len(slips)
    assert re.findall(r"Moves: you (.*),", out) == names


def test_who_sits_out_is_told_once_a_round_and_before_any_question():
    table = FORMS["simultaneous-elimination"]
    out = play(table, ["0"] * 60, "--against", "random", "--rounds", 20, "--seed", 1).out
    rounds = [text.splitlines() for text in out.split("\nRound ") if "Sitting out" in text]
    assert any("Your move" in line for lines in rounds for line in lines)
    for lines in rounds:
        assert [n for n, line in enumerate(lines) if "Sitting out" in line] == [1]


def test_a_games_own_names_do_not_clash_with_those_of_a_replay():
    write(
        "ante.py",
        """
        from arena import Game, Outcome

        class Ante(Game):
            players = moves = 2

            def play(self, state, dealer):
                moves = dealer.ask("act").chosen
                total = moves.sum(axis=0)
                return state, Outcome(moves, 1.0 * moves, {"round": total, "total": total})
        """,
    )
    run(["random", "fixed"], {"name": "ante.py"}, out="out")
    lines = command("replay", "out", "fixed").out.splitlines()
    headings = re.split(r"  +", next(line for line in lines if line.startswith("round")))
    assert headings == ["round", "game's round", "total", "moves", "points", "points so far"]


def test_the_machine_has_moved_before_the_person_is_asked(monkeypatch):
    events = []

    def act(self, view):
        events.append("machine")
        return view.legal

    monkeypatch.setattr("arena_agents.uniform.Uniform.act", act)
    monkeypatch.setattr("builtins.input", lambda prompt: events.append("person") or "0")
    monkeypatch.setattr("arena.matches.setup.MatchSetup.prepared_for", lambda setup, _: setup)
    for seat in (0, 1):
        play(PENNIES, [], "--against", "random", "--rounds", 3, "--seat", seat)
    assert events == ["machine", "person"] * 6


def test_a_hand_counts_towards_a_habit_whatever_spells_did_to_it():
    table = {"name": "evens-and-odds", "calls": "assigned", "magic": {"mana": [0, 10]}}
    out = play(table, ["1"] * 20, "--against", "random", "--rounds", 20, "--seed", 1).out
    assert "habit: you played 1 in 20 of 20 rounds. Chance would give about 10." in out


def test_a_habit_is_punished_and_named():
    out = play(PENNIES, ["0", "1"] * 30, "--rounds", 60, "--seed", 1).out
    assert "worse than luck explains" in out and "habit: you switched in 59 of 59 rounds" in out


def test_a_submission_can_be_faced_and_a_broken_one_is_named():
    assert (
        "Hands: you 0, mine 1"
        in play(PENNIES, ["0"], "--against", agent_file("mine.py", "return 1")).out
    )
    out = play(PENNIES, ["0"], "--against", agent_file("mine.py", "return 5")).out
    assert re.search(r"mine forfeits.*: round 1 \(`view.round` is 0\), ", out)
    done = play(PENNIES, ["0"], "--against", agent_file("mine.py", top="1 / 0"))
    assert done.status == 2 and "mine.py line 2" in done.err


@pytest.mark.parametrize("fault", ["1 / 0", "os._exit(1)"])
def test_a_stand_in_scores_under_its_own_name(fault):
    bot = agent_file("bot.py", f"return {fault} if view.round else 1", top="import os")
    out = play(PENNIES, ["0", "0"], "--against", bot, "--rounds", 2).out
    first, second = out.split("bot forfeits")
    assert "Hands: you 0, bot 1" in first and "Round 2" not in first
    assert "Hands: you 0, stand-in for bot" in second and ", bot " not in second


@pytest.mark.posix
def test_ctrl_c_ends_with_the_score():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*ARENA, "play", config_file([])], **pipes) as game:
        game.stdin.write("1\n")
        game.stdin.flush()
        next(line for line in game.stdout if line.startswith("Round 2"))
        os.kill(game.pid, signal.SIGINT)
        assert "Final score after 1 round" in game.stdout.read() and game.wait() == 130
