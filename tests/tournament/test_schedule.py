import json
from collections import Counter
from itertools import combinations
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.hosting.entrant import Entrant, Submission
from arena.matches.sitting import Sitting
from arena.tournament import chunks
from arena.tournament.schedule import plan
from tests.helpers import MULTIPLES, by_name, game_of, run


def names(count):
    return [f"e{number:03}" for number in range(count)]


def sittings(tables, field):
    counts = Counter(name for table in tables for name in table)
    return [counts[name] for name in field]


@given(st.integers(2, 5), st.integers(1, 9), st.integers(0, 400), st.integers(0, 9))
def test_a_sample_seats_everyone_equally_often_within_one(players, spare, extra, seed):
    field = names(players + spare)
    size = -(-len(field) // players) + extra
    tables = plan(field, None, players, size, seed).tables
    assert len(set(tables)) == len(tables) == min(size, comb(len(field), players))
    assert all(len(set(table)) == players for table in tables)
    assert max(sittings(tables, field)) - min(sittings(tables, field)) <= 1


@pytest.mark.parametrize(("count", "players", "size"), [(60, 3, 5000), (30, 4, 500), (200, 9, 300)])
def test_pairs_meet_evenly(count, players, size):
    tables = plan(names(count), None, players, size, 1).tables
    met = Counter(pair for table in tables for pair in combinations(table, 2))
    mean = size * comb(players, 2) / comb(count, 2)
    assert all(abs(met[pair] - mean) < 2 for pair in combinations(names(count), 2))


@pytest.mark.parametrize(("before", "after"), [(20, 21), (20, 23), (9, 10), (40, 46)])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_late_entrants_extend_the_sample(before, after, players):
    first = plan(names(before), None, players, 100, 1)
    second = plan(names(after), None, players, 100, 1, first.draw)
    assert set(first.tables) < set(second.tables)
    assert all(table[-1] not in names(before) for table in set(second.tables) - set(first.tables))
    assert plan(names(after), None, players, 100, 1, second.draw).tables == second.tables
    counts = sittings(second.tables, names(after))
    assert max(counts) - min(counts) <= 1
    # Newcomers meet each other no more than their share of the field would have it.
    new = set(names(after)[before:])
    company = [other in new for t in second.tables for one in new & {*t} for other in {*t} - {one}]
    assert sum(company) / len(company) == pytest.approx((len(new) - 1) / (after - 1), abs=0.1)


def test_a_crowd_of_late_entrants_gets_a_new_sample():
    first = plan(names(20), None, 3, 100, 1)
    assert plan(names(40), None, 3, 100, 1, first.draw) == plan(names(40), None, 3, 100, 1)


@pytest.mark.parametrize("count", [10, 20])
def test_removing_an_entrant_adds_no_table(count):
    first = plan(names(count), None, 3, 100, 1)
    second = plan(names(count)[1:], None, 3, 100, 1, first.draw)
    assert second.tables == [table for table in first.tables if "e000" not in table]


@pytest.mark.parametrize("max_tables", [5000, 20])
def test_challengers_meet_the_same_tables_and_never_each_other(max_tables):
    tables = plan(["x", "y", *names(8)], ["x", "y"], 3, max_tables, 1).tables
    company = [{table[:2] for table in tables if table[2] == name} for name in "xy"]
    assert company[0] == company[1] and len(tables) == 2 * len(company[0]) == min(56, max_tables)
    assert all(set(pair) < set(names(8)) for pair in company[0])


def test_only_challengers_are_ranked():
    results = run(
        ["markov", "nash", "cycle", "fixed", "biased"], MULTIPLES, challengers=["Markov", "nash"]
    )
    assert {name: row["matches"] for name, row in by_name(results).items()} == {
        "markov": 18,
        "nash": 18,
    }


def test_a_sitting_puts_everyone_in_every_seat_and_orders_vary():
    orders = set()
    for repetition in range(60):
        sitting = Sitting(("a", "b", "c"), repetition)
        seatings = [match.seating for match in sitting.matches(sitting.order(1))]
        assert all(sorted(seat) == ["a", "b", "c"] for seat in zip(*seatings, strict=True))
        orders.add(seatings[0])
    assert len(orders) == 6
    assert Sitting(("a", "b", "c"), 6).order(1) == Sitting(("a", "b", "c"), 7).order(1)[::-1]


def test_chunks_cover_the_schedule_once_and_keep_to_their_bounds():
    entrants = {n: Entrant(n, n, {}, Submission(n, n), "", isolated=True) for n in names(120)}
    tables = plan(names(120), None, 3, 2000, 1).tables
    due = dict.fromkeys(tables, range(20))
    cut = [chunk.sittings for chunk in chunks.cut(due, entrants, game_of(MULTIPLES), 200)]
    assert sorted(s for chunk in cut for s in chunk) == [(t, n) for t in tables for n in range(20)]
    for chunk in cut:
        rows = Counter(name for sitting in chunk for name in sitting.table)
        assert len(rows) <= chunks.MAX_PROCESSES and 3 * max(rows.values()) <= 512


@st.composite
def designs(draw):
    """The names, challengers, players and max_tables of a tournament that can be seated."""
    players, challengers = draw(st.integers(2, 4)), list("xyz"[: draw(st.integers(0, 3))])
    field = names(draw(st.integers(players + 3, 22)))
    least = len(challengers) or -(-(len(field) + 3) // players)
    return field, challengers or None, players, least + draw(st.integers(0, 40))


def planned(field, challengers, players, max_tables, earlier=None, mend=False):
    stored = earlier and json.loads(json.dumps(earlier.draw))
    return plan([*field, *(challengers or ())], challengers, players, max_tables, 1, stored, mend)


@given(designs(), st.integers(0, 3), st.integers(0, 3), st.booleans())
def test_every_plan_is_a_fixed_point_of_its_own_draw(design, gone, late, mend):
    field, *rest = design
    first = planned(field, *rest)
    assert planned(field, *rest, first) == first
    field = names(len(field) + late)[gone:]
    second = planned(field, *rest, first, mend)
    assert planned(field, *rest, second) == planned(field, *rest, second, True) == second


def test_challengers_who_meet_only_some_of_the_field_play_nothing_on_a_second_run():
    field = ["nash", {"use": "random", "copies": 20}]
    for _ in range(2):
        results = run(field, MULTIPLES, challengers=["nash"], max_tables=9, out="out")
        assert results.standings[0]["matches"] == 9 * 3 * 2


@given(designs(), st.integers(1, 3))
def test_mending_keeps_the_surviving_tables_and_restores_the_size(design, gone):
    field, challengers, _, _ = design
    first = planned(*design)
    mended = planned(field[gone:], *design[1:], first, mend=True)
    assert {t for t in first.tables if set(t).isdisjoint(field[:gone])} <= set(mended.tables)
    assert len(set(mended.tables)) == min(len(first.tables), mended.possible)
    assert challengers or min(sittings(mended.tables, field[gone:])) > 0
    assert mended == planned(field[gone:][::-1], *design[1:], first, mend=True)


@pytest.mark.parametrize(
    ("count", "players", "size"),
    [(30, 3, 150), (30, 2, 150), (20, 4, 60), (12, 3, 50), (40, 2, 25)],
)
def test_a_mended_sample_seats_everyone_equally_often_within_one(count, players, size):
    first, left = planned(names(count), None, players, size), names(count)[3:]
    counts = sittings(planned(left, None, players, size, first, mend=True).tables, left)
    assert max(counts) - min(counts) <= 1
