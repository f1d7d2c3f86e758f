"""Finds the cells that an .xlsx workbook shows as percentages. It stores 5% as 0.05."""

import io
import posixpath
import re
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

BUILT_IN = {"9", "10"}  # the numbers of the formats 0% and 0.00%
_BOOK, _STYLES, _LINKS = "xl/workbook.xml", "xl/styles.xml", "xl/_rels/workbook.xml.rels"


def percent_cells(data: bytes, sheet_name: str) -> set[tuple[int, int]]:
    """Return the row and column, both from 0, of each such cell on the sheet."""
    if not data.startswith(b"PK"):
        return set()
    with ZipFile(io.BytesIO(data)) as book:
        if not {_BOOK, _STYLES, _LINKS} <= {*book.namelist()}:
            return set()
        if not (styles := _percent_styles(fromstring(book.read(_STYLES)))):
            return set()
        cells = fromstring(book.read(_path_of(book, sheet_name))).iterfind(".//{*}c[@r]")
        return {_place(cell.attrib["r"]) for cell in cells if cell.get("s", "0") in styles}


def _percent_styles(styles: Element) -> set[str]:
    """Return the numbers of the styles whose format has a % that is not quoted as mere text."""
    formats = BUILT_IN | {
        each.get("numFmtId")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in re.sub(r'"[^"]*"|\\.', "", each.get("formatCode", ""))
    }
    numbered = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number) for number, style in numbered if style.get("numFmtId") in formats}


def _path_of(book: ZipFile, sheet_name: str) -> str:
    sheets = fromstring(book.read(_BOOK)).iterfind("{*}sheets/{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == sheet_name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    targets = {each.get("Id"): each.get("Target", "") for each in fromstring(book.read(_LINKS))}
    return posixpath.join("xl", targets[link]).lstrip("/")


def _place(reference: str) -> tuple[int, int]:
    """Turn a reference such as C2 into (1, 2)."""
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1
