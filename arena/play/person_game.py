"""A game that is ready for a person, at the terminal or in a browser."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from arena.config.load import Config
from arena.config.settings import ConfigSource
from arena.engine.seeds import Match
from arena.errors import InputError, require_range
from arena.games.field import Field
from arena.hosting.entrant import Entrant, without_rivals
from arena.matches.session import Session, Watching
from arena.matches.setup import MatchSetup
from arena.sandbox.sandbox import Sandbox

YOU = "you"


@dataclass(frozen=True)
class PersonGame:
    """The rules, solved, and who sits where. Any number of matches can be played from it."""

    title: str
    """The config's title, or else its file's name."""
    setup: MatchSetup
    fields: Sequence[Field]
    opponents: Sequence[Entrant]
    seat: int
    fair: float
    """The person's points a round, if all play as the solver does."""

    @property
    def names(self) -> list[str]:
        names = [entrant.name for entrant in self.opponents]
        names.insert(self.seat, YOU)
        return names

    def session(
        self,
        seed: int | None,
        sandbox: Sandbox | None = None,
        watching: Watching = Watching(),  # noqa: B008
    ) -> Session:
        """Return a session of one match, on a random seed if `seed` is None.

        If `watching` names the seats, identical house agents share one entrant, for speed.
        """
        setup = replace(self.setup, seed=secrets.randbits(63) if seed is None else seed)
        seated = [*self.opponents]
        if watching.names:  # a house agent answers for several seats in the time of one
            seated = [
                next(one for one in seated if _can_share_player(one, each)) for each in seated
            ]
        seating = [entrant.name for entrant in seated]
        seating.insert(self.seat, YOU)
        entrants = {entrant.name: entrant for entrant in seated}
        return Session(setup, entrants, [Match(tuple(seating), 0)], YOU, sandbox, watching)


class Rulebook:
    """A config's game, which is solved only once however many opponents are tried."""

    def __init__(self, config: ConfigSource, unconfined: bool = False) -> None:
        self._config = Config(config, unconfined)
        name = "" if isinstance(config, Mapping) else Path(config).stem
        self._title = self._config.title or name.replace("_", " ").capitalize()
        self._solved: tuple[MatchSetup, list[float]] | None = None

    def game(self, against: Sequence[str], seat: int = 0, rounds: int | None = None) -> PersonGame:
        """Set up a person's game, repeating the agents `against` to fill the other seats.

        The config's random opening rounds are turned off.
        """
        config = self._config
        others = config.rules.game.players - 1
        rounds = config.setup.rounds if rounds is None else rounds
        require_range("--seat", seat, 0, others)
        require_range("--rounds", rounds, 1, 1_000_000)
        chosen = [entrant for use in against for entrant in config.agents(use)]
        chosen = without_rivals(chosen, chosen)
        if len(chosen) > others:
            raise InputError(
                f"--against gives {len(chosen)} agents, but the game seats {others} more."
            )
        opponents = _numbered([chosen[number % len(chosen)] for number in range(others)])
        setup, fair = self._solved = self._solved or self._solve()
        conditions = setup.conditions._replace(opening=0)
        setup = replace(setup, rounds=rounds, conditions=conditions).prepared_for(opponents)
        return PersonGame(self._title, setup, config.rules.fields, opponents, seat, fair[seat])

    def _solve(self) -> tuple[MatchSetup, list[float]]:
        """Return the solved set-up, and each seat's fair points a round.

        If the solution's values are not by seat, every seat gets their mean.
        """
        setup = self._config.setup.solved()
        values = (solution := setup.solution()).values
        return setup, [fmean(values)] * len(values) if solution.places else values


def _can_share_player(one: Entrant, other: Entrant) -> bool:
    """Say whether they are one entrant, or the same house agent with the same params."""
    return one is other or (one.house and (one.code, one.params) == (other.code, other.params))


def _numbered(opponents: Sequence[Entrant]) -> list[Entrant]:
    """Return the opponents, with a number after each name that the table has more than once."""
    names = [YOU, *(entrant.name for entrant in opponents)]
    return [
        replace(each, name=f"{each.name}-{number}") if names.count(each.name) > 1 else each
        for number, each in enumerate(opponents, 1)
    ]
