"""Makes a submission of a class or function that exists only in this program, as in a notebook.

The submission's one line of code unpickles it. So each import gives a fresh copy of the class and
of the variables that it uses, and its matches are kept apart like those of any file.
"""

import inspect
import io
import pickle
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.hosting.code_pickler import CodePickler
from arena.text import one_line
from arena.uploads.submission import Submission
from arena.uploads.submissions import with_modules_in

FILE = "_pickled.py"
GLOBALS, MODULE_NAME, CLASS_ID = "globals", "module name", "class id"


@dataclass(frozen=True)
class Copied:
    """A class or function that is to play as a submission."""

    agent: Any
    isolated: bool = False
    quiet: bool = False
    """Whether its `print` does nothing."""


def copied(use: Any, isolated: bool = False, quiet: bool = True, always: bool = False) -> Any:
    """Mark a class or function of the running notebook or script as `Copied`.

    With `always`, mark one from any module. Return anything else, such as a path, as it is.
    """
    if isinstance(use, Mapping) and "use" in use:
        return {**use, "use": copied(use["use"], isolated, quiet, always)}
    is_code = inspect.isclass(use) or inspect.isfunction(use)
    return (
        Copied(use, isolated, quiet)
        if is_code and (always or use.__module__ == "__main__")
        else use
    )


def submission_of(copy: Copied) -> Submission:
    """Pack a class or function, with the modules in the current folder that it uses."""
    agent = copy.agent
    name = agent.__name__.strip("<>")
    key = name if name.isidentifier() and name != "lambda" else "agent"
    try:
        with io.BytesIO() as file:
            (pickler := _AgentPickler(file, agent)).dump(agent)
            pickled = file.getvalue()
    except Exception as error:
        raise InputError(
            f"{name} cannot be copied for its matches ({one_line(str(error))}). Save it in a file "
            "or a notebook, and give the path."
        ) from None
    lines = [
        "from arena.hosting.pickled_agent import unpickle",
        *(f"import {module}" for module in sorted(pickler.local_modules)),
        # Only an isolated agent must do without the files around it.
        "" if copy.isolated else f"__import__('os').chdir({str(Path.cwd())!a})",
        "print = lambda *values, **options: None" * copy.quiet,
        f"{key} = unpickle({pickled!r}, globals())",
    ]
    return with_modules_in(Path.cwd(), FILE, "\n".join(lines).encode(), name, key)


def unpickle(pickled: bytes, variables: dict[str, Any]) -> Any:
    """Rebuild an agent, as if it had been defined in the module that has these variables."""
    agent = _AgentUnpickler(io.BytesIO(pickled), variables).load()
    if "<locals>" in agent.__qualname__:  # then it is a copy, and not a module's own
        agent.__module__ = variables["__name__"]
    return agent


class _AgentPickler(CodePickler):
    """Leaves gaps for the agent's module, which `unpickle` fills."""

    def __init__(self, file: io.BytesIO, agent: Any) -> None:
        super().__init__(file)
        self._module, self._globals = agent.__module__, dict[str, Any]()
        self.local_modules: set[str] = set()
        home = getattr(agent, "__globals__", None) or vars(sys.modules[self._module])
        self.globals_ref[id(home)] = self._globals

    def persistent_id(self, value: object) -> str | None:
        if value is self._globals:
            return GLOBALS
        if type(value) is not str or len(value) > 200:
            return None
        if value == self._module == "__main__":
            return MODULE_NAME
        # With its id, cloudpickle would give every import the same class.
        if re.fullmatch("[0-9a-f]{32}", value) and value in self.class_ids():
            return CLASS_ID
        file = getattr(sys.modules.get(value), "__file__", None)
        if file and value.isidentifier() and Path(file).absolute().parent == Path.cwd():
            self.local_modules.add(value)
        return None


class _AgentUnpickler(pickle.Unpickler):
    """Fills the gaps that `_AgentPickler` left with a module's variables and name."""

    def __init__(self, file: io.BytesIO, variables: dict[str, Any]) -> None:
        super().__init__(file)
        self._gaps = {GLOBALS: variables, MODULE_NAME: variables["__name__"], CLASS_ID: None}

    def persistent_load(self, key: str) -> Any:
        return self._gaps[key]
