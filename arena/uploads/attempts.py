"""Chooses which of an author's attempts and files plays."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from arena.errors import InputError
from arena.text import listing, one_line
from arena.uploads.roster_index import path_and_folders, path_key
from arena.uploads.submission import Submission


def latest_that_works(code: Submission, fault_of: Callable[[Submission], str]) -> Submission:
    """Return the latest attempt in which `fault_of` finds nothing, or else the latest of all.

    Its notes say what was passed over and why, and its `earlier` has the attempts before it.
    """
    attempts, notes = code.attempts, list[str]()
    for number, attempt in enumerate(attempts):
        if not (fault := fault_of(attempt)):
            upload = attempt.handed_in._replace(notes=(*notes, *attempt.handed_in.notes))
            earlier = tuple(attempts[number + 1 :])
            return (
                replace(attempt, name=code.name, upload=upload, earlier=earlier) if notes else code
            )
        cause = one_line(fault, 200).removesuffix(".")
        notes.append(f"an earlier attempt plays, since {attempt.handed_in.file} fails: {cause}")
    return code


def as_one_upload(codes: Iterable[Submission]) -> Submission:
    """Join several dated uploads, such as a team's, into the latest with the rest as its attempts.

    Each attempt gets a note on the other uploads that it replaces.
    """
    uploads = [code.attempts for code in codes]
    noted = []
    for own in uploads:
        others = [other[0].handed_in for other in uploads if other is not own]
        for attempt in own:
            upload = attempt.handed_in
            if passed := [other.file for other in others if other.time < upload.time]:
                note = f"passed over the earlier {listing(passed)}"
                upload = upload._replace(notes=(*upload.notes, note))
            noted.append(replace(attempt, upload=upload))
    latest, *earlier = sorted(noted, key=lambda each: each.handed_in.time, reverse=True)
    return replace(latest, earlier=tuple(earlier))


def marked_late(code: Submission, due: str) -> Submission:
    """Mark each attempt as late that was handed in after `due`, a time as in `Upload.time`."""
    if not (due and code.upload):
        return code
    late = code.upload.late or code.upload.time > due
    return replace(
        code,
        upload=code.upload._replace(late=late),
        earlier=tuple(marked_late(each, due) for each in code.earlier),
        other_files=tuple(marked_late(each, due) for each in code.other_files),
    )


def chosen_by(use: str, code: Submission) -> Submission | None:
    """Return what the teacher's `use` picks from an upload, or None if nothing fits.

    It is a file, or an attempt's number from 1. ':Class' may follow, or 'Class' may stand alone.
    If several attempts have a file of that name, the older ones become the result's `earlier`.
    """
    wanted, colon, class_name = (part.strip() for part in use.rpartition(":"))
    if not (colon and class_name.isidentifier()):
        wanted, class_name = use, ""
    attempts = code.attempts
    choices = [each for attempt in attempts for each in (attempt, *attempt.other_files)]
    found = [each for each in choices if path_key(wanted) in _names_of(each)]
    number = re.fullmatch(r"(?i)(?:attempt ?)?(\d{1,4})(?:\.0)?", wanted)
    if not found and number and 1 <= int(number[1]) <= len(attempts):
        found = [attempts[-int(number[1])]]
    if not found and (not wanted or _defines(code, wanted)):
        found, class_name = attempts, class_name or wanted
    named = [replace(each, class_name=class_name or None) for each in found]
    return replace(named[0], earlier=tuple(named[1:])) if named else None


def unknown_use(use: str, student: str, codes: Sequence[Submission]) -> InputError:
    attempts = [attempt for code in codes for attempt in reversed(code.attempts)]
    files = {each.handed_in.file: "" for one in attempts for each in (one, *one.other_files)}
    has = f"Theirs are {listing(files, 10)}, oldest first." if files else "They have none."
    return InputError(
        f"the overrides give {student} use = {use!r}, which is no upload. {has} "
        "A file that came another way must be put into the export."
    )


def _names_of(code: Submission) -> set[str]:
    """Return what a teacher might call an attempt: its file in the export, or a part of that."""
    path = PurePosixPath(path_key(code.handed_in.file))
    whole = {*path_and_folders(code.handed_in.file), path.name, path_key(code.main)}
    whole.update(
        path.name[at + 1 :]
        for at, char in enumerate(path.name)
        if char == "_" and path.name[at - 1].isdigit()
    )
    return (whole | {path.stem, PurePosixPath(path_key(code.main)).stem}) - {"", "."}


def _defines(code: Submission, name: str) -> bool:
    pattern = rb"(?:class|def) +" + re.escape(name.encode(errors="replace")) + rb"\b"
    return name.isidentifier() and bool(re.search(pattern, code.files.get(code.main, b"")))
