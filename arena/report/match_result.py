"""What `arena.match` and `arena.replay` return."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from arena.matches.transcript import Answer, Printed, RoundNotes
from arena.report import match_text
from arena.report.disk import write_whole
from arena.studies.watch import SeenMatch


class MatchResult:
    """One match. It prints round by round, and a notebook shows it as a page to step through."""

    agents: list[str]
    """By seat, as are `scores`, `raw_scores` and `forfeits`."""
    scores: list[float] | None
    """None if an agent could not go on."""
    raw_scores: list[float] | None
    forfeits: list[bool]
    faults: dict[str, str]
    """The log of each agent that had one."""
    match: str | None
    """Its id in a tournament."""
    agrees: bool | None
    """Whether these rounds give the tournament's stored scores."""
    seed: int | None
    remarks: list[str]

    def __init__(self, seen: SeenMatch) -> None:
        self._seen = seen
        self.agents, self.forfeits = seen.replay.seating, seen.replay.forfeits
        self.scores, self.raw_scores, self.faults = seen.scores, seen.raw_scores, seen.logs
        self.match, self.agrees, self.seed = seen.id, seen.agrees, seen.seed
        self.remarks = seen.remarks

    @property
    def rounds(self) -> list[dict[str, Any]]:
        """Each with `moves`, `points` and the game's fields."""
        records = self._seen.replay.rounds
        values = {name: _plain(records[name]) for name in records.dtype.names or ()}
        rounds = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
        for fields, notes in zip(rounds, self._seen.notes, strict=False):
            for key, value in _noted(notes, len(self.agents)).items():
                fields[f"{key}_" if key in fields else key] = value  # the game's own keeps its name
        return rounds

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        keys = "agents scores raw_scores forfeits faults match agrees seed remarks"
        labels = {f.name: [*f.labels] for f in self._seen.replay.fields if f.labels}
        return {key: getattr(self, key) for key in keys.split()} | {
            "labels": labels,
            "rounds": self.rounds,
        }

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write a page that steps through it. The page is one file, and works offline."""
        write_whole(Path(path), self._page())

    def __repr__(self) -> str:
        return match_text.as_text(self._seen)

    def _repr_html_(self) -> str:
        from markupsafe import escape

        frame = 'sandbox="allow-scripts" style="width:100%;height:34rem;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self._page())}"></iframe>'

    def _closing(self) -> list[str]:
        return [*match_text.logs(self._seen), *match_text.closing(self._seen)]

    def _page(self) -> str:
        from arena.report import page  # text alone is spared the import of the templates

        return page.match(self._seen)


def _plain(values: np.ndarray) -> Any:
    """Single-precision numbers come out as they were written, and not with stray digits."""
    if values.dtype.kind != "f":
        return values.tolist()
    return np.where(np.isfinite(values), values.astype(str).astype(float), None).tolist()  # type: ignore[call-overload]


def _noted(notes: RoundNotes, players: int) -> dict[str, Any]:
    printed, mixes = [""] * players, dict[str, list[dict[int, float] | None]]()
    for event in notes.events:
        if isinstance(event, Printed):
            printed[event.seat] += event.text
        elif isinstance(event, Answer):
            mixes.setdefault(event.method, [None] * players)[event.seat] = event.mix
    return {"mixes": mixes, "printed": printed, "summary": notes.summary}
