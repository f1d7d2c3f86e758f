"""Tells submissions apart in a file, a folder or a zip, without running or parsing any code."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.errors import InputError
from arena.text import shared_start
from arena.uploads.authors import bundle, leading_agents, of_authors, passed_over, tidy_name
from arena.uploads.notebook import NOTEBOOK, is_notebook, python_text
from arena.uploads.other_files import LANGUAGES, UNUSABLE, not_python
from arena.uploads.person import Person
from arena.uploads.place import GENERIC_STEMS, Paths, UploadFolder
from arena.uploads.reachable import reachable
from arena.uploads.sites import github
from arena.uploads.sites.export import Attempt, read_export
from arena.uploads.submission import Submission, normalised_code
from arena.uploads.trees import Allowance, File, Overdrawn, Tree, file_at, read_folder, read_zip
from arena.uploads.upload import Upload

IsStudent = Callable[[str], bool]
"""Says whether a file or folder of this name belongs to a student on the roster."""

Given = Mapping[bytes, str]
"""The names of the teacher's hand-outs, by their normalised code."""
NOTHING_GIVEN: Given = {}


def _nobody(name: str) -> bool:
    return False


class SubmissionFinder:
    """Finds the submissions at the paths of one tournament, and reads each path only once."""

    def __init__(self, is_student: IsStudent = _nobody, given: Given = NOTHING_GIVEN) -> None:
        self._is_student, self._given = is_student, given
        self._found: dict[Path, list[Submission]] = {}
        self._beside: dict[Path, UploadFolder] = {}

    def find(self, path: Path) -> list[Submission]:
        if path not in self._found:
            many = path.is_dir() or path.suffix.lower() == ".zip"
            self._found[path] = (
                find_many(path, self._is_student, self._given) if many else [self._file(path)]
            )
        return self._found[path]

    def _file(self, path: Path) -> Submission:
        """Make a submission of one file and the modules beside it that it imports."""
        folder = path.parent
        if folder not in self._beside:
            self._beside[folder] = _modules_in(folder)
        place, main = self._beside[folder], PurePosixPath(path.name)
        place.tree.setdefault(main, file_at(path))  # such as a notebook, or 'A.PY'
        return replace(_single(place, main, reachable([main], place.may_import)), of_class=False)


def with_modules_in(folder: Path, file: str, code: bytes, name: str, agent: str) -> Submission:
    """Make a submission of `code`, as if it were saved as `file` among the modules in `folder`."""
    place, main = _modules_in(folder), PurePosixPath(file)
    place.tree[main] = File(0, lambda: code)
    files = {str(path): place.tree[path].data for path in reachable([main], place.loads)}
    return Submission(name, name, files, file, agent, of_class=False)


def _modules_in(folder: Path) -> UploadFolder:
    tree = {PurePosixPath(p.name): file_at(p) for p in folder.glob("*.py") if p.is_file()}
    return UploadFolder(tree, folder.name, folder.name, folder)


def find_many(
    path: Path, is_student: IsStudent = _nobody, given: Given = NOTHING_GIVEN
) -> list[Submission]:
    """Find every submission in a folder or zip. One author's own folder gives a single one."""
    if path.is_dir():
        place = UploadFolder(read_folder(path), path.name, path.name, path)
    else:
        place = UploadFolder(read_zip(path, path.name, Allowance()), path.stem, path.name, None)
    try:
        return _submissions(place, path.name, is_student, given)
    except Overdrawn as error:
        raise InputError(
            f"{path.name} unpacks to more than {error}, counting the zips in it, so it is refused. "
            "Unzip it, and give the folder."
        ) from None


def one_upload(tree: Tree, name: str, main: str = "", given: Given = NOTHING_GIVEN) -> Submission:
    """Make a submission of one author's files. `main` is the agent's file, if they named it."""
    attempt = Attempt(Upload(Person(name), name), {path: path for path in tree})
    place = UploadFolder(tree, name, name, None)
    (found,) = of_authors([(place, attempt._replace(main=main))], given)
    return found


def _submissions(
    place: UploadFolder, typed: str, is_student: IsStudent, given: Given
) -> list[Submission]:
    while True:
        if export := read_export(place):
            regrouped = replace(place, tree=export.tree, origin=None)
            return list(_collection(regrouped, export.attempts, is_student, given))
        if len(place.folders) != 1 or place.loose(".py", NOTEBOOK, ".zip"):
            break
        (place,) = place.folders.values()
    students = {name for name in {path.parts[0] for path in place.tree} if is_student(name)}
    if (main := _sole_author(place)) and students <= {main.name}:
        alone = {*place.modules} <= {main} and main.stem.lower() not in GENERIC_STEMS
        found = bundle(place, main.stem if alone else place.name, main, place.tree)
        notes = tuple(passed_over(place, main, set()))
        upload = Upload(Person(found.name), str(main), notes=notes)
        return [replace(found, upload=upload, of_class=False)]
    if not place.ending(".py", NOTEBOOK, ".zip", *UNUSABLE, *LANGUAGES):
        raise InputError(f"{typed} holds no .py file or notebook. Check the path.")
    found_all = list(_collection(place, {}, is_student, given))
    return [replace(each, of_class=len(found_all) > 1) for each in found_all]


