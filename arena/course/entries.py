"""Lists whose file would play, before any code runs."""

from pathlib import Path

from arena.config.entrants import enter_all
from arena.config.load import Config
from arena.config.origin import Origin
from arena.uploads.person import Entry
from arena.uploads.roster import read_roster


def list_entries(path: Path, roster: Path | None) -> list[Entry]:
    """List the entries of a folder, a zip or a config, without running their code."""
    if path.suffix.lower() == ".toml":
        return [*Config(path, roster=roster and str(roster.absolute())).lineup().course.entries]
    return enter_all([], Origin(), [path], False, read_roster(roster) if roster else None).entries
