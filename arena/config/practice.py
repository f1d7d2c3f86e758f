"""Makes the config that students practise with, out of the teacher's.

It is built key by key, so that nothing of the teacher's gets into it unasked.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.code_path import CodePath
from arena.config.origin import Origin
from arena.config.rules import Rules
from arena.config.settings import SUBMISSIONS, AgentEntry, Settings
from arena.hosting import installed
from arena.sandbox.packages import installed_packages
from arena.text import canonical

GIVEN = "given"  # the folder of a kit that holds the given files
SAME_KEYS = {"title", "opening", "noise", "end_chance", "self_play", "repetitions", "max_tables"}


class Practice(NamedTuple):
    """A config for students, and what else they are told of the real one."""

    table: dict[str, Any]
    """The config, as TOML holds it."""
    real: Settings
    private_agents: int
    """How many of the teacher's agents are left out. With any, there is no scale."""


def make_practice(
    settings: Settings, origin: Origin, rules: Rules, given: Mapping[str, bytes]
) -> Practice:
    _require_nothing_private(settings, origin)
    agents, private = _public_agents(settings, origin, given)
    table = {"rounds": settings.rounds}
    table |= settings.model_dump(include=SAME_KEYS, exclude_defaults=True)
    rest: dict[str, Any] = {"challengers": SUBMISSIONS} if settings.challengers else {}
    rest |= {"given": GIVEN} if given else {}
    rest["house_imports"], packages = settings.imports
    rest["packages"] = installed_packages() if packages is None else [*packages]
    rest["game"] = settings.game | {"name": rules.options["name"]}
    if isinstance(magic := rules.options.get("magic"), dict):
        rest["game"]["magic"] = magic  # it names each spell's file without its folder
    rest["limits"] = settings.limits.model_dump()
    if settings.grades.scale and not private:
        rest["grades"] = {"scale": settings.grades.scale}
    if (empty := rules.game.players - 1 - sum(each.get("copies", 1) for each in agents)) > 0:
        agents.append({"use": "random", "name": "stand-in", "copies": empty})
    return Practice(table | rest | {"agents": agents}, settings, private)


def _public_agents(
    settings: Settings, origin: Origin, given: Mapping[str, bytes]
) -> tuple[list[dict[str, Any]], int]:
    """Return the opponents that are house agents or given files, and the number of the others."""
    listed = settings.challengers if isinstance(settings.challengers, list) else ()
    agents, private = [], 0
    for entry in settings.agents:
        path = CodePath.of(entry.use, origin)
        name = entry.name or (path.path.stem if path else str(entry.use))
        if canonical(name) in map(canonical, listed) or _holds_the_class(entry, path):
            continue
        table = entry.model_dump(exclude_defaults=True)
        point = installed.registry("arena.agents").get(canonical(str(entry.use)))
        if point and point.module.startswith(f"{installed.HOUSE}."):
            agents.append(table)
        elif path and (file := _among_given(path.path, settings, origin)) in given:
            suffix = f":{path.class_name}" if path.class_name else ""
            agents.append(table | {"use": f"{GIVEN}/{file}{suffix}", "name": name})
        else:
            private += entry.copies
    return agents, private


def _holds_the_class(entry: AgentEntry, path: CodePath | None) -> bool:
    """Say whether an entry is the students' folder or zip, which need not exist yet."""
    if entry.name or installed.split_use(str(entry.use))[1]:
        return False
    if path:
        return path.holds_uploads or path.path.suffix.lower() not in (".py", ".ipynb")
    return canonical(str(entry.use)) not in installed.registry("arena.agents")


def _among_given(path: Path, settings: Settings, origin: Origin) -> str:
    """Return the name that `path` has among the given files, or "" if it lies elsewhere."""
    if settings.given is None or not path.is_relative_to(home := origin.resolve(settings.given)):
        return ""
    return path.name if path == home else path.relative_to(home).as_posix()


def _require_nothing_private(settings: Settings, origin: Origin) -> None:
    private = [settings.roster, settings.overrides, settings.seed_of]
    private += [Path(origin.label).name] if origin.text else []
    for entry in settings.agents:
        if _holds_the_class(entry, CodePath.of(entry.use, origin)):
            private.append(str(entry.use))
    for path in filter(None, private):
        if _among_given(origin.resolve(path), settings, origin):
            raise origin.error(
                f"given holds {path}, which every student would get. Keep the hand-outs in a "
                "folder of their own.",
                "given",
            )
