"""The `arena` command. Each module imports what it needs only when its command runs."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import arena
from arena.cli import (
    audit,
    check,
    compare,
    entries,
    evolve,
    exploit,
    grades,
    init,
    kit,
    listing,
    match,
    new,
    play,
    replay,
    report,
    run,
    serve,
    solve,
    submit,
)
from arena.errors import InputError
from arena.text import printable

GROUPS: dict[str, dict[str, Any]] = {
    "Play": {"play": play.play},
    "Write an agent": {
        "new": new.new,
        "check": check.check,
        "match": match.match,
        "compare": compare.compare,
        "exploit": exploit.exploit,
        "submit": submit.submit,
    },
    "Run a tournament": {
        "init": init.init,
        "run": run.run,
        "replay": replay.replay,
        "report": report.report,
        "evolve": evolve.evolve,
    },
    "Teach a class": {
        "kit": kit.kit,
        "entries": entries.entries,
        "audit": audit.audit,
        "grades": grades.grades,
        "serve": serve.serve,
    },
    "Look things up": {"list": listing.listing, "solve": solve.solve},
}


class _ByHeading(TyperGroup):
    """Lists the commands under their headings, which typer does only in its slow, boxed style."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        listed: list[Any] = [*self.commands.values()]
        for heading, commands in groupby(listed, lambda each: each.rich_help_panel):
            with formatter.section(heading):
                formatter.write_dl([(f"{c.name:7}", c.get_short_help_str(80)) for c in commands])


app = typer.Typer(
    cls=_ByHeading,
    help="An AI opponent and tournaments for Evens and Odds, Multiples and Even Minus Odd.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {arena.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Take the options that come before a command."""


for heading, commands in GROUPS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=heading)(command)


def main() -> None:
    if "numpy" not in sys.modules:
        # Our arrays are too small for its threads, which are slow to start and stop us forking.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(300_000)  # the imports alone would set off a hundred collections
        atexit.register(gc.freeze)  # and none is needed at the end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with _tidy_termination():
            app(prog_name="arena")
    except KeyboardInterrupt:
        sys.exit(130)
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        _fail(
            f"{place}{error.strerror or error}. Check the path, permissions and free space, "
            "and that no other program has the file open. Then run the same command."
        )


class _Stopped(KeyboardInterrupt):
    """A signal asked the command to stop.

    If a plain KeyboardInterrupt passes through `exec`, as it may during any import, Python ends by
    the signal in place of our exit status, even though it was caught. A subclass is spared that.
    """


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """Make Ctrl-C, SIGTERM and a closed terminal all unwind, so that nothing is left behind."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        if number == signal.SIGINT:
            raise _Stopped
        received.append(number)
        if len(received) == 1:  # a second signal must not interrupt the tidying
            raise _Stopped

    names = ("SIGINT", "SIGTERM", "SIGHUP") * (
        threading.current_thread() is threading.main_thread()
    )
    before = {n: signal.getsignal(n) for n in signal.Signals if n.name in names}
    # A signal that is ignored, as under nohup, stays ignored.
    ours = [n for n in before if before[n] in (signal.SIG_DFL, signal.default_int_handler)]
    try:
        for number in ours:
            signal.signal(number, stop)
        yield
    finally:
        for number in ours:
            signal.signal(number, before[number])
        if received:
            sys.exit(128 + received[0])


def _fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
