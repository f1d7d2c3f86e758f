"""Makes an agent class of a function in Kaggle's form, `def agent(observation, configuration)`."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

from arena.agent import Agent
from arena.engine.players.player import Refused
from arena.engine.players.signatures import signature
from arena.errors import InputError
from arena.uploads.sources import KAGGLE_FIELDS, is_kaggle_form
from arena.view import View

ONLY_MATRIX = (
    "an agent in Kaggle's form plays only matrix games. Choose such a config, as in --config "
    "configs/rock_paper_scissors.toml, or write 'def act(view):' for this game."
)


class KaggleFields(dict[str, Any]):
    """An observation or a configuration, which is read by key or by attribute."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field {name!r} here, only {', '.join(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class KaggleAgent(Agent):
    """The base of the classes that `class_of_kaggle` makes."""

    function: Callable[..., Any]
    arguments: int
    _reward = 0.0

    def act(self, view: View) -> Any:
        if not hasattr(view, "payoffs"):
            raise Refused(ONLY_MATRIX)
        observation = KaggleFields(step=view.round, remainingOverageTime=60)
        if view.history:
            last = view.history[-1]
            self._reward += last.points[view.seat]
            observation["lastOpponentAction"] = last.moves[1 - view.seat]
        observation["reward"] = self._reward if self._reward % 1 else int(self._reward)
        configuration = KaggleFields(
            signs=len(view.legal), episodeSteps=view.rounds, tieRewardThreshold=20, actTimeout=1
        )
        return self.function(*(observation, configuration)[: self.arguments])


def get_score(mine: int, theirs: int) -> int:
    """Return 1 for a win, 0 for a tie and -1 for a loss, as Kaggle's helper of this name does.

    Of two signs, the higher wins if their difference is odd.
    """
    if mine == theirs:
        return 0
    return 1 if (mine > theirs) == bool((mine - theirs) % 2) else -1


def class_of_kaggle(name: str, function: Callable[..., Any]) -> type[Agent]:
    members = {
        "function": staticmethod(function),
        "arguments": len(_arguments(function)[:2]),
        "__module__": getattr(function, "__module__", None) or __name__,
    }
    return type(name, (KaggleAgent,), members)


def takes_observation(name: str, value: object) -> bool:
    """Say whether `value`, which is known as `name`, is a function or object in Kaggle's form."""
    return is_kaggle_form(name, _arguments(value))


def find_kaggle_function(module: ModuleType, source: bytes, label: str) -> str | None:
    """Return the name of the module's function in Kaggle's form, or None if it has none.

    As on Kaggle, the last function is the agent. If that is a mere helper, there must be only one.
    """
    own = {
        name: arguments
        for name, value in vars(module).items()
        if (arguments := _arguments(value))
        and getattr(getattr(value, "func", value), "__module__", None) == module.__name__
    }
    fitting = [name for name, arguments in own.items() if is_kaggle_form(name, arguments)]
    last = [*own][-1] if own else ""
    lines = {name: _first_line(vars(module)[name]) for name in fitting}
    if last in fitting and lines[last] in (0, max(lines.values())):  # none was defined again later
        return last
    if not fitting:  # its arguments may have any name
        return last if last and len(own[last]) <= 2 and KAGGLE_FIELDS.search(source) else None
    if len(fitting) > 1:
        raise InputError(
            f"{label} has several functions that could be the agent ({', '.join(fitting[:5])}). "
            "Define the agent once, and last, as Kaggle asks."
        )
    return fitting[0]


def _arguments(value: object) -> list[str]:
    """Return the names of a callable's positional arguments. A class counts as having none."""
    if isinstance(value, type) or not callable(value):
        return []
    try:
        parameters = signature(value).parameters.values()
    except (TypeError, ValueError):
        return []
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return [each.name for each in parameters if each.kind in positional]


def _first_line(value: object) -> int:
    """Return where a function is defined in a .py file, or 0 for anything else."""
    is_plain = inspect.isfunction(value) and value.__qualname__ == value.__code__.co_name
    code = getattr(value, "__code__", None)
    return code.co_firstlineno if code and is_plain and code.co_filename.endswith(".py") else 0
