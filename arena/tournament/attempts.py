"""Lets each student's latest attempt that passes a trial play for them."""

from dataclasses import replace

from arena.config.attempts import with_attempts
from arena.config.load import Lineup
from arena.hosting.entrant import Entrant, Submission
from arena.matches.setup import MatchSetup
from arena.tournament.admission import trials
from arena.tournament.workers import Workers
from arena.uploads.attempts import latest_that_works

EXCLUDED = "Excluded: "


def with_working_attempts(lineup: Lineup, setup: MatchSetup, workers: Workers) -> Lineup:
    """Try out the attempts of those who have several, from the latest, and keep the first to pass.

    If none passes, one that only forfeits goes before one that is excluded.
    """
    several = {e.name: e for e in lineup.entrants if getattr(e.code, "earlier", ())}
    if not several:
        return lineup
    workers.get_ready(submissions=True)
    setup = setup.prepared_for(lineup.entrants)
    untried = {name: _code(entrant).attempts for name, entrant in several.items()}
    faults: dict[tuple[str, str], str] = {}
    while untried:
        trying = {name: attempts.pop(0) for name, attempts in untried.items()}
        entered = {
            name: replace(several[name], code=code, source_hash=code.source_hash)
            for name, code in trying.items()
        }
        for name, report in trials(entered, setup, workers):
            faults[name, trying[name].source_hash] = report.logs.get(name, "").partition("\n")[0]
            if name not in report.logs or not untried[name]:
                del untried[name]

    def choose(name: str) -> Submission:
        own = {digest: fault for (whose, digest), fault in faults.items() if whose == name}
        if all(own.values()):
            own = {digest: fault * fault.startswith(EXCLUDED) for digest, fault in own.items()}
        code = _code(several[name])
        return latest_that_works(code, lambda each: own[each.source_hash].removeprefix(EXCLUDED))

    entrants, entries = with_attempts(
        lineup.entrants, lineup.course.entries, {name: choose(name) for name in several}
    )
    return lineup._replace(entrants=entrants, course=lineup.course._replace(entries=entries))


def _code(entrant: Entrant) -> Submission:
    assert isinstance(entrant.code, Submission)
    return entrant.code
