"""Takes out of the scores how hard each pod of a large sample happened to be."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from arena.ratings.tally import Tally

SWEEPS = 30


def levelled(tally: Tally, pods: Iterable[Iterable[int]]) -> Tally:
    """Return the tally with each pod's difficulty taken out of its tables' means.

    Each entrant sits in several pods. Where members score less than in their other pods, the
    difference is added back. It is a least-squares fit of entrant plus pod, by turns.
    """
    pods_of = defaultdict(set)
    for number, pod in enumerate(pods, 1):
        for member in pod:
            pods_of[member].add(number)
    shared = (set.intersection(*(pods_of[m] for m in table)) for table in tally.members.tolist())
    pod_of_table = np.array([min(numbers, default=0) for numbers in shared])  # 0 for none
    tables, in_pod = np.maximum(np.bincount(pod_of_table), 1), pod_of_table > 0
    if not in_pod.any():
        return tally
    ease = np.zeros(len(pod_of_table))
    for _ in range(SWEEPS):
        scores = tally.average(tally.mean - ease[:, None])
        above = (tally.mean - scores[tally.members]).mean(axis=1)
        ease = (np.bincount(pod_of_table, above) / tables)[pod_of_table]
        ease = (ease - ease[in_pod].mean()) * in_pod
    return replace(tally, mean=tally.mean - ease[:, None])
