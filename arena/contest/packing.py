"""Makes one file of a submission, to send to a live contest."""

import io
import threading
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.errors import InputError
from arena.uploads.notebook import NOTEBOOK, BadNotebook, is_notebook, is_python, only_code
from arena.uploads.other_files import not_python
from arena.uploads.submission import Submission
from arena.uploads.submissions import SubmissionFinder, one_upload
from arena.uploads.trees import File, read_folder

_one_at_a_time = threading.Lock()


class Packed(NamedTuple):
    """An upload, ready to send.

    It holds only what a tournament would take: no hidden file and no environment.
    """

    name: str
    main: str
    data: bytes
    sizes: dict[str, int]


def pack(path: Path) -> Packed:
    """Pack a file, folder or zip. A .py file brings the modules beside it that it imports."""
    if not path.exists():
        raise InputError(f"there is no {path}. Give your .py file, notebook, folder or zip.")
    path = path.resolve()
    if path.is_dir():
        code = one_upload(read_folder(path), path.name)
    elif path.suffix.lower() == ".zip":
        whole = File(path.stat().st_size, path.read_bytes)
        code = one_upload({PurePosixPath(path.name): whole}, path.name)
    elif is_python(path):
        (code,) = SubmissionFinder().find(path)
    else:
        raise InputError(not_python(path.name))
    return _packed(code, path)


def without_outputs(name: str, main: str, data: bytes) -> tuple[str, str, bytes]:
    """Return an upload's name, main file and bytes, with only the code of any notebook in it."""
    with _one_at_a_time:  # reading a notebook takes several times its size in memory
        if is_notebook(name):
            try:
                return name, main, only_code(data, name)
            except BadNotebook as error:
                raise InputError(str(error)) from None
        if not name.endswith(".zip") or NOTEBOOK.encode() not in data.lower():
            return name, main, data
        tree = {PurePosixPath(name): File(len(data), lambda: data)}
        return _packed(one_upload(tree, "the upload", main), Path(name))[:3]


def _packed(code: Submission, path: Path) -> Packed:
    if code.problem:
        raise InputError(f"cannot hand in {path.name}: {code.problem}")
    sizes = {name: len(data) for name, data in code.files.items()}
    if len(code.files) == 1:
        return Packed(PurePosixPath(code.main).name, "", code.files[code.main], sizes)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in code.files.items():
            archive.writestr(name.encode(errors="replace").decode(), data)
    return Packed(f"{path.stem}.zip", code.main, buffer.getvalue(), sizes)
