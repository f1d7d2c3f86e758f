"""Tells submissions apart in a file, a folder or a zip, without running or parsing any code."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.entrants.authors import bundle, not_python, of_authors, passed_over, tidy_name
from arena.entrants.place import UNUSABLE, Paths, Place, reach
from arena.entrants.sites import github
from arena.entrants.sites.export import Attempt, read_export
from arena.entrants.submission import Submission
from arena.entrants.trees import Allowance, File, Overdrawn, Tree, read_folder, read_zip
from arena.entrants.upload import Author, Upload
from arena.errors import InputError
from arena.text import shared_start

GENERIC_STEMS = {"agent", "main", "bot", "my_agent", "myagent", "submission", "__init__"}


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


def one_upload(tree: Tree, name: str, main: str = "") -> Submission:
    """Files that are known to be one author's. `main` is their agent's file, if they have said."""
    attempt = Attempt(Upload(Author(name), name), {path: path for path in tree})
    (found,) = of_authors([(Place(tree, name, name, None), attempt._replace(main=main))])
    return found


def _submissions(place: Place, given: str) -> list[Submission]:
    while True:
        if export := read_export(place):
            return list(_collection(replace(place, tree=export.tree, origin=None), export.attempts))
        if len(place.folders) != 1 or place.loose(".py", ".zip"):
            break
        (place,) = place.folders.values()
    if main := _sole_author(place):
        alone = len(place.modules) == 1 and main.stem.lower() not in GENERIC_STEMS
        found = bundle(place, main.stem if alone else place.name, main, place.tree)
        notes = tuple(passed_over(place, main, set()))
        return [replace(found, upload=Upload(Author(found.name), str(main), notes=notes))]
    if not place.ending(".py", ".zip", *UNUSABLE):
        raise InputError(f"{given} holds no .py file. Check the path.")
    return list(_collection(place, {}))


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


def _collection(place: Place, attempts: Mapping[str, Attempt]) -> Iterator[Submission]:
    yield from _loose_files(place)
    folders, shared = [], shared_start(place.folders)
    for name, folder in place.folders.items():
        plain = Attempt(Upload(github.author_of(name, place.name, shared), name), {})
        folders.append((folder, attempts.get(name, plain)))
    for path in place.loose(".zip"):
        folder = Place({path: place.tree[path]}, path.stem, f"{place.label}/{path}", None)
        folders.append((folder, Attempt(Upload(Author(path.stem), str(path)), {path: path})))
    yield from of_authors(folders)
    for path in place.loose(*UNUSABLE):
        name = tidy_name(path.name.partition(".")[0])
        upload = Upload(Author(name), str(path))
        yield Submission(name, f"{place.label}/{path}", problem=not_python(path), upload=upload)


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


def _single(place: Place, main: PurePosixPath, paths: Paths) -> Submission:
    found = bundle(place, main.stem, main, sorted(paths))
    upload = Upload(Author(main.stem), str(main))
    return replace(found, label=f"{place.label}/{main}", upload=upload)
