"""Tells submissions apart in a file, a folder or a zip, without running or parsing any code."""

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.entrants.course_sites import by_author
from arena.entrants.place import Paths, Place, reach
from arena.entrants.submission import Submission
from arena.entrants.trees import Allowance, File, Overdrawn, read_folder, read_inner_zip, read_zip
from arena.errors import InputError
from arena.text import one_line

MAX_NAME = 80
GENERIC_STEMS = {"agent", "main", "bot", "my_agent", "myagent", "submission", "__init__"}
UNUSABLE = (".ipynb", ".py.txt", ".doc", ".docx", ".rar", ".7z", ".tar", ".gz", ".tgz")


class Finder:
    """Finds the submissions at the paths of one tournament, and reads each path only once."""

    def __init__(self, rivals: Collection[Path]) -> None:
        """`rivals` are entered in their own right, so no file takes them along as helpers."""
        self._rivals = rivals
        self._found: dict[Path, list[Submission]] = {}
        self._beside: dict[Path, tuple[Place, Paths]] = {}

    def find(self, path: Path) -> list[Submission]:
        if path not in self._found:
            many = path.is_dir() or path.suffix.lower() == ".zip"
            self._found[path] = find_many(path) if many else [self._file(path)]
        return self._found[path]

    def _file(self, path: Path) -> Submission:
        """One file, with the modules beside it that it imports."""
        folder = path.parent
        if folder not in self._beside:
            files = {p for p in [*folder.glob("*.py"), path] if p.is_file()}
            tree = {PurePosixPath(p.name): File(p.stat().st_size, p.read_bytes) for p in files}
            helpers = {PurePosixPath(p.name) for p in files if p.resolve() not in self._rivals}
            self._beside[folder] = Place(tree, folder.name, folder.name, folder), helpers
        place, helpers = self._beside[folder]
        main = PurePosixPath(path.name)
        place.tree.setdefault(main, File(path.stat().st_size, path.read_bytes))  # such as 'A.PY'
        return _single(place, main, reach(main, lambda file: place.may_import(file) & helpers))


def find_many(path: Path) -> list[Submission]:
    """Every submission in a folder or zip. One author's own folder gives a single one."""
    if path.is_dir():
        place = Place(read_folder(path), path.name, path.name, path)
    else:
        place = Place(
            read_zip(path.read_bytes(), path.name, Allowance()), path.stem, path.name, None
        )
    try:
        return _submissions(place, path.name)
    except Overdrawn as error:
        raise InputError(
            f"{path.name} unpacks to more than {error}, counting the zips in it, so it is refused. "
            "Unzip it, and give the folder."
        ) from None


def not_python(name: object) -> str:
    """What to say of a file that should have been a .py file."""
    if str(name).lower().endswith(".py.txt"):
        return f"{name} is not a .py file. Rename it, leaving out the .txt that Windows may hide."
    return f"{name} is not a .py file. Save the agent as one."


def _submissions(place: Place, given: str) -> list[Submission]:
    while True:
        if (regrouped := by_author(place.tree)).keys() != place.tree.keys():
            return list(_collection(replace(place, tree=regrouped, origin=None)))
        if len(place.folders) != 1 or place.loose(".py", ".zip"):
            break
        (place,) = place.folders.values()
    if main := _sole_author(place):
        alone = len(place.modules) == 1 and main.stem.lower() not in GENERIC_STEMS
        return [_bundle(place, main.stem if alone else place.name, main, place.tree)]
    if not place.ending(".py", ".zip", *UNUSABLE):
        raise InputError(f"{given} holds no .py file. Check the path.")
    return list(_collection(place))


def _sole_author(place: Place) -> PurePosixPath | None:
    """The main file, if everything here is one author's."""
    if not place.loose(".py") or not all(f.small(f.modules) for f in place.folders.values()):
        return None
    agents = set(place.agents)
    mains = sorted(agents.intersection(place.loose(".py")))
    acting = {path for path in agents if place.source(path).has_act}
    code = {path for path in place.modules if path.name != "__init__.py"}
    uploads = place.loose(".zip") or [p for p in place.ending(*UNUSABLE) if len(p.parts) > 1]
    for main in mains:
        if main.stem.lower() in GENERIC_STEMS and agents <= reach(main, place.uses):
            return main
        if acting <= {main} and not uploads and code <= reach(main, place.uses):
            return main
    main = PurePosixPath("agent.py")
    if main in mains and not uploads:  # with scripts that train it, or spar with it
        used = reach(main, place.uses)
        scripts = {path for path in place.loose(".py") if main in place.loads(path)}
        if scripts and code | agents <= used | scripts:
            return main
    return None


