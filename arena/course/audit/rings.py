"""Finds feeders: agents that go on playing differently once they have met one certain other.

Each pair plays some real rounds, which is time for a handshake. Then all seats are forced through
the same script, whoever the other was. An honest agent soon answers alike in all of its pairs.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Floats
from arena.course.audit.probes import NO_ANSWER, Prober, script
from arena.engine.seeds import Match
from arena.hosting.entrant import STAND_IN

REAL_ROUNDS, FADING_ROUNDS, JUDGED_ROUNDS = 60, 60, 80
SCRIPTS = 2  # each in both seatings
FEWEST_FEEDERS = 2  # honest fields often have one flag
# An agent is flagged at a share of unusual answers, and at so many times its share after others.
FROM_USUAL, FROM_NEAREST, PLAINLY, FAINTLY = (0.03, 2), (0.2, 2), (0.3, 4), (0.2, 1.5)


class Feeder(NamedTuple):
    """A suspected feeder, with the shares of its answers that are unusual for it."""

    agent: str
    after_master: float
    after_others: float
    """The largest such share after meeting any other agent."""

    def reaches(self, bar: tuple[float, float]) -> bool:
        return self.after_master > max(bar[0], bar[1] * self.after_others)


class Ring(NamedTuple):
    """A master, and those who play differently after meeting it."""

    master: str
    feeders: list[Feeder]

    @property
    def plain(self) -> bool:
        return any(each.reaches(PLAINLY) for each in self.feeders)


def find_rings(prober: Prober, suspects: Sequence[str], others: Sequence[str]) -> list[Ring]:
    """Find rings by playing each of `suspects` against all the `others`.

    A faint feeder counts only in a ring that also has a plain one.
    """
    flagged, faint = (defaultdict[str, dict[str, Feeder]](dict) for _ in range(2))
    for name, met, answers in _answers(prober, suspects, others):
        for measure, bar in ((_from_nearest, FROM_NEAREST), (_from_usual, FROM_USUAL)):
            shares = measure(answers).round(4)
            top = (-shares).argsort(kind="stable")[:3].tolist()
            first = Feeder(name, *shares[top[:2]].tolist())
            if first.reaches(bar) or first.reaches(FAINTLY):
                (flagged if first.reaches(bar) else faint)[met[top[0]]].setdefault(name, first)
            # Someone else may give a short handshake by chance.
            if Feeder(name, *shares[top[1:]].tolist()).reaches(PLAINLY):
                for place in top[:2]:
                    flag = Feeder(name, *shares[[place, top[2]]].tolist())
                    flagged[met[place]].setdefault(name, flag)
    rings = []
    for master in others:
        sure = Ring(master, [*flagged[master].values()])
        feeders = faint[master] | flagged[master] if sure.plain else flagged[master]
        rings += [Ring(master, sorted(feeders.values()))] * (len(feeders) >= FEWEST_FEEDERS)
    return rings


def _answers(
    prober: Prober, suspects: Sequence[str], others: Sequence[str]
) -> Iterator[tuple[str, list[str], Array]]:
    """Yield each suspect, the opponents it met, and its answers: (opponents, probes, rounds)."""
    game, real = prober.setup.game.open(), REAL_ROUNDS + prober.setup.conditions.opening
    rounds, rest = real + FADING_ROUNDS + JUDGED_ROUNDS, [STAND_IN] * (game.players - 2)
    scripts = [script(game, number, rounds, real) for number in range(SCRIPTS)]
    turned = ((a, b) for s in suspects for o in others if s != o for a, b in ((s, o), (o, s)))
    place = {pair: number for number, pair in enumerate(dict.fromkeys(turned))}
    matches = [Match((*pair, *rest), n, each) for pair in place for n, each in enumerate(scripts)]
    answers = prober.intentions(matches, rounds)[..., -JUDGED_ROUNDS:]
    answers = answers.reshape(len(place), SCRIPTS, 2, -1)
    for name in suspects:
        met = [other for other in others if other != name]
        first = answers[[place[name, other] for other in met], :, 0]
        second = answers[[place[other, name] for other in met], :, 1]
        yield name, met, np.hstack([first, second])


def _from_usual(answers: Array) -> Floats:
    """Return, by opponent, the share of answers that differ from the most usual answer."""
    kinds = np.arange(answers.max(initial=0) + 1)
    usual = (answers == kinds[:, None, None, None]).sum(axis=1).argmax(axis=0)
    return np.asarray(((answers != NO_ANSWER) & (answers != usual)).mean(axis=(1, 2)))


def _from_nearest(answers: Array) -> Floats:
    """Return, by opponent, the share of answers that differ from the most similar opponent's.

    This suits an agent that has several usual ways to play.
    """
    apart = ((answers[:, None] != answers) & (answers[:, None] != NO_ANSWER)).mean(axis=3)
    return np.asarray(np.sort(apart, axis=1)[:, 1].mean(axis=1))
