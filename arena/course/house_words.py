"""Says how a house agent plays, for readers who have never met it."""

import inspect
import re

from arena.hosting.installed import registry
from arena.hosting.loading import parameters
from arena.store.read import StoredEntrant
from arena.text import canonical


def how_it_plays(entrant: StoredEntrant) -> str:
    """Return a house agent's line from `arena list`, or "" if the line is not for students.

    A teacher who gives an agent another name, or params, may mean to hide what it does.
    """
    point = registry("arena.agents").get(use := canonical(entrant.use))
    own_name = re.fullmatch(rf"{re.escape(use)}(-\d+|-\(scale\))?", canonical(entrant.name))
    if not (point and own_name) or entrant.params:
        return ""
    cls = point.load()
    summary = inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
    defaults = [
        f"`{name}` is {parameter.default}"
        for name, parameter in parameters(cls).items()
        if f"`{name}`" in summary and parameter.default not in (None, parameter.empty)
    ]
    return summary + f" Here {' and '.join(defaults)}." * bool(defaults)
