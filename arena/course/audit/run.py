"""`audit`: a look for rings and copies in a finished tournament."""

import os
from pathlib import Path

from arena.course.audit.findings import audit_store
from arena.course.audit.result import AuditResult
from arena.report.disk import write_whole
from arena.report.results import Results
from arena.store.folder import AUDIT
from arena.store.read import find_store, open_stored
from arena.tournament.progress import Remarks
from arena.tournament.workers import Workers


def audit(
    results: Results | str | os.PathLike[str],
    *,
    jobs: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> AuditResult:
    """Flags entries that collude or copy. It writes a private audit.html beside the results."""
    if isinstance(results, Results):
        store, folder = results._open(), results.folder
    else:
        path = find_store(Path(results))
        store, folder = open_stored(path), path.parent
    with store as stored, Workers(jobs) as workers:
        found = audit_store(stored, trust, unconfined, workers, Remarks(quiet))
    return AuditResult(found, folder and folder / AUDIT)


def audit_page(results: Path, page: Path) -> str:
    """For a live contest, whose runs do not last: copies audit.html to `page`, and sums it up."""
    found = audit(results, quiet=True)
    write_whole(page, (results / AUDIT).read_text("utf-8"), private=True)
    return str(found).partition("\n")[0]
