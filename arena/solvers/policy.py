"""What a solver gives: a way to play, and an account of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Array, Floats
from arena.engine.batch import Batch
from arena.engine.conditions import Conditions
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.seeds import Match
from arena.games.game import Game, Outcome
from arena.solvers.solving import solving_of
from arena.view import BatchView

EXACT = 1e-6  # the largest exploitability that counts as an equilibrium
FALL_BACK = "All play a fallback, which is not known to be an equilibrium: "


@dataclass(frozen=True)
class Solution:
    """A game's values, as `arena solve` prints them. What does not apply is None."""

    values: list[float]
    """Points a round, by seat or, for dice, by turn order."""
    notes: list[str]
    exact: bool = True
    errors: list[float] | None = None
    """Half the width of a 95% interval around each value, if they were simulated."""
    strategies: list[list[float]] | None = None
    exploitability: float | None = None
    """The most that one seat gains a round by playing otherwise, if the solver knows it."""
    exploitability_is_lower_bound: bool = False
    ensured: list[float] | None = None
    """What each can be sure of against all the others together."""
    one_of_many: bool = False
    """Whether other equilibria favour other seats, or may well do so."""
    tie: float | None = None
    mean_turns: float | None = None
    places: list[str] | None = None
    """A label for each value, if the values are not by seat."""

    def as_dict(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value for name, value in values.items() if value is not None or name == "ensured"
        }


class Policy(BatchAgent):
    """A solver's way to play. This base is the last fallback: any legal move, equally likely."""

    exact = False
    """Whether this play is known to be an equilibrium."""
    revised: frozenset[str] = frozenset()
    """The methods that answer otherwise than the solvers' first edition did, in this game."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def act(self, view: BatchView) -> Array:
        return view.legal

    def solution(self, rounds: int) -> Solution:
        """Return the game's values. `rounds` matters only where they have to be simulated."""
        return self.estimate(rounds, FALL_BACK + "any legal move alike.")

    @property
    def noise(self) -> float:
        """The chance that a move is replaced by a random one, which this play allows for."""
        return solving_of(self.game).noise

    def safest(self) -> "Policy":
        """Return the play that ensures most in one round. In most games that is this one."""
        return self

    def guarantee(self) -> Any:
        """Return the `coalition.Guarantee` in magic for three, or None if none is in reach."""
        from arena.solvers.coalition import guarantee

        return guarantee(self.game)

    def estimate(
        self,
        rounds: int,
        note: str,
        points: Callable[[Outcome], Floats] = lambda outcome: outcome.points,
        cost: int = 1,
    ) -> Solution:
        """Simulate this policy in every seat, for a few seconds at most.

        `cost` is the number of steps in a round, where that is more than a turn for each seat.
        """
        rounds, count = affordable_size(self.game, rounds, cost)
        means = simulate([self] * self.game.players, self.game, rounds, range(count), points)
        # What n rounds did not show may still happen 3 times in n.
        unseen = 3 * (self.game._highest or 0) / (rounds * count)
        return Solution(
            values=means.mean(axis=1).tolist(),
            errors=np.maximum(1.96 * means.std(axis=1, ddof=1) / np.sqrt(count), unseen).tolist(),
            exact=False,
            notes=[f"The values come from {count:,} simulated {rounds}-round matches.", note],
        )


def affordable_size(game: Game, rounds: int, cost: int = 1, work: float = 3e8) -> tuple[int, int]:
    """Return the rounds and the number of matches for a simulation of a few seconds at most."""
    width = max(map(len, game.options.values()), default=1) + game.players
    steps = game.players * cost
    affordable = int(work // (steps * game.players * width))  # rounds, over all matches
    fewest = 60 if game._rounds_are_linked else 1  # so that bouts and stretches can end
    rounds = min(rounds, max(fewest, min(200, 10_000 // steps, affordable // 30)))
    return rounds, int(np.clip(affordable // rounds, 8 if fewest > 1 else 30, 4000))


def simulate(
    agents: Sequence[BatchAgent],
    game: Game,
    rounds: int,
    numbers: range,
    points: Callable[[Outcome], Floats] = lambda outcome: outcome.points,
) -> Floats:
    """Play the agents, one for each seat, and return their points a round (seats, matches)."""
    seating = tuple(str(agents.index(agent)) for agent in agents)
    batch = Batch(
        game,
        rounds,
        0,
        [Match(seating, number) for number in numbers],
        lambda name, seats: BatchPlayer(lambda: agents[int(name)], {}, seats),
        conditions=Conditions(noise=solving_of(game).noise),
    )
    return np.asarray(np.sum([points(outcome) for outcome in batch.play()], axis=0) / rounds)


class OwnPolicy(Policy):
    """The play that a user's own solver gave. Its values are simulated."""

    def __init__(self, game: Game, agent: BatchAgent) -> None:
        super().__init__(game)
        self._agent = agent

    def call(self, view: BatchView) -> Array:
        return self._agent.call(view)

    def act(self, view: BatchView) -> Array:
        return self._agent.act(view)

    def cast(self, view: BatchView) -> Array:
        return self._agent.cast(view)

    def solution(self, rounds: int) -> Solution:
        return self.estimate(rounds, "All play as the game's own solver says.")


class BorrowedPolicy(Policy):
    """A solution of rules that this game's own code may depart from. Its values are simulated."""

    def __init__(self, game: Game, solved: Policy) -> None:
        super().__init__(game)
        self._solved, self.revised = solved, solved.revised

    def call(self, view: BatchView) -> Array:
        return _legal_part(self._solved.call(view), view)

    def act(self, view: BatchView) -> Array:
        return _legal_part(self._solved.act(view), view)

    def cast(self, view: BatchView) -> Array:
        return _legal_part(self._solved.cast(view), view)

    def solution(self, rounds: int) -> Solution:
        name = type(self.game).__name__
        source = "its points alone" if self.game._table is not None else "the game that it extends"
        note = f"the solution of {source}, though {name} has its own code for playing a round."
        return self.estimate(rounds, FALL_BACK + note)


def _legal_part(answers: Array, view: BatchView) -> Array:
    """Return the answers as legal mixes (rows, options). An empty one becomes any legal option."""
    answers = np.asarray(answers)
    if answers.ndim == 1:
        answers = answers[:, None] == np.arange(view.legal.shape[1])
    mixes = answers * view.legal
    return np.where(mixes.any(axis=1, keepdims=True), mixes, view.legal)
