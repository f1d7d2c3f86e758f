"""Writing files that people read. Users' text stays text in their names and cells."""

import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path


def write_whole(path: Path, text: str, private: bool = False) -> None:
    """All or nothing, so that a full disk leaves the old file whole. `private` is for us alone."""
    draft = path.with_name(f"{path.name}.new")
    try:
        if private:
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
        draft.write_bytes(text.encode(errors="backslashreplace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    write_whole(path, csv_text(rows))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without this mark, Excel garbles accents
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def file_names(names: Collection[str]) -> dict[str, str]:
    """For each a stem that is safe on every system, and differs from the others'."""
    times, stems = Counter(name.casefold() for name in names), {}
    for name in names:
        safe = re.sub(r"[^\w ()'+,=-]", "_", name).strip()[:60]
        reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", safe)
        plain = safe == name and not reserved and times[name.casefold()] == 1
        stems[name] = safe if plain else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return stems


def _cell(value: object) -> object:
    """A spreadsheet would run some text as a formula; with ; as its separator, also mid-cell."""
    if not isinstance(value, str):
        return value
    return re.sub(r"^(?=[=+\-@])|(?<=;)(?=[\s\"]*[=+\-@].*[(|])", "'", value)
