"""Works out one author's attempts on Canvas, which neither numbers nor dates them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from arena.uploads.notebook import NOTEBOOK
from arena.uploads.place import TEST, UploadFolder
from arena.uploads.upload import ExportedFile

# Canvas and browsers add these to a name that they have seen before.
REPEATED = re.compile(r"-(?:\d+|[0-9a-f]{8}-[0-9a-f-]{27})(?=\.\w+$)")
DOWNLOADED_AGAIN = re.compile(r" ?\(\d+\)(?=\.\w+$)")
SOURCES, ZIP = (".py", NOTEBOOK), ".zip"

Files = dict[str, ExportedFile]  # by `_key`


class _NamedFiles:
    """The files that some code imports or names in quotes."""

    def __init__(self, files: Iterable[ExportedFile], place: UploadFolder) -> None:
        sources = [place.source(each.path) for each in files if _ending(each) in SOURCES]
        self._modules = {name for source in sources for name in source.loads}
        self._quoted = {text for source in sources for text in source.quoted}
        # 'layer-{n}.txt' and 'layer-%d.txt' both stand for layer-1.txt.
        self._starts = {re.split(r"[{%*?]", text)[0] for text in self._quoted}
        self._endings = {re.split(r"[}*]", text)[-1] for text in self._quoted}

    def has(self, name: PurePosixPath) -> bool:
        if name.suffix == ".py":
            return name.stem in self._modules or name.name in self._quoted
        start = name.stem.rstrip("0123456789")
        numbered = start and start != name.stem and start in self._starts
        return bool(numbered or {name.name, name.stem} & self._quoted)

    def may_have(self, name: PurePosixPath) -> bool:
        """Say whether it is named, or fits a pattern such as '*.json'."""
        return self.has(name) or bool(name.suffix and name.suffix in self._endings)


def attempts(files: Sequence[ExportedFile], place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield one author's files, given oldest first, under each attempt that they are part of.

    An upload that changes nothing that plays, such as a report, joins the attempt before it.
    """
    named = _NamedFiles(files, place)
    files = [each._replace(own_name=_meant_name(each, named)) for each in files]
    found: list[tuple[Files, list[ExportedFile]]] = []
    for upload in _uploads(files):
        held = _after(found[-1][0] if found else {}, upload, place)
        playing = _playing(held, place)
        if found and found[-1][1] in (playing, []):
            found.pop()
        found.append((held, playing))
    placed = {each.path for held, _ in found for each in held.values()}
    spare = [each._replace(own_name=None) for each in files if each.path not in placed]
    for number, (held, playing) in enumerate(found, 1):
        late = any(each.late for each in playing or held.values())
        for each in [*held.values(), *(spare if number == len(found) else [])]:
            yield each._replace(attempt=f"{number:05}", late=late)


def _meant_name(file: ExportedFile, named: _NamedFiles) -> PurePosixPath:
    """Return the name by which the code knows a file: table-500.json for table-500-1.json."""
    assert file.own_name
    top, *inner = file.own_name.parts
    once = REPEATED.sub("", top)
    names = [PurePosixPath(each, *inner) for each in (top, once, DOWNLOADED_AGAIN.sub("", once))]
    is_code = bool(inner) or _ending(file) in (*SOURCES, ZIP)
    return next(filter(named.has, names), names[is_code])


def _uploads(files: Sequence[ExportedFile]) -> list[Files]:
    """Split the files where a name comes again, and where late work starts or ends."""
    found: list[Files] = []
    for number, each in enumerate(files):
        if not found or _key(each) in found[-1] or each.late != files[number - 1].late:
            found.append({})
        found[-1][_key(each)] = each
    return found


def _after(held: Files, upload: Files, place: UploadFolder) -> Files:
    """Return the files that count once an upload is added to them.

    A file replaces one of the same name, unless it is only a late copy. Late work also replaces the
    agents that came in time, but not their helpers.
    """
    new = {
        key: each
        for key, each in upload.items()
        if not (each.late and key in held and _same(each, held[key], place))
    }
    named = _NamedFiles(upload.values(), place)
    known = _NamedFiles([*held.values(), *upload.values()], place)
    work = [each for each in new.values() if each.late and _is_work(each, place)]
    work = [each for each in work if not (each.own_name and known.has(each.own_name))]
    zipped = all(_ending(each) == ZIP for each in work)

    def outdone(key: str, file: ExportedFile) -> bool:
        assert file.own_name
        rival = _is_work(file, place) or (zipped and _ending(file) in SOURCES)
        return rival and not (file.late or key in upload or named.has(file.own_name))

    return {key: each for key, each in held.items() if not (work and outdone(key, each))} | new


def _playing(held: Files, place: UploadFolder) -> list[ExportedFile]:
    """List the code that could play, and the files that it uses."""
    work = [each for each in held.values() if _is_work(each, place)]
    work = work or [each for each in held.values() if _ending(each) in SOURCES]
    named, paths = _NamedFiles(held.values(), place), {each.path for each in work}
    return [
        each
        for each in held.values()
        if each.path in paths or (each.own_name and named.may_have(each.own_name))
    ]


def _is_work(file: ExportedFile, place: UploadFolder) -> bool:
    """Say whether a file is an agent, or a zip that may hold one."""
    assert file.own_name
    is_source = _ending(file) in SOURCES and not TEST.fullmatch(file.own_name.stem)
    return _ending(file) == ZIP or (is_source and place.source(file.path).could_play)


def _same(one: ExportedFile, other: ExportedFile, place: UploadFolder) -> bool:
    readable = place.readable(one.path) and place.readable(other.path)
    return readable and place.tree[one.path].data == place.tree[other.path].data


def _ending(file: ExportedFile) -> str:
    return file.path.suffix.lower()


def _key(file: ExportedFile) -> str:
    """Return a key that is the same for 'agent.py' and for a browser's 'Agent (1).py'."""
    name = str(file.own_name).casefold()
    return DOWNLOADED_AGAIN.sub("", name) if _ending(file) in (*SOURCES, ZIP) else name
