"""Reads the signatures of users' functions, whose annotations may name what does not exist."""

import inspect
import sys
import typing
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any


def signature(function: Callable[..., Any], follow_wrapped: bool = True) -> inspect.Signature:
    """Return the signature, even if it names a type that is imported only for type checkers."""
    options: dict[str, Any] = {"follow_wrapped": follow_wrapped}
    if sys.version_info >= (3, 14):  # which evaluates annotations when they are first read
        from annotationlib import Format

        options["annotation_format"] = Format.FORWARDREF
    return inspect.signature(function, **options)


def argument_types(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the type of each argument, leaving out those that cannot be resolved."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    types: dict[str, Any] = {}
    for name, argument in signature(function).parameters.items():
        if argument.annotation is not argument.empty:
            alone = SimpleNamespace(__annotations__={name: argument.annotation})
            with suppress(Exception):  # an annotation is any expression
                types |= typing.get_type_hints(alone, names)
    return types
