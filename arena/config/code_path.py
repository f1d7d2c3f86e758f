"""Parses a `use` that gives code by its path, and writes such a `use` back for a report."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote

from arena.config.origin import Origin
from arena.errors import InputError, suggest
from arena.hosting import installed
from arena.text import canonical
from arena.uploads.notebook import NOTEBOOK, is_python
from arena.uploads.other_files import not_python
from arena.uploads.submission import Submission
from arena.uploads.submissions import SubmissionFinder

_ENDINGS = (".py", NOTEBOOK, ".zip")
_exists = os.path.exists  # unlike Path.exists, it takes any name without an error


@dataclass(frozen=True)
class CodePath:
    """A `use` such as 'class.zip#ann.py:Bot', split into its parts. Only the path is required."""

    typed: str
    path: Path
    member: str
    """One upload in a folder or zip, or empty for all of them."""
    class_name: str | None

    @classmethod
    def of(cls, use: object, origin: Origin) -> "CodePath | None":
        """Parse `use` as a path, or return None if it names installed code."""
        if isinstance(use, os.PathLike):
            use = os.fspath(use)
        elif not isinstance(use, str) or canonical(use) in installed.registry("arena.agents"):
            return None
        source, class_name = installed.split_use(str(use))
        holder, _, member = source.rpartition("#")
        whole = _exists(origin.folder / source)
        if holder and member and not whole and _exists(origin.resolve(holder)):
            return cls(holder, origin.resolve(holder), member, class_name)
        path = origin.resolve(source)
        if not _exists(path) and not class_name:
            for meant in (source + each for each in _ENDINGS[:2] if _exists(f"{path}{each}")):
                raise InputError(f"cannot use {source}: no such file. Did you mean '{meant}'?")
            if _exists(f"{path}.py.txt"):
                raise InputError(f"cannot use {source}: {not_python(f'{path.name}.py.txt')}")
        looks_like = source.lower().endswith(_ENDINGS) or "/" in source or "\\" in source
        if looks_like or (source and not class_name and _exists(path)):
            return cls(source, path, "", class_name)
        return None

    @property
    def holds_uploads(self) -> bool:
        return self.path.is_dir() or self.path.suffix.lower() == ".zip"

    def submissions(self, finder: SubmissionFinder, home: Path) -> list[tuple[str, Submission]]:
        """Return each submission here, with the `use` that names it alone in a config in `home`."""
        try:
            self._require_code()
            found = finder.find(self.path)
        except OSError as error:
            raise InputError(f"cannot use {self.typed}: {error.strerror}.") from None
        several, path = len(found) > 1, self._relative(home)
        if self.member:
            found = self._picked(found)
        suffix = f":{self.class_name}" if self.class_name else ""
        return [
            (
                f"{path}#{_member(code)}{suffix}" if several else path + suffix,
                _naming(code, self.class_name),
            )
            for code in found
        ]

    def _require_code(self) -> None:
        path = self.path
        if not path.exists():
            if _exists(f"{path}.txt"):
                raise InputError(f"cannot use {self.typed}: {not_python(f'{path.name}.txt')}")
            near = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
            hint = suggest(path.name, near)
            if not hint.startswith("Did"):
                hint = "A path in a config is relative to the config, and any other to this folder."
            raise InputError(f"cannot use {self.typed}: no such file or folder. {hint}")
        if not self.holds_uploads and not is_python(path):
            raise InputError(not_python(self.typed))

    def _picked(self, found: list[Submission]) -> list[Submission]:
        ending = "/" + unquote(self.member, errors="surrogatepass")
        for code in found:
            if code.label.endswith(ending) and code.label.count("/") == ending.count("/"):
                return [code]
        hint = suggest(self.member, map(_member, found))
        raise InputError(f"{self.typed} holds no upload called {self.member!r}. {hint}")

    def _relative(self, home: Path) -> str:
        """Return the path relative to `home`. It is never absolute, since reports get mailed."""
        try:
            path = Path(os.path.relpath(self.path, home.resolve())).as_posix()
        except ValueError:  # on another drive
            path = self.path.name
        plain = "/" in path or path.lower().endswith(_ENDINGS)
        return path if plain and path[0] not in "~ " else f"./{path}"


def _naming(code: Submission, class_name: str | None) -> Submission:
    earlier = tuple(replace(each, class_name=class_name) for each in code.earlier)
    return replace(code, class_name=class_name, earlier=earlier)


def _member(code: Submission) -> str:
    """Return an upload's path in its folder or zip, URL-quoting what `use` would misread."""
    member = "".join(
        char if char.isprintable() and char not in '#%:"\\' else quote(char, errors="surrogatepass")
        for char in code.label.partition("/")[2]
    )
    return re.sub(" $", "%20", member)
