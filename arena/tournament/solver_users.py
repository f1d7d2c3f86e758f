"""Ties an entrant's stored matches to the solver's edition, if that decides how it plays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.engine.batch import Batch
from arena.engine.players.player import Seats
from arena.engine.seeds import Match
from arena.hosting.entrant import Entrant, Submission
from arena.hosting.trusted import seat_class
from arena.matches.setup import MatchSetup
from arena.solvers.policy import Policy
from arena.solvers.solving import EDITION, solving_of

PROBED_ROUNDS = 6


class _Watched:
    """Stands in for a policy, and notes which of its members are used."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self.used = policy, set[str]()

    def __getattr__(self, name: str) -> Any:
        self.used.add("act" if name == "pairs" else name)
        return getattr(self._policy, name)


def with_solver_edition(entrants: Sequence[Entrant], setup: MatchSetup) -> list[Entrant]:
    """Add the edition to the hash of each installed agent that follows an answer that was revised.

    Its matches from the first edition then no longer count, and all others still do. Submissions
    need no mark, since their matches from that edition are played again anyway.
    """
    policy: Policy | None = solving_of(setup.game.open()).policy
    if not (policy and policy.revised):
        return [*entrants]
    return [
        replace(each, source_hash=f"{each.source_hash}-{EDITION}")
        if _follows(each, policy, setup)
        else each
        for each in entrants
    ]


def _follows(entrant: Entrant, policy: Policy, setup: MatchSetup) -> bool:
    """Say whether the entrant may use a revised answer. A house agent is watched to see."""
    if isinstance(code := entrant.code, Submission) or not entrant.house:
        return not isinstance(code, Submission)
    game = setup.game.open()
    watched = solving_of(game).policy = _Watched(policy)

    def make_player(name: str, seats: Seats) -> Any:
        return seat_class(code, entrant.params, seats)

    match = Match((entrant.name,) * game.players, 0)
    list(Batch(game, PROBED_ROUNDS, 0, [match], make_player).play())
    return not policy.revised.isdisjoint(watched.used)
