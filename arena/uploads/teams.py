"""Says who handed in each upload, and which students play together."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from arena.uploads.person import Decision, Person
from arena.uploads.roster_index import RosterIndex, letters, name_keys
from arena.uploads.submission import Submission


class Authors(NamedTuple):
    """Whose an upload is, as places in the roster."""

    students: list[int]
    sure: bool
    """Whether it is the work of all these students. If not, any of them may be its author."""
    unknown_group: str = ""
    """The name under which it was handed in, if that is neither its student's nor a known team."""
    stranger: bool = False
    """Whether its id shows that its author is nobody on the roster."""


class Team(NamedTuple):
    """The students who share one entry, and their uploads. Most teams have one member."""

    members: list[int]
    uploads: list[int]


def find_authors(
    codes: Sequence[Submission], roster: Sequence[Person], decisions: Mapping[int, Decision]
) -> list[Authors]:
    """Find each upload's students, by the roster's ids, names, files and groups."""
    index = RosterIndex(roster, [code.handed_in for code in codes])
    groups: dict[str, list[int]] = defaultdict(list)
    for number, student in enumerate(roster):
        team = decisions.get(number, Decision()).team or student.team_or_group
        groups[letters(team)] += [number] if letters(team) else []
    found, uploads_of = [], Counter(code.handed_in.group for code in codes)
    for code in codes:
        upload, (fits, sure) = code.handed_in, index.students(code)
        if upload.group and sure and len(fits) == 1 and _is_own_name(upload.group, roster[fits[0]]):
            found.append(Authors(fits, True))
        elif members := groups.get(letters(upload.group)):
            # A Moodle group's own number may equal a student's.
            uploader = fits if sure and not upload.author.id_is_internal else []
            found.append(Authors([*dict.fromkeys([*uploader, *members])], True))
        else:
            in_a_team = len(fits) > 1 or any(decisions.get(n, Decision()).team for n in fits)
            alone = uploads_of[upload.group] == 1
            unknown = sure and alone and not in_a_team and not roster[fits[0]].columns.get("file")
            stranger = not fits and index.knows_all_ids(upload.author)
            found.append(Authors(fits, sure, upload.group if unknown else "", stranger))
    return found


def find_teams(
    codes: Sequence[Submission],
    authors: Sequence[Authors],
    students: int,
    decisions: Mapping[int, Decision],
) -> list[Team]:
    """Join the students who share an upload, or a team in the overrides. Each is in one team."""
    sharing: dict[object, list[int]] = defaultdict(list)
    for number, decision in sorted(decisions.items()):
        if decision.team:
            sharing[letters(decision.team) or decision.team].append(number)
    sure = [(place, each.students) for place, each in enumerate(authors) if each.sure]
    for place, own in sure:
        upload = codes[place].handed_in  # some sites give each member a copy of the group's files
        files = codes[place].source_hash if upload.is_copy else upload.file
        sharing[(upload.group, files) if upload.group else place] += own
    teams = [Team([number], []) for number in range(students)]
    for first, *others in sharing.values():
        for other in others:
            if (joining := teams[other]) is not teams[first]:
                teams[first].members.extend(joining.members)
                for member in joining.members:
                    teams[member] = teams[first]
    for place, own in sure:
        teams[own[0]].uploads.append(place)
    return [*{id(team): team for team in teams}.values()]


def _is_own_name(shown: str, student: Person) -> bool:
    """Say whether a site's name for an upload is this student's, though perhaps a short form."""
    shown = letters(shown)
    words = [word for word in map(letters, student.name.replace(",", " ").split()) if len(word) > 2]
    return any(shown.startswith(word) or shown.endswith(word) for word in words) or any(
        SequenceMatcher(None, shown, key).ratio() >= 0.7 for key in name_keys(student)
    )
