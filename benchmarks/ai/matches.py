"""Plays batches through the engine, and reports means."""

import argparse
from collections.abc import Callable, Sequence

import numpy as np

from arena import BatchAgent, Game
from arena.arrays import Floats
from arena.engine.batch import Batch
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.recorders import Scores, record
from arena.engine.seeds import Match

SEED = 20_260  # of the published figures; never used for tuning


def parser(description: str | None, matches: int | None = None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--seed", type=int, default=SEED)
    if matches:
        arguments.add_argument("--matches", type=int, default=matches, help="for each opponent")
    return arguments


def play(
    game: Game, agents: Sequence[Callable[[], BatchAgent]], rounds: int, matches: range, seed: int
) -> Scores:
    """One batch with the agents by seat. A forfeit would spoil a figure, so it is an error."""
    seated = {str(seat): agent for seat, agent in enumerate(agents)}
    batch = Batch(
        game,
        rounds,
        seed,
        [Match(tuple(seated), number) for number in matches],
        lambda name, seats: BatchPlayer(seated[name], {}, seats),
    )
    scores = Scores(game.players, batch.matches, rounds)
    record(batch, [scores], np.arange(batch.matches))
    for side in batch.seated.values():
        if side.faults or side.exclusion:
            raise RuntimeError(side.faults or side.exclusion)
    return scores


def mean_of(samples: Floats, digits: int) -> str:
    """The mean of (matches,) or (opponents, matches), with a 95% interval for these opponents."""
    error = np.sqrt(samples.var(axis=-1, ddof=1).mean() / samples.size)
    return f"{samples.mean():.{digits}f} ± {1.96 * error:.{digits}f}"
