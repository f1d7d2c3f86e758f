"""Decides after a batch whether a submission's matches must be kept apart.

They share one import until that is seen to matter. If shared state changed, a few of them are
asked again, each in a fresh import. The same answers mean that the state was only a cache.
"""

import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
)
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from arena.arrays import Array
from arena.engine.players.player import Excluded
from arena.entrants.entrant import Apart, Entrant, Separation
from arena.matches.player_factory import Hosted, PlayerFactory
from arena.matches.witness import Witness

# Copies that cost no more than this are simply made, since a few matches can miss a rare effect.
CHEAP_S, CHEAP_S_A_ROUND = 0.001, 0.000005
# Asking more matches again may take so long, or else this share of the batch's own time.
RETRIALS_S, RETRIALS_SHARE = 1.0, 0.1

TOO_COSTLY = Separation(
    Apart.IMPOSSIBLE,
    "keeps state outside self, and is too slow or too large to load for each match, "
    "so its matches may have affected each other",
)
UNREPEATABLE = (
    "did not play the same match the same way twice, so another run may score it otherwise. It may "
    "read the clock or the system's randomness, or keep state inside a library"
)
BATCH_DEPENDENT = (
    "is a BatchAgent that answers otherwise for a match alone than among others, "
    "so its score depends on who else was entered"
)

OpenFactory = Callable[[Entrant], PlayerFactory]


class _Retrial(NamedTuple):
    """Some witnessed matches, asked again. It has no answers if the entrant failed in them."""

    answers: Array | None
    copy_seconds: float
    seconds: float


def needed(entrant: Entrant, hosted: Hosted) -> Apart:
    """What would keep apart all that was seen to change."""
    seen = Apart.FILES if hosted.wrote_files else Apart(hosted.host.shares_state)
    return entrant.separation.apart if hosted.host.batched else max(entrant.separation.apart, seen)


def judge(
    entrant: Entrant, hosted: Hosted, seconds: float, open_factory: OpenFactory
) -> Separation:
    """How the entrant should have played the batch, which took so many `seconds`."""
    now, apart, witness = entrant.separation, needed(entrant, hosted), hosted.witness
    suspect = apart > now.apart
    if not suspect and (now.caveat or not entrant.inspected):
        return now
    if suspect and not witness.complete:  # in so long a match, an import costs next to nothing
        return now._replace(apart=apart)

    def retry(level: Apart, count: int) -> _Retrial:
        separate = replace(entrant, separation=Separation(level))
        factory = open_factory(separate)
        factory.copies_draw_alike = not now.apart.copies
        return _ask_again(separate, witness, min(count, len(witness)), factory)

    played = witness.answers()
    if hosted.host.batched:
        answers = retry(Apart.NO, 1).answers
        return (
            now
            if answers is None or _agree(played, answers)
            else Separation(caveat=BATCH_DEPENDENT)
        )
    apart = max(apart, Apart.MODULES)
    alone = retry(apart, 1)
    if alone.answers is None:
        return now._replace(apart=apart) if suspect else now
    if _agree(played, alone.answers):
        if not suspect:
            return now
        more = _ask_more(
            partial(retry, apart), alone, played, max(RETRIALS_S, RETRIALS_SHARE * seconds)
        )
        if more.answers is None or _agree(played, more.answers):
            cheap = more.copy_seconds < CHEAP_S + CHEAP_S_A_ROUND * witness.rounds
            # Copies would draw anew on import, and no score may hang on a timing.
            return now._replace(apart=apart) if cheap and not hosted.host.drew_on_import else now
    # Copies help only if they do not affect each other in turn.
    for level in sorted({apart, Apart.FILES}):
        pair = retry(level, 2).answers
        if pair is None or _agree(pair, alone.answers):
            return now._replace(apart=level)
    return Separation(needed(entrant, hosted), UNREPEATABLE)


def _ask_more(
    retry: Callable[[int], _Retrial], last: _Retrial, played: Array, budget: float
) -> _Retrial:
    """All the witnessed matches, as far as `budget` seconds allow and none has differed."""
    most = len(played)
    # A slow start may be Python's or the libraries', which a second copy does not pay again.
    for count in [2, most] if last.seconds * most > budget else [most]:
        differs = last.answers is None or not _agree(played, last.answers)
        if differs or last.copy_seconds * count > budget:
            break
        last = retry(count)
    return last


def _agree(answers: Array, fewer: Array) -> bool:
    """But for rounding, which differs with the shape of a batch agent's arrays."""
    return np.allclose(answers[-len(fewer) :], fewer, rtol=1e-9, atol=1e-12, equal_nan=True)


def _ask_again(entrant: Entrant, witness: Witness, count: int, factory: PlayerFactory) -> _Retrial:
    start = time.monotonic()
    quiet: AbstractContextManager[None] = nullcontext() if entrant.isolated else _unnoticed()
    with factory, quiet:
        try:
            answers = witness.ask_again(
                factory.make_player(entrant.name, witness.seats(count)), count
            )
            host = factory.hosted[entrant.name].host
            host.finish()
        except Excluded:
            return _Retrial(None, np.inf, np.inf)
    return _Retrial(answers, host.copy_seconds, time.monotonic() - start)


@contextmanager
def _unnoticed() -> Iterator[None]:
    """Whoever debugs a trusted agent expects to see real matches alone."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *args, **kwargs: None
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        sys.breakpointhook = hook
