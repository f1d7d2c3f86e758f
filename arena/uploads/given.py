"""The files that every student of a course got from the teacher."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.errors import InputError
from arena.uploads.cells import read_cells
from arena.uploads.notebook import is_notebook, is_python, python_text
from arena.uploads.place import UploadFolder
from arena.uploads.submission import Submission, normalised_code
from arena.uploads.trees import File, read_folder


def read_given(path: Path) -> dict[str, bytes]:
    """Read a folder of hand-outs, or a single one, as it was saved."""
    try:
        if path.is_dir():
            tree = read_folder(path)
        else:
            tree, path = {PurePosixPath(path.name): File(path.stat().st_size, bytes)}, path.parent
        UploadFolder(tree, path.name, path.name, path).require_small(tree)
        return {str(name): (path / name).read_bytes() for name in tree if name.name[-1] != "~"}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}. Check given.") from None


def code_of(given: Mapping[str, bytes]) -> dict[str, str]:
    """Return the plain Python in each given .py file and notebook."""
    try:
        return {
            name: "\n".join(cell.python for cell in read_cells(name, data))
            for name, data in given.items()
            if is_python(name)
        }
    except OSError as error:
        raise InputError(f"in the given files, {error}") from None


def with_given(code: Submission, given: Mapping[str, bytes]) -> Submission:
    """Put the given files beside a submission's main file, unless it has its own of that name."""
    if not given:
        return code
    code = replace(code, earlier=tuple(with_given(each, given) for each in code.earlier))
    if code.problem:
        return code
    home = PurePosixPath(code.main).parent
    added = {str(home / name): data for name, data in given.items() if not is_notebook(name)}
    return replace(code, files=added | dict(code.files))


def normalised(given: Mapping[str, bytes]) -> dict[bytes, str]:
    """Map the code of each given file, in the form in which uploads are compared, to its name."""
    return {normalised_code(python_text(n, data)): n for n, data in given.items() if is_python(n)}
