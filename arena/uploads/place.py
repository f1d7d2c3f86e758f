"""A folder of uploads: which of its files are agents, and which files need which."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from arena.errors import InputError
from arena.uploads.notebook import MAX_NOTEBOOK_MB, NOTEBOOK, is_notebook
from arena.uploads.sources import SourceText
from arena.uploads.trees import Tree

MAX_SUBMISSION_MB = 20
MAX_SUBMISSION_FILES = 2000
GENERIC_STEMS = {"agent", "main", "bot", "my_agent", "myagent", "submission", "__init__"}
TEST = re.compile(r"test_.*|.*_tests?|tests|conftest")

Paths = set[PurePosixPath]


@dataclass(frozen=True)
class UploadFolder:
    """A folder, on disk or in a zip. It works out each fact once, so its cost is linear."""

    tree: Tree
    name: str
    label: str
    origin: Path | None

    @cached_property
    def folders(self) -> dict[str, "UploadFolder"]:
        trees: dict[str, Tree] = defaultdict(dict)
        for path, file in self.tree.items():
            if len(path.parts) > 1:
                trees[path.parts[0]][PurePosixPath(*path.parts[1:])] = file
        return {
            name: UploadFolder(
                tree, name, f"{self.label}/{name}", self.origin and self.origin / name
            )
            for name, tree in sorted(trees.items())
        }

    def ending(self, *endings: str) -> list[PurePosixPath]:
        """List the files, at any depth, whose names have one of these endings."""
        return [path for path in self.tree if path.name.lower().endswith(endings)]

    def loose(self, *endings: str) -> list[PurePosixPath]:
        """List the files at the top level whose names have one of these endings."""
        return [path for path in self.ending(*endings) if len(path.parts) == 1]

    @cached_property
    def modules(self) -> list[PurePosixPath]:
        return self.ending(".py")

    @cached_property
    def notebooks(self) -> list[PurePosixPath]:
        return self.ending(NOTEBOOK)

    def small(self, paths: Iterable[PurePosixPath]) -> bool:
        """Say whether these files are within the size limits of one submission."""
        sizes = [(is_notebook(path), self.tree[path].size / 2**20) for path in paths]
        return (
            len(sizes) <= MAX_SUBMISSION_FILES
            and sum(mb for notebook, mb in sizes if not notebook) <= MAX_SUBMISSION_MB
            and sum(mb for notebook, mb in sizes if notebook) <= MAX_NOTEBOOK_MB
        )

    def require_small(self, paths: Iterable[PurePosixPath]) -> None:
        paths = [*paths]
        if not self.small([path for path in paths if not is_notebook(path)]):
            limit = f"{MAX_SUBMISSION_MB} MB or {MAX_SUBMISSION_FILES:,} files"
            raise InputError(f"it is over {limit}. Leave some out.")
        if not self.small(paths):
            raise InputError(f"its notebooks are over {MAX_NOTEBOOK_MB} MB. Clear their outputs.")

    def source(self, path: PurePosixPath) -> SourceText:
        if path not in self._sources:
            data = self.tree[path].data if self.readable(path) else b""
            self._sources[path] = SourceText.of(path.name, data)
        return self._sources[path]

    def readable(self, path: PurePosixPath) -> bool:
        try:
            return self.small([path]) and self.tree[path].data is not None
        except OSError:
            return False

    @cached_property
    def agents(self) -> list[PurePosixPath]:
        """List the files that seem to define an agent, leaving out tests and their dummy opponents.

        A file with no class but a function `act` is a helper if another agent loads it.
        """
        found = [path for path in self.modules + self.notebooks if self.source(path).has_agent]
        found = [path for path in found if not TEST.fullmatch(path.stem)] or found
        loaded = {other for path in found if not is_notebook(path) for other in self.loads(path)}
        return [
            path
            for path in found
            if self.source(path).has_class or path not in loaded or path.stem.lower() == "agent"
        ] or found

    def may_import(self, path: PurePosixPath) -> Paths:
        """Return the files that are named by any word in the import lines of `path`."""
        stems = self.source(path).may_import
        return {other for stem in stems for other in self._by_stem.get(stem, ())} - {path}

    def loads(self, path: PurePosixPath) -> Paths:
        """Return the files that `path` plainly imports or runs.

        If several files have the name, only the file beside `path` counts.
        """
        found = set()
        for stem in self.source(path).loads & self._by_stem.keys():
            only, *more = self._by_stem[stem][:2]
            found.add(path.with_name(f"{stem}.py") if more else only)
        return {other for other in found if other in self.tree and other != path}

    def uses(self, path: PurePosixPath) -> Paths:
        """Return the files that `path` loads or may import, leaving out other authors' namesakes.

        `import agent` does not use the agent.py of every folder, but only of the folders it names.
        """
        words = self.source(path).may_import
        return self.loads(path) | {
            other
            for other in self.may_import(path)
            if other.stem not in self._scattered
            or other.parent.name in words
            or other.parent in path.parents
        }

    @cached_property
    def _by_stem(self) -> dict[str, list[PurePosixPath]]:
        by_stem = defaultdict(list)
        for path in self.modules:
            by_stem[path.stem].append(path)
        return by_stem

    @cached_property
    def _scattered(self) -> set[str]:
        """Return the file stems that occur in several folders, as agent.py does in a class."""
        return {
            stem
            for stem, paths in self._by_stem.items()
            if len({path.parts[0] for path in paths if len(path.parts) > 1}) > 1
        }

    @cached_property
    def _sources(self) -> dict[PurePosixPath, SourceText]:
        return {}
