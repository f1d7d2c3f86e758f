"""Reads a table of students from a workbook, or from text as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from arena.errors import InputError
from arena.text import one_line
from arena.uploads.person import IDS

MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 20_000_000, 10_000, 2_000
MAX_TITLE_ROWS = 20
SEPARATORS = ",;\t|"
WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
# Unicode, and the code pages in which Excel saves "CSV". With more of them, detection would
# sometimes mistake a common encoding for a rare one: a list of names gives little to go by.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "big5", "cp932", "cp949"),
)

Rows = Iterator[tuple[int, list[str]]]  # each row with its line number


def read_table(
    path: Path, wanted: Mapping[str, Sequence[str]], unknown: Callable[[str], None] = lambda _: None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Find the headings, and yield each later row's line number and its cells by column.

    `wanted` has the headings that each column may have. `unknown` is called with each other one.
    """
    meanings = {heading: column for column, headings in wanted.items() for heading in headings}
    known, place, reading = max(
        (
            (len({*map(bare, cells)} & meanings.keys()), -place, reading)
            for reading in _readings(path)
            for place, (_, cells) in enumerate(islice(_filled(reading(), path), MAX_TITLE_ROWS))
        ),
        key=lambda found: found[:2],
        default=(0, 0, lambda: iter(())),
    )
    if not known:
        raise InputError(
            f"{path} has no column that names the students. Export the gradebook as CSV, or "
            "start the file with the line: id,name"
        )
    below = islice(_filled(reading(), path), -place, None)
    top, headings = next(below)
    headings = [*map(bare, headings)]
    columns = [*map(meanings.get, headings)]
    for heading in headings:
        if heading and heading not in meanings:
            unknown(heading)
    for column, times in Counter(columns).items():
        if column and times > 1:
            raise InputError(f"{path} line {top}: two columns give the {column}. Remove one.")
    for line, cells in below:
        if "".join(cells[len(headings) :]).strip():
            raise InputError(
                f"{path} line {line} has more cells than there are headings. "
                "Put quotes around a name that holds the separator."
            )
        cells += [""] * len(headings)
        if any(bare(cell) != heading for cell, heading in zip(cells, headings, strict=False)):
            row = {key: _tidy(cell) for key, cell in zip(columns, cells, strict=False) if key}
            yield line, {key: _id(cell) if key in IDS else cell for key, cell in row.items()}


def _readings(path: Path) -> list[Callable[[], Rows]]:
    """Return the ways to split the file into cells: one for a workbook, or one per separator."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise _too_large(path)
    if data.startswith(WORKBOOK_STARTS):
        return [partial(enumerate, _first_sheet(data, path), 1)]
    # A spreadsheet may save any number of empty rows at the end.
    text = re.sub(r"\r\n?", "\n", _decode(data, path).rstrip(f"{SEPARATORS} \r\n"))
    if text.count("\n") >= MAX_ROWS:
        raise _too_large(path)
    if text.count('"') % 2:
        raise InputError(f"{path} has a quote that is never closed. Remove it, or add its partner.")
    return [partial(_cells, text, separator, path) for separator in SEPARATORS]


def _decode(data: bytes, path: Path) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)
    if not found["encoding"]:
        raise InputError(f"{path} is neither text nor a workbook. Save it as CSV.")
    return data.decode(found["encoding"], "replace").lstrip("\ufeff")


def _first_sheet(data: bytes, path: Path) -> list[list[str]]:
    """Return the cells of the first sheet that is not hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheet = book.get_sheet_by_name(shown[0].name)
    except (CalamineError, IndexError) as error:
        cause = one_line(str(error))
        raise InputError(f"cannot read the workbook {path} ({cause}). Save it as CSV.") from None
    last_row, last_column = sheet.end or (0, 0)
    if last_row >= MAX_ROWS or last_column >= MAX_COLUMNS:
        raise _too_large(path)
    return [[*map(str, row)] for row in sheet.to_python(skip_empty_area=False)]


def _cells(text: str, separator: str, path: Path) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path} line {reader.line_num}: {error}. Save it as CSV.") from None


def _filled(rows: Rows, path: Path) -> Rows:
    """Yield a copy of each row that holds a letter or a digit."""
    for line, cells in rows:
        if "".join(cells[MAX_COLUMNS:]):
            raise _too_large(path)
        if re.search(r"[^\W_]", "".join(cells)):
            yield line, cells[:MAX_COLUMNS]


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is too large for a roster, which may have {MAX_ROWS:,} rows, {MAX_COLUMNS:,} "
        f"columns and {MAX_BYTES // 10**6} MB. Export this class alone."
    )


def _tidy(cell: str) -> str:
    return one_line(unicodedata.normalize("NFC", cell))


def bare(words: str) -> str:
    return re.sub(r"[\W_]", "", words.casefold())


def _id(cell: str) -> str:
    """Strip what Brightspace, Moodle and spreadsheets put around an id."""
    return re.sub(r'^(#|\'|Participant |=")|"$|(?<=\d)\.0$', "", cell)
