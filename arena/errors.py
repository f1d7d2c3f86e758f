"""The error for a user's mistake, and the pieces of its messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a config, a path or an option. The message gives place, cause and mend."""


def suggest(word: object, known: Iterable[str]) -> str:
    """Return a hint that suggests the nearest known word, or else lists them all."""
    names = sorted(known)
    if close := get_close_matches(str(word).lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "Remove it: none is expected here."


def require_range(name: str, value: int, low: int, high: int) -> None:
    """Refuse an option outside its stated limits."""
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")
