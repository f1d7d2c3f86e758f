"""What `arena.audit` returns, and its page."""

from pathlib import Path
from typing import Any

from arena.course.audit.findings import Findings
from arena.course.audit.rings import Ring
from arena.report import page, viewer
from arena.report.disk import write_all
from arena.report.sections import Section, Shown
from arena.store.folder import AUDIT, AUDIT_NOTES
from arena.text import count, listing, printable


class AuditResult(Shown):
    """Rings and copies, each with its evidence."""

    rings: list[dict[str, Any]]
    copies: list[dict[str, Any]]
    standings_without_rings: list[dict[str, Any]] | None
    remarks: list[str]

    def __init__(self, found: Findings, folder: Path | None) -> None:
        matches, path = found.ring_matches, folder and folder / AUDIT
        self.rings = [
            {
                "master": ring.master,
                "feeders": [each.agent for each in ring.feeders],
                "evidence": _sentence(ring, found),
                "shares": [each._asdict() for each in ring.feeders],
                "example": ring.example._asdict(),
                "match": matches[ring.master].match if ring.master in matches else None,
            }
            for ring in found.rings
        ]
        self.copies = [
            {key: value for key, value in each._asdict().items() if key != "phrases"}
            for each in found.copies
        ]
        self.standings_without_rings = [each._asdict() for each in found.without_rings] or None
        self.remarks = found.remarks
        rings = f"{count(len(found.rings), 'ring')}, and " if found.probed_for_rings else ""
        flags = count(len(found.copies), "flag")
        headline = f"Audited {count(found.entries, 'submission')}: {rings}{flags} for copying."
        replays = {
            master: f"arena replay {_quoted(folder)} --match {match.match}"
            for master, match in matches.items()
        }
        if folder:
            ranks = {each.agent: each.rank for each in found.standings}
            seen = {master: match for master, match in matches.items() if len(match.records)}
            html = page.render(
                "audit.html",
                "arena.course",
                found=found,
                result=self,
                headline=headline,
                ranks=ranks,
                replays=replays,
                reel=viewer.reel([*seen.values()], [f"The ring of {name}" for name in seen]),
            )
            write_all(folder, [(AUDIT, printable(html)), (AUDIT_NOTES, found.notes)])
        rows = [["ring", f"{r['master']}, fed by {listing(r['feeders'], 99)}"] for r in self.rings]
        rows += [[each.label, listing(each.agents, 99)] for each in found.copies]
        lines = [ring["evidence"] for ring in self.rings]
        lines += [f"To see {master} being fed: {line}" for master, line in replays.items()]
        lines += self.remarks
        lines += [f"The evidence is in {path}. Keep it private."] if path else []
        self._section = Section(headline, ["flag", "who"], rows, lines, left=[0, 1])

    def _sections(self) -> list[Section]:
        return [self._section]

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        keys = ("rings", "copies", "standings_without_rings", "remarks")
        return {key: getattr(self, key) for key in keys}


def _quoted(folder: Path | None) -> str:
    return f'"{folder}"' if " " in str(folder) else str(folder or "RESULTS")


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
