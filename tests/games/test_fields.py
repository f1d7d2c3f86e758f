"""Games describe their fields, and a user's game may call its own anything."""

from collections import defaultdict

import numpy as np
import pytest

import arena
from arena.config.load import Config
from arena.engine.game_fields import infer_fields
from tests.forms import FORMS
from tests.helpers import agent_file, by_name, command, config_file, game_of, play, run, write
from tests.report.reels import reel_of

GAME = """
    import numpy as np
    from arena import Field, Game, Outcome

    class Mine(Game):
        players, moves, fields, solve = 2, 2, "the author's own", "as is this"

        def play(self, state, dealer):
            public = {{{name!r}: np.full(dealer.matches, 70 + dealer.round)}}
            moves = dealer.ask("act", public=public).chosen
            return state, Outcome(moves, 1.0 * moves, public)

        def describe_fields(self):
            return {fields}
    """
TAKEN = ["round", "seat", "legal", "history", "active", "players", "class"]
OTHERS = ["total", "chips", "calls", "casts", "playing", "first", "count", "_mine", "my field"]


def own_game(name, fields="[]"):
    return {"name": write("game.py", GAME.format(name=name, fields=fields))}


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_the_description_agrees_with_what_is_shown(table):
    rules, silent = Config({"game": table}).rules, game_of(table)
    silent.describe_fields = list  # or the inference would copy from the description

    def layouts(fields):
        return {(f.name, f.by_seat, f.shape, f.kind, f.in_view, f.in_round) for f in fields}

    assert layouts(rules.fields) == layouts(infer_fields(silent))


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_views_and_rounds_keep_to_the_described_ranges(table):
    rules, shown = Config({"game": table}).rules, defaultdict(list)

    class Watcher(arena.BatchAgent):
        def act(self, view):
            for field in rules.fields:
                if field.in_view and hasattr(view, field.name):
                    shown[field.name] += getattr(view, field.name)[view.active].ravel().tolist()
            return view.legal

        call = cast = act

    rounds = play(rules.game, [Watcher] * rules.game.players, rounds=20).replays
    for field in rules.fields:
        assert bool(shown[field.name]) == field.in_view
        values = shown[field.name] + (rounds[field.name].ravel().tolist() if field.in_round else [])
        assert field.low <= min(values) and (field.high is None or max(values) <= field.high)


@pytest.mark.parametrize("name", TAKEN + OTHERS)
def test_any_name_works_in_views_prompts_and_replays(name):
    seen = f"getattr(view, {name + '_' * (name in TAKEN)!r})"
    reader = agent_file("reader.py", f"return int({seen} == 70 + view.round)")
    config = config_file([reader, "fixed"], own_game(name), rounds=3)
    assert by_name(arena.run(config, jobs=1, out="out"))["reader"]["score"] == 1
    last = command("replay", "out", "reader").out.splitlines()[-1].split()
    assert last[:2] == ["3", "72"] and "3" in last[-3:]
    assert reel_of("out/report.html")["columns"][f"field {name}"]["values"] == ["70", "71", "72"]
    done = command("play", config, "--against", "fixed", typed="1\n1\n1\n")
    assert done.out.count(f"{name.capitalize()}: 71.") == 2 and "you 3, fixed 0" in done.out


def test_a_game_may_name_its_values():
    fields = "[Field('sky', 70, 72, labels=['?'] * 70 + ['sun', 'rain', 'snow'], title='Weather')]"
    config = config_file(["fixed", "cycle"], own_game("sky", fields), rounds=3)
    assert "Weather: rain." in command("play", config, typed="1\n1\n").out
    command("run", config)
    assert "snow" in command("replay", "results/t", "fixed").out


def test_a_game_registers_its_own_solver():
    solver = """
    import arena

    class Ones(arena.BatchAgent):
        def act(self, view):
            return np.ones(view.rows)

    @arena.register_solver(Mine)
    def solve(game):
        return Ones()
    """
    table = own_game("x", "[]\n" + solver)
    assert np.allclose(arena.solve({"game": table})["values"], 1)
    assert by_name(run(["nash", "fixed"], table, jobs=2, repetitions=600))["nash"]["score"] == 1
