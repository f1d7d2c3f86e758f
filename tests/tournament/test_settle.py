"""Playing on until the order is known."""

import json
import re
import shutil
from pathlib import Path

import pytest

from arena.store.write import Writer
from tests.helpers import MULTIPLES, agent_file, by_name, command, config_file, leaderboards, run
from tests.ratings.simulated_waves import Pool, hard_pool, simulate
from tests.tournament.test_resume import query

FIELD = ["markov", "cycle", "nash", {"use": "biased", "copies": 2}]


def test_equal_entrants_and_one_that_always_loses_end_it():
    def loser(view):
        return 99

    results = run([*FIELD, loser], settle=0.005, out="out")
    standings = by_name(results)
    assert results.settled and json.loads(leaderboards("out")[1])["settled"] is True
    assert standings["loser"]["rank_low"] == 6 and "Settled after" in repr(results)
    assert abs(standings["biased-1"]["score"] - standings["biased-2"]["score"]) < 0.02
    assert standings["biased-1"]["matches"] > standings["loser"]["matches"]
    assert run(FIELD).settled is None


def test_the_cap_is_kept_and_said():
    done = command("run", config_file(FIELD, max_repetitions=20), "--settle", 1e-5, "--out", "out")
    assert "Not settled" in done.out and re.search(r"Wave 2: \d+ pairs? in doubt", done.err)
    assert query("SELECT max(repetition) FROM scores") == [(19,)]
    assert json.loads(leaderboards("out")[1])["settled"] is False


@pytest.mark.parametrize(
    "settings",
    [{}, {"challengers": ["biased-1", "biased-2"]}, {"max_tables": 6, "game": MULTIPLES}],
    ids=["round robin", "challengers", "sample"],
)
def test_an_interrupted_run_ends_with_the_same_bytes(settings, monkeypatch):
    field, settings = [*FIELD, "fixed"], settings | {"settle": 0.004, "rounds": 10}
    whole = run(field, out="whole", jobs=2, **settings)
    assert whole.settled and "after 1 wave" not in repr(whole)
    add = Writer.add

    def add_and_stop(self, played):
        add(self, played)
        raise KeyboardInterrupt

    monkeypatch.setattr(Writer, "add", add_and_stop)
    stops = 0
    while not Path("cut/leaderboard.json").exists():
        try:
            run(field, out="cut", **settings)
        except KeyboardInterrupt:
            stops += 1
    assert stops > 1 and leaderboards("cut") == leaderboards("whole")


def test_a_sample_grows_and_three_players_get_whole_units():
    run([*FIELD, "fixed", "hedge"], MULTIPLES, max_tables=7, settle=0.02, out="out")
    counts = query("SELECT repetitions FROM tables WHERE current")
    assert len(counts) > 7 and all(count % 2 == 0 for (count,) in counts)


def test_matches_from_other_runs_do_not_change_the_result():
    field = [*FIELD, agent_file("me.py", "return self.rng.random() < 0.6")]
    run(field, out="a", repetitions=60)
    shutil.copytree("a", "b")
    run([*field, "fixed"], out="b", settle=0.05)
    for out in "abc":
        run(field, out=out, settle=0.02)
    assert leaderboards("a") == leaderboards("b") == leaderboards("c")


def test_intervals_and_orders_hold_in_simulation():
    pool = Pool({table: units for table, units in hard_pool().units.items() if "e4" not in table})
    found = simulate(pool, 0.01, runs=100)
    assert found.coverage >= 0.93 and found.worst_coverage >= 0.9 and found.settled > 0.9
    assert found.false_ahead <= 0.05 and found.out_of_order <= 0.05
    assert simulate(pool, 0.01, runs=10, even=True).matches > 2 * found.matches
