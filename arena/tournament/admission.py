"""Decides, before a tournament starts, which entrants may play."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from arena.console import Console
from arena.errors import InputError
from arena.hosting.entrant import Entrant, Submission
from arena.hosting.loading import BadParams
from arena.matches.faults import FaultReport
from arena.matches.setup import MatchSetup
from arena.store.records import Admission, Eligibility
from arena.text import count
from arena.tournament.joining import quick_entrants
from arena.tournament.tasks import TrialTask
from arena.tournament.workers import Workers

# A missing package may have been installed since, and a kill may have been the machine's doing.
TRIED_AGAIN = ("ModuleNotFoundError", "SIGKILL")
MOST_TRIED_TOGETHER, FEWEST_TASKS = 8, 8
SET_ORDER = (
    "Under --trust, Python orders a set of strings differently in each run. "
    "Set PYTHONHASHSEED=0 if an agent depends on that order."
)


def admit(
    entrants: Sequence[Entrant],
    stored: Mapping[str, Eligibility],
    setup: MatchSetup,
    workers: Workers,
    console: Console,
) -> Admission:
    """Decide who may play, trying out each submission with no stored verdict for these limits."""
    limits = json.dumps(asdict(setup.limits) | setup.imports.in_use)
    known = {
        name: earlier
        for name, earlier in stored.items()
        if earlier.limits == limits and not any(w in (earlier.reason or "") for w in TRIED_AGAIN)
    }
    if old := sum(bool(earlier.reason) for earlier in known.values()):
        console.tell(f"Kept {count(old, 'earlier exclusion')}. New code or limits get a new try.")
    eligibility = {e.name: known.get(e.name, Eligibility(limits, None)) for e in entrants}
    new = {e.name: e for e in entrants if isinstance(e.code, Submission) and e.name not in known}
    trusted = any(isinstance(e.code, Submission) and not e.isolated for e in entrants)
    if trusted and not os.environ.get("PYTHONHASHSEED", "").isdigit():
        console.tell(SET_ORDER)
    if new:
        workers.get_ready(submissions=any(entrant.isolated for entrant in new.values()))
    if len(new) > 5:
        console.tell(f"Trying out {len(new):,} submissions.")
    logs, asked_solution, quick = {}, False, set[str]()
    for name, faults in console.counted(trials(new, setup, workers), len(new), "trial"):
        asked_solution |= any(usage.asked_solution for usage in faults.usage.values())
        quick |= quick_entrants(faults)
        if exclusion := faults.exclusions.get(name):
            if isinstance(exclusion, BadParams) and new[name].place:
                raise InputError(f"{new[name].place}: {exclusion.reason}")
            eligibility[name], logs[name] = Eligibility(limits, exclusion.reason), faults.logs[name]
    return Admission(eligibility, logs, asked_solution, frozenset(quick))


def trials(
    entrants: Mapping[str, Entrant], setup: MatchSetup, workers: Workers
) -> Iterator[tuple[str, FaultReport]]:
    """Play each submission's trial, and yield its name with the report that covers it.

    Several trials share a batch, since a round of so few matches is nearly all overhead.
    """
    isolated = [name for name, entrant in entrants.items() if entrant.isolated]
    size = min(MOST_TRIED_TOGETHER, 1 + len(isolated) // FEWEST_TASKS)
    groups = [isolated[first : first + size] for first in range(0, len(isolated), size)]
    groups += [[name] for name, entrant in entrants.items() if not entrant.isolated]
    tasks = (TrialTask(setup, {name: entrants[name] for name in group}) for group in groups)
    for names, faults in workers.map(tasks):
        yield from ((name, faults) for name in names)


def try_out(
    entrants: Sequence[Entrant], setup: MatchSetup, workers: Workers, console: Console
) -> tuple[MatchSetup, dict[str, Entrant], dict[str, str]]:
    """Admit the entrants of a study, which has no store.

    Return the set-up, the entrants who may play, and the reason for each exclusion.
    """
    admission = admit(entrants, {}, setup, workers, console)
    known = admission.eligibility
    excluded = {name: each.reason for name, each in known.items() if each.reason}
    playing = {entrant.key: entrant for entrant in entrants if entrant.name not in excluded}
    return setup.solved() if admission.asked_solution else setup, playing, excluded
