"""Finds the entries that import a house agent, or hold its code."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache

from arena.course.audit.code_shapes import Code, GivenCode, read_code
from arena.course.audit.copies import MOSTLY, Copies, enough, shared_lines
from arena.hosting import installed
from arena.store.read import Stored


def is_allowed(stored: Stored) -> bool:
    """Say whether the run's submissions could import house agents."""
    return stored.config.get("house_imports") is not False


def agents_in(modules: Collection[str]) -> list[str]:
    """Return the house agents that these dotted names belong to."""
    return [
        agent
        for agent, module in _house_modules().items()
        if any(f"{name}.".startswith(f"{module}.") for name in modules)
    ]


def borrowed(
    codes: Mapping[str, Code], given: GivenCode, imported: Mapping[str, list[str]]
) -> Iterator[Copies]:
    """Yield a flag for each house agent that an entry borrows, unless the given code does too.

    An entry that is not in `imported` is judged by its import lines.
    """
    house = {
        agent: read_code([(f"{agent}.py", data) for data in installed.house_code(agent)], given)
        for agent in _house_modules()
        if agent not in agents_in(given.imports)
    }
    for name, code in codes.items():
        written = {agent: at for word, at in code.imports.items() for agent in agents_in([word])}
        for agent, theirs in house.items():
            common = theirs.shapes.keys() & code.shapes.keys()
            if agent in imported.get(name, written):
                lines = [[written[agent].shown(name)]] if agent in written else []
                evidence = f"It {'imported' if name in imported else 'imports'} {agent}"
                evidence += " when it was run." if name in imported else "."
            elif len(common) >= MOSTLY[0] and enough(
                len(common), len(theirs.shapes), len(code.shapes)
            ):
                lines = shared_lines({name: code, "house": theirs}, name, "house", common)
                evidence = f"It holds the code of {agent}."
            else:
                continue
            yield Copies([name, agent], "code", evidence, lines, {name: f"borrows {agent}"}, agent)


@cache
def _house_modules() -> dict[str, str]:
    points = installed.registry("arena.agents").items()
    return {name: each.module for name, each in points if each.module.startswith(installed.HOUSE)}
