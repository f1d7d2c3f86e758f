"""Mends for the errors that first agents most often make."""

from collections.abc import Iterable

from arena.errors import suggest
from arena.games.spells import Cast, Costs
from arena.view import Round, View


def hint(error: BaseException) -> str:
    """A sentence to put after the error, or nothing."""
    if isinstance(error, AttributeError) and isinstance(error.obj, View | Round):
        return f". {suggest(error.name, error.obj._fields)}"
    if isinstance(error, TypeError) and "tuple indices" in str(error) and "not str" in str(error):
        return ". A view's fields are read with a dot, as in view.legal."
    if isinstance(error, FileNotFoundError):
        return ". To bring data files, submit a folder that holds them and agent.py."
    if isinstance(error, ModuleNotFoundError):
        return (
            ". It must be installed, or be this submission's own and not another entrant. "
            "Isolation ignores PYTHONPATH."
        )
    return ""


def too_dear(casts: Iterable[object], costs: Costs, mana: int) -> str:
    """Why an answer to `cast` is illegal, if the reason is a spell's price."""
    for cast in casts:
        if isinstance(cast, Cast) and (cost := costs.get(cast.spell, 0)) > mana:
            return f": {cast.spell} costs {cost} mana, and it has {mana} left"
    return ""
