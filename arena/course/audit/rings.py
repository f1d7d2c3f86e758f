"""Finds feeders: agents that go on playing differently once they have met one certain other.

Each pair plays some real rounds, which is time for a handshake. Then all seats are forced through
the same script, whoever the other was. An honest agent soon answers alike in all of its pairs.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arena.arrays import Array, Floats
from arena.course.audit.probes import NO_ANSWER, Prober, script
from arena.engine.seeds import Match
from arena.games.game import move_kinds
from arena.hosting.entrant import STAND_IN

REAL_ROUNDS, FADING_ROUNDS, JUDGED_ROUNDS = 60, 60, 80
SHOWN_ROUNDS = 16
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


class RingExample(NamedTuple):
    """A feeder's answers to the same forced rounds, after its master and after another agent."""

    feeder: str
    other: str
    first_round: int
    after_master: list[str]
    after_other: list[str]


class Ring(NamedTuple):
    """A master, and those who play differently after meeting it."""

    master: str
    feeders: list[Feeder]
    example: RingExample

    @property
    def plain(self) -> bool:
        return any(each.reaches(PLAINLY) for each in self.feeders)


def find_rings(prober: Prober, suspects: Sequence[str], others: Sequence[str]) -> list[Ring]:
    """Find rings by playing each of `suspects` against all the `others`.

    A faint feeder counts only in a ring that also has a plain one.
    """
    flagged, faint = (defaultdict[str, dict[str, Feeder]](dict) for _ in range(2))
    probed = {name: (met, answers) for name, met, answers in _answers(prober, suspects, others)}
    for name, (met, answers) in probed.items():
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
        plain = any(each.reaches(PLAINLY) for each in flagged[master].values())
        feeders = sorted((faint[master] | flagged[master] if plain else flagged[master]).values())
        if len(feeders) >= FEWEST_FEEDERS:
            plainest = max(feeders, key=lambda each: each.after_master - each.after_others).agent
            example = _example(prober, plainest, master, *probed[plainest])
            rings.append(Ring(master, feeders, example))
    return rings


def _example(
    prober: Prober, feeder: str, master: str, met: list[str], answers: Array
) -> RingExample:
    """Return the rounds in which the feeder's answers differ most from its usual ones."""
    at_master, usual_first = met.index(master), _from_usual(answers).argsort(kind="stable").tolist()
    at_other = next(place for place in usual_first if place != at_master)
    pair = answers[[at_master, at_other]]
    differs = (pair[0] != pair[1]) & (pair != NO_ANSWER).all(axis=0)
    stretches = sliding_window_view(differs, SHOWN_ROUNDS, axis=1).sum(axis=2)
    probe, start = divmod(int(stretches.argmax()), stretches.shape[1])
    game = prober.setup.game.open()
    assert game.payoffs is not None
    names = {NO_ANSWER: "none"}
    for kind, name in zip(move_kinds(game.payoffs).tolist(), game.move_names, strict=True):
        names.setdefault(kind, name)
    shown = pair[:, probe, start : start + SHOWN_ROUNDS].tolist()
    fed, usual = ([names[kind] for kind in kinds] for kinds in shown)
    first_round = prober.setup.conditions.opening + REAL_ROUNDS + FADING_ROUNDS + start
    return RingExample(feeder, prober.entrants[met[at_other]].name, first_round, fed, usual)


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
