"""The `arena` command. Each module imports what it needs only when its command runs."""

import io
import sys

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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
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


def _fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
