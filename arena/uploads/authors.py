"""Makes one submission of each author's folder, and says what it passes over."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.errors import InputError
from arena.text import listing, one_line
from arena.uploads.notebook import is_notebook
from arena.uploads.other_files import LANGUAGES, UNUSABLE, not_python
from arena.uploads.place import GENERIC_STEMS, MAX_SUBMISSION_MB, TEST, Paths, UploadFolder
from arena.uploads.reachable import reachable
from arena.uploads.sites.export import Attempt
from arena.uploads.submission import Submission
from arena.uploads.template import own_work, template_test
from arena.uploads.trees import read_inner_zip
from arena.uploads.upload import Upload

MAX_NAME = 80
MOST_OTHER_FILES = 20


def of_authors(
    folders: Sequence[tuple[UploadFolder, Attempt]], given: Collection[bytes] = ()
) -> Iterator[Submission]:
    """Yield a submission for each author's folder. One that cannot play has a `problem`.

    `given` has the code of the teacher's hand-outs, as `normalised_code` returns it.
    """
    opened = [_opened(place, attempt) for place, attempt in folders]
    is_template = template_test([place for place, _ in opened], given)
    for place, attempt in opened:
        before = (_opened(replace(place, tree=tree), each) for each, tree in attempt.earlier)
        earlier = tuple(_of_attempt(*each, is_template(each[0])) for each in before)
        yield replace(_of_attempt(place, attempt, is_template(place)), earlier=earlier)


def _of_attempt(place: UploadFolder, attempt: Attempt, template: Paths) -> Submission:
    def with_main(main: PurePosixPath) -> Submission:
        upload = attempt.upload._replace(
            file=str(attempt.paths.get(main, f"{attempt.upload.file}/{main}")),
            notes=(*attempt.upload.notes, *passed_over(place, main, template)),
        )
        return replace(bundle(place, place.name, main, place.tree), upload=upload)

    try:
        if attempt.problem:
            raise InputError(attempt.problem)
        main = PurePosixPath(attempt.main)
        found = with_main(main if main in place.tree else _own_main_file(place, template))
    except (InputError, OSError) as error:
        name, problem = tidy_name(place.name), _problem(error)
        found = Submission(name, place.label, problem=problem, upload=attempt.upload)
    others = [path for path in place.agents if str(path) != found.main][:MOST_OTHER_FILES]
    return replace(found, other_files=tuple(map(with_main, others)))


def bundle(
    place: UploadFolder, name: str, main: PurePosixPath, paths: Collection[PurePosixPath]
) -> Submission:
    """Read these files into a submission. If they are too large or unreadable, set its problem."""
    try:
        paths = [path for path in paths if path == main or not is_notebook(path)]
        place.require_small(paths)
        files = {str(path): place.tree[path].data for path in paths}
        if sum(map(len, files.values())) > MAX_SUBMISSION_MB * 2**20:  # with a notebook's code
            raise InputError(f"it is over {MAX_SUBMISSION_MB} MB. Leave some out.")
    except (InputError, OSError) as error:
        return Submission(tidy_name(name), place.label, problem=_problem(error))
    return Submission(tidy_name(name), place.label, files, str(main), origin=place.origin)


def passed_over(place: UploadFolder, main: PurePosixPath, template: Paths) -> Iterator[str]:
    """Yield notes on the agent files that do not play, and on an unchanged template that does."""
    used = reachable([main], place.loads)
    rivals = [p for p in place.agents if not TEST.fullmatch(p.stem)] + place.ending(*UNUSABLE)
    rivals += [path for path in place.notebooks if not place.readable(path)]
    if others := [path for path in rivals if path not in used | template]:
        yield f"{main} plays, and not {listing(others)}"
    if main in template and used <= template:
        yield f"{main} is a template that was left unchanged"


def tidy_name(raw: str) -> str:
    return one_line(unicodedata.normalize("NFC", raw), MAX_NAME) or "unnamed"


def _opened(place: UploadFolder, attempt: Attempt) -> tuple[UploadFolder, Attempt]:
    """Replace a folder that has one zip and no .py file by the zip's contents. Check its size."""
    try:
        zips = place.loose(".zip")
        if len(zips) == 1 and not place.modules and not _has_notebook_agent(place):
            tree = read_inner_zip(place.tree[zips[0]], zips[0].name)
            upload: Upload = attempt.upload
            file = str(attempt.paths.get(zips[0], f"{upload.file}/{zips[0]}"))
            place = replace(place, tree=tree, origin=None)
            place.require_small(tree)
            # Reading it now lets the zip go, with whatever outputs its notebooks hold.
            place = replace(place, tree={path: file.detached() for path, file in tree.items()})
            attempt = attempt._replace(upload=upload._replace(file=file), paths={})
        place.require_small(place.tree)
    except (InputError, OSError) as error:
        return replace(place, tree={}), attempt._replace(problem=_problem(error))
    return place, attempt


