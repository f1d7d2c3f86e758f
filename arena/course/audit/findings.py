"""Runs the audit's searches over a stored tournament."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from arena.config.stored import house_entrant, stored_entrants, stored_setup
from arena.console import Console
from arena.course.audit import behaviour, copies, rings
from arena.course.audit.class_code import stored_code
from arena.course.audit.code_shapes import GivenCode
from arena.course.audit.copies import Copies
from arena.course.audit.flags import flag_code
from arena.course.audit.probes import Prober
from arena.course.audit.rings import Ring
from arena.engine.seeds import derive
from arena.errors import InputError
from arena.hosting.entrant import Entrant, Submission, sparring_key
from arena.ratings.standings import Ratings, Standing, rate
from arena.store.read import Stored
from arena.text import count, listing
from arena.tournament.workers import Workers
from arena.uploads.starter import starter_code

MAX_PAIRS, FEWEST_MASTERS = 6400, 12
MAX_COMPARED = 200
HARD_TO_REINVENT = ("mentalist", "shannon")
BYSTANDERS = ("random", "cycle", "copycat", "biased")  # so that even a small class has a usual
BLIND_SPOTS = (
    "A ring is missed if it has one feeder, if its feeders serve many masters or single each other "
    f"out, or if its handshake takes over {rings.REAL_ROUNDS} rounds. So may one be that is built "
    "to fool this audit.",
    "A copy is missed if it was rewritten and also plays differently. Code from outside the class, "
    "data files and code that many entries share are not compared.",
    "A flag is a reason to look, and no proof. No result was changed.",
)


@dataclass
class Findings:
    """What an audit found, and what it could not look at."""

    title: str
    entries: int
    standings: list[Standing]
    rings: list[Ring] = field(default_factory=list)
    without_rings: list[Standing] = field(default_factory=list)
    """The standings if the feeders' tables do not count."""
    copies: list[Copies] = field(default_factory=list)
    probed_for_rings: bool = False
    remarks: list[str] = field(default_factory=list)


def audit_store(
    stored: Stored, trust: bool, unconfined: bool, workers: Workers, console: Console
) -> Findings:
    ratings = rate(stored)
    rank = {each.agent: each.rank for each in ratings.standings}
    names = [each.name for each in stored.playing if each.code or each.normalised_hash]
    entrants = sorted(
        stored_entrants(stored, names, trust), key=lambda e: rank.get(e.name, math.inf)
    )
    found = Findings(
        stored.course.title, sum(bool(e.code) for e in stored.entrants), ratings.standings
    )
    if left := [e.name for e in stored.entrants if not (e.house or e.code)]:
        found.remarks.append(f"Not audited, since their code is not stored: {listing(left, 20)}.")
    # One file that was entered twice on purpose is no news.
    distinct = [*{entrant.use: entrant for entrant in reversed(entrants)}.values()][::-1]
    _compare_code(stored, found)
    if entrants:
        setup = stored_setup(stored, trust, unconfined)
        if setup.game.open().payoffs is None:
            found.remarks.append("This game cannot be probed, so only the code was compared.")
        else:
            house = [
                replace(house_entrant(name, name), sparring=True)
                for name in (*HARD_TO_REINVENT, *BYSTANDERS)
            ]
            everyone = {each.key: each for each in (*entrants, *house, _starter())}
            setup = replace(setup.prepared_for(house), seed=derive("audit", setup.seed))
            prober = Prober(setup, everyone, workers, console)
            _find_rings(prober, [each.name for each in entrants], stored, ratings, found)
            _compare_play(prober, [each.name for each in distinct], found)
    found.remarks += BLIND_SPOTS
    return found


def _compare_code(stored: Stored, found: Findings) -> None:
    given = GivenCode(stored.course.given)
    codes = stored_code(stored, given)
    found.copies += flag_code(stored, codes, given, {})
    if unread := [f"{name}: {file}" for name, code in codes.items() for file in code.unread]:
        found.remarks.append(f"Too large or broken to compare as code: {listing(unread)}.")


def _find_rings(
    prober: Prober, names: Sequence[str], stored: Stored, ratings: Ratings, found: Findings
) -> None:
    """Probe the entries `names`, given best first, and add their rings to `found`."""
    if {*names} <= {*(stored.config["challengers"] or ())}:
        found.remarks.append("The entries never met each other, so no ring was looked for.")
        return
    found.probed_for_rings, others = True, names
    if len(names) ** 2 > MAX_PAIRS:
        others = names[: max(FEWEST_MASTERS, MAX_PAIRS // len(names))]
        found.remarks.append(
            f"Only the top {len(others)} entries were probed as masters of a ring."
        )
    prober.console.tell(f"Probing {count(len(names), 'submission')} for rings.")
    everyone = [*others, *map(sparring_key, BYSTANDERS)]
    suspected = rings.find_rings(prober, names, everyone)
    found.rings = [
        ring for ring in suspected if ring.master in names and _pays(ring, ratings, stored)
    ]
    if feeders := {each.agent for ring in found.rings for each in ring.feeders}:
        try:
            found.without_rings = rate(Stored(stored.database, without=feeders)).standings
        except InputError:
            found.remarks.append("Every table seats a feeder, so there are no other standings.")


def _pays(ring: Ring, ratings: Ratings, stored: Stored) -> bool:
    """Say whether the ring benefits its master.

    Honest learners also go on playing differently after a very weak agent, but they harm it.
    """
    own = next((each for each in ratings.standings if each.agent == ring.master), None)
    if not own or own.rank <= math.ceil(len(ratings.standings) / 2):
        return bool(own)
    against, lowest = ratings.profiles[ring.master].against, stored.game["lowest"]
    fed = [against[each.agent] for each in ring.feeders if each.agent in against]
    return ring.plain and bool(fed) and fmean(fed) - lowest > 0.9 * (own.score - lowest)


def _compare_play(prober: Prober, names: Sequence[str], found: Findings) -> None:
    if len(names) > MAX_COMPARED:
        found.remarks.append(f"Only the top {MAX_COMPARED} entries' behaviour was compared.")
        names = names[:MAX_COMPARED]
    prober.console.tell("Comparing their behaviour.")
    models = map(sparring_key, (*HARD_TO_REINVENT, copies.STARTER))
    likeness = behaviour.likeness(prober, [*names, *models])
    known = [{*each.agents} for each in found.copies]
    for alike in copies.by_behaviour(names, likeness, HARD_TO_REINVENT):
        if not any(group.issuperset(alike.agents) for group in known):
            found.copies.append(alike)
    if plain := [
        n for n, alike in zip(names, likeness[-1], strict=False) if alike >= behaviour.ALIKE
    ]:
        found.remarks.append(f"These play as the starter does: {listing(sorted(plain), 20)}.")


def _starter() -> Entrant:
    files = {"starter.py": starter_code().encode()}
    code = Submission("starter", "starter.py", files, "starter.py", of_class=False)
    return Entrant(
        copies.STARTER, code.label, {}, code, code.source_hash, isolated=True, sparring=True
    )
