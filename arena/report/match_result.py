"""The one record of a played match, whether it was just played or comes from a store."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array
from arena.engine.details import Details
from arena.engine.seeds import Match
from arena.games.field import Field
from arena.hosting.pickled_game import PickledGame
from arena.matches.transcript import Answer, Printed, RoundNotes
from arena.report import match_text
from arena.report.disk import write_whole

NO_ROUNDS = np.zeros(0, [("points", float)])


class StoreRow(NamedTuple):
    """Where a match is in a store."""

    match: Match
    table: int
    rotation: int


@dataclass(frozen=True, repr=False, eq=False)
class MatchResult:
    """One match. It prints round by round, and a notebook shows it as a page to step through."""

    agents: list[str]
    """The agents' names by seat. `scores`, `raw_scores` and `forfeits` are by seat too."""
    scores: list[float] | None
    """The scores, or None if an agent could not go on, which ends the match."""
    raw_scores: list[float] | None
    forfeits: list[bool]
    row: StoreRow | None = None
    records: Array = field(default_factory=lambda: NO_ROUNDS)
    """A record for each round, once the rounds have been read or played."""
    fields: Sequence[Field] = ()
    """What the records hold."""
    details: Details = Details()  # noqa: RUF009
    game: PickledGame | None = None
    """The game, to draw it. A user's own is missing if the match comes from a store."""
    opening: int = 0
    rules: str = ""
    notes: Sequence[RoundNotes] = ()
    """The mixes and prints of each round. A store does not keep these."""
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By method, the words for the option numbers in `notes`."""
    faults: dict[str, str] = field(default_factory=dict)
    """The log of each agent that had a fault."""
    remarks: list[str] = field(default_factory=list)
    seed: int | None = None
    agrees: bool | None = None
    """Whether these rounds give the tournament's stored scores."""

    @property
    def match(self) -> str | None:
        """The match's id in its tournament, if it has one."""
        return self.row.match.id if self.row else None

    @property
    def totals(self) -> list[list[float]]:
        """By round and seat, the points so far that count."""
        counts = np.arange(len(self.records))[:, None] >= self.opening
        return list((self.records["points"] * counts).cumsum(axis=0, dtype=np.float64).tolist())

    @property
    def rounds(self) -> list[dict[str, Any]]:
        """A dict for each round, with `moves`, `points` and the game's fields."""
        values = {name: _plain(self.records[name]) for name in self.records.dtype.names or ()}
        rounds = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
        for fields, notes in zip(rounds, self.notes, strict=False):
            for key, value in _noted(notes, len(self.agents)).items():
                fields[f"{key}_" if key in fields else key] = value  # the game's own keeps its name
        return rounds

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        keys = "agents scores raw_scores forfeits faults match agrees seed remarks"
        labels = {each.name: [*each.labels] for each in self.fields if each.labels}
        shown = {key: getattr(self, key) for key in keys.split()}
        return shown | {"labels": labels, "rounds": self.rounds}

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write a page that steps through it. The page is one file, and works offline."""
        write_whole(Path(path), self._page())

    def __repr__(self) -> str:
        return match_text.as_text(self)

    def _repr_html_(self) -> str:
        from markupsafe import escape

        frame = 'sandbox="allow-scripts" style="width:100%;height:42rem;border:0"'
        return f'<iframe title="The match" {frame} srcdoc="{escape(self._page())}"></iframe>'

    def _closing(self) -> list[str]:
        return [*match_text.logs(self), *match_text.closing(self)]

    def _page(self) -> str:
        from arena.report import page  # text alone is spared the import of the templates

        return page.match(self)


def _plain(values: np.ndarray) -> Any:
    """Convert an array to lists, without giving single-precision numbers stray digits."""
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
