"""Builds the view that follows some given rounds, for an author's unit tests."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from arena.agent import Agent
from arena.config.load import config_or_default
from arena.config.settings import ConfigSource
from arena.engine.batch import Batch
from arena.engine.players.player import Seats, StopRun
from arena.engine.seeds import Match
from arena.errors import InputError, require_range, suggest
from arena.hosting.pickled_game import blame_the_rules
from arena.hosting.trusted import seat_class
from arena.text import round_name
from arena.view import View

METHODS = {"moves": "act", "calls": "call", "casts": "cast"}


class _Reached(StopRun):
    """Carries the wanted view out of the match."""


def view_after(config: ConfigSource | None, moves: Iterable[Any], seat: int = 0) -> View:
    """Return the view that `act` gets after these rounds, each a list of the moves by seat.

    Calls are the first legal ones, and nobody casts. To choose those too, give a round as a dict
    with `moves`, `calls` and `casts`.
    """
    setup, rounds = config_or_default(config).setup, [*moves]
    game = setup.game.open()
    require_range("seat", seat, 0, game.players - 1)
    if len(rounds) >= setup.rounds:
        raise InputError(f"a match has {setup.rounds} rounds, so give at most {setup.rounds - 1}.")
    script = [_answers(number, each, game.players) for number, each in enumerate(rounds)]

    def answer(method: str, view: View) -> Any:
        if view.round == len(script) and (method, view.seat) == ("act", seat):
            raise _Reached(view)
        given = script[view.round] if view.round < len(script) else {}
        return given[method][view.seat] if method in given else view.legal[0]

    members = {method: staticmethod(partial(answer, method)) for method in game.options}
    scripted = type("Scripted", (Agent,), members)

    def make_player(name: str, seats: Seats) -> Any:
        return seat_class(scripted, {}, seats._replace(layout=setup.game.layout))

    batch = Batch(game, setup.rounds, setup.seed, [Match(("",) * game.players, 0)], make_player)
    try:
        with blame_the_rules(setup.game.foreign):
            for number, _ in enumerate(batch.play()):
                for fault in batch.seated[""].faults:
                    raise InputError(f"the rules do not allow this in {fault.splitlines()[0]}")
                if number == len(script):
                    break
    except _Reached as reached:
        view: View = reached.args[0]
        for number, (given, past) in enumerate(zip(script, view.history, strict=True)):
            if "call" in given and given["call"] != [*(calls := getattr(past, "calls", ()))]:
                raise InputError(
                    f"the rules do not allow the calls {given['call']} in {round_name(number)}. "
                    f"They would be {[*calls]}."
                ) from None
        return view
    raise InputError(
        f"seat {seat} is not asked to act in {round_name(len(script))}. Choose another."
    )


def _answers(number: int, given: Any, players: int) -> dict[str, list[Any]]:
    """Check one scripted round, and return its answers by method."""
    name = round_name(number)
    table = given if isinstance(given, Mapping) else {"moves": given}
    for key in table.keys() - METHODS.keys():
        raise InputError(f"{name} has the unknown key {key!r}. {suggest(key, METHODS)}")
    for key, answers in table.items():
        if not hasattr(answers, "__len__") or len(answers) != players:
            raise InputError(f"{name} needs {players} {key}, one for each seat.")
    return {METHODS[key]: [*answers] for key, answers in table.items()}
