"""Reads and writes Jupyter's notebook format."""

import json
from collections.abc import Iterable
from typing import Any

from arena.text import one_line

NOTEBOOK = ".ipynb"
MAX_NOTEBOOK_MB = 200  # as saved, with outputs
MAX_BRACKETS = 5_000_000  # each list or object takes about 60 bytes to read


class BadNotebook(OSError):
    """Raised for a notebook that cannot be read. Like any unreadable file, it is an OSError."""


def is_notebook(name: object) -> bool:
    return str(name).lower().endswith(NOTEBOOK)


def is_python(name: object) -> bool:
    return str(name).lower().endswith((".py", NOTEBOOK))


def python_text(name: str, data: bytes) -> bytes:
    """Return a .py file as it is, or the code of all of a notebook's cells as one text."""
    if not is_notebook(name):
        return data
    return "\n".join(cell_texts(data, name)).encode(errors="replace")


def cell_texts(data: bytes, name: str) -> list[str]:
    """Return the code of each of a notebook's cells. A cell of text gives an empty string."""
    name = one_line(name, 80)
    if len(data) > MAX_NOTEBOOK_MB * 2**20 or data.count(b"[") + data.count(b"{") > MAX_BRACKETS:
        raise too_large(name)
    try:
        notebook = json.loads(data)
        language = _language(notebook)
        texts = [
            "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            for cell in notebook["cells"]
        ]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise BadNotebook(
            f"{name} is not a readable notebook: {_damage(data, error)}. "
            "Open it in Jupyter or Colab, and save or download it again."
        ) from None
    if "python" not in language.lower():
        raise BadNotebook(
            f"{name} is a notebook in {one_line(language, 30)}, but agents are written in Python. "
            "Hand in a Python notebook or a .py file."
        )
    return [text.replace("\r\n", "\n").replace("\r", "\n") for text in texts]


def too_large(name: str) -> BadNotebook:
    return BadNotebook(
        f"{name} is over {MAX_NOTEBOOK_MB} MB, or holds millions of lists. "
        "Clear its outputs, and save it again."
    )


def only_code(data: bytes, name: str) -> bytes:
    """Return the notebook without outputs, images or text. Every cell keeps its place."""
    texts = cell_texts(data, name)
    return write_notebook(("code" if text else "markdown", text) for text in texts)


def write_notebook(cells: Iterable[tuple[str, str]]) -> bytes:
    """Make a notebook of these cells, each a kind ("code" or "markdown") and a text."""
    not_run: dict[str, Any] = {"execution_count": None, "outputs": []}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [
            {"cell_type": kind, "metadata": {}, "source": text}
            | (not_run if kind == "code" else {})
            for kind, text in cells
        ],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return json.dumps(notebook).encode()


def _language(notebook: Any) -> str:
    about = notebook.get("metadata") or {}
    named = (about.get("language_info") or {}).get("name")
    return str(named or (about.get("kernelspec") or {}).get("language") or "python")


def _damage(data: bytes, error: Exception) -> str:
    if not data.strip():
        return "it is empty"
    if data.lstrip().startswith(b"<"):
        return "it is a web page"
    if b"\n<<<<<<< " in data:
        return "it holds the marks of a merge conflict"
    if not data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n").startswith(b"{"):
        return "it is plain text. If that is Python, end its name in .py instead"
    if isinstance(error, json.JSONDecodeError):
        return f"it is cut short or damaged at line {error.lineno}"
    return "it is not in Jupyter's format 4"
