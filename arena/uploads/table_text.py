"""Turns a table's bytes into text."""

import re
from pathlib import Path

from arena.errors import InputError

# Unicode, and the code pages in which Excel saves "CSV". With more of them, detection would
# sometimes mistake a common encoding for a rare one: a list of names gives little to go by.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "big5", "cp932", "cp949"),
)
# An accented letter or a word in UTF-8, which a code page's bytes hardly ever spell.
_UTF8_WORD = re.compile(rb"[A-Za-z][\xc3-\xc5][\x80-\xbf]|(?:[\xe4-\xe9][\x80-\xbf]{2}){2}")


def decode(data: bytes, path: Path) -> str:
    """Return the text, or raise `InputError` if the file has no single encoding."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    if not found["encoding"]:
        raise InputError(f"{path} is neither text nor a workbook. Save it as CSV.")
    text = data.decode(found["encoding"], "replace").lstrip("\ufeff")
    misread = found["encoding"].lower().startswith(("cp12", "windows")) and _UTF8_WORD.search(data)
    if misread or "\ufffd" in text:
        before = (
            data[: misread.start()].decode("latin-1") if misread else text.partition("\ufffd")[0]
        )
        raise InputError(
            f"{path} mixes encodings, as line {before.count(chr(10)) + 1} shows. Type its accents "
            'again, and save it as a workbook or as "CSV UTF-8".'
        )
    return text
