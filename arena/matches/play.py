"""Plays a list of matches. Tournaments and studies all come through here."""

from collections.abc import Mapping, Sequence

import numpy as np

from arena.engine.batch import Batch
from arena.engine.recorders import Recorder, record
from arena.engine.seeds import Match
from arena.entrants.entrant import Entrant
from arena.entrants.pickled_game import blame_the_rules
from arena.matches.faults import FaultReport
from arena.matches.player_factory import PlayerFactory
from arena.matches.setup import MatchSetup
from arena.sandbox.sandbox import Sandbox


def play_matches(
    setup: MatchSetup,
    entrants: Mapping[str, Entrant],
    matches: Sequence[Match],
    recorders: Sequence[Recorder] = (),
    sandbox: Sandbox | None = None,
    most_rounds: int | None = None,
) -> FaultReport:
    """Play `matches` in this process, and leave their results in the recorders.

    A `sandbox` that outlives the call saves starting one. `most_rounds` cuts the matches short.
    """
    with PlayerFactory(setup, entrants, matches, sandbox) as factory:
        with blame_the_rules(setup.game.foreign):
            game = setup.game.open()
            batch = Batch(
                game, setup.rounds, setup.seed, matches, factory.make_player, factory.seed_names
            )
            record(batch, recorders, np.arange(len(matches)), most_rounds)
        return factory.fault_report(batch)
