"""Small modules that stand in for parts of a notebook's or of Kaggle's surroundings."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.hosting.kaggle_agent import get_score


def show_nothing(*values: object, **options: object) -> None:
    """Do nothing, in place of `display` and the like."""


def _display_function(name: str) -> Callable[..., None]:
    if name.startswith("__"):
        raise AttributeError(name)
    return show_nothing


def _plain_progress_bar(name: str) -> Any:
    import tqdm

    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(tqdm, name.replace("tqdm_notebook", "tqdm"))


MEMBERS: dict[str, dict[str, Any]] = {
    "kaggle_environments.envs.rps.utils": {"get_score": get_score},
    "IPython.display": {"__getattr__": _display_function},
    "tqdm.notebook": {"__getattr__": _plain_progress_bar},
}


def offer_stand_ins(source: bytes, folder: Path) -> None:
    """Add the stand-ins that `source` imports from, as modules of the submission in `folder`."""
    for name, members in MEMBERS.items():
        if f"from {name} import".encode() in source and name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(members, __file__=str(folder / f"{name}.py"))
