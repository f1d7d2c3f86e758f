"""What a finished game says about a player: luck or not, and their plainest habit."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc, stdtr

from arena.arrays import Array, Bools, Floats, Ints
from arena.games.game import Game, Outcome, move_kinds
from arena.report.scenes import scene_of
from arena.view import BatchView

SURPRISING = 0.05
FEWEST_TRIALS = 5
STEPS = {0: "kept your number from the round before", 1: "counted up", -1: "counted down"}


class Habit(NamedTuple):
    """A pattern that a player may follow."""

    words: str
    followed: Bools  # for each occasion
    chance: float  # how often someone without the habit would follow it, at most
    unbroken: str = ""  # other words for it, if it was followed every time

    @property
    def by_chance(self) -> int:
        """How many of the occasions chance alone would give."""
        return round(self.chance * len(self.followed))

    def __str__(self) -> str:
        if self.unbroken and self.followed.all():
            return self.unbroken
        return f"{self.words} in {self.followed.sum()} of {len(self.followed)} rounds"


def luck(points: Floats, fair: float) -> str:
    """Say in words whether the score differs from a fair share by more than luck."""
    count, mean = len(points), points.mean()
    chance: float | np.floating
    if np.isin(points, (0, 1)).all() and 0 < fair < 1:
        wins = int(points.sum())
        chance = 2 * min(bdtr(wins, count, fair), bdtrc(wins - 1, count, fair))
    elif np.ptp(points) == 0 or count < 6:  # too little spread to go by: only a clean run counts
        chance = 2 * 0.5**count if (np.sign(points - fair) * np.sign(mean - fair) > 0).all() else 1
    else:
        chance = 2 * stdtr(count - 1, -abs(mean - fair) / (points.std(ddof=1) / np.sqrt(count)))
    against = f"You made {mean:.2f} a round, where {fair:.2f} is a fair share."
    if chance >= SURPRISING:
        return f"{against} That is within luck."
    odds = f"about 1 time in {1 / chance:,.0f}" if chance > 1e-4 else "under 1 time in 10,000"
    side = "better" if mean > fair else "worse"
    return f"{against} That is {side} than luck explains: such a gap comes {odds}."


def habit_of_seat(
    game: Game, outcomes: Sequence[Outcome], seat: int, names: Sequence[str]
) -> Habit | None:
    """Return a seat's plainest habit in match 0. `names` says who sits in each seat."""
    cues = [*_cues(game, outcomes, seat, names)] if _remainders(game) else []
    return plainest_habit(game, *_own_rounds(game, outcomes, seat), cues)


def habit_of_agent(game: Game, matches: Sequence[Sequence[Outcome]]) -> str | None:
    """Describe seat 0's plainest habit against random play, which lets replies be told from luck.

    A habit must stand out in all of the `matches` to count as a trait of the code.
    """
    if game.payoffs is None:
        return None
    first, *others = (
        _surprising(game, *_own_rounds(game, each, 0), [*_replies(game, each)]) for each in matches
    )
    for habit in first:
        if all(any(each.words == habit.words for each in found) for found in others):
            return str(habit).replace("you ", "it ")
    return None


def _chosen_moves(game: Game, outcomes: Sequence[Outcome], seat: int) -> tuple[Ints, Ints]:
    """Return the rounds in which a seat chose a move, and those moves before any spell."""
    chosen = {}
    for number, outcome in enumerate(outcomes):
        if outcome.held is None and game.played_as_chosen(outcome)[seat, 0]:
            chosen[number] = outcome.moves[seat, 0]
        elif outcome.held is not None and outcome.public["playing"][seat, 0]:
            chosen[number] = outcome.held[seat, 0]
    return np.array([*chosen], np.int64), np.array([*chosen.values()], np.int64)


def _own_rounds(game: Game, outcomes: Sequence[Outcome], seat: int) -> tuple[Ints, Bools, Bools]:
    """Return the moves that a seat chose, and whether it won and lost those rounds."""
    rounds, moves = _chosen_moves(game, outcomes, seat)
    own = [outcomes[number] for number in rounds.tolist()]
    points = np.array([outcome.points[:, 0] for outcome in own]).reshape(-1, game.players)
    mine, best = points[:, seat], points.max(axis=1)
    return moves, (mine == best) & (mine > points.min(axis=1)), mine < best


def _replies(game: Game, outcomes: Sequence[Outcome]) -> Iterator[Habit]:
    """Yield seat 0's possible habits of playing the best reply to a simple forecast."""
    fields = [{"moves": outcome.moves, **outcome.public} for outcome in outcomes]
    rows = {name: np.array([each[name][..., 0] for each in fields]) for name in fields[0]}
    # Here a row is a round.
    view = BatchView(game, 0, len(fields), np.zeros(len(fields), np.int64), rows.__getitem__)
    moves, rests, payoffs = view.own(view.moves), view.rest, view.payoffs
    own = np.flatnonzero([game.played_as_chosen(outcome)[0, 0] for outcome in outcomes[1:]])
    for words, guesses in _guesses(rests, payoffs.shape[2]):
        earned = payoffs[own + 1, :, guesses[own]]
        best = earned == earned.max(axis=1, keepdims=True)
        followed = best[np.arange(len(best)), moves[own + 1]]
        chance = max(best.mean(axis=1).max(initial=0), 1 / payoffs.shape[2])
        yield Habit(f"you played the best reply to {words}", followed, chance)


def _guesses(rests: Ints, kinds: int) -> Iterator[tuple[str, Ints]]:
    """Yield simple forecasts of the others' play in each round but the first, with their names."""
    yield "the last round", rests[:-1]
    counts = (rests[:-1, None] == np.arange(kinds)).cumsum(axis=0)
    yield "the others' most frequent play", counts.argmax(axis=1)


