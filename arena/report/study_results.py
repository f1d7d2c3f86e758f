"""What `arena.compare` and `arena.exploit` return."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from arena.ratings.paired import Difference
from arena.report import page, terminal
from arena.studies.compare import Candidate, Comparison
from arena.studies.exploit import LEVEL, SHADOWS, Exploit
from arena.text import count, printable

MOST_OPPONENTS = 16  # that are shown: those against whom it lost and gained most


class Section(NamedTuple):
    """A table, with what is said above and below it."""

    headline: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    remarks: Sequence[str] = ()
    left: Sequence[int] = (0,)
    """The columns that hold words."""


class Shown:
    """Prints as text, and shows as tables in a notebook."""

    _sections: list[Section]

    def __repr__(self) -> str:
        parts = []
        for headline, headers, rows, remarks, left in self._sections:
            parts += [
                headline,
                terminal.table(headers, rows, left) if rows else "",
                "\n".join(remarks),
            ]
        return printable("\n\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        return "".join(page.render("notebook.html", **each._asdict()) for each in self._sections)


class CompareResult(Shown):
    """Some versions of an agent, each against the first."""

    baseline: str
    matches: int
    candidates: list[dict[str, Any]]
    within: float
    baseline_score: float
    seed: int
    remarks: list[str]

    def __init__(self, found: Comparison) -> None:
        self.baseline, self.matches, self.within = found.baseline, found.matches, found.within
        self.baseline_score, self.seed = found.scores[found.baseline], found.seed
        self.remarks = found.remarks
        self.candidates = [
            {
                "agent": each.agent,
                **each.overall._asdict(),
                "verdict": each.verdict,
                "by_opponent": {name: d._asdict() for name, d in each.by_opponent.items()},
            }
            for each in found.candidates
        ]
        overall = Section(
            f"Against {self.baseline}, which scores {self.baseline_score:.4f} a round: "
            f"{count(self.matches, 'match')} at {count(found.tables, 'table')}, seed {self.seed}.",
            ["agent", "difference", "interval", "verdict"],
            [[each.agent, *_cells(each.overall), each.verdict] for each in found.candidates],
            [*self.remarks, *(self._sentence(each) for each in found.candidates)],
        )
        self._sections = [*map(self._by_opponent, found.candidates), overall]

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        keys = "baseline baseline_score matches within seed candidates remarks"
        return {key: getattr(self, key) for key in keys.split()}

    def _by_opponent(self, candidate: Candidate) -> Section:
        rows = [[name, *_cells(each)] for name, each in candidate.by_opponent.items()]
        if (hidden := len(rows) - MOST_OPPONENTS) > 1:
            rows[MOST_OPPONENTS // 2 : -MOST_OPPONENTS // 2] = [[f"({hidden} more)", "", ""]]
        headline = f"{candidate.agent} less {self.baseline}, by who else is at the table:"
        return Section(headline, ["opponent", "difference", "95% interval"], rows)

    def _sentence(self, candidate: Candidate) -> str:
        name, size = candidate.agent, abs(candidate.overall.difference)
        if candidate.verdict == "equal":
            return f"{name} is equal to {self.baseline}, within {self.within:g} points a round."
        if candidate.verdict == "unsettled":
            return f"{name} is still unsettled at the cap. Raise max_repetitions, or --within."
        return f"{name} is {candidate.verdict} than {self.baseline}, by about {size:.2g} a round."


def _cells(each: Difference) -> list[str]:
    return [f"{each.difference:+.4f}", f"{each.low:+.4f} to {each.high:+.4f}"]


class ExploitResult(Shown):
    """How low an agent's worst enemy can push its score."""

    agent: str
    score: float
    low: float
    high: float
    fair_share: float
    method: str
    habit: str | None
    tried: dict[str, float]
    matches: int
    seed: int
    remarks: list[str]

    def __init__(self, found: Exploit) -> None:
        self._fields = asdict(found)
        del self._fields["players"]
        vars(self).update(self._fields)
        headline = f"{self.agent} against each enemy in a short trial, seed {self.seed}:"
        rows = [[method, f"{score:.4f}"] for method, score in self.tried.items()]
        lines = [*self._sentences(found.players), *self.remarks]
        self._sections = [Section(headline, ["enemy", "its score"], rows, lines)]

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(self._fields)

    def _sentences(self, players: int) -> list[str]:
        lines = [
            f"Against {self.method}, in {count(self.matches, 'match')} on fresh seeds, "
            f"{self.agent} scores {self.score:.4f}.",
            f"The {LEVEL:.0%} interval is {self.low:.4f} to {self.high:.4f}, and a fair share is "
            f"{self.fair_share:.4f}.",
        ]
        if self.high >= self.fair_share:
            return [*lines, "No enemy that was tried can exploit it."]
        if self.method == SHADOWS:
            lines.append("Shadows are copies of it, which foresee its moves from what all can see.")
        if players > 2:
            lines.append("The enemy held all other seats, so this is a bound against a coalition.")
        return lines + (
            [f"Its plainest habit, against random play: {self.habit}."] if self.habit else []
        )
