"""What a live contest's server needs to know of its config."""

from pathlib import Path
from typing import NamedTuple

from arena.config.contest import ContestTerms
from arena.config.load import Config
from arena.config.settings import moment
from arena.course.kit import kit_files
from arena.hosting.entrant import Submission
from arena.report.match_text import rules_in_full
from arena.sandbox.limits import Limits
from arena.tournament.runner import Tournament
from arena.uploads.person import Entry


class ContestInfo(NamedTuple):
    """The terms, and what students are told of the game."""

    config: Path
    terms: ContestTerms
    rules: str
    rounds: int
    limits: Limits
    kit: dict[str, bytes]
    """The files of the students' kit."""
    others: list[str]
    """The config's own entrants that come from a folder or zip."""


def read_contest_info(path: Path) -> ContestInfo:
    """Read a contest's config, and raise now for any mistake that would stop the ladder."""
    config = Config(path)
    terms, setup, rules = config.contest(), config.setup, config.rules
    anyone = Submission("", "")
    names = [student.name for student in terms.roster] or ["a student"]
    entrants, options, course = config.live_lineup([(Entry(name), anyone) for name in names])
    if options.challengers:
        Tournament(rules, setup, entrants, options, course, quiet=True)
    else:  # the seats may yet be filled by students who are added, so only the params are checked
        setup.prepared_for(entrants)
    students = {entry.name for entry in course.entries}
    others = [e.name for e in entrants if e.isolated and not e.place and e.name not in students]
    described = rules_in_full(
        setup.conditions.described(rules.game.describe()), setup.conditions.opening
    )
    return ContestInfo(
        path.resolve(), terms, described, setup.rounds, setup.limits, kit_files(config), others
    )


def read_moment(text: str) -> float:
    """Parse a time written like a config's deadline, into seconds since 1970."""
    return moment(text).timestamp()
