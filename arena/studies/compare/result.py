"""What `arena.compare` returns."""

from dataclasses import asdict, dataclass
from typing import Any

from arena.report.sections import Section, Shown
from arena.text import count

MOST_OPPONENTS = 16  # rows shown: the biggest losses and gains


@dataclass(repr=False)
class CompareResult(Shown):
    """The result of comparing each version of an agent with the first."""

    baseline: str
    baseline_score: float
    matches: int
    within: float
    seed: int
    candidates: list[dict[str, Any]]
    """A dict for each later version: `agent`, `difference`, `low`, `high`, `verdict`,
    `by_opponent`.
    """
    remarks: list[str]
    tables: int

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {key: value for key, value in asdict(self).items() if key != "tables"}

    def _sections(self) -> list[Section]:
        overall = Section(
            f"Against {self.baseline}, which scores {self.baseline_score:.4f} a round: "
            f"{count(self.matches, 'match')} at {count(self.tables, 'table')}, seed {self.seed}.",
            ["agent", "difference", "interval", "verdict"],
            [[each["agent"], *_cells(each), each["verdict"]] for each in self.candidates],
            [*self.remarks, *map(self._sentence, self.candidates)],
        )
        return [*map(self._by_opponent, self.candidates), overall]

    def _by_opponent(self, candidate: dict[str, Any]) -> Section:
        rows = [[name, *_cells(each)] for name, each in candidate["by_opponent"].items()]
        if (hidden := len(rows) - MOST_OPPONENTS) > 1:
            rows[MOST_OPPONENTS // 2 : -MOST_OPPONENTS // 2] = [[f"({hidden} more)", "", ""]]
        headline = f"{candidate['agent']} less {self.baseline}, by who else is at the table:"
        return Section(headline, ["opponent", "difference", "95% interval"], rows)

    def _sentence(self, candidate: dict[str, Any]) -> str:
        name, size = candidate["agent"], abs(candidate["difference"])
        if candidate["verdict"] == "equal":
            return f"{name} is equal to {self.baseline}, within {self.within:g} points a round."
        if candidate["verdict"] == "unsettled":
            return f"{name} is still unsettled at the cap. Raise max_repetitions, or --within."
        return (
            f"{name} is {candidate['verdict']} than {self.baseline}, by about {size:.2g} a round."
        )


def _cells(each: dict[str, Any]) -> list[str]:
    return [f"{each['difference']:+.4f}", f"{each['low']:+.4f} to {each['high']:+.4f}"]
