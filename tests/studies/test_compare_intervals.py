"""A comparison's intervals are as wide as theory says, and its verdicts follow from them."""

from statistics import NormalDist

import numpy as np
import pytest

from arena.ratings.paired import Difference, paired
from tests.studies.test_compare import CONFIG, compare, earner


@pytest.mark.parametrize("risk", [0.025, 0.001])
def test_the_overall_interval_errs_with_the_given_risk_and_an_opponents_with_five_percent(risk):
    units = np.random.default_rng(1).normal(size=2000)
    error = units.std(ddof=1) / len(units) ** 0.5
    overall, by_opponent = paired(np.array([[0]]), [units], 1, risk)
    for found, chance in ((overall, risk), (by_opponent[0], 0.05)):
        margin = NormalDist().inv_cdf(1 - chance / 2) * error
        assert found.high - units.mean() == pytest.approx(margin, rel=0.005)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-0.1, 0.1, "equal"), (-0.05, 0.3, "unsettled"), (-0.3, 0.05, "unsettled")],
)
def test_versions_are_equal_only_if_both_ends_of_the_interval_are_close(low, high, verdict):
    assert Difference((low + high) / 2, low, high).verdict(within=0.1) == verdict


def test_a_sample_of_tables_allows_for_the_opponents_that_it_left_out():
    """The gain is 0.4 against half of the field and 0.2 against the rest. No five average 0.3."""
    field = [{"use": "fixed", "name": f"f{n}", "params": {"move": n % 2}} for n in range(8)]
    config = CONFIG | {"agents": field, "max_tables": 5}
    (found,) = compare(earner, param={"chance": [0.5, 0.9]}, config=config).candidates
    assert len(found["by_opponent"]) == 5 and found["low"] < 0.3 < found["high"]
