"""Reads the code that the audit compares: a store's, and whatever it is compared against."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.course.audit.code_shapes import Code, GivenCode, read_code
from arena.errors import InputError
from arena.store.code import python_files
from arena.store.database import FILE
from arena.store.read import Stored, open_stored
from arena.uploads.notebook import is_python
from arena.uploads.trees import Tree, file_at, read_folder, read_inner_zip, read_zip


def stored_code(stored: Stored, given: GivenCode) -> dict[str, Code]:
    """Read every stored submission, excluded or not. One that was entered twice counts once."""
    distinct: dict[tuple[str, str], str] = {}
    for entrant in stored.entrants:
        if entrant.code:
            distinct.setdefault((entrant.use, entrant.code), entrant.name)
    return {
        name: read_code(python_files(stored.database, described), given)
        for (_, described), name in distinct.items()
    }


def outside_code(paths: Sequence[Path], given: GivenCode) -> dict[str, Code]:
    """Read each Python file at `paths`, or each submission of an earlier result, by its path."""
    codes: dict[str, Code] = {}
    for path in paths:
        try:
            found = dict(_code_at(path, given))
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"cannot read {path}: {cause}. Check --against.") from None
        if not found:
            raise InputError(
                f"{path} holds no Python code to compare against. "
                "Give a .py file, a notebook, a folder or zip of those, or a result folder."
            )
        codes |= found
    return codes


def _code_at(path: Path, given: GivenCode) -> Iterator[tuple[str, Code]]:
    if (store := path if path.name == FILE else path / FILE).is_file():
        with open_stored(store) as earlier:
            for name, code in stored_code(earlier, given).items():
                yield (store.parent / name).as_posix(), code
    elif path.is_dir():
        yield from _code_in(read_folder(path), path.as_posix(), given)
    elif path.suffix.lower() == ".zip":
        path.stat()
        yield from _code_in(read_zip(path, path.name, None), path.as_posix(), given)
    elif (file := file_at(path)) and is_python(path):
        yield path.as_posix(), read_code([(path.name, file.read())], given)


def _code_in(
    tree: Tree, label: str, given: GivenCode, inner: bool = False
) -> Iterator[tuple[str, Code]]:
    """Yield each file by itself, since a known solution may be only a part of an agent."""
    for name, file in sorted(tree.items()):
        place = f"{label}/{name}"
        try:
            if is_python(name):
                yield place, read_code([(name.name, file.read())], given)
            elif name.suffix.lower() == ".zip" and not inner:
                yield from _code_in(read_inner_zip(file, place), place, given, inner=True)
        except (OSError, InputError):
            yield place, Code({}, {}, [name.name], "", [])
