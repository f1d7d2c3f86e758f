"""Makes one file of a submission, to send to a live contest."""

import io
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.errors import InputError
from arena.uploads.authors import not_python
from arena.uploads.submissions import SubmissionFinder, one_upload
from arena.uploads.trees import File, read_folder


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
        raise InputError(f"there is no {path}. Give your .py file, folder or zip.")
    path = path.resolve()
    if path.is_dir():
        code = one_upload(read_folder(path), path.name)
    elif path.suffix.lower() == ".zip":
        whole = File(path.stat().st_size, path.read_bytes)
        code = one_upload({PurePosixPath(path.name): whole}, path.name)
    elif path.suffix.lower() == ".py":
        (code,) = SubmissionFinder().find(path)
    else:
        raise InputError(not_python(path.name))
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
