"""Finds any match of a stored tournament, and plays it again to show more than its moves."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.config.load import listed
from arena.config.stored import stored_entrants, stored_setup
from arena.errors import InputError
from arena.report.match_result import MatchResult
from arena.report.results import Results, open_results
from arena.report.stored_matches import extremes, kept_rounds, matches_seating, places_of
from arena.sandbox.sandbox import Sandbox
from arena.store.read import Stored
from arena.studies.watch import watch

WHY_OTHERWISE = "An agent may read the clock, or Arena or a library has changed."


def replay(
    results: Results | str | os.PathLike[str],
    *agents: str,
    match: str | None = None,
    worst: bool = False,
    best: bool = False,
    forfeit: bool = False,
    trust: bool = False,
    unconfined: bool = False,
) -> MatchResult:
    """Return one match of a tournament that seats all of `agents`, by default the first stored.

    `match` is an id. `worst`, `best` and `forfeit` choose among those of the first of `agents`.
    """
    names = listed(*agents)
    kinds = [kind for kind, on in {"worst": worst, "best": best, "forfeit": forfeit}.items() if on]
    if len(kinds) + (match is not None) > 1:
        raise InputError("give only one of --match, --worst, --best and --forfeit.")
    if not names and match is None:
        raise InputError("name an agent whose match you want, or give its id with --match.")
    with open_results(results) as stored:
        if match is not None:
            return see(stored, by_id(stored, names, match), trust, unconfined)
        if kinds:
            return see(stored, by_kind(stored, names, *kinds), trust, unconfined)
        return first_match(stored, names)


def first_match(stored: Stored, agents: Sequence[str]) -> MatchResult:
    """Return the stored moves of the first table that seats `agents`. No code runs."""
    for found in matches_seating(stored, places_of(stored, agents), repetition=0):
        if kept := kept_rounds(stored, found):
            return kept
    raise _none_seats(stored, agents)


def by_id(stored: Stored, agents: Sequence[str], wanted: str) -> MatchResult:
    places, wanted = places_of(stored, agents), wanted.strip().lower()
    if parts := re.fullmatch(r"[0-9a-f]{8}-([0-9]{1,7})", wanted):
        for found in matches_seating(stored, places, int(parts[1])):
            if found.match == wanted:
                return found
    who = f" of {' and '.join(agents)}" if agents else ""
    raise InputError(f"no match{who} has the id {wanted!r}. To see the ids, use --list.")


def by_kind(stored: Stored, agents: Sequence[str], kind: str) -> MatchResult:
    """Return the best, worst or first forfeited match of the first of `agents`."""
    places = places_of(stored, agents)
    if not places:
        raise InputError(f"name the agent whose {kind} match you want.")
    name = stored.playing[places[0]].name
    if not (found := extremes(matches_seating(stored, places)).get(name)):
        raise _none_seats(stored, agents)
    if kind not in found:
        company = f" with {' and '.join(agents[1:])}" if agents[1:] else ""
        raise InputError(f"{name} forfeited no match{company}. Try --worst.")
    return found[kind]


def see(stored: Stored, found: MatchResult, trust: bool, unconfined: bool) -> MatchResult:
    """Play a stored match again, for its mixes and prints.

    If that fails or comes out differently, return its stored moves where there are any.
    """
    kept = kept_rounds(stored, found)
    try:
        again = _play_again(stored, found, trust, unconfined)
    except InputError as error:
        if not kept:
            raise InputError(
                f"the moves of match {found.match} are not stored, and it cannot be played "
                f"again: {error}"
            ) from None
        remark = f"Only its stored moves are shown, since it cannot be played again: {error}"
        return replace(kept, remarks=[remark])
    same_moves = not kept or kept.records.tobytes() == again.records.tobytes()
    if again.agrees and same_moves:
        return again
    if kept:
        remark = f"Only its stored moves are shown. Played again, it differs. {WHY_OTHERWISE}"
        return replace(kept, remarks=[remark])
    counted = ", ".join(map("{} {:.4f}".format, found.agents, found.scores or ()))
    warning = (
        f"Warning: played again, this match does not agree with its stored scores ({counted}). "
        f"So these are not the moves that counted. {WHY_OTHERWISE}"
    )
    return replace(again, remarks=[warning, *again.remarks])


def _play_again(stored: Stored, found: MatchResult, trust: bool, unconfined: bool) -> MatchResult:
    assert found.row
    setup = stored_setup(stored, trust, unconfined)
    entrants = [
        replace(each, shares_luck=each.name in stored.sharing_luck)
        for each in stored_entrants(stored, found.agents, trust)
    ]
    with Sandbox() as sandbox:
        seen = watch(setup, entrants, found.row.match, sandbox)
    agrees = seen.forfeits == found.forfeits and all(
        now is not None and np.allclose(now, then or (), rtol=1e-9, atol=1e-9)
        for now, then in ((seen.scores, found.scores), (seen.raw_scores, found.raw_scores))
    )
    # The seed may be a contest's secret, and what is shown may be passed on.
    return replace(seen, seed=None, row=found.row, agrees=agrees)


def _none_seats(stored: Stored, agents: Sequence[str]) -> InputError:
    return InputError(
        f"no stored match seats {' and '.join(agents)} together. "
        f"A table has {stored.game['players']} seats; name fewer agents, or others."
    )
