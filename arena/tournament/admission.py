"""Decides, before a tournament starts, which entrants may play."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from arena.entrants.entrant import Entrant, Submission
from arena.entrants.loading import BadParams
from arena.errors import InputError
from arena.matches.setup import MatchSetup
from arena.store.records import Eligibility
from arena.text import count
from arena.tournament.progress import Remarks
from arena.tournament.tasks import TrialTask
from arena.tournament.workers import Workers


class Admission(NamedTuple):
    """What the trials showed."""

    eligibility: dict[str, Eligibility]
    logs: dict[str, str]
    """Of those newly excluded."""
    asked_solution: bool
    """Whether a submission wants the game solved."""


def admit(
    entrants: Sequence[Entrant],
    stored: Mapping[str, Eligibility],
    setup: MatchSetup,
    workers: Workers,
    remarks: Remarks,
) -> Admission:
    """Try out every submission of which the store knows nothing under these limits."""
    limits = json.dumps(asdict(setup.limits))
    known = {
        name: earlier
        for name, earlier in stored.items()
        # A missing package may have been installed since.
        if earlier.limits == limits and "ModuleNotFoundError" not in (earlier.reason or "")
    }
    if old := sum(bool(earlier.reason) for earlier in known.values()):
        remarks.tell(f"Kept {count(old, 'earlier exclusion')}. New code or limits get a new try.")
    eligibility = {e.name: known.get(e.name, Eligibility(limits, None)) for e in entrants}
    new = {e.name: e for e in entrants if isinstance(e.code, Submission) and e.name not in known}
    if len(new) > 5:
        remarks.tell(f"Trying out {len(new)} submissions.")
    logs, asked_solution = {}, False
    for faults in workers.map(TrialTask(setup, {name: new[name]}) for name in new):
        remarks.warn(faults.isolation_warning)
        asked_solution |= any(usage.asked_solution for usage in faults.usage.values())
        for name, exclusion in faults.exclusions.items():
            if isinstance(exclusion, BadParams) and new[name].place:
                raise InputError(f"{new[name].place}: {exclusion.reason}")
            eligibility[name], logs[name] = (
                Eligibility(limits, exclusion.reason),
                faults.logs[name],
            )
    return Admission(eligibility, logs, asked_solution)
