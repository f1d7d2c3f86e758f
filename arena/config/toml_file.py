"""Reads a TOML file as people really save it, and finds its keys' lines for messages."""

import json
import os
import re
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from arena.errors import InputError, suggest
from arena.hosting.installed import split_use
from arena.text import canonical, one_line, unicode_encoding

Keys: TypeAlias = tuple[str | int, ...]

MAX_BYTES = 2_000_000
CURLY_QUOTES = "\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
MAX_KEY_PARTS = 20
MAX_DIGITS = 300
MAX_NESTING = 50
# A quoted path: the value of `use` or `roster`, or any text that ends like a Python file.
_PATH = re.compile(
    r"(?im)(\b(?:use|roster|seed_of)[ \t]*=[ \t]*)"
    r'("(?:[^"\\\n]|\\.)*+"(?=[ \t]*(?:$|[,}#]))|"[^"\n]*")'
    r'|("[^"\n=]*\.(?:py|ipynb)(?::\w+)?")'
)
_TEXT_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*'?|#.*"
)
_EXCESS = re.compile(
    rf"(?P<key>(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_KEY_PARTS}}})"
    rf"|(?P<number>(?<![0-9a-fA-F_])[0-9a-fA-F_]{{{MAX_DIGITS + 1}}})"
    r"|(?P<open>[\[{])|(?P<close>[\]}])"
)
_HEADER = re.compile(r"\s*(\[\[?)\s*([^\[\],]+?)\s*\]\]?\s*(#.*)?$")


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """Return a TOML file's tables and its text, or raise `InputError`.

    Line ends, backslashes in paths and stray no-break spaces are mended first.
    """
    text = _decode(_read(path), path).replace("\r\n", "\n").replace("\r", "\n")
    text = _PATH.sub(lambda m: (m[1] or "") + _as_meant(m[2] or m[3], path.parent), text)
    text = re.sub("(?m)^[^\"'#\n]*", lambda match: match[0].replace("\u00a0", " "), text)
    _refuse_excess(text, path)
    try:
        return tomllib.loads(text), text
    except ValueError as error:
        raise InputError(_syntax_message(path, text, error)) from None


def key_lines(text: str) -> dict[Keys, int]:
    """Map each table and key, spelt canonically as in ('agents', 2, 'use'), to its first line."""
    table: Keys = ()
    entries: Counter[str] = Counter()
    lines: dict[Keys, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line[:300]):
            first, *rest = _dotted(header[2])
            entries[first] += header[1] == "[["
            index: list[str | int] = [entries[first] - 1] if entries[first] else []
            table = (first, *index, *rest)
            lines.setdefault(table, number)
        elif "=" in line and not line.lstrip().startswith("#"):
            lines.setdefault((*table, *_dotted(line.partition("=")[0])), number)
    return lines


def _as_meant(quoted: str, folder: Path) -> str:
    r"""Return a quoted path with slashes for its backslashes.

    TOML sees a line break in "bots\new.py" and a letter in "bots\u1234567". Its reading is taken
    only if that path exists and the typed one does not.
    """
    if "\\" not in quoted:
        return quoted
    meant = re.sub(r"\\+", "/", quoted[1:-1])
    meant = f"/{meant}" if quoted.startswith('"\\\\') else meant  # a server's share
    with suppress(ValueError):
        escaped = tomllib.loads(f"path = {quoted}")["path"].replace("\\", "/")
        if escaped != meant and _exists(folder, escaped) and not _exists(folder, meant):
            meant = escaped
    return json.dumps(meant, ensure_ascii=False)


def _exists(folder: Path, use: str) -> bool:
    source = os.path.expanduser(split_use(use)[0])  # noqa: PTH111
    return any(os.path.exists(folder / path) for path in (source, source.rsplit("#", 1)[0]))  # noqa: PTH110


def _refuse_excess(text: str, path: Path) -> None:
    """Refuse huge keys, numbers and nesting, which would stall the parser or fail with no line."""
    bare = _TEXT_OR_COMMENT.sub(lambda match: "s" + "\n" * match[0].count("\n"), text)
    depth = 0
    for match in _EXCESS.finditer(bare):
        kind = match.lastgroup
        depth += (kind == "open") - (kind == "close")
        if kind == "key":
            problem = f"a key has over {MAX_KEY_PARTS} dotted parts. Shorten it."
        elif kind == "number":
            problem = f"a number has over {MAX_DIGITS} digits. Shorten it."
        elif depth > MAX_NESTING:
            problem = f"brackets are nested over {MAX_NESTING} deep. Close or remove some."
        else:
            continue
        line = bare.count("\n", 0, match.start()) + 1
        raise InputError(f"{path} line {line}: {problem}")


def _dotted(key: str) -> list[str]:
    return [canonical(part.strip().strip("\"'")) for part in key.split(".")]


def _read(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give a .toml file in it.")
        if path.suffix.lower() == ".py":
            raise InputError(f"{path} is not a config. Give a .toml file, and --agent {path}.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        near = [str(p) for folder in {path.parent, Path("configs")} for p in folder.glob("*.toml*")]
        near = [other for other in near if Path(other).stem == path.stem] or near
        hint = suggest(path, near) if near else "'arena init' copies example configs to configs/."
        raise InputError(f"{path}: no such file. {hint}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over 2 MB, too large for a config. Check the path.")
    return data


def _decode(data: bytes, path: Path) -> str:
    """Decode Unicode text. Bytes that cannot be decoded are allowed only in comments."""
    encoding = unicode_encoding(data)
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        # A legacy code page: which one cannot be known, but in a comment it does not matter.
        text = data.decode(encoding, errors="replace").lstrip("\ufeff")
        for number, line in enumerate(text.splitlines(), 1):
            if "\ufffd" in re.sub(r"""("[^"]*"|'[^']*')|#.*""", r"\1", line):
                raise InputError(
                    f"{path} line {number}: the text is not {encoding.upper()} ({error.reason}). "
                    "Save the file as UTF-8, with straight quotes."
                ) from None
        return text


def _syntax_message(path: Path, text: str, error: Exception) -> str:
    lines = text.rstrip("\n").split("\n")
    cause, _, where = str(error).partition(" (at ")
    found = re.match(r"line (\d+)", where)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1]
    if any(quote in line for quote in CURLY_QUOTES):
        mend = 'It has curly quotes. Type straight ones (") in a plain-text editor.'
    elif re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        mend = "Write true and false in lower case."
    elif re.search(r"=\s*[^\W\d]", line) and cause == "Invalid value":
        mend = 'Put text in quotes, as in name = "multiples".'
    elif "twice" in cause or "overwrite" in cause:
        mend = "Give each key once, and start each agent with [[agents]], in double brackets."
    elif "\\" in line:
        mend = "Use forward slashes, or 'single quotes'."
    else:
        mend = "Each line should be a [table], a key = value, or a # comment."
    return f"{path} line {number}: not valid TOML ({cause}): {one_line(line, 80)}\n{mend}"
