"""`arena new` writes a starter agent."""

import keyword
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from arena.cli.init import quoted
from arena.errors import InputError
from arena.text import printable


def new(
    name: Annotated[str, Argument(help="The file to write, such as my_bot or my_bot.ipynb.")],
) -> None:
    """Write a starter agent that already runs."""
    from arena.uploads.notebook import is_notebook, is_python
    from arena.uploads.starter import starter_code, starter_notebook

    path = Path(name if is_python(name) else f"{name}.py")
    words = re.findall(r"[^\W_]+", path.name.rpartition(".")[0])
    if not words:
        raise InputError(f"{name!r} is not a usable name. Try my_bot.")
    if path.stem in {"arena", "numpy", *sys.stdlib_module_names}:
        raise InputError(f"{path.name} would hide a module of Python's. Try {path.stem}_bot.")
    if path.exists():
        raise InputError(f"{path} already exists, and is left as it is. Choose another name.")
    cls = "".join(word[0].upper() + word[1:] for word in words)
    if not cls.isidentifier() or keyword.iskeyword(cls) or cls in ("Agent", "View", "Counter"):
        cls = "MyAgent"
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_notebook(path):
        path.write_bytes(starter_notebook(cls, path.name))
        return print(printable(f"Wrote {path}. Open it in Jupyter or Colab, and run its cells."))
    path.write_text(starter_code(cls), "utf-8")
    print(printable(f"Wrote {path}. Edit its act method, then try:"))
    print(printable(f"  arena check {quoted(path)}"))
    print(printable(f"  arena match {quoted(path)} markov cycle --rounds 10"))
    print(printable(f"  arena run configs/multiples.toml --agent {quoted(path)}"))
