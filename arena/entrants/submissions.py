"""Tells submissions apart in a file, a folder or a zip, without running or parsing any code."""

import re
import sys
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from arena.entrants.course_sites import by_author
from arena.entrants.entrant import Submission
from arena.entrants.loading import imported_names
from arena.entrants.trees import File, Tree, read_folder, read_zip
from arena.errors import InputError
from arena.text import one_line

MAX_SUBMISSION_MB = 20
MAX_NAME = 80
GENERIC_STEMS = {"agent", "main", "bot", "my_agent", "myagent", "submission", "__init__"}
AGENT = re.compile(rb"class\s{1,9}\w{1,200}\s{0,9}\([^)]{0,200}Agent|def\s{1,9}act\s{0,9}\(")
TEST = re.compile(r"test_.*|.*_tests?|tests|conftest")
UNUSABLE = (".ipynb", ".py.txt", ".doc", ".docx", ".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass(frozen=True)
class Place:
    """A folder, on disk or in a zip."""

    tree: Tree
    name: str
    label: str
    origin: Path | None

    def enter(self, folder: str) -> "Place":
        tree = {
            path.relative_to(folder): file
            for path, file in self.tree.items()
            if path.parts[0] == folder and len(path.parts) > 1
        }
        return Place(tree, folder, f"{self.label}/{folder}", self.origin and self.origin / folder)

    @property
    def folders(self) -> list[str]:
        return sorted({path.parts[0] for path in self.tree if len(path.parts) > 1})

    def loose(self, *endings: str) -> list[PurePosixPath]:
        return [p for p in self.tree if len(p.parts) == 1 and p.name.lower().endswith(endings)]

    def modules(self) -> list[PurePosixPath]:
        return [path for path in self.tree if path.suffix.lower() == ".py"]

    def text(self, path: PurePosixPath) -> bytes:
        file = self.tree[path]
        try:
            return file.read().replace(b"\0", b"") if file.size < 2**20 * MAX_SUBMISSION_MB else b""
        except OSError:
            return b""

    def agents(self) -> list[PurePosixPath]:
        """The files that seem to define an agent, but for tests with their dummy opponents."""
        found = [path for path in self.modules() if AGENT.search(self.text(path))]
        return [path for path in found if not TEST.fullmatch(path.stem)] or found

    def imports(self, path: PurePosixPath, among: Collection[PurePosixPath]) -> set[PurePosixPath]:
        """The files `among` those given that `path` imports, directly or not."""
        found, waiting = {path}, [path]
        while waiting:
            names = imported_names(self.text(waiting.pop())) - {
                "arena",
                "numpy",
                *sys.stdlib_module_names,
            }
            new = {other for other in among if other.stem in names} - found
            found |= new
            waiting += new
        return found - {path}


def find_file(path: Path, class_name: str | None, rivals: Collection[Path]) -> Submission:
    """One file, with the modules beside it that it imports, unless they are `rivals`."""
    beside = [p for p in path.parent.glob("*.py") if p.is_file() and p.resolve() not in rivals]
    tree = {PurePosixPath(p.name): File(p.stat().st_size, p.read_bytes) for p in [*beside, path]}
    place = Place(tree, path.stem, path.parent.name, path.parent)
    return replace(_single(place, PurePosixPath(path.name), tree), class_name=class_name)


def find_many(path: Path, one_author: bool = False) -> list[Submission]:
    """Every submission in a folder or zip. One author's own folder gives a single one.

    With `one_author`, loose files are judged as they would be in that author's folder in a class.
    """
    if path.is_dir():
        place = Place(read_folder(path), path.name, path.name, path)
    else:
        place = Place(read_zip(path.read_bytes(), path.name), path.stem, path.name, None)
    while True:
        if (regrouped := by_author(place.tree)).keys() != place.tree.keys():
            return list(_collection(replace(place, tree=regrouped, origin=None)))
        if len(place.folders) != 1 or place.loose(".py", ".zip"):
            break
        place = place.enter(place.folders[0])
    if one_author and place.loose(".py"):
        return [_author(place)]
    if main := _sole_author(place):
        alone = len(place.modules()) == 1 and main.stem.lower() not in GENERIC_STEMS
        return [_bundle(place, main.stem if alone else place.name, main, place.tree)]
    if not place.modules() and not place.loose(".zip"):
        raise InputError(f"{path.name} holds no .py file. Check the path.")
    return list(_collection(place))


def _sole_author(place: Place) -> PurePosixPath | None:
    """The main file, if everything here is one author's."""
    agents, modules = place.agents(), place.modules()
    for main in sorted(set(agents) & set(place.loose(".py"))):
        used = {main} | place.imports(main, modules)
        stray = [path for path in modules if path not in used and path.name != "__init__.py"]
        if main.stem.lower() in GENERIC_STEMS and used.issuperset(agents):
            return main
        acting = [path for path in agents if path == main or b"def act" in place.text(path)]
        uploads = [p for p in place.tree if len(p.parts) > 1 and p.name.lower().endswith(UNUSABLE)]
        if acting == [main] and not (stray or uploads or place.loose(".zip")):
            return main
    return None


def _collection(place: Place) -> Iterator[Submission]:
    files = [path for path in place.loose(".py") if path.name != "__init__.py"]
    plain = [path for path in files if not AGENT.search(place.text(path))]
    helpers = {helper for path in files for helper in place.imports(path, plain)}
    for path in files:
        if path not in helpers:
            yield _single(place, path, helpers)
    for folder in place.folders:
        yield _author(place.enter(folder))
    for path in place.loose(".zip"):
        label = f"{place.label}/{path}"
        yield _author(Place({path: place.tree[path]}, path.stem, label, None))
    for path in place.loose(*UNUSABLE):
        problem = f"{path} is not a .py file. Save the agent as one."
        yield Submission(
            _name(path.name.partition(".")[0]), f"{place.label}/{path}", problem=problem
        )


def _author(place: Place) -> Submission:
    try:
        if not place.modules() and len(zips := place.loose(".zip")) == 1:
            _require_small(place.tree)
            tree = read_zip(place.tree[zips[0]].read(), zips[0].name)
            place = replace(place, tree=tree, origin=None)
        _require_small(place.tree)
        return _bundle(place, place.name, _main_file(place), place.tree)
    except (InputError, OSError) as error:
        return Submission(_name(place.name), place.label, problem=_problem(error))


def _main_file(place: Place) -> PurePosixPath:
    """The shallowest agent file; among several agent.py, or else the one that imports the rest."""
    candidates = place.agents() or place.modules()
    if not candidates:
        raise InputError(f"{place.name} holds no .py file. Save the agent as one.")
    depth = min(len(path.parts) for path in candidates)
    candidates = [path for path in candidates if len(path.parts) == depth][:50]
    imported = {other for path in candidates for other in place.imports(path, candidates)}
    for likely in (
        [path for path in candidates if path.stem.lower() == "agent"],
        [path for path in candidates if path not in imported],
    ):
        if len(likely) == 1:
            return likely[0]
    names = ", ".join(map(str, candidates[:5]))
    raise InputError(f"several files could be the agent ({names}). Call one of them agent.py.")


def _single(place: Place, path: PurePosixPath, helpers: Collection[PurePosixPath]) -> Submission:
    tree = {file: place.tree[file] for file in sorted({path} | place.imports(path, helpers))}
    return replace(_bundle(place, path.stem, path, tree), label=f"{place.label}/{path}")


def _bundle(place: Place, name: str, main: PurePosixPath, tree: Tree) -> Submission:
    try:
        _require_small(tree)
        files = {str(path): file.read() for path, file in tree.items()}
    except (InputError, OSError) as error:
        return Submission(_name(name), place.label, problem=_problem(error))
    return Submission(_name(name), place.label, files, str(main), origin=place.origin)


def _require_small(tree: Tree) -> None:
    if sum(file.size for file in tree.values()) > MAX_SUBMISSION_MB * 2**20 or len(tree) > 2000:
        raise InputError(f"it is over {MAX_SUBMISSION_MB} MB or 2,000 files. Leave some out.")


def _problem(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"cannot read {Path(error.filename).name}: {error.strerror}"
    return str(error)


def _name(raw: str) -> str:
    return one_line(unicodedata.normalize("NFC", raw), MAX_NAME) or "unnamed"
