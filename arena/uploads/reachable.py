"""Follows links, such as imports between files or the names that a function reads."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], leads_to: Callable[[T], Iterable[T]]) -> set[T]:
    """Return `starts`, and all that they lead to in any number of steps."""
    found = set(starts)
    waiting = [*found]
    while waiting:
        new = set(leads_to(waiting.pop())) - found
        found |= new
        waiting += new
    return found
