"""Options that several commands share, and how they print a result."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from arena.errors import InputError
from arena.text import printable

ConfigOption = Annotated[
    Path | None,
    Option("--config", help="Use this config's game and limits. Default: the bundled Multiples."),
]
Agents = Annotated[
    list[str] | None,
    Option(metavar="PATH", help="Add entrants: a .py file, notebook, folder or zip. Repeatable."),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The result folder. Default: results/<config's stem>.")
]
Seed = Annotated[int | None, Option(metavar="N", help="Replaces the config's seed.")]
Rounds = Annotated[int | None, Option(metavar="N", help="Replaces the config's rounds.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Workers. Default: all cores.")]
Trust = Annotated[bool, Option("--trust", help="Run submissions without isolation.")]
TrustStore = Annotated[
    bool, Option("--trust", help="Run the store's code as the tournament did, its own game too.")
]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Run others' code even if this machine cannot confine it.")
]
Host = Annotated[
    str | None,
    Option(metavar="H", help="Listen here. Default: 127.0.0.1. For the whole network: 0.0.0.0."),
]
Port = Annotated[int | None, Option(metavar="N", help="Default: 8000.")]
Url = Annotated[
    str | None, Option(metavar="PUBLIC", help="The address that visitors use, as behind a proxy.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Html = Annotated[
    Path | None, Option(metavar="FILE", help="Write a page to step through, in place of the text.")
]


@contextmanager
def output_kept_for(as_json: bool) -> Iterator[None]:
    """With `--json`, send what trusted code prints to standard error, so that the JSON is clean."""
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        yield


def require_page_name(html: Path | None) -> None:
    """Check the `--html` path before any work, so that `--html mine.py` overwrites no agent."""
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html needs a name that ends in .html, such as match.html, not {html}.")
    if html and not html.parent.is_dir():
        raise InputError(f"cannot write {html}: there is no folder {html.parent}. Make it first.")


def show(result: Any, as_json: bool, html: Path | None = None) -> None:
    """Print a result as text or JSON. With `html`, write that page in place of the text."""
    if html:
        result.to_html(html)
        for line in [*result._closing(), f"Wrote {html}."]:
            print(printable(line), file=sys.stderr if as_json else sys.stdout)
    if as_json:
        print_json(result.as_dict())
    elif not html:
        print(result)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))
