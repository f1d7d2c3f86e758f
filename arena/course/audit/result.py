"""What `arena.audit` returns, and its page."""

from pathlib import Path
from typing import Any

from arena.course.audit.findings import Findings
from arena.course.audit.rings import Ring
from arena.report import page
from arena.report.disk import write_whole
from arena.report.sections import Section, Shown
from arena.text import count, listing, printable


class AuditResult(Shown):
    """Rings and copies, each with its evidence."""

    rings: list[dict[str, Any]]
    copies: list[dict[str, Any]]
    standings_without_rings: list[dict[str, Any]] | None
    remarks: list[str]

    def __init__(self, found: Findings, path: Path | None) -> None:
        self.rings = [
            {
                "master": ring.master,
                "feeders": [each.agent for each in ring.feeders],
                "evidence": _sentence(ring, found),
                "shares": [each._asdict() for each in ring.feeders],
            }
            for ring in found.rings
        ]
        self.copies = [
            {key: value for key, value in each._asdict().items() if key != "phrases"}
            for each in found.copies
        ]
        self.standings_without_rings = [each._asdict() for each in found.without_rings] or None
        self.remarks = found.remarks
        rings = count(len(found.rings), "ring") if found.probed_for_rings else "no search for rings"
        headline = (
            f"Audited {count(found.entries, 'submission')}: {rings}, "
            f"and {count(len(found.copies), 'flag')} for copying."
        )
        if path:
            ranks = {each.agent: each.rank for each in found.standings}
            html = page.render(
                "audit.html",
                "arena.course",
                found=found,
                result=self,
                headline=headline,
                ranks=ranks,
            )
            write_whole(path, printable(html))
        rows = [["ring", f"{r['master']}, fed by {listing(r['feeders'], 99)}"] for r in self.rings]
        rows += [[each.label, listing(each.agents, 99)] for each in found.copies]
        lines = [*(ring["evidence"] for ring in self.rings), *self.remarks]
        lines += [f"The evidence is in {path}. Keep it private."] if path else []
        self._section = Section(headline, ["flag", "who"], rows, lines, left=[0, 1])

    def _sections(self) -> list[Section]:
        return [self._section]

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        keys = ("rings", "copies", "standings_without_rings", "remarks")
        return {key: getattr(self, key) for key in keys}


def _sentence(ring: Ring, found: Findings) -> str:
    now, without = (
        next((each for each in standings if each.agent == ring.master), None)
        for standings in (found.standings, found.without_rings)
    )
    line = (
        f"{len(ring.feeders)} entries go on playing differently once they have met {ring.master}."
    )
    if now and without:
        line += (
            f" It ranks {now.rank} with {now.score:.4f}. Without the feeders' tables it ranks "
            f"{without.rank} with {without.score:.4f}."
        )
    return line
