"""Finds feeders: agents that go on playing differently once they have met one certain other.

Each pair plays some real rounds, which is time for a handshake. Then all seats are forced through
the same script, whoever the other was. An honest agent soon answers alike in all of its pairs.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Floats
from arena.engine.seeds import Match
from arena.matches.player_factory import STAND_IN
from arena.studies.audit.probes import NO_ANSWER, Prober, script

REAL_ROUNDS, FADING_ROUNDS, JUDGED_ROUNDS = 60, 60, 80
SCRIPTS = 2  # each in both seatings
LEAST_SHARE, LEAST_RATIO = 0.03, 2.0
FEWEST_FEEDERS = 2  # honest fields often have one flag


class Feeder(NamedTuple):
    """The shares of its answers that differ from its usual ones."""

    agent: str
    after_master: float
    after_others: float
    """The largest."""


def find_rings(
    prober: Prober, suspects: Sequence[str], others: Sequence[str], masters: Collection[str]
) -> dict[str, list[Feeder]]:
    """By master. Each of `suspects` meets all the `others`, who include the `masters`."""
    found = defaultdict(list)
    for name, met, shares in _shares(prober, suspects, others):
        order = shares.argsort(kind="stable")[::-1]
        largest, second = shares[order[:2]].tolist()
        if met[order[0]] in masters and largest > max(LEAST_SHARE, LEAST_RATIO * second):
            found[met[order[0]]].append(Feeder(name, round(largest, 4), round(second, 4)))
    return {name: sorted(each) for name, each in found.items() if len(each) >= FEWEST_FEEDERS}


def _shares(
    prober: Prober, suspects: Sequence[str], others: Sequence[str]
) -> Iterator[tuple[str, list[str], Floats]]:
    game, real = prober.setup.game.open(), REAL_ROUNDS + prober.setup.opening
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
        yield name, met, _unusual(np.hstack([first, second]).reshape(len(met), -1))


def _unusual(answers: Array) -> Floats:
    """(others,), from (others, rounds): the share that differs from the most usual answer."""
    given = answers != NO_ANSWER
    kinds = np.arange(answers.max(initial=0) + 1)
    usual = (answers == kinds[:, None, None]).sum(axis=1).argmax(axis=0)
    return np.asarray((given & (answers != usual)).mean(axis=1))
