"""`arena entries` shows whose file would play, before anything runs."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arena.cli import options
from arena.text import printable

STATUSES = ("ready", "excluded", "missing")


def entries(
    path: Annotated[
        Path, Argument(help="A course site's export, as a folder or zip; or a config.")
    ],
    roster: Annotated[
        Path | None, Option(metavar="CSV", help="A gradebook, or the columns id and name.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show whose file would play, and who is missing."""
    from arena.course.entries import list_entries
    from arena.report import terminal

    found: list[dict[str, Any]] = [
        {
            "name": each.name,
            "id": each.person.id or None,
            "file": each.file or None,
            "late": each.late,
            "note": " Also: ".join(filter(None, [each.problem, each.note])),
            "status": "missing" if each.missing else "excluded" if each.problem else "ready",
        }
        for each in list_entries(path, roster)
    ]
    if as_json:
        return options.print_json(found)
    rows = [
        [each["name"], each["id"] or "", each["status"], "late" * each["late"], each["file"] or ""]
        for each in found
    ]
    times = Counter(each["status"] for each in found)
    parts = [
        terminal.table(["name", "id", "status", "", "file"], rows, left=range(5)),
        "\n".join(f"{each['name']}: {each['note']}" for each in found if each["note"]),
        ", ".join(f"{times[status]:,} {status}" for status in STATUSES)
        + ". No code was run, so one that is ready may still fail.",
    ]
    return print(printable("\n\n".join(filter(None, parts))))
