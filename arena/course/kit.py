"""The kit: all that a student needs to write an agent and to see its grade."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import tomli_w

from arena.config.load import Config
from arena.config.practice import GIVEN, Practice
from arena.errors import InputError
from arena.report.config_export import without_nulls
from arena.report.match_text import rules_in_full
from arena.text import count
from arena.uploads.place import MAX_SUBMISSION_FILES, MAX_SUBMISSION_MB
from arena.uploads.starter import starter_code, starter_notebook

PRACTICE, AGENT, NOTEBOOK, README = "practice.toml", "agent.py", "agent.ipynb", "README.md"
START = f"""## Start

Install Arena, and change `act` in `{AGENT}`, or work in `{NOTEBOOK}`. Then, in this folder:

```
arena check {AGENT} --config {PRACTICE}
arena run {PRACTICE} --agent {AGENT}
```

The first tests your agent as the course will run it. The second writes a report on its matches.
Hand in only your agent's file, with any helpers and data of your own."""


def kit_files(config: Config) -> dict[str, bytes]:
    """Return the kit's files by their paths.

    The given files are in it twice: beside the agent, where an editor and a notebook find them,
    and in a folder that the practice config names, so that they join the agent as in a real run.
    """
    practice, given = config.practice(), config.given
    starters = {
        AGENT: starter_code("MyAgent").encode(),
        NOTEBOOK: starter_notebook("MyAgent", NOTEBOOK, PRACTICE, config.rules.game.players),
    }
    files = starters | given | {f"{GIVEN}/{name}": data for name, data in given.items()}
    for source in config.setup.game.sources:
        if files.setdefault(name := Path(source.filename).name, source.text) != source.text:
            raise InputError(f"the kit would hold two files called {name}. Rename the game's.")
    files[PRACTICE] = tomli_w.dumps(without_nulls(practice.table)).encode()
    files[README] = _readme(config, practice).encode()
    return files


def write_kit(files: Mapping[str, bytes], folder: Path) -> None:
    """Write the kit into a folder that holds nothing else, since all of it will be handed out."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        hidden = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if path.is_dir() or (hidden and name.as_posix() not in files):
            continue
        if name.as_posix() not in files or path.read_bytes() != files[name.as_posix()]:
            raise InputError(
                f"{path} is not part of this kit, so nothing was written. Remove {folder} if it "
                "is an earlier kit, or choose another --out."
            )
    for file, data in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(data)


def zip_kit(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _readme(config: Config, practice: Practice) -> str:
    setup = config.setup
    rules = setup.conditions.described(config.rules.game.describe())
    up_to = "up to " * bool(setup.conditions.end_chance)
    parts = [f"# {config.title or 'Your agent'}", START]
    if config.given:
        parts.append(
            f"The files in `{GIVEN}/` are put beside your agent when it plays, so you can import "
            "or open them. If you change your copy of one, hand that in too."
        )
    parts += [
        "## Rules",
        rules_in_full(rules, setup.conditions.opening),
        f"A match has {up_to}{count(setup.rounds, 'round')}.",
        "## Limits",
        "An agent that breaks one is excluded.",
        "\n".join(f"- {line}" for line in _limits(config)),
        "## Grading",
        *_grading(practice),
    ]
    return "\n\n".join(parts) + "\n"


def _limits(config: Config) -> list[str]:
    limits, (house_imports, packages) = config.setup.limits, config.setup.imports
    others = [f"the `packages` in `{PRACTICE}`"] if packages is None else packages
    names = ", ".join(["Python's standard library", "Arena", "numpy", "scipy", *others])
    return [
        f"{limits.move_ms:g} ms a move on average, and {limits.hang_s:g} s for any one call.",
        f"{limits.memory_mb:,} MB of memory, shared by up to 512 of your matches.",
        f"{MAX_SUBMISSION_MB} MB and {MAX_SUBMISSION_FILES:,} files in what you hand in.",
        "No network, no other process, and only your own files.",
        f"You may import only: {names}.",
        *["You may not import or read the house agents, `arena_agents`."] * (not house_imports),
    ]


def _grading(practice: Practice) -> list[str]:
    real, grades = practice.real, practice.real.grades
    lines = [
        "You play a panel of the teacher's agents, and never another student."
        if real.challengers
        else f"You play the other students too, who are not in `{PRACTICE}`."
    ]
    if practice.private_agents:
        lines.append(
            f"`{PRACTICE}` lacks {count(practice.private_agents, 'private agent')} that you will "
            "meet, so your practice score is only a guide, and `arena check` shows no grade."
        )
    if grades.scale:
        marks = sorted(grades.scale.items(), key=lambda mark: mark[1])
        rows = "".join(f"\n| `{name}` | {grade:g} |" for name, grade in marks)
        lines += [
            f"| if you score as this house agent does | your grade is |\n|---|---|{rows}",
            "Between two of them the grade is linear. It never exceeds the highest, and falls to 0 "
            "at the lowest possible score. A missing or excluded agent gets 0.",
        ]
    if "grades" in practice.table:
        lines.append("`arena check` shows your grade. Luck moves the real one by a few points.")
    if grades.due:
        lines.append(f"It is due on {grades.due:%Y-%m-%d at %H:%M}.")
    if real.contest.deadline:
        lines.append(f"Uploads close on {real.contest.deadline:%Y-%m-%d at %H:%M} UTC.")
    if grades.late_penalty:
        lines.append(f"A late entry loses {grades.late_penalty:g} points.")
    return lines
