"""One match between a person and agents, through the same engine as any other."""

from collections.abc import Sequence

import numpy as np

from arena.arrays import Array
from arena.cli.prompts import Person, Quit, read, say
from arena.engine.batch import Batch
from arena.engine.players.plain import PlainPlayer
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import Player, Seats
from arena.engine.seeds import Match
from arena.entrants.entrant import Entrant
from arena.errors import InputError
from arena.games.game import Game, Outcome
from arena.matches.play import seated
from arena.sandbox.remote import SandboxSpec
from arena.studies import habits
from arena.text import count

YOU = "you"


class PersonPlayer(PlainPlayer):
    answers_last = True  # every machine has then fixed its move before the person types


def play(
    opponents: Sequence[Entrant], seat: int, cell: SandboxSpec, rounds: int, seed: int, fair: float
) -> None:
    """Play until the match ends or the person stops, and then sum up."""
    names = [entrant.name for entrant in opponents]
    names.insert(seat, YOU)
    game, outcomes, told = cell.parcel.open(), list[Outcome](), list[str]()

    def person(seats: Seats) -> Player:
        class Seated(Person):
            def __init__(self) -> None:
                super().__init__(game, names)

        return PersonPlayer(Seated, {}, GameInfo.of(game), rounds, seats.seeds)

    present, matches = {entrant.name: entrant for entrant in opponents}, [Match(tuple(names), 0)]
    try:
        with seated(present, cell, rounds, seed, matches, {YOU: person}, _tell) as (batch, _):
            for name, party in batch.seated.items():
                if party.exclusion:
                    raise InputError(f"{name} cannot play: {party.exclusion.reason}")
            say(game.describe())
            seats = ", ".join(f"{number} {name}" for number, name in enumerate(names))
            say(f"Seats: {seats}. Type q to stop.")
            playing, totals = batch.play(), np.zeros(len(names))
            for number in range(rounds):
                say(f"\nRound {number + 1} of {rounds}")
                if not game.options:
                    read("  Press Enter to roll: ")
                outcomes.append(next(playing))
                totals += outcomes[-1].points[:, 0]
                _show(game, names, outcomes[-1], totals)
                _report_faults(batch, told)
    except KeyboardInterrupt as stop:
        _sum_up(game, names, outcomes, fair)
        if not isinstance(stop, Quit):
            raise
    else:
        _sum_up(game, names, outcomes, fair)


def _tell(line: str) -> None:
    say(f"  {line}")


def _by_seat(names: Sequence[str], values: Sequence[object]) -> str:
    return ", ".join(f"{name} {v}" for name, v in zip(names, values, strict=True) if v is not None)


def _points(names: Sequence[str], points: Array) -> str:
    return _by_seat(names, [f"{round(value, 2):g}" for value in points])


def _show(game: Game, names: Sequence[str], outcome: Outcome, totals: Array) -> None:
    public = {name: values[..., 0] for name, values in outcome.public.items()}
    playing = public.get("playing", np.ones(len(names), bool))

    def line(title: str, values: Array, labels: Sequence[object] | None = None) -> None:
        shown = [labels[value] if labels else value for value in values.tolist()]
        if text := _by_seat(
            names, [v if here else None for v, here in zip(shown, playing, strict=True)]
        ):
            _tell(f"{title}: {text}.")

    if out := [name for name, here in zip(names, playing, strict=True) if not here]:
        _tell(f"Sitting out: {', '.join(out)}.")
    if "calls" in public and YOU in out:  # a player has seen them already
        line("Calls", public["calls"], game.shown["calls"])
    if "casts" in public:
        line("Spells", public["casts"], game.shown["casts"])
    if "chips" in public:
        line("Chips", public["chips"])
    else:
        hands = outcome.moves[:, 0]
        named = game.move_names if hands.max() < game.moves else None
        line("Hands" if "calls" in public else "Moves", hands, named)
    if summary := game.describe_round(outcome):
        _tell(summary)
    points = outcome.points[:, 0]
    scorers = _by_seat(names, [f"{value:+.3g}" if value else None for value in points])
    _tell(f"Points: {scorers or 'none'}. Score: {_points(names, totals)}.")


def _report_faults(batch: Batch, told: list[str]) -> None:
    for name, party in batch.seated.items():
        if name not in told and (party.faults or party.exclusion):
            told.append(name)
            reason = (
                party.exclusion.reason if party.exclusion else party.faults[0].partition("\n")[0]
            )
            _tell(f"{name} forfeits, and a random stand-in takes its seat: {reason}")


def _sum_up(game: Game, names: Sequence[str], outcomes: Sequence[Outcome], fair: float) -> None:
    seat = names.index(YOU)
    points = np.array([outcome.points[:, 0] for outcome in outcomes]).reshape(-1, len(names))
    say(f"\nFinal score after {count(len(points), 'round')}: {_points(names, points.sum(axis=0))}.")
    if not outcomes:
        return
    say(habits.luck(points[:, seat], fair))
    # A round counts only if the person played it, and no spell changed what they held.
    own = [index for index, outcome in enumerate(outcomes) if _as_chosen(game, outcome, seat)]
    moves = np.array([outcomes[index].moves[seat, 0] for index in own], np.int64)
    mine, best = points[own, seat], points[own].max(axis=1, initial=-np.inf)
    won, lost = (mine == best) & (mine > points[own].min(axis=1, initial=np.inf)), mine < best
    if habit := habits.plainest_habit(game, moves, won, lost):
        say(f"Your plainest habit: {habit}.")
    elif game.payoffs is not None:
        say("You showed no clear habit.")


def _as_chosen(game: Game, outcome: Outcome, seat: int) -> bool:
    public = outcome.public
    casts = [game.labels["casts"][n] for n in public["casts"][:, 0]] if "casts" in public else []
    playing = "playing" not in public or public["playing"][seat, 0]
    return bool(playing) and not any(cast and cast.target == seat for cast in casts)
