"""The flagship learner. docs/ai.md describes it, and a round passes through it in this order:

- `opponents`: who is being read, and what each of them played and faced
- `memory`, `longest_match` and `tallies`: what followed such rounds before
- `selector`: which of those forecasts an opponent follows, learnt as a `choice` with `likings`
- `rotator`: the same for an opponent that also shifts its final choice
- `mixer`: how far to trust each forecast
- `people`: what to expect at first, where there are two moves
- `hands`: habits in the exact number of stones, blended in by `trust`
- `reader`: all of the above together, as one forecast of the rest of the table
- `safe_responder`: the best reply, looking ahead by `steering` where both sides can gain
- `bank`: how much may be staked on that reply

In magic, `duel` takes the place of `safe_responder` for two players. For more it is `melee`, with
`spell_habits`, `spell_effects` and `mana_prices`. `caller` picks sides in a crowd.
"""

from collections.abc import Sequence

import numpy as np

from arena import BatchView, Game

from ..arrays import Array, by_move
from ..learner import Learner
from .caller import Caller
from .duel import Duellist
from .melee import Melee
from .opponents import MOST_READ_APART, is_stones
from .people import WEIGHTS
from .reader import Reader
from .safe_responder import SafeResponder
from .spell_effects import SpellEffects, spell_effects


class Mentalist(Learner):
    """Reads the others' habits and their view of its own, and stakes only what it can afford.

    `steer` makes it weigh what a move leads the opponent to do next. By default it does so
    only where the two players' points do not add up to a constant.
    """

    max_rows = 512

    def __init__(self, steer: bool | None = None) -> None:
        self.steer = steer
        self.people: Sequence[float] = WEIGHTS

    def start(self, view: BatchView) -> None:
        super().start(view)
        game = view.game
        crowd = is_stones(game) and len(game.options["call"]) == 2 and game.players > 2
        self.guarantee = self.policy.guarantee() if self.spellcaster and game.players == 3 else None
        self.caller = Caller(view) if crowd and not self.guarantee else None
        self.player: SafeResponder | Duellist | Melee
        if hasattr(self.policy, "gains"):
            self.player = Duellist(view, self.policy, self._reader(view))
            self.spellcaster = None
        elif effects := self._spell_effects(game):
            self.player = Melee(view, effects, self._reader(view), self.guarantee)
            self.spellcaster = None
        elif game.payoffs is not None:
            steer = game.total is None if self.steer is None else self.steer
            self.player = SafeResponder(view, self.policy, self._reader(view), steer)

    def _reader(self, view: BatchView) -> Reader:
        return Reader(view, self.people)

    def _spell_effects(self, game: Game) -> SpellEffects | None:
        """Return the table of spells that `Melee` needs, or None if the game does not suit it."""
        readable = is_stones(game) and 2 < game.players <= MOST_READ_APART
        return spell_effects(game) if readable and self.spellcaster else None

    def prepare(self, rows: int, moves: int, rests: int) -> None:
        """Do nothing: the parts need the whole view, so `start` builds them."""

    def learn(self, last: BatchView) -> None:
        self.player.learn(last)
        if self.caller:
            self.caller.learn(last)

    def call(self, view: BatchView) -> Array:
        if self.guarantee:
            return np.asarray(self.guarantee.best_calls(view))
        return self.caller.call(view) if self.caller else super().call(view)

    def choose(self, view: BatchView) -> Array:
        return self.player.choose(view)

    def expects(self, view: BatchView) -> Array | None:
        if view.game.payoffs is None:
            return None
        chances = self.player.reader.forecast_of(view, view.about)
        return None if chances is None else by_move(chances, view.game.moves)

    def cast(self, view: BatchView) -> Array:
        if isinstance(self.player, SafeResponder):
            return super().cast(view)
        return self.player.cast(view)