def _remainders(game: Game) -> int:
    """Return how many remainders a total of stones can leave, or 0 in a game without stones."""
    stones = scene_of(game, [""] * game.players, 0).kind == "stones"
    return game.payoffs.shape[2] if stones and game.payoffs is not None else 0


def _cues(
    game: Game, outcomes: Sequence[Outcome], seat: int, names: Sequence[str]
) -> Iterator[Habit]:
    """Yield a seat's possible habits of taking its hand from its call, or from another's hand."""
    rounds, held = _chosen_moves(game, outcomes, seat)
    if not rounds.size:
        return
    used, modulus = np.unique(held), _remainders(game)
    calls = np.array([outcomes[round].public["calls"][seat, 0] for round in rounds.tolist()])
    if len(np.unique(calls)) > 1:
        chance = max(np.bincount(used % modulus).max() / len(used), 1 / modulus)
        fitted = held % modulus == calls % modulus
        yield Habit("your own stones alone would have made your call right", fitted, chance)
        for call, number in product(np.unique(calls).tolist(), used.tolist()):
            words = f"when your call was {game._option_names('call')[call]}, you held {number}"
            chance = max(1 / len(used), np.mean(held == number))
            yield Habit(words, held[calls == call] == number, chance)
    shown = np.array([outcome.moves[:, 0] for outcome in outcomes])[rounds[rounds > 0] - 1]
    for other in range(game.players):
        if other != seat:
            who = "your opponent" if game.players == 2 else names[other]
            copied = held[rounds > 0] == shown[:, other]
            yield Habit(f"you held what {who} had just held", copied, 1 / len(used))


def plainest_habit(
    game: Game, moves: Ints, won: Bools, lost: Bools, more: Sequence[Habit] = ()
) -> Habit | None:
    """Return the most surprising habit, if chance would show none so plain 19 times in 20."""
    if 0 < _remainders(game) < game.moves and len(moves):
        more = [*more, *_numbers(moves, game.moves, won, lost)]
    return next(iter(_surprising(game, moves, won, lost, more)), None)


def _numbers(held: Ints, hands: int, won: Bools, lost: Bools) -> Iterator[Habit]:
    """Yield possible habits in the exact number of stones.

    To pick at random among only some of the numbers, such as 0 and 1, is no habit.
    """
    used = np.unique(held)
    one, steps = 1 / len(used), np.diff(held) % hands
    for number in used:
        yield Habit(f"you held {number}", held == number, one)
    never = "you never held the same number twice in a row"
    yield Habit("you changed your number", steps != 0, 1 - 1 / hands, never)
    if hands > 3:
        recent = np.array([held[2:-1], held[1:-2], held[:-3]])
        # Only where the last three differ, so that chance avoids them equally often each time.
        distinct = (recent != np.roll(recent, 1, axis=0)).all(axis=0)
        avoided = (held[3:] != recent).all(axis=0)[distinct]
        yield Habit("you avoided your last three numbers", avoided, 1 - 3 / hands)
    # Favourites alone make some steps frequent, as two of them make a number come twice running.
    shares = np.bincount(held, minlength=hands) / len(held)
    chance = {step: max(one, float(shares @ np.roll(shares, -step))) for step in STEPS}
    for when, after in [("", won | True), ("after a loss ", lost), ("after a win ", won)]:
        for step, words in STEPS.items():
            yield Habit(f"{when}you {words}", (steps == step % hands)[after[:-1]], chance[step])
    back = held[2:] == held[:-2]
    yield Habit("you went back to your number of two rounds before", back, chance[0])


def _surprising(
    game: Game, moves: Ints, won: Bools, lost: Bools, more: Sequence[Habit]
) -> list[Habit]:
    """Return the habits that chance does not explain, the plainest first."""
    if game.payoffs is None:
        return []
    kinds = move_kinds(game.payoffs)
    sizes = np.bincount(kinds)
    shares = np.maximum(sizes / game.moves, 1 / len(sizes))
    candidates = _habits(moves, kinds[moves], shares, won, lost, game.move_names)
    habits = [habit for habit in (*candidates, *more) if len(habit.followed) >= FEWEST_TRIALS]
    surprise = [bdtrc(h.followed.sum() - 1, len(h.followed), h.chance) for h in habits]
    order = np.argsort(surprise, kind="stable").tolist()
    return [habits[place] for place in order if surprise[place] * len(habits) < SURPRISING]


def _habits(
    moves: Ints, kinds: Array, shares: Floats, won: Bools, lost: Bools, names: Sequence[str]
) -> Iterator[Habit]:
    stayed, stay, switch = kinds[1:] == kinds[:-1], shares.max(), 1 - 1 / len(shares)
    named = {
        kind: _either([names[move] for move in np.unique(moves[kinds == kind])])
        for kind in np.unique(kinds)
    }
    for kind, name in named.items():
        yield Habit(f"you played {name}", kinds == kind, shares[kind])
    for when, after in [("", won | True), ("after a loss ", lost), ("after a win ", won)]:
        yield Habit(f"{when}you switched", ~stayed[after[:-1]], switch)
        yield Habit(f"{when}you played the same again", stayed[after[:-1]], stay)
    twice = stayed[:-1]
    yield Habit("after the same move twice you switched", ~stayed[1:][twice], switch)
    if len(shares) > 2:
        for kind, name in named.items():
            following = kinds[1:][kinds[:-1] == kind]
            for other, then in named.items():
                yield Habit(f"after {name} you played {then}", following == other, shares[other])


def _either(names: Sequence[str]) -> str:
    """Join names as in '0, 2 or 4'."""
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
