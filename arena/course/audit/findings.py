"""Runs the audit's searches over a stored tournament."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from arena.config.stored import house_entrant, stored_entrants, stored_setup
from arena.console import Console
from arena.course.audit import behaviour, borrowing, copies, rings
from arena.course.audit.class_code import outside_code, stored_code
from arena.course.audit.code_shapes import Code, GivenCode, place_of
from arena.course.audit.copies import Copies
from arena.course.audit.flags import flag_code, notes_text
from arena.course.audit.probes import Prober
from arena.course.audit.real_imports import real_imports
from arena.course.audit.rings import Ring
from arena.engine.seeds import derive
from arena.errors import InputError
from arena.hosting.entrant import Entrant, Submission, sparring_key
from arena.matches.setup import MatchSetup
from arena.ratings.standings import Ratings, Standing, rate
from arena.report.match_result import MatchResult
from arena.report.stored_matches import extremes, matches_at, places_of
from arena.store.read import Stored
from arena.studies.replay import see
from arena.text import count, listing
from arena.tournament.workers import Workers
from arena.uploads.starter import starter_code

MAX_PAIRS, FEWEST_MASTERS = 6400, 12
MAX_COMPARED = 200
HARD_TO_REINVENT = ("mentalist", "shannon")
BYSTANDERS = ("random", "cycle", "copycat", "biased")  # so that even a small class has a usual
RING_BLIND_SPOTS = (
    "A ring is missed if it has one feeder, if its feeders serve many masters or single each other "
    f"out, or if its handshake takes over {rings.REAL_ROUNDS} rounds. So may one be that is built "
    "to fool this audit."
)
BLIND_SPOTS = (
    "A copy is missed if it was rewritten and also plays differently. Data files and pieces of "
    "code that many entries share are not compared, nor code from outside the class unless you "
    "give it with --against.",
    "A flag is a reason to look, and no proof. No result was changed.",
)


@dataclass
class Findings:
    """What an audit found, and what it could not look at."""

    title: str
    entries: int
    standings: list[Standing]
    rings: list[Ring] = field(default_factory=list)
    ring_matches: dict[str, MatchResult] = field(default_factory=dict)
    """By master, its best match among those that seat the most of its feeders."""
    without_rings: list[Standing] = field(default_factory=list)
    """The standings if the feeders' tables do not count."""
    copies: list[Copies] = field(default_factory=list)
    probed_for_rings: bool = False
    remarks: list[str] = field(default_factory=list)
    notes: str = ""
    """The text of the file that `code_flags` reads."""


def audit_store(
    stored: Stored,
    against: Sequence[Path],
    trust: bool,
    unconfined: bool,
    workers: Workers,
    console: Console,
) -> Findings:
    ratings, given = rate(stored), GivenCode(stored.course.given)
    outside, codes = outside_code(against, given), stored_code(stored, given)
    rank = {each.agent: each.rank for each in ratings.standings}
    names = [each.name for each in stored.playing if each.code or each.normalised_hash]
    entrants = sorted(
        stored_entrants(stored, names, trust), key=lambda e: rank.get(e.name, math.inf)
    )
    audited = sum(bool(each.code) for each in stored.entrants)
    found = Findings(stored.course.title, audited, ratings.standings)
    if left := [e.name for e in stored.entrants if not (e.house or e.code)]:
        found.remarks.append(f"Not audited, since their code is not stored: {listing(left, 20)}.")
    setup = stored_setup(stored, trust, unconfined) if entrants else None
    distinct = [each for each in entrants if each.name in codes]
    imported = {}
    if setup and borrowing.is_allowed(stored):
        imported = real_imports(setup, distinct, workers, console)
    found.copies += flag_code(stored, codes, given, imported)
    if outside:
        found.copies += copies.from_outside(codes, outside)
    found.notes = notes_text(stored, found.copies, imported)
    _remark_on_unread(codes | outside, found)
    if setup and setup.game.open().payoffs is None:
        found.remarks.append("This game cannot be probed, so only the code was compared.")
    elif setup:
        prober = _prober(setup, entrants, workers, console)
        _find_rings(prober, [each.name for each in entrants], stored, ratings, found)
        for master, match in found.ring_matches.items():
            with suppress(InputError):  # the page then only names the match
                if (seen := see(stored, match, trust, unconfined)).agrees:
                    found.ring_matches[master] = seen
        _compare_play(prober, [each.name for each in distinct], codes, found)
    found.remarks += [RING_BLIND_SPOTS] * found.probed_for_rings + [*BLIND_SPOTS]
    return found


def _remark_on_unread(codes: Mapping[str, Code], found: Findings) -> None:
    unread = [place_of(name, file) for name, code in codes.items() for file in code.unread]
    if unread:
        found.remarks.append(f"Too large or broken to compare as code: {listing(unread)}.")


def _prober(
    setup: MatchSetup, entrants: Sequence[Entrant], workers: Workers, console: Console
) -> Prober:
    house = [
        replace(house_entrant(name, name), sparring=True)
        for name in (*HARD_TO_REINVENT, *BYSTANDERS)
    ]
    everyone = {each.key: each for each in (*entrants, *house, _starter())}
    setup = replace(setup.prepared_for(house), seed=derive("audit", setup.seed))
    return Prober(setup, everyone, workers, console)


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
    for ring in found.rings:
        if match := _best_fed(ring, stored):
            found.ring_matches[ring.master] = match
    if feeders := {each.agent for ring in found.rings for each in ring.feeders}:
        try:
            found.without_rings = rate(Stored(stored.database, without=feeders)).standings
        except InputError:
            found.remarks.append("Every table seats a feeder, so there are no other standings.")


def _best_fed(ring: Ring, stored: Stored) -> MatchResult | None:
    """Return the master's best match among those that seat the most of its feeders."""
    (master,) = places_of(stored, [ring.master])
    feeders = places_of(stored, [each.agent for each in ring.feeders])
    fed = {table: sum(map(feeders.count, table)) for table in stored.tables if master in table}
    if not (most := max(fed.values(), default=0)):
        return None
    matches = (m for table in fed if fed[table] == most for m in matches_at(stored, table))
    return extremes(matches).get(ring.master, {}).get("best")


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


def _compare_play(
    prober: Prober, names: Sequence[str], codes: Mapping[str, Code], found: Findings
) -> None:
    # An entry that is only given code plays like every other such entry, and copies nobody.
    unchanged = [name for name in names if codes[name].is_all_given]
    if unchanged:
        found.remarks.append(f"These hold only given code: {listing(sorted(unchanged), 20)}.")
    if not (names := [name for name in names if name not in unchanged]):
        return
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
