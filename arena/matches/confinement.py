"""Decides whether submissions may run on this machine. No process starts for one before this."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.matches.setup import MatchSetup
from arena.sandbox.confine import is_readable
from arena.sandbox.probe import confinement_gap
from arena.sandbox.sandbox import Sandbox

WAY_OUT = "Use Linux 5.13 or later with Landlock. On Windows, WSL 2 has that"


def admit(isolated: Sequence[Entrant], setup: MatchSetup, sandbox: Sandbox) -> None:
    """Refuse other people's code unless it is proved to be confined, and has nothing to spy on."""
    require_hidden(sandbox.scratch_parent, "Set TMPDIR to another folder")
    if gap := confinement_gap(sandbox):
        if any(entrant.of_class for entrant in isolated) and not setup.unconfined:
            raise InputError(
                f"this machine cannot confine other people's code, which could {gap}. So none of "
                f"it was run. {WAY_OUT}. If you trust its authors, add --unconfined "
                "(unconfined=True in Python), which keeps the time and memory limits."
            )
        sandbox.warn(f"Warning: this machine cannot confine agents, so their code could {gap}.")
        return
    for path in _readable_among(setup.private):
        if any(entrant.of_class or entrant.path != path for entrant in isolated):
            require_hidden(path, "Move it to another folder, or choose another --out")


def require_hidden(path: Path, mend: str) -> None:
    """Refuse a path that even a confined submission may read."""
    if _readable_among(frozenset([path])):
        raise InputError(
            f"submissions could read {path}, since it lies among the files of Python, its "
            f"packages or Arena. {mend}."
        )


@lru_cache(maxsize=16)
def _readable_among(paths: frozenset[Path]) -> list[Path]:
    """Return the paths that a confined submission could read, except Arena's own examples."""
    bundled = Path(str(files("arena.configs"))).resolve()
    examples = {path for path in paths if path.parent == bundled and path.is_file()}
    return sorted(filter(is_readable, paths - examples))
