"""Cases that are small enough to work out from the textbook's formula."""

import numpy as np
import pytest

from arena.ratings.intervals import Estimate, estimate
from arena.ratings.ranks import ahead
from arena.ratings.tally import tally_of_units


@pytest.mark.parametrize(("gap", "sure_pairs"), [(2.3, 0), (2.45, 2)])
def test_holms_steps_stop_at_the_first_pair_that_fails(gap, sure_pairs):
    """Two of three pairs have p = 0.021, or 0.014. The first step allows 0.017, the next 0.025."""
    found = Estimate(np.array([0, gap, gap]), np.eye(3) / 2, np.full(3, 1e4))
    assert ahead(found).sum() == sure_pairs


def test_a_sample_of_tables_whose_means_agree_keeps_the_noise_within_them():
    """In two-stage sampling that term is the coverage times the variance of a plain mean."""
    members = np.array([[0, 1], [0, 2], [0, 3], [0, 4]])
    units = np.array([[0.0, 1.0], [1.0, 0.0]] * 4)
    found = estimate(tally_of_units(members, [units] * 4, 1, 5), coverage=0.8)
    assert found.covariance[0, 0] == pytest.approx(0.8 * units[:, 0].var(ddof=1) / (8 * 4))