def _has_notebook_agent(place: UploadFolder) -> bool:
    return place.small(place.notebooks) and any(map(is_notebook, place.agents))


def _own_main_file(place: UploadFolder, template: Paths) -> PurePosixPath:
    """Choose the agent's file, preferring the author's own work to the class's template.

    The template plays only if it uses the author's work, or there is none.
    """
    own = own_work(place, template)
    shared = [path for path in place.agents if path in template]
    if not (own and shared):
        return _main_file(place)
    agents = {*own} & {*place.agents}
    # A template is the agent if it loads the author's file, or if their scripts only train it.
    framing = [
        path
        for path in shared
        if not agents or path.stem.lower() == "agent"
        if not reachable([path], place.uses).isdisjoint(own)
        or (not agents and all(path in place.loads(each) for each in own))
    ]
    _require_readable(place, [] if agents else own)
    modules = [path for path in own if path in place.modules or is_notebook(path)]
    kept = {*own, *framing}
    if framing or agents or len(modules) == len(own):
        return _main_file(replace(place, tree={p: f for p, f in place.tree.items() if p in kept}))
    unusable = next(path for path in own if path not in modules)
    raise InputError(f"{not_python(unusable)} The template does not play in its place.")


def _main_file(place: UploadFolder) -> PurePosixPath:
    """Choose the shallowest agent file. Of several, take agent.py or the one that no other uses."""
    if not place.agents:
        _require_readable(place, place.notebooks)
        misnamed = [path for path in place.ending(".py.txt") if place.source(path).has_agent]
        has_python = place.modules or place.notebooks
        if others := misnamed or ([] if has_python else place.ending(*UNUSABLE, *LANGUAGES)):
            raise InputError(not_python(others[0]))
    candidates = leading_agents(place) or place.modules or place.notebooks
    if not candidates:
        for file in place.tree.values():
            _ = file.data  # a part that cannot be read is the likelier cause
        if zips := place.ending(".zip"):
            raise InputError(f"{place.name} holds no .py file, but {zips[0]}. Unzip that one.")
        raise InputError(f"{place.name} holds no .py file or notebook. Save the agent as one.")
    depth = min(len(path.parts) for path in candidates)
    candidates = [path for path in candidates if len(path.parts) == depth][:50]
    if rivals := [path for path in place.agents if _rivals_all(place, path, candidates)]:
        raise _unclear([*candidates, *rivals])
    imported = {other for path in candidates for other in place.may_import(path)}
    used = {other for path in candidates for other in place.uses(path)}
    for likely in (
        [path for path in candidates if path.stem.lower() == "agent"],
        [path for path in candidates if path not in imported],
        [path for path in candidates if path not in used],
    ):
        if len(likely) == 1:
            return likely[0]
    raise _unclear(candidates)


def _unclear(paths: Sequence[PurePosixPath]) -> InputError:
    names = ", ".join(map(str, paths[:5]))
    mend = "Keep only one" if any(map(is_notebook, paths)) else "Call one of them agent.py"
    return InputError(f"several files could be the agent ({names}). {mend}.")


def _rivals_all(place: UploadFolder, path: PurePosixPath, scripts: list[PurePosixPath]) -> bool:
    """Say whether `path` is a notebook whose agent has as good a claim as that of any script.

    It has not if a script is called agent.py or the like, or seems to be its export.
    """
    return is_notebook(path) and not any(
        is_notebook(each)
        or len(each.parts) < len(path.parts)
        or each.stem.lower() in (*GENERIC_STEMS, path.stem.lower())
        or place.source(each).classes & place.source(path).classes
        for each in scripts
    )


def leading_agents(place: UploadFolder) -> list[PurePosixPath]:
    """List one author's agent files. A .py file goes before a notebook that does not extend it."""
    scripts = [path for path in place.agents if not is_notebook(path)]
    notebooks = [path for path in place.agents if is_notebook(path)]
    extending = [
        path
        for path in notebooks
        if all(each in place.loads(path) for each in scripts)
        and all(place.source(path).extends(place.source(each)) for each in scripts)
        and not any(each.stem.lower() == "agent" for each in scripts)
    ]
    return extending or scripts


def _require_readable(place: UploadFolder, paths: Sequence[PurePosixPath]) -> None:
    """Raise the error of the first damaged notebook, since it may be the one with the agent."""
    for path in filter(is_notebook, paths):
        _ = place.tree[path].data


def _problem(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"cannot read {one_line(Path(error.filename).name, 80)}: {error.strerror}"
    return str(error)
