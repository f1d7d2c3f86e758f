"""The geometry and colours of the page's charts. The templates draw them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

from arena.ratings.standings import Standing

MAX_HEAT_MAP = 120  # entrants
# Blue above the fair share and orange below: far apart for every common kind of colour vision.
BLUE, ORANGE, WHITE = (33, 102, 172), (217, 115, 13), (250, 250, 248)


@dataclass(frozen=True)
class Axis:
    """A range of scores, with a little air at both ends."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        ordered = sorted(values)
        air = 0.05 * (ordered[-1] - ordered[0])
        air = air if air > 1e-6 * abs(ordered[0]) + 1e-9 else 0.05 * (abs(ordered[0]) or 1)
        return cls(ordered[0] - air, ordered[-1] + air)

    def percent(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 5
        step = min(s for n in (1, 2, 5, 10) if (s := n * 10 ** floor(log10(rough))) >= rough)
        return [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]

    def line(self, ends: Sequence[int], values: Sequence[float]) -> str:
        """Return SVG points in a 100 by 100 box, each in the middle of its stretch of rounds."""
        middles = [
            50 * (start + end) / ends[-1] for start, end in zip([0, *ends], ends, strict=False)
        ]
        points = [(x, 100 - self.percent(value)) for x, value in zip(middles, values, strict=True)]
        if len(points) == 1:
            points = [(0, points[0][1]), (100, points[0][1])]
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def shade(value: float, middle: float, reach: float) -> str:
    """Return a score's background colour, light enough for black text.

    A square root brings out small gaps.
    """
    strength = 0.72 * min(1, abs(value - middle) / reach) ** 0.5
    colour = BLUE if value > middle else ORANGE
    return "#" + "".join(
        f"{round(white + strength * (full - white)):02x}"
        for white, full in zip(WHITE, colour, strict=True)
    )


def of_standings(
    standings: Sequence[Standing], against: Mapping[str, Mapping[str, float]], fair: float
) -> dict[str, Any]:
    """Return the template's values for the leaderboard and the head-to-head map.

    The map's columns are the unranked opponents, if there are any. It stops at `MAX_HEAT_MAP` rows
    and columns.
    """
    ranked = [standing.agent for standing in standings]
    panel = sorted({other for scores in against.values() for other in scores}.difference(ranked))
    scores = [score for each in against.values() for score in each.values()]
    reach = max(max(scores) - fair, fair - min(scores), 1e-3)
    return {
        "standings": standings,
        "against": against,
        "fair": fair,
        "bars": Axis.around([fair, *(end for s in standings for end in (s.low, s.high))]),
        "rows": ranked[:MAX_HEAT_MAP],
        "columns": (panel or ranked)[:MAX_HEAT_MAP],
        "key": sorted({min(scores), fair, max(scores)}),
        "shade": lambda score: shade(score, fair, reach),
    }
