"""Plays batches through the engine, and reports means."""

import argparse
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena import Agent, BatchAgent, Game
from arena.arrays import Floats
from arena.engine.batch import Batch
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import PlainPlayer, build_agent
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import Player, Seats
from arena.engine.recorders import Scores, record
from arena.engine.seeds import Match

SEED = 20_260  # of the published figures; never used for tuning


def parser(description: str | None, matches: int | None = None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--seed", type=int, default=SEED)
    if matches:
        arguments.add_argument("--matches", type=int, default=matches, help="for each opponent")
    return arguments


@dataclass(frozen=True)
class ByRow:
    """Seats a different plain agent in each row."""

    class_of: Callable[[int], type[Agent]]

    def player(self, seats: Seats) -> Player:
        def build(row: int) -> Agent:
            return build_agent(self.class_of(row), {}, random.Random(seats.seeds[row]))

        return PlainPlayer(build, GameInfo.of(seats), seats.rounds, len(seats.seeds))


Maker = Callable[[], BatchAgent] | ByRow


def _seat(maker: Maker, seats: Seats) -> Player:
    return maker.player(seats) if isinstance(maker, ByRow) else BatchPlayer(maker, {}, seats)


def play(game: Game, agents: Sequence[Maker], rounds: int, matches: range, seed: int) -> Scores:
    """Play one batch with the agents by seat."""
    seated = {str(seat): agent for seat, agent in enumerate(agents)}
    return play_matches(game, seated, rounds, [Match(tuple(seated), n) for n in matches], seed)


def play_matches(
    game: Game, agents: Mapping[str, Maker], rounds: int, matches: list[Match], seed: int
) -> Scores:
    """Play one batch among the named agents. A forfeit would spoil a figure, so it is an error."""
    batch = Batch(game, rounds, seed, matches, lambda name, seats: _seat(agents[name], seats))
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
