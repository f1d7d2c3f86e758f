"""Asks agents what they expect of another seat's move."""

import numpy as np

from arena.arrays import Floats
from arena.engine.batch import Batch
from arena.engine.fields import LocalFields
from arena.engine.mixes import as_mixes
from arena.engine.players.player import EXPECTS, Excluded


def ask_expectations(batch: Batch, row: np.void) -> tuple[Floats | None, dict[str, str]]:
    """Ask each opponent which move it expects from the seat whose record is `row`.

    `batch` holds one match, and has just asked that seat to `act`. Return the mean of the valid
    mixes, and by entrant what was wrong with the others.
    """
    public, own = batch.shown
    slots, legal = batch.game.players, row["legal"]
    own = {**own, "about": np.full(slots, row["seat"]), "active": ~batch.forfeited.ravel()}
    own["legal"] = np.repeat(legal[:, None], slots, axis=1)
    mixes, faults = [], {}
    for name, entrant in batch.seated.items():
        entrant.player.submit(EXPECTS, LocalFields(batch.round, public, own, entrant.rows))
        try:
            reply = entrant.player.collect()
        except Excluded as exclusion:
            batch.exclude(entrant, exclusion)
            continue
        if reply.faults:
            faults[name] = next(iter(reply.faults.values())).partition("\n")[0]
        elif reply.answers is not None:
            weights = as_mixes(reply.answers, len(legal)).T.astype(float)
            if not (np.isfinite(weights).all() and weights.min() >= 0):
                faults[name] = f"{EXPECTS} returned a weight that is negative or not finite"
            else:
                scaled = [each / each.max() for each in weights * legal if each.any()]
                mixes += [each / each.sum() for each in scaled]
    return np.mean(mixes, axis=0) if mixes else None, faults
