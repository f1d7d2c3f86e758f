"""Mends for the errors that first agents most often make."""

from arena.errors import suggest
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
        return ". It must be installed, or be this submission's own and not another entrant."
    return ""
