"""Hints on how to fix the errors that beginners' agents most often make."""

import errno
import sys
from collections.abc import Iterable

from arena.errors import suggest
from arena.games.spells import Cast, Costs
from arena.view import Round, View

_guarded = False


def explain_refusals() -> None:
    """Note that this process is confined, so that what the system refuses is Arena's doing."""
    global _guarded
    _guarded = True


def hint(error: BaseException) -> str:
    """Return a sentence to put after the error, or nothing."""
    if _guarded and _comes_of_refusal(error):
        return ". Arena's guard refuses other files, the network and other processes."
    if _guarded and isinstance(error, OSError) and error.errno == errno.EXDEV:
        return ". Arena's guard cannot allow that between these folders. Copy the file instead."
    if isinstance(error, AttributeError) and isinstance(error.obj, View | Round):
        return f". {suggest(error.name, error.obj._fields)}"
    if isinstance(error, TypeError) and "tuple indices" in str(error) and "not str" in str(error):
        return ". A view's fields are read with a dot, as in view.legal."
    if isinstance(error, FileNotFoundError):
        return ". To bring data files, submit a folder that holds them and agent.py."
    if type(error) is ModuleNotFoundError:
        return (
            ". It must be installed, or be this submission's own and not another entrant. "
            "Isolation ignores PYTHONPATH."
        )
    return ""


def _comes_of_refusal(error: BaseException) -> bool:
    """Return whether the error is a refusal by the system, or a library's own error for one."""
    # A name cannot be looked up without the network. Only `socket` raises that error.
    no_lookup = getattr(sys.modules.get("_socket"), "gaierror", ())
    cause = error.__cause__ or (error.__context__ if isinstance(error, OSError) else None)
    link: BaseException | None = error
    for _ in range(20):  # a chain of causes can be a ring
        if isinstance(link, no_lookup):
            return True
        if isinstance(link, OSError) and link.errno in (errno.EACCES, errno.EPERM):
            return True
        link, cause = cause, cause and (cause.__cause__ or cause.__context__)
    return False


def too_dear(casts: Iterable[object], costs: Costs, mana: int) -> str:
    """Return a remark on the first cast that costs more than `mana`, or "" if none does."""
    for cast in casts:
        if isinstance(cast, Cast) and (cost := costs.get(cast.spell, 0)) > mana:
            return f": {cast.spell} costs {cost} mana, and it has {mana} left"
    return ""
