"""Handling of the words that users give us."""

import codecs
import os
import re
import unicodedata
from collections.abc import Collection

KEPT = "\n\u200c\u200d"  # the two joiners are part of names in several scripts


def canonical(name: str) -> str:
    """Return one spelling for 'Evens and Odds', 'evens_and_odds' and 'evens-and-odds'."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFKC", name).strip().lower())


def respell(word: str, known: Collection[str]) -> str:
    """Return the known name that `word` is another spelling of, or else `word` itself."""
    if word in known:
        return word
    return {canonical(name): name for name in known}.get(canonical(word), word)


def printable(text: str) -> str:
    """Return `text` with escape codes, direction overrides and lone surrogates spelt out."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        ascii(char)[1:-1]
        if char not in KEPT and unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else char
        for char in text
    )


def one_line(text: str, limit: int = 300) -> str:
    """Return `text` as one printable line of at most `limit` characters."""
    line = printable(" ".join(text[: 2 * limit].split()))
    return line if len(line) <= limit else line[: limit - 3] + "..."


def unicode_encoding(data: bytes) -> str:
    """Guess from a file's first bytes whether it is UTF-32, UTF-16 or, by default, UTF-8."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def shared_start(names: Collection[str]) -> str:
    return os.path.commonprefix([*names])  # noqa: RUF071


def listing(items: Collection[object], most: int = 5) -> str:
    """Join items as in 'a, b, c and 4 more', or with semicolons if an item has a comma."""
    words = [one_line(str(item), 120) for item in [*items][:most]]
    shown = ("; " if any("," in word for word in words) else ", ").join(words)
    return shown + f" and {len(items) - most:,} more" * (len(items) > most)


def count(number: int, noun: str) -> str:
    """Format a number with its noun, as in '1 match' or '2,000 matches'."""
    ending = "" if number == 1 else "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{ending}"


def round_name(index: int) -> str:
    """Name a round for a person, who counts from 1. Code and JSON count from 0, as `index` does."""
    return f"round {index + 1}"


def round_of_fault(index: int) -> str:
    """Name the round of a fault both as people count it and as the agent's code saw it."""
    return f"{round_name(index)} (`view.round` is {index})"
