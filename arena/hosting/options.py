"""Checks a config's values against the signature of a trusted class."""

import inspect
import typing
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import PydanticUserError, TypeAdapter, ValidationError

from arena.engine.players.signatures import argument_types
from arena.errors import InputError, suggest
from arena.hosting.loading import parameters, require_keywords
from arena.text import canonical, one_line, respell


def checked_options(cls: type, given: Mapping[str, Any], noun: str) -> dict[str, Any]:
    """Check `given` and return it as keyword arguments for `cls`.

    Words such as 'Simultaneous' are made canonical.
    """
    known = parameters(cls)
    options: dict[str, Any] = {}
    for key, value in given.items():
        name = respell(key, known)
        if name in options:
            raise InputError(f"the {noun} {name!r} is given twice. Remove one.")
        options[name] = value
    require_keywords(cls, options, noun)
    hints = argument_types(inspect.getattr_static(cls, "__init__"))
    return {
        name: checked_value(name, value, hints[name]) if name in hints else value
        for name, value in options.items()
    }


def checked_value(name: str, value: Any, annotation: Any) -> Any:
    """Check a value against its annotation, and return it in canonical form."""
    if isinstance(value, np.generic):
        value = value.item()
    if words := choices(annotation):
        word = canonical(value) if isinstance(value, str) else value
        for known in words:
            if word == canonical(known):
                return known
        if value is not None:
            raise InputError(
                f"{name} cannot be {one_line(repr(value), 60)}. {suggest(word, words)}"
            )
    try:
        return TypeAdapter(annotation).validate_python(
            value, strict=not isinstance(value, tuple | np.ndarray)
        )
    except PydanticUserError:
        return value  # a type that pydantic does not know
    except ValidationError as error:
        raise InputError(wrong_value(name, error.errors()[0])) from None


def wrong_value(name: str, error: Mapping[str, Any]) -> str:
    """Reword one of pydantic's errors as a message for the user."""
    wanted = {
        "int_type": "must be a whole number",
        "float_type": "must be a number",
        "string_type": "must be text in quotes",
        "bool_type": "must be true or false",
        "list_type": "must be a list in [brackets]",
        "dict_type": "must be a table",
        "model_type": "must be a table",
    }.get(error["type"], error["msg"].replace("Input should", "must"))
    inner = any(isinstance(part, int) for part in error["loc"][-1:])
    subject = f"each item of {name}" if inner else name
    quoted = isinstance(error["input"], str) and error["type"] in (
        "int_type",
        "float_type",
        "bool_type",
    )
    mend = " Leave out the quotes." if quoted else ""
    return f"{subject} {wanted}, not {one_line(repr(error['input']), 60)}.{mend}"


def choices(annotation: Any) -> list[str]:
    """Return the words that a `Literal[...]` or `Literal[...] | None` allows."""
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return list(arguments) if all(isinstance(word, str) for word in arguments) else []
    if len(arguments) == 2 and arguments[1] is type(None):
        return choices(arguments[0])
    return []
