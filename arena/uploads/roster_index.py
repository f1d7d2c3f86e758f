"""Finds the student on a roster whom an upload, or a line of the overrides, means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from arena.uploads.person import Person
from arena.uploads.submission import Submission
from arena.uploads.upload import Upload

# Spellings of the letters that cannot be made plain by dropping an accent.
PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})


class RosterIndex:
    """Looks an upload up by the roster's file column, by id and by name."""

    def __init__(self, roster: Sequence[Person], uploads: Sequence[Upload]) -> None:
        self._roster = roster
        self._by_file, self._by_id, self._by_name = (defaultdict(set) for _ in range(3))
        for index, student in enumerate(roster):
            if file := student.columns.get("file"):
                self._by_file[path_key(file)].add(index)
            for key in _id_keys(
                filter(None, [*student.ids, student.id, student.columns.get("site id")])
            ):
                self._by_id[key].add(index)
            for key in name_keys(student):
                self._by_name[key].add(index)
        found = [(up.author, *self._look_up(up.author)) for up in uploads if up.author.id]
        # A site's own counter may equal a student's number by chance.
        agreeing = sum(bool(numbered & named) for _, numbered, named in found)
        self._has_site_ids = agreeing > len(found) / 2 or any(
            numbered and not author.id_is_internal for author, numbered, _ in found
        )

    def students(self, code: Submission) -> tuple[list[int], bool]:
        """Return the roster indices of the possible authors, and whether they are certain."""
        author, ways = code.handed_in.author, {path_key(code.label), path_key(code.name)}
        for attempt in (code, *code.earlier):
            ways |= path_and_folders(attempt.handed_in.file)
        if filed := {index for way in ways for index in self._by_file.get(way, ())}:
            return sorted(filed), True  # several students who name one file are a team
        numbered, named = self._look_up(author)
        if author.id and self._has_site_ids and not numbered:
            # A namesake who is not on the roster must not take a student's place.
            sure = len(named) == 1 and not self._roster[min(named)].ids
            return sorted(named), sure
        if author.id_is_internal and not self._has_site_ids:
            numbered = (numbered & named) | self._with_id(author.other_ids)
        fits = sorted(numbered & named or numbered | named)
        return fits, len(fits) == 1 and not self._roster[fits[0]].columns.get("file")

    def knows_all_ids(self, author: Person) -> bool:
        """Say whether this author, if a student, would have been found by their id."""
        return bool(author.id) and self._has_site_ids and all(each.ids for each in self._roster)

    def meant_by(self, typed: Person) -> list[int]:
        """Return the students that a typed id or name fits. If both are given, both count."""
        by_name = self._look_up(Person(typed.name))[1] if typed.name else set()
        by_id = self._with_id(typed.other_ids or [typed.name])
        if typed.other_ids and not by_id:
            return []
        return sorted(by_id & by_name or by_id | by_name)

    def _look_up(self, author: Person) -> tuple[set[int], set[int]]:
        """Return the roster indices that match the author by id, and those that match by name.

        A file's name may be an id, a name, or the assignment's name and then a GitHub username.
        """
        ids = (author.id or author.name, *author.other_ids)
        names = (author.name, *ids)
        named = {index for name in names for index in self._by_name.get(letters(name), ())}
        return self._with_id(ids), named

    def _with_id(self, ids: Iterable[str]) -> set[int]:
        return {index for each in ids for index in self._by_id.get(_id_key(each), ())}


def path_key(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/").strip("./ ")


def path_and_folders(file: str) -> set[str]:
    """Return the `path_key` of a file, and that of each folder that it is in."""
    path = PurePosixPath(path_key(file))
    return {str(path), *map(str, path.parents[:-1])}


def _id_key(text: str) -> str:
    """Normalise an id's case and leading zeros, which a spreadsheet drops from a number."""
    number = re.fullmatch(r"0*(\d+)", text)
    return number[1] if number else text.casefold()


def _id_keys(ids: Iterable[str]) -> set[str]:
    return {_id_key(way) for each in ids for way in (each, each.partition("@")[0])}


def name_keys(student: Person) -> set[str]:
    """Return the student's name in each rotation of its words, as letters and digits only.

    Sites put the family name first or last, and Canvas runs the words together.
    """
    names = [student.name, student.columns.get("identifier", "")]
    words = [re.split(r"[\s,]+", name) for name in names]
    turned = ["".join(each[n:] + each[:n]) for each in words for n in range(len(each))]
    return {*map(letters, turned)} - {""}


def letters(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold().translate(PLAIN))
    return "".join(filter(str.isalnum, plain))
