"""Gives one import of a submission its own modules and current folder while it runs."""

import os
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import FrameType, ModuleType

from arena.hosting.loading import PACKAGE

HOME_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")


class OwnModules:
    """A context in which `sys.modules` and `sys.path` hold one copy of a submission's code."""

    def __init__(self, root: Path, main: str, has_helpers: bool) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._root = os.path.join(root, "")  # noqa: PTH118
        # Its folders come behind the standard library, but before installed packages.
        folders = [str(root / parent) for parent in Path(main).parents] if has_helpers else []
        packages = [i for i, entry in enumerate(sys.path) if entry.endswith("-packages")]
        place = packages[0] if packages else len(sys.path)
        self._other_path = [*sys.path[:place], *folders, *sys.path[place:]]

    def __enter__(self) -> None:
        sys.path, self._other_path = self._other_path, sys.path
        sys.modules.update(self.modules)
        self._known = len(sys.modules)

    def __exit__(self, *error: object) -> None:
        self.note_imports()
        sys.path, self._other_path = self._other_path, sys.path
        for name in self.modules:
            sys.modules.pop(name, None)

    def note_imports(self) -> None:
        """Add to `modules` the submission's own modules that were imported in this context."""
        if len(sys.modules) != self._known:
            new = modules_after(self._known)
            self.modules.update(item for item in new if self._owns(item[0], _file_of(item[1])))
            self._known = len(sys.modules)

    def is_authors(self, frame: FrameType) -> bool:
        """Say whether the frame runs the submission's own code."""
        return self._owns(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)

    def _owns(self, name: str, file: str) -> bool:
        # Under --trust its folder may well hold a virtual environment, or Arena itself.
        installed = "-packages" in file[len(self._root) :] or name.partition(".")[0] in (
            "arena",
            "arena_agents",
            *sys.stdlib_module_names,
        )
        return name.startswith(PACKAGE) or (file.startswith(self._root) and not installed)


def modules_after(count: int) -> list[tuple[str, ModuleType]]:
    """List the modules that were imported after the first `count`, each with its name.

    It leaves the others alone, since a forked process must copy every object that it touches.
    """
    return [*islice(reversed(sys.modules.items()), max(0, len(sys.modules) - count))][::-1]


def _file_of(module: object) -> str:
    names = getattr(module, "__dict__", {})
    return str(names.get("__file__") or next(iter(names.get("__path__") or ()), ""))


class OwnFolder:
    """A context in which `folder` is the current folder, and `home` the home and temp folder."""

    def __init__(self, folder: Path, home: Path | None) -> None:
        self._folder = str(folder)
        self._variables: Mapping[str, str | None] = dict.fromkeys(
            HOME_VARIABLES if home else (), str(home)
        )
        self._temp = home and str(home)

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *error: object) -> None:
        self._swap()

    def _swap(self) -> None:
        other = self._folder
        with suppress(OSError):  # an agent may have removed it
            self._folder = os.getcwd()  # noqa: PTH109
        with suppress(OSError):
            os.chdir(other)
        if self._variables:
            variables, self._variables = self._variables, {n: os.getenv(n) for n in HOME_VARIABLES}
            for name, value in variables.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value
            tempfile.tempdir, self._temp = self._temp, tempfile.tempdir  # type: ignore[assignment]
