"""Warns of the one thing that `--trust` cannot make repeatable: the order of a set of strings."""

import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dis import get_instructions
from itertools import pairwise
from types import CodeType

from arena.entrants.entrant import Entrant, Submission

CAVEAT = (
    "uses sets or hash() under --trust, where the order of a set of strings changes from run to "
    "run. For a run that can be repeated, leave out --trust or set PYTHONHASHSEED=0"
)


def set_order_caveat(entrant: Entrant) -> str:
    """For a trusted submission. Python fixes its hashes when it starts, so we cannot."""
    assert isinstance(entrant.code, Submission)
    if os.environ.get("PYTHONHASHSEED", "random").isdigit():
        return ""
    for name, source in entrant.code.files.items():
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            if name.lower().endswith(".py") and any(_hashing(compile(source, name, "exec"))):
                return CAVEAT
    return ""


def _hashing(code: CodeType) -> Iterator[bool]:
    yield not {"set", "frozenset", "hash"}.isdisjoint(code.co_names)
    for step, following in pairwise(get_instructions(code)):
        looped_over = type(step.argval) is frozenset and following.opname == "GET_ITER"
        yield looped_over or step.opname == "BUILD_SET"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _hashing(constant)
