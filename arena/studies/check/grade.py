"""Grades one agent as a run of the config would, without the class's files or its roster."""

from dataclasses import replace

from arena.config.load import Config
from arena.hosting.entrant import Entrant
from arena.ratings.grading import Scale
from arena.ratings.standings import rate
from arena.sandbox.temp_folder import temp_folder
from arena.store.database import FILE
from arena.store.read import open_stored
from arena.studies.check.result import CheckResult
from arena.tournament.runner import Tournament
from arena.tournament.workers import Workers


def with_grade(result: CheckResult, config: Config, entrant: Entrant) -> CheckResult:
    """Play the agent against the config's panel, and add its grade to `result`.

    If it fails there, the result gets that log too.
    """
    (entrants, options, course), name = config.lineup_for_one(entrant)
    tournament = Tournament(config.rules, config.setup, entrants, options, course, quiet=True)
    with temp_folder() as folder:
        with Workers(1) as workers:
            tournament.play(folder, workers)
        with open_stored(folder / FILE) as stored:
            ratings, own = rate(stored), next(e for e in stored.entrants if e.name == name)
            scale = Scale(course.scale, ratings.scale, stored.game["lowest"])
    standing = next((each for each in ratings.standings if each.agent == name), None)
    failed = not standing or standing.forfeits
    grade = scale.grade(standing.score) if standing else 0.0
    return replace(result, grade=grade, log=own.log if failed else "")
