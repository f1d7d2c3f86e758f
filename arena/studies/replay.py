"""Finds any match of a stored tournament, and plays it again to show more than its moves."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arena.config.stored import stored_entrants, stored_setup
from arena.errors import InputError, suggest
from arena.report.stored_matches import Replay, StoredMatch, kept_rounds, matches_seating
from arena.sandbox.sandbox import Sandbox
from arena.store.read import Stored
from arena.studies.watch import SeenMatch, watch
from arena.text import respell

WHY_OTHERWISE = "An agent may read the clock, or Arena or a library has changed."


def list_matches(stored: Stored, agents: Sequence[str]) -> list[dict[str, Any]]:
    """All that seat `agents`, as `arena replay --list --json` prints them."""
    found = matches_seating(stored, _places(stored, agents))
    return [
        {
            "match": each.match.id,
            "agents": [*each.match.seating],
            "scores": each.scores,
            "raw_scores": each.raw_scores,
            "forfeits": each.forfeits,
        }
        for each in sorted(found, key=lambda each: each.match.key)
    ]


def first_match(stored: Stored, agents: Sequence[str]) -> SeenMatch:
    """The stored moves of the first table that seats `agents`. No code runs."""
    for found in matches_seating(stored, _places(stored, agents), repetition=0):
        if kept := kept_rounds(stored, found):
            return _as_stored(stored, found, kept)
    raise _none_seats(stored, agents)


def by_id(stored: Stored, agents: Sequence[str], wanted: str) -> StoredMatch:
    places, wanted = _places(stored, agents), wanted.strip().lower()
    if parts := re.fullmatch(r"[0-9a-f]{8}-([0-9]{1,7})", wanted):
        for found in matches_seating(stored, places, int(parts[1])):
            if found.match.id == wanted:
                return found
    who = f" of {' and '.join(agents)}" if agents else ""
    raise InputError(f"no match{who} has the id {wanted!r}. To see the ids, use --list.")


def by_kind(stored: Stored, agents: Sequence[str], kind: str) -> StoredMatch:
    """The best, worst or first forfeited match of the first of `agents`."""
    places = _places(stored, agents)
    if not places:
        raise InputError(f"name the agent whose {kind} match you want.")
    name = stored.playing[places[0]].name
    if not (found := extremes(matches_seating(stored, places)).get(name)):
        raise _none_seats(stored, agents)
    if kind not in found:
        company = f" with {' and '.join(agents[1:])}" if agents[1:] else ""
        raise InputError(f"{name} forfeited no match{company}. Try --worst.")
    return found[kind]


def extremes(matches: Iterable[StoredMatch]) -> dict[str, dict[str, StoredMatch]]:
    """By entrant its `best` and `worst` match, and its first `forfeit` if it has one."""
    ranks: dict[tuple[str, str], tuple[float, object]] = {}
    found: dict[str, dict[str, StoredMatch]] = {}
    for each in matches:
        for name, score, forfeit in zip(
            each.match.seating, each.scores, each.forfeits, strict=True
        ):
            for kind, value in [("best", -score), ("worst", score), *[("forfeit", 0)] * forfeit]:
                rank = value, each.match.key
                if (name, kind) not in ranks or rank < ranks[name, kind]:
                    ranks[name, kind], found.setdefault(name, {})[kind] = rank, each
    return found


def see(stored: Stored, found: StoredMatch, trust: bool, unconfined: bool) -> SeenMatch:
    """Played again, for its mixes and prints. Where that fails, its stored moves, if any."""
    kept = kept_rounds(stored, found)
    try:
        again = _play_again(stored, found, trust, unconfined)
    except InputError as error:
        if not kept:
            raise InputError(
                f"the moves of match {found.match.id} are not stored, and it cannot be played "
                f"again: {error}"
            ) from None
        remark = f"Only its stored moves are shown, since it cannot be played again: {error}"
        return _as_stored(stored, found, kept, remark)
    same_moves = not kept or kept.rounds.tobytes() == again.replay.rounds.tobytes()
    if again.agrees and same_moves:
        return again
    if kept:
        remark = f"Only its stored moves are shown. Played again, it differs. {WHY_OTHERWISE}"
        return _as_stored(stored, found, kept, remark)
    counted = ", ".join(map("{} {:.4f}".format, found.match.seating, found.scores))
    warning = (
        f"Warning: played again, this match does not agree with its stored scores ({counted}). "
        f"So these are not the moves that counted. {WHY_OTHERWISE}"
    )
    return replace(again, remarks=[warning, *again.remarks])


def _play_again(stored: Stored, found: StoredMatch, trust: bool, unconfined: bool) -> SeenMatch:
    setup = stored_setup(stored, trust, unconfined)
    entrants = stored_entrants(stored, found.match.seating, trust)
    with Sandbox() as sandbox:
        seen = watch(setup, entrants, found.match, sandbox)
    agrees = seen.replay.forfeits == found.forfeits and all(
        now is not None and np.allclose(now, then, rtol=1e-9, atol=1e-9)
        for now, then in ((seen.scores, found.scores), (seen.raw_scores, found.raw_scores))
    )
    # The seed may be a contest's secret, and what is shown may be passed on.
    return replace(seen, seed=None, id=found.match.id, agrees=agrees)


def _as_stored(stored: Stored, found: StoredMatch, kept: Replay, *remarks: str) -> SeenMatch:
    rules, scores = stored.game["rules"], (found.scores, found.raw_scores)
    return SeenMatch(rules, kept, *scores, remarks=[*remarks], id=found.match.id, agrees=True)


def _places(stored: Stored, agents: Sequence[str]) -> list[int]:
    names, places = [entrant.name for entrant in stored.playing], []
    for agent in agents:
        agent = getattr(agent, "__name__", str(agent))
        name = respell(agent, names)
        if name not in names:
            reasons = [e.reason for e in stored.entrants if e.name == agent]
            if reasons:
                raise InputError(f"{agent} was excluded, so it has no match: {reasons[0]}")
            raise InputError(f"no entrant is called {agent!r}. {suggest(agent, names)}")
        places.append(names.index(name))
    return places


def _none_seats(stored: Stored, agents: Sequence[str]) -> InputError:
    return InputError(
        f"no stored match seats {' and '.join(agents)} together. "
        f"A table has {stored.game['players']} seats; name fewer agents, or others."
    )
