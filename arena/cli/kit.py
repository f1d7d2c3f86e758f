"""`arena kit` writes what students get."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.text import count, printable


def kit(
    config: Annotated[Path, Argument(help="The config that you will grade with.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to hand out.")] = Path("kit"),
) -> None:
    """Write what students get: a starter, a practice config and the rules."""
    from arena.config.load import Config
    from arena.course.kit import kit_files, write_kit

    checked = Config(config)
    write_kit(files := kit_files(checked), out)
    print(printable(f"Wrote {count(len(files), 'file')} to {out}. Hand out that folder."))
    if private := checked.practice().private_agents:
        print(f"It leaves out {count(private, 'private agent')}, so students will see no grade.")
