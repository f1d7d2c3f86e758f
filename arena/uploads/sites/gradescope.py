"""Gradescope: a folder submission_250041001/ for each, and their authors in one YAML file."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from arena.errors import InputError
from arena.text import one_line
from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile

METADATA = PurePosixPath("submission_metadata.yml")
TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)")


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield each file with its author. Each member of a group is given the group's files."""
    if METADATA not in place.tree or not any(n.startswith("submission_") for n in place.folders):
        return
    known = _metadata(place)
    for name, folder in place.folders.items():
        facts = known.get(name)
        people = facts.get(":submitters") if isinstance(facts, dict) else None
        if not (isinstance(facts, dict) and isinstance(people, list)):
            continue
        authors = [_author(each) for each in people if isinstance(each, dict)]
        note = f"handed in by a group of {len(authors)}" if len(authors) > 1 else ""
        attempt, late = f"{facts.get(':created_at')} {name}", facts.get(":late") == "true"
        clock = TIME.match(attempt)
        time, group = " ".join(clock.groups()) if clock else "", name if len(authors) > 1 else ""
        for author in (each for each in authors if each.name):
            for path in folder.tree:
                yield ExportedFile(name / path, author, path, attempt, late, note, time, group)


def _author(facts: dict[str, Any]) -> Person:
    name, sid, email = (
        "" if (value := str(facts.get(key, "")).strip()) in ("~", "null") else value
        for key in (":name", ":sid", ":email")
    )
    return Person(name or sid or email, sid or email, (email,) if email else ())


def _metadata(place: UploadFolder) -> dict[str, Any]:
    """Read the YAML file with every value as text, so ids keep their zeros and no tag runs code."""
    import yaml

    try:
        text = place.tree[METADATA].data.decode("utf-8-sig", "replace")
        # Some exports have an end-of-document mark between two entries.
        text = re.sub(r"(?m)^\.\.\.[ \t\r]*$|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", "", text)
        known = yaml.load(text, yaml.BaseLoader)
        if not isinstance(known, dict):
            raise ValueError("it lists no submission")
    except (yaml.YAMLError, ValueError, RecursionError, OSError) as error:
        raise InputError(
            f"cannot read {place.label}/{METADATA} ({one_line(str(error), 120)}), which says whose "
            "each submission is. Export it again."
        ) from None
    return known
