"""Decides, before a tournament starts, which entrants may play."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from arena.config.rules import Rules
from arena.config.settings import Config
from arena.engine.players.player import Excluded, Seats
from arena.entrants.entrant import Entrant, Submission
from arena.entrants.loading import BadParams
from arena.entrants.pickled_game import blame_the_rules
from arena.errors import InputError
from arena.matches.play import Audition
from arena.matches.trusted import seat_class
from arena.sandbox.remote import SandboxSpec
from arena.sandbox.watchdog import Limits
from arena.solvers import equilibrium
from arena.store.write import Eligibility
from arena.text import count
from arena.tournament.progress import Remarks
from arena.tournament.workers import Workers


class Admission(NamedTuple):
    eligibility: dict[str, Eligibility]
    logs: dict[str, str]
    """Of those newly excluded."""


def prepare(entrants: Sequence[Entrant], rules: Rules, config: Config) -> SandboxSpec:
    """Build each installed batch agent once, here, which checks its params.

    If any agent wants the game solved, that happens now, and the solution travels with the game.
    """
    seats = Seats(rules.game, config.settings.rounds, np.zeros(1, np.int64), [0])
    for entrant in entrants:
        if isinstance(entrant.code, Submission):
            if any(b"equilibrium(" in data for data in entrant.code.files.values()):
                with blame_the_rules(bool(rules.foreign)):
                    equilibrium(rules.game)
        elif entrant.batched:
            try:
                seat_class(entrant.code, entrant, seats)
            except Excluded as exclusion:
                if isinstance(cause := exclusion.__cause__, InputError):
                    raise InputError(f"{entrant.place}: {entrant.name}: {cause}") from None
    return SandboxSpec(Limits(**config.settings.limits.model_dump()), rules.parcel())


def admit(
    entrants: Sequence[Entrant],
    stored: Mapping[str, Eligibility],
    cell: SandboxSpec,
    rounds: int,
    workers: Workers,
    remarks: Remarks,
) -> Admission:
    """Audition every submission for which no stored verdict still holds."""
    limits = json.dumps(asdict(cell.limits))
    known = {
        name: verdict
        for name, verdict in stored.items()
        # A missing package may have been installed since.
        if verdict.limits == limits and "ModuleNotFoundError" not in (verdict.reason or "")
    }
    if old := sum(bool(verdict.reason) for verdict in known.values()):
        remarks.tell(f"Kept {count(old, 'earlier exclusion')}. New code or limits get a new try.")
    eligibility = {e.name: known.get(e.name, Eligibility(limits, None)) for e in entrants}
    new = {e.name: e for e in entrants if isinstance(e.code, Submission) and e.name not in known}
    if len(new) > 5:
        remarks.tell(f"Trying out {len(new)} submissions.")
    logs = {}
    for conduct in workers.map(Audition({name: new[name]}, cell, rounds) for name in new):
        remarks.warn(conduct.isolation_warning)
        for name, exclusion in conduct.exclusions.items():
            if isinstance(exclusion, BadParams) and new[name].place:
                raise InputError(f"{new[name].place}: {exclusion.reason}")
            eligibility[name], logs[name] = (
                Eligibility(limits, exclusion.reason),
                conduct.logs[name],
            )
    return Admission(eligibility, logs)
