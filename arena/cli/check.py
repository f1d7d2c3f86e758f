"""`arena check` tests an agent as a tournament would run it."""

from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli import options
from arena.text import printable

SEVERAL = (
    "{path} holds {number} entrants. To hand it in as one, call the main file agent.py, "
    "and leave out the agents that it does not use."
)


def check(
    path: Annotated[str, Argument(help="Your .py file, notebook, folder or zip.")],
    config: options.ConfigOption = None,
    trust: Annotated[
        bool, Option("--trust", help="No isolation, so that print and a debugger work.")
    ] = False,
    unconfined: options.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """Test an agent as a tournament would run it."""
    import sys
    from contextlib import redirect_stdout

    from arena.errors import InputError
    from arena.sandbox.sandbox import Sandbox

    with Sandbox() as sandbox, redirect_stdout(sys.stderr if as_json else sys.stdout):
        if not trust:
            sandbox.warm_up()  # it does its imports while we do ours
        from arena.config.load import config_or_default
        from arena.studies.check.run import check_in

        checked = config_or_default(config, unconfined)
        rules, entrants, results = checked.rules, checked.agents(path, trust), []
        if len(entrants) > 1:
            several = SEVERAL.format(path=path, number=len(entrants))
            if as_json:
                raise InputError(several)
            print(printable(several))
        for entrant in entrants:
            heading = f"Checking {entrant.name} in {rules.name} for {rules.game.players}."
            print(printable(heading), flush=True)
            results.append(check_in(checked, entrant, sandbox))
            if not as_json:
                print(results[-1])
    if as_json:
        options.print_json(results[0].as_dict())
    raise Exit(0 if all(result.passed for result in results) else 1)
