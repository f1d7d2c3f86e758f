"""What `arena.evolve` returns."""

from pathlib import Path
from typing import Any

import numpy as np

from arena.report import remarks
from arena.report.disk import write_whole
from arena.report.sections import Section, Shown
from arena.store.read import Stored
from arena.studies.evolution.findings import SURVIVES, Evolution
from arena.studies.evolution.page import evolution_page
from arena.text import count, listing, printable

NOTABLE = 0.05  # a change in a share


class EvolveResult(Shown):
    """The result of `arena.evolve`. Each dict is keyed by entrant, the most successful first."""

    shares: dict[str, float]
    """The shares at the end. For a Moran process, they are the mean over many populations."""
    history: dict[str, list[float]]
    """The shares at the start, and after each generation."""
    against_survivors: dict[str, float]
    """The score, in points a round, when the other seats are drawn by the shares at the end."""
    among: dict[str, dict[str, float]]
    """By newcomer and resident, the newcomer's score when the resident holds all other seats."""
    invades: dict[str, list[str]]
    """The residents among which a rare newcomer surely does better than they do."""
    fixation: dict[str, float] | None = None
    """The chance to take over a population that starts with equal numbers."""
    fixation_intervals: dict[str, list[float]] | None = None
    invasion: dict[str, dict[str, float]] | None = None
    """By mutant and resident, the chance that a single mutant takes over."""
    invasion_intervals: dict[str, dict[str, list[float]]] | None = None
    remarks: list[str]

    def __init__(self, found: Evolution, stored: Stored, path: Path | None) -> None:
        names, shares, fates = found.names, found.shares.round(12), found.fates
        order, reasons, invades = found.order, found.reasons, found.verdicts > 0
        self.shares = {names[i]: float(shares[-1, i]) for i in order}
        self.history = {names[i]: shares[:, i].tolist() for i in order}
        self.against_survivors = {names[i]: float(reasons.against_survivors[i]) for i in order}
        self.among = {
            names[i]: {names[j]: float(reasons.among[i, j]) for j in order} for i in order
        }
        self.invades = {names[i]: [names[j] for j in order if invades[i, j]] for i in order}
        if fates and found.invasion is not None:
            self.fixation = {names[i]: float(fates.fixation[0, i]) for i in order}
            self.fixation_intervals = {names[i]: fates.fixation[1:, i].tolist() for i in order}
            cells = {
                names[i]: {names[j]: found.invasion[:, i, j].tolist() for j in order if j != i}
                for i in order
            }
            self.invasion = {m: {r: c[0] for r, c in row.items()} for m, row in cells.items()}
            self.invasion_intervals = {
                m: {r: c[1:] for r, c in row.items()} for m, row in cells.items()
            }
        self.remarks = [*self._findings(found), *_faults(stored)]
        section = self._section(found, stored)
        if path:
            write_whole(path, printable(evolution_page(found, stored, section)))
            section = section._replace(
                remarks=[
                    *self.remarks,
                    f"Who invades whom, and the shares over time, are in {path}.",
                ]
            )
        self._shown = section

    def _sections(self) -> list[Section]:
        return [self._shown]

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        keys = ("fixation", "fixation_intervals", "invasion", "invasion_intervals")
        moran = {key: getattr(self, key) for key in keys if self.fixation}
        why = {key: getattr(self, key) for key in ("against_survivors", "among", "invades")}
        return {"shares": self.shares, **why, **moran, "remarks": self.remarks}

    def _section(self, found: Evolution, stored: Stored) -> Section:
        size, generations = found.breeding.population, found.breeding.generations
        kind = f"a Moran process with a population of {size:,}" if size else "replicator dynamics"
        headline = (
            f"{stored.game['name']}, {stored.game['players']} players: {kind}, "
            f"for {count(generations, 'generation')}"
        )
        columns = {"agent": [*self.shares], "share": [f"{x:.1%}" for x in self.shares.values()]}
        if self.fixation and self.fixation_intervals:
            intervals = self.fixation_intervals.values()
            columns["takes over"] = [f"{chance:.1%}" for chance in self.fixation.values()]
            columns["95% interval"] = [f"{low:.1%} to {high:.1%}" for low, high in intervals]
        columns["against survivors"] = [f"{x:.4f}" for x in self.against_survivors.values()]
        others = len(self.shares) - 1
        columns["invades"] = [f"{len(each)} of {others}" for each in self.invades.values()]
        return Section(headline, [*columns], [*zip(*columns.values(), strict=True)], self.remarks)

    def _findings(self, found: Evolution) -> list[str]:
        alive = [name for name, share in self.shares.items() if share >= SURVIVES]
        against = (
            "The score against survivors is in points a round, with the other seats drawn by the "
            f"shares at the end. They score {found.survivors_score:.4f} among themselves."
        )
        if size := found.breeding.population:
            lines = [
                "All start in equal numbers, and in the end one kind takes over. The share is the "
                "mean over many such populations.",
                against,
                "An agent invades another if a single mutant of it surely takes over more often "
                f"than a neutral one, which does so 1 time in {size:,}.",
            ]
            if found.fates and found.fates.mixed >= NOTABLE:
                lines.append(
                    f"In {found.fates.mixed:.0%} of the populations, several kinds live on. "
                    "The shares show that, and a take-over may be very far off."
                )
            if found.fates and found.fates.undecided:
                lines.append(
                    f"{found.fates.undecided:.1%} of the populations still had three kinds or "
                    "more, which widens the intervals. Raise --generations."
                )
            return lines
        lines = [
            f"Survivors, with {SURVIVES:.0%} or more: {listing(alive, 20) or 'none'}.",
            f"{against} Whoever scores less loses ground.",
            "An agent invades another if, alone among them, it surely scores more than they do.",
        ]
        late = found.shares[len(found.shares) * 9 // 10 - 1 :]
        if np.ptp(late, axis=0).max() > SURVIVES:
            lines.append(
                "The shares are still moving. They may circle, or need more --generations."
            )
        if found.shaky > NOTABLE:
            lines.append(
                f"With other luck in the matches, a share could differ by {found.shaky:.0%} of "
                "the population, or more. Raise repetitions to be surer."
            )
        return lines


def _faults(stored: Stored) -> list[str]:
    lines = [f"Excluded: {each.name}: {each.reason}" for each in stored.entrants if each.reason]
    if forfeiting := [each.name for each in stored.playing if each.log]:
        lines.append(f"Forfeits, which count as the lowest score: {listing(forfeiting, 20)}.")
    return lines + [f"Warning: {name} {why}." for name, why in remarks.caveats(stored).items()]
