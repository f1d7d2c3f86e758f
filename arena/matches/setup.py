"""All that a match needs besides its entrants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from arena.engine.conditions import Conditions
from arena.engine.players.player import Excluded, Seats
from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.hosting.pickled_game import PickledGame, blame_the_rules
from arena.hosting.trusted import seat_class
from arena.sandbox.import_guard import ImportRules
from arena.sandbox.limits import Limits
from arena.solvers import equilibrium
from arena.solvers.policy import Solution
from arena.solvers.solving import solving_of


@dataclass(frozen=True)
class MatchSetup:
    """The game, the length of a match, the limits on submissions, and the seed."""

    game: PickledGame
    rounds: int
    limits: Limits = field(default_factory=Limits)
    seed: int = 0
    conditions: Conditions = Conditions()  # noqa: RUF009
    in_step: bool = False
    """Whether plain agents' generators start afresh in every round, as a comparison wants."""
    keeps_prints: bool = False
    """Whether each `Player` can tell what it has `printed`."""
    stored: bool = False
    """Whether the matches go into a store, so that a log can point to one."""
    unconfined: bool = False
    """Whether a class's code may run on a machine that cannot confine it."""
    private: frozenset[Path] = frozenset()
    """What no submission may be able to read: the config, the results and its rivals."""
    imports: ImportRules = ImportRules()  # noqa: RUF009

    def hiding(self, *paths: Path | None) -> "MatchSetup":
        """Return a copy with `paths` added to the `private` ones."""
        return replace(self, private=self.private | {path.resolve() for path in paths if path})

    def prepared_for(self, entrants: Sequence[Entrant], quiet: bool = False) -> "MatchSetup":
        """Return the set-up for these entrants, with their paths made private.

        Each installed batch agent is built once, which checks its params. If one asks for the
        solution, that then travels with the game to every worker. `quiet` hides its progress.
        """
        game = self.game.open()
        solving_of(game).quiet = quiet
        seats = Seats(game, self.rounds, np.zeros(1, np.int64), [0])
        built: list[object] = []
        for entrant in entrants:
            kind = entrant.code, id(entrant.params)  # the copies of an entry share their params
            if isinstance(entrant.code, type) and entrant.batched and kind not in built[-1:]:
                built.append(kind)
                try:
                    seat_class(entrant.code, entrant.params, seats)
                except Excluded as exclusion:
                    if isinstance(cause := exclusion.__cause__, InputError):
                        raise InputError(f"{entrant.place}: {entrant.name}: {cause}") from None
        hidden = self.hiding(*{entrant.path for entrant in entrants})
        return replace(hidden, game=self.game.repacked(game))

    def offering(self, solutions: Mapping[str, bytes]) -> "MatchSetup":
        """Return a copy whose solver may use these kept solutions, if they are of its game."""
        if not solutions:
            return self
        solving = solving_of(game := self.game.open())
        solving.offered = {n: data for n, data in solutions.items() if n.startswith(solving.key)}
        return replace(self, game=self.game.repacked(game))

    def solved(self) -> "MatchSetup":
        """Return a copy whose game carries its solution."""
        game = self.game.open()
        with blame_the_rules(self.game.foreign):
            equilibrium(game)
        return replace(self, game=self.game.repacked(game))

    def solution(self) -> Solution:
        """Return the solver's own account of the game, which has its values."""
        with blame_the_rules(self.game.foreign):
            return equilibrium(self.game.open()).solution(self.rounds)
