"""Reads and checks a live contest's uploads. None of this runs in the server's process."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from arena.config.load import Config
from arena.contest.store import FAILED, PASSED, ContestStore, Version
from arena.hosting.entrant import Entrant, Submission
from arena.matches.setup import MatchSetup
from arena.sandbox.sandbox import Sandbox
from arena.studies.check.trial import OPPONENTS, check_entrant
from arena.uploads.given import normalised, with_given
from arena.uploads.submissions import one_upload
from arena.uploads.trees import File


def read_version(store: ContestStore, version: Version, given: Mapping[str, bytes]) -> Submission:
    """Read an upload's own files. A given agent among them gives way to the student's."""
    with store.reading() as records:
        data = records.data(version.id)
    tree = {PurePosixPath(version.file): File(len(data), lambda: data)}
    code = one_upload(tree, "the upload", version.main, normalised(given))
    return replace(code, class_name=version.class_name or code.class_name)


def check_version(config: Path, store: Path, version: Version, scratch: Path) -> tuple[str, str]:
    """Check an upload, and return its status and the verdict for its author.

    A fault of the machine raises OSError.
    """
    setup, opponents, sandbox, given = _checker(config, scratch)
    code = read_version(ContestStore(store), version, given)
    if code.problem:
        return FAILED, f"Failed: {code.problem}"
    whole = with_given(code, given)
    entrant = Entrant("your agent", version.file, {}, whole, whole.source_hash, isolated=True)
    result = check_entrant(entrant, opponents, setup, sandbox)
    notes = [f"Note: {note}." for note in (code.upload.notes if code.upload else ())]
    notes += [f"The agent's file is {code.main}."] * (len(code.files) > 1)
    verdict = "\n".join([*notes, *result.lines()]).strip()
    return PASSED if result.passed else FAILED, verdict


@cache
def _checker(
    config: Path, scratch: Path
) -> tuple[MatchSetup, list[Entrant], Sandbox, dict[str, bytes]]:
    """Return the set-up, opponents, sandbox and given files for checks.

    They are kept for the life of this process, with which the sandbox's own processes end.
    """
    checked = Config(config)
    opponents = checked.sparring_partners(OPPONENTS)
    return checked.setup.prepared_for(opponents), opponents, Sandbox(str(scratch)), checked.given
