"""Says whose each upload is, and lists the class: who plays, who cannot, and who is missing."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.text import listing
from arena.uploads.authors import tidy_name
from arena.uploads.person import Entry, Person
from arena.uploads.submission import Submission
from arena.uploads.submissions import IsStudent
from arena.uploads.upload import Upload

# Spellings of the letters that cannot be made plain by dropping an accent.
PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})


class Listed(NamedTuple):
    """An entry of the class, and the submission that stands for it unless it is missing."""

    entry: Entry
    code: Submission | None
    place: int | None
    """The index of `code` among the submissions that were given."""


def list_class(codes: Sequence[Submission], roster: Sequence[Person] | None) -> list[Listed]:
    """Match the submissions to the roster, if there is one, and list the whole class.

    Each submission is then named for its student. A submission without a student cannot play.
    """
    if roster is None:
        return [Listed(_entry(code), code, place) for place, code in enumerate(codes)]
    finder = _RosterIndex(roster, [_upload(code) for code in codes])
    handed, doubtful, strays = defaultdict(list), defaultdict(list), []
    for place, code in enumerate(codes):
        fits, sure = finder.students(code)
        if sure:
            handed[fits[0]].append(place)
            continue
        for index in fits:
            doubtful[index].append(_upload(code).file)
        stray = replace(code, problem=_whose(_upload(code), [roster[index] for index in fits]))
        strays.append(Listed(_entry(stray)._replace(enrolled=False), stray, place))
    listed = []
    for index, (student, name) in enumerate(zip(roster, entrant_names(roster), strict=True)):
        if not handed[index]:
            note = f"{listing(doubtful[index])} may be theirs" if doubtful[index] else ""
            if not note and (file := student.columns.get("file")):
                note = f"the roster names {file}, which is not there"
            listed.append(Listed(_of(student, Entry(name, note=note, missing=True)), None, None))
            continue
        first, *more = handed[index]
        code = replace(codes[first], name=name)
        if more:
            files = listing([_upload(codes[place]).file for place in handed[index]])
            problem = f"several uploads are theirs ({files}), with no dates. Keep only one."
            code = replace(code, problem=problem)
        listed.append(Listed(_of(student, _entry(code)), code, first))
    return listed + strays


def student_test(roster: Sequence[Person]) -> IsStudent:
    """Make a test of whether a file or folder is named for someone on the roster."""
    finder = _RosterIndex(roster, ())

    def is_student(file: str) -> bool:
        name = re.sub(r"(?i)\.(py|zip)$", "", file)
        return bool(finder.students(Submission(name, file))[0])

    return is_student


def entrant_names(roster: Sequence[Person]) -> list[str]:
    """Return each student's entrant name. Namesakes get their ids after their names."""
    names = [tidy_name(student.name) for student in roster]
    namesakes = Counter(names)
    return [
        name + f" ({tidy_name(student.id)[:17]})" * (namesakes[name] > 1)
        for student, name in zip(roster, names, strict=True)
    ]


def _upload(code: Submission) -> Upload:
    return code.upload or Upload(Person(code.name), code.label)


def _entry(code: Submission) -> Entry:
    author, file, late, notes = _upload(code)
    return Entry(
        code.name, Person(author.name, author.id), file, late, "; ".join(notes), code.problem
    )


def _of(student: Person, entry: Entry) -> Entry:
    """Return the entry with the roster's student as its person, keeping the course site's id."""
    site_id = {"site id": entry.person.id} if entry.person.id else {}
    return entry._replace(person=replace(student, columns={**student.columns, **site_id}))


def _whose(upload: Upload, fits: Sequence[Person]) -> str:
    """Return the message for an upload that fits no student, or several."""
    people = listing([f"{each.name} ({each.id})" if each.id else each.name for each in fits])
    if len(fits) > 1:
        return f"{upload.file} fits several students: {people}. Put it in the roster's file column."
    near = f" {people} comes close, but has another id or file." if fits else ""
    return (
        f"{upload.file} fits nobody on the roster.{near} "
        "Add its author, or put it in the roster's file column."
    )


class _RosterIndex:
    """Looks an upload up by the roster's file column, by id and by name."""

    def __init__(self, roster: Sequence[Person], uploads: Sequence[Upload]) -> None:
        self._roster = roster
        self._by_file, self._by_id, self._by_name = (defaultdict(set) for _ in range(3))
        for index, student in enumerate(roster):
            if file := student.columns.get("file"):
                self._by_file[_path_key(file)].add(index)
            for key in _id_keys(student.ids):
                self._by_id[key].add(index)
            for key in _name_keys(student):
                self._by_name[key].add(index)
        found = [(up.author, *self._look_up(up.author)) for up in uploads if up.author.id]
        # A site's own counter may equal a student's number by chance.
        agreeing = sum(bool(numbered & named) for _, numbered, named in found)
        self._has_site_ids = agreeing > len(found) / 2 or any(
            numbered and not author.id_is_internal for author, numbered, _ in found
        )

    def students(self, code: Submission) -> tuple[list[int], bool]:
        """Return the roster indices of the possible authors, and whether the first is certain."""
        author, file, *_ = _upload(code)
        path = PurePosixPath(_path_key(file))
        ways = {str(path), *map(str, path.parents), _path_key(code.label), _path_key(code.name)}
        if filed := {index for way in ways for index in self._by_file.get(way, ())}:
            return sorted(filed), len(filed) == 1
        numbered, named = self._look_up(author)
        if author.id and self._has_site_ids and not numbered:
            # A namesake who is not on the roster must not take a student's place.
            sure = len(named) == 1 and not self._roster[min(named)].ids
            return sorted(named), sure
        if author.id_is_internal and not self._has_site_ids:
            numbered = (numbered & named) | self._with_id(author.other_ids)
        fits = sorted(numbered & named or numbered | named)
        return fits, len(fits) == 1 and not self._roster[fits[0]].columns.get("file")

    def _look_up(self, author: Person) -> tuple[set[int], set[int]]:
        """Return the roster indices that match the author by id, and those that match by name.

        A file's name may be an id, a name, or the assignment's name and then a GitHub username.
        """
        ids = (author.id or author.name, *author.other_ids)
        names = (author.name, *ids)
        named = {index for name in names for index in self._by_name.get(_letters(name), ())}
        return self._with_id(ids), named

    def _with_id(self, ids: Iterable[str]) -> set[int]:
        return {index for each in ids for index in self._by_id.get(_id_key(each), ())}


def _path_key(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/").strip("./ ")


def _id_key(text: str) -> str:
    """Normalise an id's case and leading zeros, which a spreadsheet drops from a number."""
    number = re.fullmatch(r"0*(\d+)", text)
    return number[1] if number else text.casefold()


def _id_keys(ids: Iterable[str]) -> set[str]:
    return {_id_key(way) for each in ids for way in (each, each.partition("@")[0])}


def _name_keys(student: Person) -> set[str]:
    """Return the student's name in each rotation of its words, as letters and digits only.

    Sites put the family name first or last, and Canvas runs the words together.
    """
    names = [student.name, student.columns.get("identifier", "")]
    words = [re.split(r"[\s,]+", name) for name in names]
    turned = ["".join(each[n:] + each[:n]) for each in words for n in range(len(each))]
    return {*map(_letters, turned)} - {""}


def _letters(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold().translate(PLAIN))
    return "".join(filter(str.isalnum, plain))
