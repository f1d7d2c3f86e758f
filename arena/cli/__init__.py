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

import typer

from arena.cli import check, init, listing, new, play, replay, report, run, solve
from arena.errors import InputError
from arena.text import printable

app = typer.Typer(
    help="An AI opponent and tournaments for Evens and Odds, Multiples and Even Minus Odd.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(run.run)
app.command()(init.init)
app.command("list")(listing.listing)
app.command()(new.new)
app.command()(check.check)
app.command()(solve.solve)
app.command()(play.play)
app.command()(replay.replay)
app.command()(report.report)


def main() -> None:
    if "numpy" not in sys.modules:
        # Our arrays are too small for its threads, which are slow to start and stop us forking.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(50_000)  # the imports alone would set off a hundred collections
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


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """SIGTERM, or a closed terminal, unwinds as Ctrl-C does, and so leaves nothing behind."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second must not interrupt the tidying
            raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    ours = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    ours *= threading.current_thread() is threading.main_thread()
    try:
        for number in ours:
            signal.signal(number, stop)
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
        if received:
            sys.exit(128 + received[0])


def _fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
