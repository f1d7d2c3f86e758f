"""Seats plain agents: one instance for each row, asked one after another."""

import math
import random
from collections import deque
from collections.abc import Callable, Mapping
from copy import deepcopy
from time import monotonic
from typing import Any

import numpy as np

from arena.agent import Agent
from arena.engine.answers import IllegalAnswer, read_choice, read_mix
from arena.engine.facts import Facts
from arena.engine.plain_views import Briefing, History, Translator
from arena.engine.player import DETAILED_FAULTS, Player, Reply, cannot, fault, list_legal, shorten
from arena.view import View


class PlainPlayer(Player):
    """`pulse` runs between calls whenever the time that it last returned has passed.

    It lets a watchdog tell many honest calls from a single one that hangs.
    """

    def __init__(
        self,
        cls: type[Agent],
        params: Mapping[str, Any],
        briefing: Briefing,
        rounds: int,
        seeds: list[int],
        pulse: Callable[[], float] = lambda: math.inf,
    ) -> None:
        self._options = briefing.options
        self._translator = Translator(briefing, rounds)
        self._histories = [History() for _ in seeds]
        self._pulse, self._due = pulse, pulse()
        self._faults = 0
        self._agents = []
        for seed in seeds:
            try:
                agent = cls.__new__(cls)
                object.__setattr__(agent, "rng", random.Random(seed))
                cls.__init__(agent, **(deepcopy(params) if params else {}))
            except BaseException as error:
                raise cannot("while being built", error) from error
            self._agents.append(agent)
            if monotonic() > self._due:
                self._due = pulse()

    def observe(self, last: Facts) -> None:
        rounds = self._translator.rounds(last.records())
        deque(map(list.append, self._histories, rounds), maxlen=0)

    def answer(self, method: str, facts: Facts) -> Reply:
        round, options, new = facts.round, len(self._options[method]), tuple.__new__
        chosen = [0] * len(self._agents)
        mixes: dict[int, list[float]] = {}
        faults: dict[int, str] = {}
        decisions = self._translator.decisions(method, facts.records())
        rows = zip(self._agents, decisions, self._histories, strict=True)
        for row, (agent, decision, history) in enumerate(rows):
            if decision is None:
                continue
            cls, fields, legal = decision
            view = new(cls, fields + (round, history))  # type: ignore[type-var]  # noqa: RUF005
            try:
                answer = getattr(agent, method)(view)
                if type(answer) is int and answer in legal:
                    chosen[row] = legal[answer]
                elif type(answer) is dict or isinstance(answer, Mapping):
                    mixes[row] = read_mix(answer, legal, options)
                else:
                    chosen[row] = read_choice(answer, legal)
            except IllegalAnswer as error:
                why = "".join(f": {reason}" for reason in error.args)
                line = f"{method} returned {shorten(answer)}{why}; {list_legal(view.legal)}"
                faults[row] = self._with_view(f"{line}\n", view)
            except BaseException as error:
                faults[row] = self._with_view(fault(error), view)
            if monotonic() > self._due:
                self._due = self._pulse()
        if not mixes:
            return Reply(np.array(chosen), faults)
        weights = np.zeros((len(chosen), options))
        weights[np.arange(len(chosen)), chosen] = 1
        weights[list(mixes)] = list(mixes.values())
        return Reply(weights, faults)

    def _with_view(self, text: str, view: View) -> str:
        self._faults += 1
        if self._faults > DETAILED_FAULTS:
            return text.partition("\n")[0]
        return f"{text}The view was: {repr(view)[:4000]}"
