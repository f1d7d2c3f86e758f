"""Puts the scripts and styles that a server sends as files into a page that is one file."""

import re
from functools import cache
from pathlib import Path

from markupsafe import Markup

STATIC = Path(__file__).with_name("static")
IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)


@cache
def script(name: str) -> Markup:
    """Join a module with all that it imports. They share one scope, so their names must differ."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        text = path.read_text("utf-8")
        for imported in IMPORT.findall(text):
            add((path.parent / imported).resolve())
        sources.setdefault(path, re.sub(r"(?m)^export ", "", IMPORT.sub("", text)))

    add(STATIC / name)
    return Markup(f'<script type="module">\n{"".join(sources.values())}</script>')


@cache
def styles(*names: str) -> Markup:
    """Join style sheets into one element."""
    sheets = "".join((STATIC / name).read_text("utf-8") for name in names)
    return Markup(f"<style>\n{sheets}</style>")
