"""A store that outlives its temporary folder, for as long as something refers to it."""

import io
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from arena.store.read import Stored

IN_MEMORY = 2**20  # bytes. Only a larger one takes up an open file.


class HeldStore:
    """A copy in a file without a name, which the system removes when it is closed."""

    def __init__(self, source: Path | bytes) -> None:
        self._lock = threading.Lock()
        if isinstance(source, Path) and source.stat().st_size > IN_MEMORY:
            self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            with source.open("rb") as original:
                shutil.copyfileobj(original, self._file)
        else:
            self._file = io.BytesIO(source if isinstance(source, bytes) else source.read_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return HeldStore, (self._bytes(),)

    @contextmanager
    def open(self) -> Iterator[Stored]:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(self._bytes())
            yield Stored(database)

    def _bytes(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()