def _sole_author(place: UploadFolder) -> PurePosixPath | None:
    """Return the main file if the whole folder is one author's work, or else None."""
    small = all(each.small(each.modules + each.notebooks) for each in place.folders.values())
    if not (small and place.loose(".py", NOTEBOOK)):
        return None
    notebooks = [path for path in place.notebooks if _may_be_an_entry(place, path)]
    if len(notebooks) == 1 and leading_agents(place) == notebooks:
        (only,) = notebooks
        code = {path for path in place.modules if path.name != "__init__.py"}
        alone = (
            len(only.parts) == 1
            and not place.loose(".zip")
            and code <= reachable([only], place.uses)
        )
        return only if alone else None
    main = _sole_script(place)
    if not main:
        return None
    # An author's notebook is a draft of their .py file, or tries it out.
    others = [p for p in notebooks if p.stem != main.stem and main not in place.loads(p)]
    own_folder = main.stem.lower() in GENERIC_STEMS and len(others) == 1 == len(others[0].parts)
    return main if own_folder or not others else None


def _may_be_an_entry(place: UploadFolder, notebook: PurePosixPath) -> bool:
    return place.source(notebook).has_agent or not place.readable(notebook)


def _sole_script(place: UploadFolder) -> PurePosixPath | None:
    """Return the main .py file if all .py files are one author's work, or else None."""
    agents = {path for path in place.agents if not is_notebook(path)}
    mains = sorted(agents.intersection(place.loose(".py")))
    acting = {path for path in agents if place.source(path).has_act}
    code = {path for path in place.modules if path.name != "__init__.py"}
    uploads = place.loose(".zip") or [
        path for path in place.ending(*UNUSABLE) if len(path.parts) > 1
    ]
    # A second agent file may be a helper. With more, an author has imported their classmates.
    with_act = {path for path in place.loose(".py") if place.source(path).has_agent}
    for main in mains if len(with_act) <= 2 else sorted({PurePosixPath("agent.py")} & agents):
        if main.stem.lower() in GENERIC_STEMS and agents <= reachable([main], place.uses):
            return main
        if acting <= {main} and not uploads and code <= reachable([main], place.uses):
            return main
    main = PurePosixPath("agent.py")
    if main in mains and not uploads:  # with scripts that train it, or spar with it
        used = reachable([main], place.uses)
        scripts = {path for path in place.loose(".py") if main in place.loads(path)}
        if scripts and code | agents <= used | scripts:
            return main
    return None


def _collection(
    place: UploadFolder,
    attempts: Mapping[str, Attempt],
    is_student: IsStudent,
    given: Given,
) -> Iterator[Submission]:
    """Yield the submissions in a class's folder: its loose files, its folders and its zips."""
    for each in _loose_files(place, is_student):
        code = python_text(each.main, each.files[each.main]) if each.files else None
        if not code or given.get(normalised_code(code)) != each.main:  # the teacher's own copy
            yield each
    folders, shared = [], shared_start(place.folders)
    for name, folder in place.folders.items():
        plain = Attempt(Upload(github.author_of(name, place.name, shared), name), {})
        folders.append((folder, attempts.get(name, plain)))
    for path in place.loose(".zip"):
        folder = UploadFolder({path: place.tree[path]}, path.stem, f"{place.label}/{path}", None)
        folders.append((folder, Attempt(Upload(Person(path.stem), str(path)), {path: path})))
    yield from of_authors(folders, given)
    for path in place.loose(*UNUSABLE, *LANGUAGES):
        name = tidy_name(path.name.partition(".")[0])
        upload = Upload(Person(name), str(path))
        yield Submission(name, f"{place.label}/{path}", problem=not_python(path), upload=upload)


def _loose_files(place: UploadFolder, is_student: IsStudent) -> Iterator[Submission]:
    """Yield a submission for each loose notebook or .py file, with the helpers that it imports."""
    scripts = [path for path in place.loose(".py") if path.name != "__init__.py"]
    exported = {path.stem for path in scripts if place.source(path).could_play}
    files = scripts + [path for path in place.loose(NOTEBOOK) if path.stem not in exported]
    whole, place = place, replace(place, tree={path: place.tree[path] for path in files})
    modules = {p for p in scripts if not (place.source(p).could_play or is_student(p.name))}
    drafts = {path.stem: path for path in whole.loose(NOTEBOOK) if path.stem in exported}
    # A stray word in an import line must not tie anyone to a file that cannot be read.
    readable = {path for path in modules if place.readable(path)}
    needs = {p: (place.may_import(p) & readable) | (place.loads(p) & modules) for p in files}
    imported = {helper for needed in needs.values() for helper in needed}
    taken = {path: reachable([path], needs.__getitem__) for path in files if path not in imported}
    # Files that only import each other are nobody's helpers.
    in_a_ring = imported.difference(*taken.values())
    for path in sorted([*taken, *in_a_ring]):
        files_of_path = taken.get(path) or {path, *reachable([path], needs.__getitem__) - in_a_ring}
        notes = [f"{path} plays, and not {drafts[path.stem]}"] if path.stem in drafts else []
        yield _single(place, path, files_of_path, *notes)


def _single(place: UploadFolder, main: PurePosixPath, paths: Paths, *notes: str) -> Submission:
    found = bundle(place, main.stem, main, sorted(paths))
    upload = Upload(Person(main.stem), str(main), notes=notes)
    return replace(found, label=f"{place.label}/{main}", upload=upload)
