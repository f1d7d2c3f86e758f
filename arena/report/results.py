"""What `arena.run` returns."""

from pathlib import Path
from typing import Any

from arena.ratings.standings import Ratings, Standing
from arena.report import page, remarks, terminal
from arena.store.read import Stored
from arena.text import printable


class Results:
    """A tournament's outcome. It prints as the leaderboard, and shows as a table in a notebook."""

    standings: list[dict[str, Any]]
    """Best first, as in leaderboard.json."""
    excluded: list[dict[str, str]]
    """Each with `agent` and `reason`."""
    rounds_played: int
    folder: Path | None
    """Where the files are, if they were kept."""

    def __init__(self, stored: Stored, ratings: Ratings, folder: Path | None) -> None:
        self.standings = [standing._asdict() for standing in ratings.standings]
        self.excluded = [{"agent": e.name, "reason": e.reason} for e in stored.entrants if e.reason]
        self.rounds_played = ratings.matches * stored.config["rounds"]
        self.folder = folder
        self._ratings = ratings
        self._headline = remarks.headline(stored, ratings)
        self._remarks = remarks.remarks(stored, ratings)
        self._remarks += [f"Excluded: {e['agent']}: {e['reason']}" for e in self.excluded]

    def to_pandas(self) -> Any:
        """The standings as a pandas DataFrame."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_pandas needs pandas. Run: pip install pandas") from None
        return pandas.DataFrame(self.standings, columns=list(Standing._fields))

    def __repr__(self) -> str:
        parts = [self._headline, terminal.table(*self._table(), left=[1])]
        if nash := self._ratings.nash_averaging:
            rows = [(r.rank, r.agent, f"{r.rating:.4f}", f"{r.weight:.0%}") for r in nash]
            grid = terminal.table(["rank", "agent", "rating", "weight"], rows, left=[1])
            parts.append(f"Nash averaging, which clones and weak entries cannot shift:\n{grid}")
        return printable("\n\n".join([*parts, "\n".join(self._remarks)]))

    def _repr_html_(self) -> str:
        headers, rows = self._table()
        return page.render(
            "notebook.html",
            headline=self._headline,
            headers=headers,
            rows=rows,
            remarks=self._remarks,
        )

    def _table(self) -> tuple[list[str], list[list[object]]]:
        headers = ["rank", "agent", "score", "95% interval", "ranks", "raw", "forfeits"]
        return headers, [
            [
                *(s.rank, s.agent, f"{s.score:.4f}", f"{s.low:.4f} to {s.high:.4f}"),
                *(remarks.rank_range(s), f"{s.raw_score:.4f}", s.forfeits),
            ]
            for s in self._ratings.standings
        ]
