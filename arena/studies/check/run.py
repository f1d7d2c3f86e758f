"""`arena.check` tests an agent's file or notebook, or a class that is passed in."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from arena.config.load import Config, config_or_default
from arena.config.settings import ConfigSource
from arena.hosting.entrant import Entrant, Submission
from arena.hosting.pickled_agent import FILE, copied
from arena.sandbox.sandbox import Sandbox
from arena.studies.check.result import CheckResult
from arena.studies.check.trial import OPPONENTS, check_entrant
from arena.uploads.notebook import is_notebook


def check(
    agent: Any, config: ConfigSource | None = None, *, trust: bool = False, unconfined: bool = False
) -> CheckResult:
    """Test an agent as a tournament would run it: isolated, and under the config's limits.

    `agent` is a path, a class or a function. To test what you will hand in, give its path.
    """
    checked = config_or_default(config, unconfined)
    entrant = checked.agent(copied(agent, isolated=not trust, quiet=False, always=True), trust)
    with Sandbox() as sandbox:
        return check_in(checked, entrant, sandbox)


def check_in(config: Config, entrant: Entrant, sandbox: Sandbox) -> CheckResult:
    """Check an entrant in a config's game, and grade it if the config has a scale."""
    opponents = config.sparring_partners(OPPONENTS)
    setup = config.setup.prepared_for([*opponents, entrant])
    result = check_entrant(entrant, opponents, setup, sandbox)
    tested, about = _what_is_tested(entrant)
    result = replace(result, tested=tested, about=about, advice=_folder_advice(entrant, result.log))
    if result.passed and config.has_scale:
        from arena.studies.check.grade import with_grade  # it imports the whole tournament

        return with_grade(result, config, entrant)
    return result


def _what_is_tested(entrant: Entrant) -> tuple[str, str]:
    """Return a word for what is tested, and a sentence if its author might take it for more."""
    if not isinstance(code := entrant.code, Submission):
        return "house agent" if entrant.house else "class", ""
    if code.main == FILE:
        return "class", (
            f"Tested {entrant.name} as it is in this session, and not the notebook or file that "
            "you will hand in, which may still fail. To test that, save it and give its path, as "
            'in arena.check("bot.ipynb").'
        )
    if is_notebook(code.main):
        name = PurePosixPath(code.main).name
        return "notebook", f"Tested the notebook {name} as it was last saved, from top to bottom."
    return "file", ""


def _folder_advice(entrant: Entrant, log: str) -> str:
    """Advise checking the whole folder if a lone file could not find a data file."""
    path = entrant.path
    if "FileNotFoundError" not in log or not path or not path.is_file() or path.suffix == ".zip":
        return ""
    folder = PurePosixPath(entrant.use.replace("\\", "/")).parent
    return f"One file brings no data files. To check its folder, run: arena check {folder}"