def _collection(place: Place) -> Iterator[Submission]:
    yield from _loose_files(place)
    for folder in place.folders.values():
        yield _author(folder)
    for path in place.loose(".zip"):
        label = f"{place.label}/{path}"
        yield _author(Place({path: place.tree[path]}, path.stem, label, None))
    for path in place.loose(*UNUSABLE):
        name = _name(path.name.partition(".")[0])
        yield Submission(name, f"{place.label}/{path}", problem=not_python(path))


def _loose_files(place: Place) -> Iterator[Submission]:
    """Each .py file is a submission, unless another one takes it along as a helper."""
    files = [path for path in place.loose(".py") if path.name != "__init__.py"]
    place = replace(place, tree={path: place.tree[path] for path in files})
    agents = set(place.agents)
    others = {path for path in files if path not in agents and not place.source(path).has_class}
    functions = {path for path in others if place.source(path).has_agent}
    # A stray word in an import line must not tie anyone to a rival's file, or to an unusable one.
    plain = {path for path in others - functions if place.readable(path)}
    doubtful = others - plain
    needs = {p: (place.may_import(p) & plain) | (place.loads(p) & doubtful) for p in files}
    helpers = {helper for needed in needs.values() for helper in needed}
    if len(agents) > 1:  # or a rival could take such an agent out of the contest by importing it
        helpers -= functions
    taken = {path: reach(path, needs.__getitem__) for path in files if path not in helpers}
    in_a_ring = helpers.difference(*taken.values())
    for path in sorted([*taken, *in_a_ring]):
        yield _single(place, path, taken.get(path) or reach(path, needs.__getitem__))


def _author(place: Place) -> Submission:
    try:
        if not place.modules and len(zips := place.loose(".zip")) == 1:
            tree = read_inner_zip(place.tree[zips[0]], zips[0].name)
            place = replace(place, tree=tree, origin=None)
        place.require_small(place.tree)
        return _bundle(place, place.name, _main_file(place), place.tree)
    except (InputError, OSError) as error:
        return Submission(_name(place.name), place.label, problem=_problem(error))


def _main_file(place: Place) -> PurePosixPath:
    """The shallowest agent file; among several agent.py, or else the one that loads the rest."""
    if not place.agents:
        misnamed = [path for path in place.ending(".py.txt") if place.source(path).has_agent]
        if misnamed := misnamed or ([] if place.modules else place.ending(*UNUSABLE)):
            raise InputError(not_python(misnamed[0]))
    candidates = place.agents or place.modules
    if not candidates:
        for file in place.tree.values():
            _ = file.data  # a part that cannot be read is the likelier cause
        raise InputError(f"{place.name} holds no .py file. Save the agent as one.")
    depth = min(len(path.parts) for path in candidates)
    candidates = [path for path in candidates if len(path.parts) == depth][:50]
    imported = {other for path in candidates for other in place.may_import(path)}
    used = {other for path in candidates for other in place.uses(path)}
    for likely in (
        [path for path in candidates if path.stem.lower() == "agent"],
        [path for path in candidates if path not in imported],
        [path for path in candidates if path not in used],
    ):
        if len(likely) == 1:
            return likely[0]
    names = ", ".join(map(str, candidates[:5]))
    raise InputError(f"several files could be the agent ({names}). Call one of them agent.py.")


def _single(place: Place, main: PurePosixPath, paths: Paths) -> Submission:
    return replace(_bundle(place, main.stem, main, sorted(paths)), label=f"{place.label}/{main}")


def _bundle(
    place: Place, name: str, main: PurePosixPath, paths: Collection[PurePosixPath]
) -> Submission:
    try:
        place.require_small(paths)
        files = {str(path): place.tree[path].data for path in paths}
    except (InputError, OSError) as error:
        return Submission(_name(name), place.label, problem=_problem(error))
    return Submission(_name(name), place.label, files, str(main), origin=place.origin)


def _problem(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"cannot read {one_line(Path(error.filename).name, 80)}: {error.strerror}"
    return str(error)


def _name(raw: str) -> str:
    return one_line(unicodedata.normalize("NFC", raw), MAX_NAME) or "unnamed"
