"""What `arena.evolve` returns, and its page."""

from pathlib import Path
from typing import Any

import numpy as np

from arena.report import page, remarks
from arena.report.disk import write_whole
from arena.report.sections import Section, Shown
from arena.store.read import Stored
from arena.studies.evolution.findings import Evolution
from arena.text import count, listing, printable

SURVIVES = 0.01
NOTABLE = 0.05  # a change in a share
CHARTED_POINTS, NAMED_LINES = 200, 8


class EvolveResult(Shown):
    """The result of `arena.evolve`. Each dict is keyed by entrant, the most successful first."""

    shares: dict[str, float]
    """The shares at the end. For a Moran process, they are the mean over many populations."""
    history: dict[str, list[float]]
    """The shares at the start, and after each generation."""
    fixation: dict[str, float] | None = None
    """The chance to take over a population that starts with equal numbers."""
    fixation_intervals: dict[str, list[float]] | None = None
    invasion: dict[str, dict[str, float]] | None = None
    """By mutant and resident, the chance that a single mutant takes over."""
    invasion_intervals: dict[str, dict[str, list[float]]] | None = None
    remarks: list[str]

    def __init__(self, found: Evolution, stored: Stored, path: Path | None) -> None:
        names, shares, fates = found.names, found.shares.round(12), found.fates
        order = np.argsort(-(fates.fixation[0] if fates else shares[-1]), kind="stable").tolist()
        self.shares = {names[i]: float(shares[-1, i]) for i in order}
        self.history = {names[i]: shares[:, i].tolist() for i in order}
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
            write_whole(path, printable(self._page(found, stored, section)))
            section = section._replace(
                remarks=[*self.remarks, f"The shares over time are in {path}."]
            )
        self._shown = section

    def _sections(self) -> list[Section]:
        return [self._shown]

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        keys = ("fixation", "fixation_intervals", "invasion", "invasion_intervals")
        moran = {key: getattr(self, key) for key in keys if self.fixation}
        return {"shares": self.shares, **moran, "remarks": self.remarks}

    def _section(self, found: Evolution, stored: Stored) -> Section:
        size, generations = found.breeding.population, found.breeding.generations
        kind = f"a Moran process with a population of {size:,}" if size else "replicator dynamics"
        headline = (
            f"{stored.game['name']}, {stored.game['players']} players: {kind}, "
            f"{count(generations, 'generation')}"
        )
        headers, rows = ["agent", "share"], [[name, f"{x:.1%}"] for name, x in self.shares.items()]
        if self.fixation and self.fixation_intervals and self.invasion and size:
            headers += ["takes over", "95% interval", "invades"]
            for row in rows:
                (low, high), chances = self.fixation_intervals[row[0]], self.invasion[row[0]]
                row += [f"{self.fixation[row[0]]:.1%}", f"{low:.1%} to {high:.1%}"]
                row.append(f"{len(self._invaded(row[0], size))} of {len(chances)}")
        return Section(headline, headers, rows, self.remarks)

    def _invaded(self, mutant: str, size: int) -> list[str]:
        intervals = (self.invasion_intervals or {})[mutant]
        return [resident for resident, (low, _) in intervals.items() if low > (1 + 1e-9) / size]

    def _findings(self, found: Evolution) -> list[str]:
        alive = [name for name, share in self.shares.items() if share >= SURVIVES]
        if size := found.breeding.population:
            lines = [
                "All start in equal numbers, and in the end one kind takes over. The share is the "
                "mean over many such populations.",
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
        lines = [f"Survivors, with {SURVIVES:.0%} or more: {listing(alive, 20) or 'none'}."]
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

    def _page(self, found: Evolution, stored: Stored, section: Section) -> str:
        """Render the page. Its time axis has a square-root scale, since most happens early."""
        last = found.breeding.generations
        times = np.unique((last * np.linspace(0, 1, CHARTED_POINTS) ** 2).round().astype(int))
        across = 100 * np.sqrt(times / last)
        by_peak = sorted(self.history, key=lambda name: -max(self.history[name]))
        lines = {
            name: " ".join(
                f"{x:.2f},{100 * (1 - self.history[name][time]):.2f}"
                for x, time in zip(across, times, strict=True)
            )
            for name in by_peak
        }
        ticks = {round(last * step**2) for step in (0, 0.25, 0.5, 0.75, 1)}
        return page.render(
            "evolution.html",
            "arena.studies",
            title=stored.course.title,
            rules=stored.game["rules"],
            section=section,
            lines=lines,
            named=by_peak[:NAMED_LINES],
            ticks={tick: 100 * (tick / last) ** 0.5 for tick in sorted(ticks)},
            result=self,
            size=found.breeding.population,
        )


def _faults(stored: Stored) -> list[str]:
    lines = [f"Excluded: {each.name}: {each.reason}" for each in stored.entrants if each.reason]
    if forfeiting := [each.name for each in stored.playing if each.log]:
        lines.append(f"Forfeits, which count as the lowest score: {listing(forfeiting, 20)}.")
    return lines + [f"Warning: {name} {why}." for name, why in remarks.caveats(stored).items()]
