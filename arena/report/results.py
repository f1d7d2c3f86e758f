"""What `arena.run` returns."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from arena.engine.seeds import derive
from arena.errors import InputError
from arena.ratings.standings import Ratings, Standing
from arena.report import remarks, terminal
from arena.report.stored_matches import list_matches
from arena.store.held import HeldStore
from arena.store.read import Stored, find_store, open_stored
from arena.text import printable

MAX_CHANGES = 10


class Results:
    """A tournament's outcome. It prints as the leaderboard, and shows as a table in a notebook."""

    standings: list[dict[str, Any]]
    """A dict for each ranked entrant, best first, as in leaderboard.json."""
    excluded: list[dict[str, str]]
    """A dict for each excluded entrant, with `agent` and `reason`."""
    rounds_played: int
    """The rounds played in all matches. With `end_chance`, it is the expected number."""
    folder: Path | None
    """Where the files are, if they were kept."""
    settled: bool | None
    """Whether the ranking was settled, or None if the run was not asked to settle."""
    head_to_head: dict[str, dict[str, float]]
    """By entrant, its score when each other entrant is at the table."""
    faults: list[dict[str, Any]]
    """A dict for each entrant with a fault: `agent`, `excluded`, `reason`, `forfeits`, `log`."""

    def __init__(self, stored: Stored, ratings: Ratings, path: Path, kept: bool) -> None:
        """Gather the results. Unless the store at `path` is `kept`, hold a copy of it."""
        self.standings = [standing._asdict() for standing in ratings.standings]
        self.excluded = [{"agent": e.name, "reason": e.reason} for e in stored.entrants if e.reason]
        length = stored.conditions.survival(stored.config["rounds"]).sum()
        self.rounds_played = round(ratings.matches * float(length))
        self.folder, self.settled = path.parent if kept else None, ratings.settled
        self.head_to_head = {name: dict(each.against) for name, each in ratings.profiles.items()}
        forfeits = {each.agent: each.matches for each in ratings.forfeits}
        self.faults = [
            {
                "agent": each.name,
                "excluded": bool(each.reason),
                "reason": each.reason or each.log.partition("\n")[0],
                "forfeits": forfeits.get(each.name, 0),
                "log": each.log,
            }
            for each in stored.entrants
            if each.reason or each.log or each.name in forfeits
        ]
        self._store = path.absolute() if kept else HeldStore(path)
        self._mark = _mark_of(stored)
        self._ratings = ratings
        self._headline = remarks.headline(stored, ratings)
        self._remarks = remarks.remarks(stored, ratings)
        self._remarks += [f"Excluded: {e['agent']}: {e['reason']}" for e in self.excluded]

    def matches(self, *agents: str) -> list[dict[str, Any]]:
        """List the matches that seat all of `agents`, as `arena replay --list --json` does."""
        with self._open() as stored:
            return list_matches(stored, agents)

    @contextmanager
    def _open(self) -> Iterator[Stored]:
        store = self._store
        with (
            store.open()
            if isinstance(store, HeldStore)
            else open_stored(find_store(store)) as stored
        ):
            if _mark_of(stored) != self._mark:
                raise InputError(
                    f"a later run has changed {self.folder}. Read it again with arena.load."
                )
            yield stored

    def _tell_changes(self, before: Mapping[str, Standing]) -> None:
        changed = [now for now in self._ratings.standings if now.agent in before][:MAX_CHANGES]
        self._remarks += [remarks.before_and_now(before[now.agent], now) for now in changed]

    def to_pandas(self) -> Any:
        """Return the standings as a pandas DataFrame."""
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
        from arena.report import page  # text alone is spared the import of the templates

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


def open_results(results: Results | str | os.PathLike[str]) -> AbstractContextManager[Stored]:
    """Open the store of what `arena.run` returned, or of a result folder."""
    if isinstance(results, Results):
        return results._open()
    return open_stored(find_store(Path(results)))


def _mark_of(stored: Stored) -> int:
    """Return a hash that changes whenever the matches that count do."""
    playing = [(each.name, each.source_hash, each.params) for each in stored.playing]
    return derive(stored.meta["seed"], stored.meta["rules"], playing, [*stored.repetitions.items()])
