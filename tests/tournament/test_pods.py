"""A large field is sampled in pods, which must cost nobody anything."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from arena.hosting.entrant import Entrant, Submission
from arena.tournament import chunks, sample, schedule
from tests.helpers import MULTIPLES, agent_file, game_of, leaderboards, run
from tests.ratings.simulated_pods import simulate

FIELD = [f"e{number:03}" for number in range(247)]


@cache
def planned(players):
    return schedule.plan(FIELD, None, players, 2600 // players, 1, submissions=len(FIELD))


@pytest.mark.parametrize("players", [2, 3])
def test_the_sample_is_balanced_and_connected_and_a_rerun_keeps_it(players):
    plan = planned(players)
    sat = Counter(name for table in plan.tables for name in table)
    assert len(set(plan.tables)) == 2600 // players and set(sat.values()) == {10, 11}
    places = np.searchsorted(FIELD, plan.tables)
    links = coo_array(
        (np.ones(places.size), (places[:, 0].repeat(players), places.ravel())), (247, 247)
    )
    assert connected_components(links, directed=False)[0] == 1
    again = schedule.plan(FIELD, None, players, 2600 // players, 1, plan.draw, submissions=247)
    assert again == plan


def test_each_entrant_is_started_about_once_for_each_of_its_two_pods():
    plan = planned(3)
    entrants = {name: Entrant(name, "", {}, Submission(name, ""), "", True) for name in FIELD}
    cut = chunks.cut(
        dict.fromkeys(plan.tables, range(1)), entrants, game_of(MULTIPLES), 200, plan.draw["pods"]
    )
    processes = [len({name for sitting in chunk for name in sitting.table}) for chunk, _ in cut]
    assert max(processes) <= chunks.MAX_PROCESSES and sum(processes) < 2.2 * len(FIELD)


def test_intervals_cover_and_a_strong_pod_costs_no_rank(monkeypatch):
    found = simulate(field=300, seats=3, each=12, fields=20)
    assert 0.93 <= found.coverage <= 0.97 and abs(found.ranks_lost_in_strong_pods) < 2
    monkeypatch.setattr("tests.ratings.simulated_pods.levelled", lambda tally, pods: tally)
    assert simulate(field=300, seats=3, each=12, fields=5).ranks_lost_in_strong_pods > 5


def test_a_run_in_pods_says_so_and_resumes(monkeypatch):
    for module in (sample, schedule):
        monkeypatch.setattr(module, "POD", 8)
    monkeypatch.setattr(schedule, "FEWEST_IN_PODS", 0)
    agents = [agent_file("a.py"), {"use": "random", "copies": 23}]
    assert "drawn in pods" in str(run(agents, out="out", max_tables=60))
    first = leaderboards("out")
    run(agents, out="out", max_tables=60)
    assert leaderboards("out") == first


@pytest.mark.parametrize(("class_size", "most_starts"), [(40, 1), (130, 3)])
def test_a_class_without_pods_is_started_few_times(class_size, most_starts):
    field = FIELD[:class_size]
    entrants = {name: Entrant(name, "", {}, Submission(name, ""), "", True) for name in field}
    due = dict.fromkeys(schedule.plan(field, None, 3, 6 * class_size, 1).tables, range(8))
    cut = [chunk.sittings for chunk in chunks.cut(due, entrants, game_of(MULTIPLES), 200)]
    assert sorted(s for chunk in cut for s in chunk) == [(t, n) for t in due for n in range(8)]
    processes = [len({name for sitting in chunk for name in sitting.table}) for chunk in cut]
    assert max(processes) <= chunks.MAX_PROCESSES and sum(processes) <= most_starts * len(field)
