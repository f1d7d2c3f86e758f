"""Turns a table's bytes into text, and refuses where names would come out garbled."""

import re
from pathlib import Path

from arena.errors import InputError
from arena.text import one_line

# Unicode, and the code pages in which Excel saves "CSV". With more of them, detection would
# sometimes mistake a common encoding for a rare one: a list of names gives little to go by.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "big5", "cp932", "cp949"),
)
MEND = 'Save it as a workbook or as "CSV UTF-8", and check the names.'
_ACCENTED = "[\xc0-\u021b\u1e00-\u1eff]"
# A code page's bytes hardly ever spell this in UTF-8.
_UTF8_WORD = re.compile(
    f"[A-Za-z]{_ACCENTED}|{_ACCENTED}[A-Za-z]|[\u0370-\u06ff]{{4}}|[\u0800-\ud7ff]{{2}}"
)
# The letters beyond ASCII that one name may hold together, language by language.
ALPHABETS = (
    *("àâæçéèêëîïôœùûüÿº", "áéíóúüñªº", "àáâãçéêíóôõú", "àèéìíòóùúïüç", "äöüßéë", "åäöé", "æøåéóò"),
    *("áðéíóúýþæö", "äöõüšž", "ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíľňóôšťúýž", "čćđšž"),
    *("áéíóöőúüű", "ăâîşţ", "âçğ\u0131îöşûü\u0307"),
)
_OTHER_ALPHABET = re.compile("[\u0370-\uffff]{2,}|(?<![a-z])[\u0370-\uffff](?![a-z])")
# A wrong code page puts signs into words, and turns Søren, Hélène and Muñoz into what nobody says.
_SIGN = "[\xa1-\xa9\xac\xaf\xb1\xb6\xb8\xbc-\xbf\u02c6-\u02dd\u201a\u2021\u2030\u2039\u203a]"
_CONSONANT = "(?i:[b-df-hj-np-tv-xz])"
_GARBLED = re.compile(
    f"\ufffd|[A-Za-z]{_SIGN}|[£¥¯¼\u201a][a-z]|[a-z][\u2018ŠŽŒŸ]|[a-z][\u2013\u2014][a-z]{{1,2}}\\b"
    f"|{_CONSONANT}[čřć]{_CONSONANT}|ń[aeiou]|ă[eo]|őe"
)


def decode(data: bytes, path: Path) -> str:
    """Return the text. A few names often mislead chardet, so its guesses are checked."""
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=ENCODINGS
    )
    if not (encodings := [each["encoding"].lower() for each in guesses if each["encoding"]]):
        raise InputError(f"{path} is neither text nor a workbook. Save it as CSV.")
    texts = [data.decode(each, "replace").lstrip("\ufeff") for each in encodings]
    if encodings[0].startswith(("utf-16", "utf-32")):
        return texts[0]
    if _is_utf8(data, path):
        return data.decode().lstrip("\ufeff")
    sound = [text for text in dict.fromkeys(texts) if _is_sound(text)]
    # Chardet tells alphabets apart well, but not two spellings in Latin letters.
    latin = [text for text in sound if re.search(f"[A-Za-z]{_ACCENTED}|{_ACCENTED}[a-z]", text)]
    if sound and len(latin) < 2:
        return (latin or sound)[0]
    versions = zip(*(text.split("\n") for text in latin or texts[:1]), strict=False)
    number, lines = next(
        (number, dict.fromkeys(lines))
        for number, lines in enumerate(versions, 1)
        if (len({*lines}) > 1 if latin else not _is_sound(lines[0]))
    )
    shown = " or ".join(repr(one_line(line, 60)) for line in lines)
    raise InputError(f"{path} has no certain encoding: line {number} reads {shown}. {MEND}")


def _is_sound(text: str) -> bool:
    """Say whether each word could be from some language."""
    latin = _OTHER_ALPHABET.sub(" ", text)
    words = {word.lower() for word in re.findall(r"[^\W\d_]+", latin) if not word.isascii()}
    return not _GARBLED.search(text) and all(
        any(all(each.isascii() or each in letters for each in word) for letters in ALPHABETS)
        for word in words
    )


def _is_utf8(data: bytes, path: Path) -> bool:
    """Say whether all is UTF-8. Refuse if only a part is, as when two lists were joined."""
    lines = data.decode("utf-8", "surrogateescape").splitlines()
    cells = [
        (number, cell, bool(re.search("[\udc80-\udcff]", cell)))
        for number, line in enumerate(lines, 1)
        if not line.isascii()
        for cell in re.split(r"[,;\t:]", line)
    ]
    good = [number for number, cell, broken in cells if not broken and _UTF8_WORD.search(cell)]
    bad = [number for number, _, broken in cells if broken]
    if good and bad:
        raise InputError(
            f"{path} mixes encodings: line {good[0]} has UTF-8, and line {bad[0]} has another. "
            f"Type the accents of such lines again. {MEND}"
        )
    return not bad
