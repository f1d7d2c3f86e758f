"""What the learning house agents have in common."""

from arena import BatchView

from .arrays import Array, by_move
from .nash import Nash
from .spellcaster import Spellcaster


class Learner(Nash):
    """Base of agents that treat the rest of the table as one opponent.

    It calls as the solver does and casts as a `Spellcaster`. In a game that has no `payoffs`,
    such as dice, there is nothing to learn, and it plays the solver's policy.
    """

    def prepare(self, rows: int, moves: int, rests: int) -> None:
        """Set up what is learnt."""
        raise NotImplementedError

    def learn(self, last: BatchView) -> None:
        raise NotImplementedError

    def choose(self, view: BatchView) -> Array:
        """The mix, (moves, rows)."""
        raise NotImplementedError

    def forecast(self, view: BatchView) -> Array | None:
        """(rests, rows): weights for what the rest of the table will play, if it keeps any."""
        return None

    def start(self, view: BatchView) -> None:
        super().start(view)
        self.spellcaster = Spellcaster(view) if "cast" in view.game.options else None
        if view.game.payoffs is not None:
            self.prepare(view.rows, *view.game.payoffs.shape[1:])

    def observe(self, last: BatchView) -> None:
        if self.spellcaster:
            self.spellcaster.observe(last)
        if last.game.payoffs is not None:
            self.learn(last)

    def act(self, view: BatchView) -> Array:
        return super().act(view) if view.game.payoffs is None else self.choose(view).T

    def cast(self, view: BatchView) -> Array:
        assert self.spellcaster
        return self.spellcaster.cast(view)

    def expects(self, view: BatchView) -> Array | None:
        if view.players > 2 or view.game.payoffs is None:  # the rest is then more than one seat
            return None
        weights = self.forecast(view)
        return None if weights is None else by_move(weights, view.game.moves)
