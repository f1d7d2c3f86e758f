"""Brings a contest's teams, and the versions that the teacher picked, into line with its files."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.contest.store import Participant, Records
from arena.errors import InputError
from arena.text import count, listing, one_line
from arena.uploads.overrides import Override, decisions_by_student
from arena.uploads.person import Decision
from arena.uploads.roster_index import letters

USE = re.compile(r"(?i)(?:version|v)?\s*(\d{1,9})(?:\.0)?\s*(?::\s*(\w+))?")
NO_TEAM = ("", "defaultgroup", "nogroup")  # Moodle's words for a student who is in none


def decide(records: Records, overrides: Sequence[Override]) -> None:
    """Store the decisions. Only a change of team or version makes the last run out of date."""
    students = records.students()
    found = decisions_by_student(overrides, students)
    decisions = {students[place].number: decision for place, decision in found.items()}
    before = _what_plays(records)
    records.set("decisions", {number: each._asdict() for number, each in decisions.items()})
    records.set("teams", _teams(students, decisions))
    records.set("picked", _picked(records, students, overrides))
    if _what_plays(records) != before:
        records.changed()


def team_news(records: Records) -> list[str]:
    """Return a line that names each team's members, or none if there is no team."""
    names = {each.number: each.name for each in records.students()}
    teams = [" + ".join(names[number] for number in team) for team in records.get("teams", [])]
    return [f"Teams, whose members share their uploads: {listing(teams, 20)}."] if teams else []


def _what_plays(records: Records) -> object:
    decisions = records.decisions().items()
    words = {number: (each.team, each.use) for number, each in decisions if each.team or each.use}
    return words, records.get("teams", []), records.get("picked", {})


def _teams(students: list[Participant], decisions: Mapping[int, Decision]) -> list[list[int]]:
    """Return the members' numbers for each team of two or more."""
    teams = defaultdict(list)
    for student in students:
        # A Group may be a tutorial group, whose members must not see each other's code.
        team = decisions.get(student.number, Decision()).team or student.columns.get("team", "")
        if (key := letters(team) or team) not in NO_TEAM:
            teams[key].append(student.number)
    return [members for members in teams.values() if len(members) > 1]


def _picked(
    records: Records, students: list[Participant], overrides: Sequence[Override]
) -> dict[int, str]:
    """Return the class to play, or "" for the usual one, by the id of each picked version."""
    picked: dict[int, tuple[int, str]] = {}  # by the team's first member
    for line in (each for each in overrides if each.decision.use):
        (place,) = decisions_by_student([line], students)
        student, use = students[place], line.decision.use
        if not (parts := USE.fullmatch(use)):
            raise InputError(
                f"{line.place}: in a live contest, use must be a version, as in 3 or 3:MyAgent, "
                f"not {one_line(use, 60)!r}."
            )
        versions, number = records.versions(student.number), int(parts[1])
        if not 1 <= number <= len(versions):
            raise InputError(
                f"{line.place}: {student.name} has {count(len(versions), 'version')}, so there is "
                f"no version {number}. Pick one that the organiser's page lists."
            )
        choice = versions[number - 1].id, parts[2] or ""
        if picked.setdefault(records.team_of(student.number)[0], choice) != choice:
            raise InputError(
                f"{line.place}: an earlier line gives {student.name}'s team another use. "
                "Remove one."
            )
    return dict(picked.values())
