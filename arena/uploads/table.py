"""Reads a table of students from a workbook, or from text as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.text import listing, one_line
from arena.uploads.person import IDS
from arena.uploads.table_text import decode
from arena.uploads.worksheet import PARTICIPANT

MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 20_000_000, 10_000, 2_000
MAX_TITLE_ROWS = 20
SEPARATORS = ",;\t|:"
# In these columns people write a dash or "n/a" for an empty cell.
MAY_BE_NONE, NONE = ("team", "group", "use", "late", "add", "grade"), ("", "na", "none")
DITTO_MARKS = ('"', "''", "\u201d", "\u3003")
WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")

Rows = Iterator[tuple[int, list[str]]]  # each row with its line number


class _Sheet(NamedTuple):
    """A workbook's cells."""

    cells: list[list[str]]

    def rows(self, width: int = 0) -> Rows:
        return enumerate(self.cells, 1)


class _Separated(NamedTuple):
    """Text, and a separator that it may have."""

    text: str
    separator: str
    path: Path

    def rows(self, width: int = 0) -> Rows:
        """Yield the rows. Given the table's `width`, refuse stray quotes that hide rows."""
        lines, start = io.StringIO(self.text + "\n").readlines(), 0
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            for cells in reader:
                if width and self._hides_rows(cells, lines[start : reader.line_num], width):
                    raise InputError(
                        f"{self.path} line {start + 1} opens a quote that runs on into the rows "
                        "below. Remove the quote, or close it on that line."
                    )
                yield start + 1, cells
                start = reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.path} line {start + 1}: {error}. Look for a stray quote, or save it as CSV."
            ) from None

    def _hides_rows(self, cells: list[str], lines: list[str], width: int) -> bool:
        """Tell the rows between two stray quotes from a note of several lines."""
        if not any("\n" in cell for cell in cells):
            return False
        try:
            next(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error:
            return True
        # In prose a space follows each comma. Two stray quotes are mostly in one column.
        between = re.compile(rf"{re.escape(self.separator)}(?! )")
        return (
            width == 1
            or any(
                (found := len(between.findall(line))) and found in (column, width - 1)
                for column, cell in enumerate(cells)
                for line in cell.split("\n")[1:]
            )
            or any(
                cell.startswith("\n") and cell.rstrip(" ").endswith(self.separator)
                for cell in cells
            )
        )


def read_table(
    path: Path, wanted: Mapping[str, Sequence[str]], unknown: Callable[[str], None] = lambda _: None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Find the headings, and yield each later row's line number and its cells by column.

    `wanted` has the headings that each column may have. `unknown` is called with each other one.
    """
    meanings = {heading: column for column, headings in wanted.items() for heading in headings}
    reading, top, headings = _find_headings(path, meanings.keys())
    columns = [*map(meanings.get, map(bare, headings))]
    for heading in map(bare, headings):
        if heading and heading not in meanings:
            unknown(heading)
    for column, times in Counter(columns).items():
        if column and times > 1:
            raise InputError(f"{path} line {top}: two columns give the {column}. Remove one.")
    for line, cells in _filled(reading.rows(len(headings)), path):
        if line <= top:
            continue
        if "".join(cells[len(headings) :]).strip():
            raise InputError(
                f"{path} line {line} has more cells than there are headings. "
                "Put quotes around a name that holds the separator."
            )
        cells += [""] * len(headings)
        row = {key: _tidy(cell) for key, cell in zip(columns, cells, strict=False) if key}
        if any(meanings.get(bare(cell)) != key for key, cell in row.items()):  # not headings again
            if dittos := [key for key in row if key != "section" and row[key] in DITTO_MARKS]:
                raise InputError(f"{path} line {line} has a ditto mark. Write the {dittos[0]} out.")
            row |= {key: "" for key in MAY_BE_NONE if bare(row.get(key, "x")) in NONE}
            yield line, _with_plain_ids(row)


def _find_headings(path: Path, known: Set[str]) -> tuple[_Sheet | _Separated, int, list[str]]:
    """Return the reading in which one row has the most known headings, and that row."""
    tops = [
        (len({*map(bare, cells)} & known), line, cells, reading)
        for reading in _readings(path)
        for line, cells in islice(_filled(reading.rows(), path), MAX_TITLE_ROWS)
    ]
    # One heading before a colon is more likely a title, such as "Section: A".
    found = [
        (count, line, cells, reading)
        for count, line, cells, reading in tops
        if count > (isinstance(reading, _Separated) and reading.separator == ":")
    ]
    if not found:
        seen = max((cells for _, line, cells, _ in tops if line == tops[0][1]), key=len, default=[])
        start = listing([repr(one_line(cell, 40)) for cell in seen if cell.strip()]) or "nothing"
        sheet = "the first sheet of " * any(isinstance(each, _Sheet) for *_, each in tops)
        raise InputError(
            f"{sheet}{path} has no heading that Arena knows, but starts with {start}. "
            "Call the columns id, name or email, or start the file with the line: id,name"
        )
    _, line, cells, reading = max(found, key=lambda each: (each[0], -each[1]))
    return reading, line, cells


def _readings(path: Path) -> list[_Sheet | _Separated]:
    """Return the ways to split the file into cells: one for a workbook, or one per separator."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise _too_large(path)
    if data.startswith(WORKBOOK_STARTS):
        return [_Sheet(_first_sheet(data, path))]
    # Decoding is slow, so a file that is far too long is refused before it.
    if any(islice(re.finditer(rb"\w[^\r\n]*", data), 2 * MAX_ROWS, None)):
        raise _too_large(path)
    # A spreadsheet may save any number of empty rows at the end.
    text = re.sub(r"\r\n?", "\n", decode(data, path).rstrip(f"{SEPARATORS} \r\n"))
    if text.count("\n") >= MAX_ROWS:
        raise _too_large(path)
    return [_Separated(text, separator, path) for separator in SEPARATORS]


def _first_sheet(data: bytes, path: Path) -> list[list[str]]:
    """Return the cells of the first sheet that is neither hidden nor empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheet = next((s for each in shown if (s := book.get_sheet_by_name(each.name)).end), None)
    except CalamineError as error:
        cause = one_line(str(error))
        raise InputError(f"cannot read the workbook {path} ({cause}). Save it as CSV.") from None
    if not (sheet and sheet.end):
        return []
    last_row, last_column = sheet.end
    if last_row >= MAX_ROWS or last_column >= MAX_COLUMNS:
        raise _too_large(path)
    cells = [[*map(_shown, row)] for row in sheet.to_python(skip_empty_area=False)]
    # A cell that is merged down, as over a team's members, counts for each of its rows.
    for (top, column), (bottom, _) in (sheet.merged_cell_ranges or [])[:MAX_ROWS]:
        for row in cells[top + 1 : bottom + 1] if column <= last_column else []:
            row[column] = cells[top][column]
    return cells


def _shown(cell: object) -> str:
    """Return a workbook's cell as text. It keeps even whole numbers as floats."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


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
    """Return only the letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", words.casefold()))


def _with_plain_ids(row: dict[str, str]) -> dict[str, str]:
    """Strip what Brightspace, Moodle and spreadsheets put around an id.

    Moodle's "Participant 301" is the identifier 301, and is kept whole as the "participant".
    """
    for key in row.keys() & IDS:
        row[key] = re.sub(r'^(#|\'|=")|"$|(?<=\d)\.0$', "", row[key])
    for key in ("identifier", "id"):
        if match := re.fullmatch(rf"{PARTICIPANT} ?(\d+)", row.get(key, "")):
            row["participant"], row["identifier"] = row.pop(key), match[1]
    return row
