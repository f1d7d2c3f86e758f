"""PettingZoo environments, in which the learners hold every seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import AECEnv, ParallelEnv

from arena.arrays import Array
from arena.config.settings import ConfigSource
from arena.errors import InputError
from arena.rl.episode import Episode
from arena.rl.episodes import Episodes, as_actions
from arena.rl.views import WINDOW

Observation = dict[str, Array]
METADATA = {"name": "arena_v0", "render_modes": [], "is_parallelizable": False}


class _AllSeats(EzPickle):
    """The base of both PettingZoo environments. Agents are called player_0, player_1 and so on."""

    render_mode = None

    def __init__(self, config: ConfigSource, window: int) -> None:
        EzPickle.__init__(self, config, window)
        self._episodes = episodes = Episodes(config, window)
        self._random = np.random.default_rng()
        self._episode: Episode | None = None
        self.possible_agents = [f"player_{seat}" for seat in range(episodes.players)]
        self.agents: list[str] = []
        self.action_spaces: dict[str, Any] = {}
        self.observation_spaces: dict[str, Any] = {}
        for agent in self.possible_agents:
            self.action_spaces[agent] = actions = episodes.action_space()
            mask = spaces.Box(0, 1, (int(actions.n),), np.int8)
            parts = {"observation": episodes.observation_space(), "action_mask": mask}
            self.observation_spaces[agent] = spaces.Dict({**parts})

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def render(self) -> None:
        """There is nothing to draw. `arena match` shows a match."""

    def close(self) -> None:
        self._episode = None
        self._episodes.close()

    @property
    def _running(self) -> Episode:
        if not self._episode:
            raise InputError("no match is under way. Call reset first.")
        return self._episode

    def _start(self, seed: int | None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._episode = self._episodes.in_every_seat(self._random)
        self.agents = [*self.possible_agents]

    def _observation(self, seat: int) -> Observation:
        episode = self._running
        return {"observation": episode.observations[seat], "action_mask": episode.masks[seat]}

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))


class TurnsEnv(_AllSeats, AECEnv):  # type: ignore[misc]
    """An AEC environment. Seats asked at once take turns, blind to each other's choices."""

    metadata = METADATA
    agent_selection: str

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._start(seed)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in "rc")
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in "et")
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._next_question()

    def observe(self, agent: str) -> Observation:
        return self._observation(self.possible_agents.index(agent))

    def step(self, action: Any) -> None:
        episode, agent = self._running, self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        self._actions[self._waiting[0]] = as_actions(action, 1)[0]
        del self._waiting[0]
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        if self._waiting:
            self.agent_selection = self.possible_agents[self._waiting[0]]
            return
        rewards, illegal = episode.step(self._actions)
        self.rewards = self._by_agent(rewards.tolist())
        self.infos = self._by_agent({"illegal": each} for each in illegal.tolist())
        self.terminations = dict.fromkeys(self.agents, episode.done)
        self._accumulate_rewards()
        self._next_question()

    def _next_question(self) -> None:
        self._waiting = np.flatnonzero(self._running.asked).tolist() or [0]
        self._actions = np.zeros(len(self.possible_agents), np.int64)
        self.agent_selection = self.possible_agents[self._waiting[0]]


class SimultaneousEnv(_AllSeats, ParallelEnv):  # type: ignore[misc]
    """A parallel environment. A step is one question, and seats that are not asked are ignored."""

    metadata = METADATA

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self._start(seed)
        return self._observations(), self._infos(np.zeros(len(self.agents), bool))

    def step(self, actions: dict[str, Any]) -> Any:
        episode = self._running
        for agent, asked in self._by_agent(episode.asked).items():
            if asked and agent not in actions:
                raise InputError(f"{agent} is asked in this step, but was given no action.")
        given = [as_actions(actions.get(agent, 0), 1)[0] for agent in self.possible_agents]
        rewards, illegal = episode.step(np.array(given))
        ended, never = (dict.fromkeys(self.agents, each) for each in (episode.done, False))
        self.agents = [] if episode.done else self.agents
        rewarded = self._by_agent(rewards.tolist())
        return self._observations(), rewarded, ended, never, self._infos(illegal)

    def _observations(self) -> dict[str, Observation]:
        return self._by_agent(map(self._observation, range(len(self.possible_agents))))

    def _infos(self, illegal: Array) -> dict[str, dict[str, bool]]:
        pairs = zip(self._running.asked.tolist(), illegal.tolist(), strict=True)
        return self._by_agent({"asked": asked, "illegal": wrong} for asked, wrong in pairs)


def aec_env(config: ConfigSource, *, window: int = WINDOW) -> TurnsEnv:
    """Make a PettingZoo environment in which one agent acts at a time."""
    return TurnsEnv(config, window)


def parallel_env(config: ConfigSource, *, window: int = WINDOW) -> SimultaneousEnv:
    """Make a PettingZoo environment in which all act at once. `info` says who was `asked`."""
    return SimultaneousEnv(config, window)
