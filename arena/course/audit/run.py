"""`audit`: a look for rings and copies in a finished tournament."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena.console import Console
from arena.course.audit.findings import audit_store
from arena.course.audit.result import AuditResult
from arena.report.results import Results, open_results
from arena.store.read import find_store
from arena.tournament.workers import Workers


def audit(
    results: Results | str | os.PathLike[str],
    *,
    against: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    jobs: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> AuditResult:
    """Flag entries that collude or copy, and write a private audit.html beside the results.

    The code at the paths in `against`, such as an earlier year's, is compared and never runs.
    """
    paths = [Path(against)] if isinstance(against, str | os.PathLike) else [*map(Path, against)]
    with open_results(results) as stored, Workers(jobs) as workers:
        found = audit_store(stored, paths, trust, unconfined, workers, Console(quiet))
    folder = results.folder if isinstance(results, Results) else find_store(Path(results)).parent
    return AuditResult(found, folder)
