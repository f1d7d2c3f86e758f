"""The page evolution.html: who survives, and why."""

from typing import NamedTuple

import numpy as np

from arena.report import page
from arena.report.match_text import rules_in_full
from arena.report.sections import Section
from arena.store.read import Stored
from arena.studies.evolution.findings import SURVIVES, Evolution
from arena.text import listing

CHARTED_POINTS, NAMED_LINES = 200, 8


class EntrantStory(NamedTuple):
    """Why one entrant ended as it did."""

    name: str
    share: float
    score: float
    """Its score against the survivors."""
    lead: float
    """How far that is above the survivors' own."""
    invades: str
    invaded_by: str


def evolution_page(found: Evolution, stored: Stored, section: Section) -> str:
    """Render the page. Its time axis has a square-root scale, since most happens early."""
    last, lines = found.breeding.generations, _lines(found)
    ticks = {round(last * part) for part in (0, 0.05, 0.2, 0.5, 1)}
    return page.render(
        "evolution.html",
        "arena.studies",
        title=stored.course.title,
        rules=rules_in_full(stored.game["rules"], stored.opening),
        section=section,
        lines=lines,
        named=[*lines][:NAMED_LINES],
        ticks={tick: 100 * (tick / last) ** 0.5 for tick in sorted(ticks)},
        found=found,
        order=found.order,
        stories=_stories(found),
        survives=SURVIVES,
    )


def _lines(found: Evolution) -> dict[str, str]:
    """Return each entrant's line as SVG points in a 100 by 100 box, the highest peak first."""
    last = found.breeding.generations
    times = np.unique((last * np.linspace(0, 1, CHARTED_POINTS) ** 2).round().astype(int))
    across, down = 100 * np.sqrt(times / last), 100 * (1 - found.shares[times])
    by_peak = sorted(found.order, key=lambda place: -found.shares[:, place].max().round(12))
    return {
        found.names[place]: " ".join(map("{:.2f},{:.2f}".format, across, down[:, place]))
        for place in by_peak
    }


def _stories(found: Evolution) -> list[EntrantStory]:
    names, order, invades = found.names, found.order, found.verdicts > 0
    scores = found.reasons.against_survivors.tolist()
    return [
        EntrantStory(
            names[place],
            float(found.shares[-1, place]),
            scores[place],
            round(scores[place] - found.survivors_score, 4),
            listing([names[other] for other in order if invades[place, other]]),
            listing([names[other] for other in order if invades[other, place]]),
        )
        for place in order
    ]
