"""Seats plain agents: one instance for each row, asked one after another."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from arena.agent import Agent
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.players.answers import IllegalAnswer, read_choice, read_mix
from arena.engine.players.bulk_answers import read_in_bulk
from arena.engine.players.hints import too_dear
from arena.engine.players.plain_views import GameInfo, History, PlainQuestion, ViewBuilder
from arena.engine.players.player import (
    DETAILED_FAULTS,
    END,
    EXPECTS,
    Player,
    Refused,
    Reply,
    cannot,
    explain,
    fault,
    list_legal,
    shorten,
)
from arena.engine.players.round_random import RoundRandom
from arena.games.spells import Costs


class Cursor:
    """Tracks which row's agent is running, as the instances are asked one after another."""

    def __init__(self, in_step: bool = False) -> None:
        self._in_step = in_step
        self.round = -1
        self.rows: Sequence[int] = ()
        self.done: list[Any] = []

    def begin(self, rows: Sequence[int]) -> list[Any]:
        """Start a pass over `rows`, and return the list to append each row's result to."""
        self.rows, self.done = rows, []
        return self.done

    @property
    def row(self) -> int:
        """Return the row whose turn it is, or last was."""
        return self.rows[min(len(self.done), len(self.rows) - 1)] if self.rows else 0

    def generator(self, seed: int) -> random.Random:
        """Make an agent's `rng`. In step, it starts afresh in every round."""
        return RoundRandom(seed, lambda: self.round) if self._in_step else random.Random(seed)


def build_agent(cls: type[Agent], params: Mapping[str, Any], rng: random.Random) -> Agent:
    """Build an agent with a copy of `params`, setting its `rng` before `__init__` runs."""
    agent = cls.__new__(cls)
    object.__setattr__(agent, "rng", rng)
    cls.__init__(agent, **(deepcopy(params) if params else {}))
    return agent


def hears_end(cls: type[Agent]) -> bool:
    """Say whether the class has a `match_over` of its own."""
    return cls.match_over is not Agent.match_over


class PlainPlayer(Player):
    """Seats the `Agent` that `build` gives for each row. One that raises forfeits its match."""

    reads_codes = True

    def __init__(
        self,
        build: Callable[[int], Agent],
        info: GameInfo,
        rounds: int,
        rows: int,
        cursor: Cursor | None = None,
    ) -> None:
        self._options = info.options
        self._views = ViewBuilder(info, rounds)
        self._histories = [History() for _ in range(rows)]
        self._cursor = cursor or Cursor()
        self._faults = 0
        self.around_turns: Callable[[Iterable[Any]], Iterable[Any]] = iter
        """A hook that wraps the turns of each question, and may do something between them."""
        self.agents = self._cursor.begin(range(rows))
        try:
            for row in range(rows):
                self.agents.append(build(row))
        except BaseException as error:
            raise cannot("while being built", error) from error

    def observe(self, last: FinishedFields) -> None:
        rounds = self._views.rounds(last.coded())
        deque(map(list.append, self._histories, rounds), maxlen=0)

    def answer(self, method: str, fields: Fields) -> Reply:
        question = self._views.question(method, fields.records())
        if not question:
            return Reply(None)
        self._cursor.round = fields.round
        answers, faults = self._ask(method, question, fields.round)
        if method == END:
            return Reply(None, faults)
        if method == EXPECTS and all(answer is None for answer in answers):
            return Reply(None, faults)
        usual = read_in_bulk(answers, question.numbers)
        if usual is None:
            return self._read_singly(method, question, fields.round, answers, faults)
        if len(usual) == len(self.agents):
            return Reply(usual)
        everyone = np.zeros((len(self.agents), *usual.shape[1:]), usual.dtype)
        everyone[question.rows] = usual
        return Reply(everyone)

    def _read_singly(
        self,
        method: str,
        question: PlainQuestion,
        round: int,
        answers: list[Any],
        faults: dict[int, str],
    ) -> Reply:
        """Read the answers one by one, adding a fault for each illegal one."""
        chosen = np.zeros(len(self.agents), np.int64)
        options, mixes = len(self._options[method]), {}
        for index, (row, answer) in enumerate(zip(question.rows, answers, strict=True)):
            if row in faults:
                continue
            try:
                if type(answer) is dict or isinstance(answer, Mapping):
                    mixes[row] = read_mix(answer, question.legal[index], options)
                else:
                    chosen[row] = read_choice(answer, question.legal[index])
            except IllegalAnswer as error:
                why = "".join(f": {reason}" for reason in error.args)
                if method == "cast" and not why:
                    why = _too_dear(answer, self._view(question, index, round))
                legal = list_legal(list(question.legal[index]))
                line = f"{method} returned {shorten(answer)}{why}; {legal}\n"
                faults[row] = self._with_view(line, question, index, round)
            except BaseException as error:
                faults[row] = self._with_view(fault(error), question, index, round)
        if not mixes:
            return Reply(chosen, faults)
        weights = np.zeros((len(chosen), options))
        weights[np.arange(len(chosen)), chosen] = 1
        weights[list(mixes)] = list(mixes.values())
        return Reply(weights, faults)

    def _ask(
        self, method: str, question: PlainQuestion, round: int
    ) -> tuple[list[Any], dict[int, str]]:
        """Call `method` on each asked row's agent. Return the answers, and the faults by row."""
        agents, histories = self.agents, self._histories
        if len(question.rows) < len(agents):
            agents = [agents[row] for row in question.rows]
            histories = [histories[row] for row in question.rows]
        views = question.views(round, histories)
        pairs = self.around_turns(zip(agents, views, strict=False))
        answers = self._cursor.begin(question.rows)
        faults: dict[int, str] = {}
        while len(answers) < len(agents):
            try:
                if method == "act":
                    for agent, view in pairs:
                        answers.append(agent.act(view))
                else:
                    for agent, view in pairs:
                        answers.append(getattr(agent, method)(view))
            except BaseException as error:
                index = len(answers)
                harmless = method == END and isinstance(error, SystemExit | Refused)
                text = "\n".join(explain(error)) if harmless else fault(error)
                faults[question.rows[index]] = self._with_view(text, question, index, round)
                answers.append(None)
        return answers, faults

    def _with_view(self, text: str, question: PlainQuestion, index: int, round: int) -> str:
        """Add the agent's view to a fault's text. After the first few, keep only one line."""
        self._faults += 1
        if self._faults > DETAILED_FAULTS:
            return text.partition("\n")[0]
        return f"{text}The view was: {repr(self._view(question, index, round))[:4000]}"

    def _view(self, question: PlainQuestion, index: int, round: int) -> Any:
        fields = [column[index] for column in question.columns]
        return question.cls([*fields, round, self._histories[question.rows[index]]])


def _too_dear(answer: object, view: Any) -> str:
    """Return a remark on a spell in the answer that the seat cannot afford, or "" if none."""
    costs = getattr(view, "costs", None)
    if not isinstance(costs, Costs):  # a user's game may have casts of its own kind
        return ""
    casts = (
        [cast for cast, weight in answer.items() if weight] if type(answer) is dict else [answer]
    )
    return too_dear(casts, costs, view.mana[view.seat])
