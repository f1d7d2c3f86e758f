"""The scores that explain an evolution: among each single kind, and against the survivors."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.studies.evolution.payoffs import NORMAL_CRITICAL, Payoffs

TIE = 1e-9  # of the span of a round's points: a smaller lead is a rounding error


class Reasons(NamedTuple):
    """Scores in points a round, which say why the shares ended as they did."""

    among: Floats
    """(newcomer, resident): the newcomer's score when the resident holds all other seats."""
    leads: Ints
    """(newcomer, resident): 1 if that is surely above the resident's own score, -1 if surely
    below, and otherwise 0."""
    against_survivors: Floats
    """(entrants,): the score when the other seats are drawn by the shares at the end."""


def reasons_for(payoffs: Payoffs, shares: Floats) -> Reasons:
    """Work out the reasons for an evolution that ended with these `shares`."""
    alone = payoffs.seats.argmax(axis=0)  # by entrant, the company in which it has every seat
    among, variance = payoffs.mean[alone].T, payoffs.variance[alone].T
    lead = among - among.diagonal()
    margin = NORMAL_CRITICAL * np.sqrt(variance + variance.diagonal())
    leads = np.sign(lead).astype(int) * (np.abs(lead) > margin + TIE)
    met = np.exp(payoffs.log_orders) * np.prod(shares**payoffs.seats, axis=1)
    among, against = (payoffs.origin + payoffs.span * x for x in (among, met @ payoffs.mean))
    return Reasons(among.round(12) + 0.0, leads, against.round(12) + 0.0)
