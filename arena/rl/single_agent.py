"""Gymnasium environments: one learner against opponents."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from arena.arrays import Array, Ints
from arena.config.settings import ConfigSource
from arena.errors import InputError, require_range
from arena.rl.episode import Episode
from arena.rl.episodes import Episodes, as_actions
from arena.rl.views import WINDOW

MAX_MATCHES = 100_000
Info = dict[str, Any]


class _Seating:
    """Seats the learner and starts episodes, for both Gymnasium environments."""

    def __init__(
        self, config: ConfigSource, opponents: Any, seat: int | None, window: int, unconfined: bool
    ) -> None:
        self.episodes, self._seat = Episodes(config, window, unconfined), seat
        self.episodes.choose_opponents(opponents)
        if seat is not None:
            require_range("seat", seat, 0, self.episodes.players - 1)
        self._episode: Episode | None = None

    def start(self, random: np.random.Generator, matches: int) -> Episode:
        self._episode, seats = None, random.integers(self.episodes.players, size=matches)
        seats = seats if self._seat is None else np.full(matches, self._seat)
        self._episode = self.episodes.against_opponents(random, seats)
        return self._episode

    @property
    def episode(self) -> Episode:
        if not self._episode:
            raise InputError("no match is under way. Call reset first.")
        return self._episode

    def close(self) -> None:
        self._episode = None
        self.episodes.close()


class MatchEnv(gymnasium.Env[Array, np.int64], EzPickle):
    """An environment whose episode is a match, and whose step is one decision of the learner."""

    def __init__(
        self,
        config: ConfigSource,
        opponents: Any = None,
        seat: int | None = None,
        window: int = WINDOW,
        render_mode: None = None,
        unconfined: bool = False,
    ) -> None:
        EzPickle.__init__(self, config, opponents, seat, window, unconfined=unconfined)
        self._seating = seating = _Seating(config, opponents, seat, window, unconfined)
        self.observation_space = seating.episodes.observation_space()
        self.action_space = seating.episodes.action_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        episode = self._seating.start(self.np_random, 1)
        return episode.observations[0], _info(episode, False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        episode = self._seating.episode
        rewards, illegal = episode.step(as_actions(action, 1))
        info = _info(episode, bool(illegal[0]))
        return episode.observations[0], float(rewards[0]), episode.done, False, info

    def action_masks(self) -> Array:
        """Return the mask of legal actions, in the form that sb3-contrib's MaskablePPO asks for."""
        return np.asarray(self._seating.episode.masks[0], bool)

    def close(self) -> None:
        self._seating.close()


class MatchVectorEnv(VectorEnv[Array, Ints, Array], EzPickle):
    """Many matches as one batch of the engine. They all end together."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        config: ConfigSource,
        num_envs: int,
        opponents: Any = None,
        seat: int | None = None,
        window: int = WINDOW,
        render_mode: None = None,
        unconfined: bool = False,
    ) -> None:
        EzPickle.__init__(self, config, num_envs, opponents, seat, window, unconfined=unconfined)
        require_range("matches", num_envs, 1, MAX_MATCHES)
        self._seating = seating = _Seating(config, opponents, seat, window, unconfined)
        self.num_envs = num_envs
        self.single_observation_space = seating.episodes.observation_space()
        self.single_action_space = seating.episodes.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        if isinstance(seed, list | tuple):
            raise InputError("a vector_env takes one seed, for all of its matches.")
        if options and not np.all(options.get("reset_mask", True)):
            raise InputError("all matches of a vector_env reset together. Leave out reset_mask.")
        super().reset(seed=seed)
        episode = self._seating.start(self.np_random, self.num_envs)
        return episode.observations, self._info(episode, np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        episode, never = self._seating.episode, np.zeros(self.num_envs, bool)
        if episode.done:
            observations, info = self.reset()
            return observations, np.zeros(self.num_envs), never, never.copy(), info
        rewards, illegal = episode.step(as_actions(actions, self.num_envs))
        ended = np.full(self.num_envs, episode.done)
        return episode.observations, rewards, ended, never, self._info(episode, illegal)

    def close_extras(self, **keywords: Any) -> None:
        self._seating.close()

    def _info(self, episode: Episode, illegal: Array) -> Info:
        """Return a step's info. By Gymnasium's rule, `_key` marks the rows that have `key`."""
        info = {"action_mask": episode.masks, "asked": episode.asked, "illegal": illegal}
        if episode.faults:
            info["faults"] = np.full(self.num_envs, episode.faults)
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


def _info(episode: Episode, illegal: bool) -> Info:
    faults = {"faults": episode.faults} if episode.faults else {}
    return {"action_mask": episode.masks[0], "illegal": illegal, **faults}


def env(
    config: ConfigSource,
    opponents: Any = None,
    seat: int | None = None,
    *,
    window: int = WINDOW,
    unconfined: bool = False,
) -> MatchEnv:
    """Make a Gymnasium environment. `config` is a path or a dict, as for `arena.run`.

    Each match draws its opponents from `opponents`, by default the config's entrants. Without a
    `seat`, it draws that too. An observation holds the last `window` rounds.
    """
    return MatchEnv(config, opponents, seat, window, unconfined=unconfined)


def vector_env(
    config: ConfigSource,
    matches: int,
    opponents: Any = None,
    seat: int | None = None,
    *,
    window: int = WINDOW,
    unconfined: bool = False,
) -> MatchVectorEnv:
    """Make an `env` of many matches at once. `info["asked"]` marks the rows whose action counts."""
    return MatchVectorEnv(config, matches, opponents, seat, window, unconfined=unconfined)
