"""Groups the entries whose code or whose play is too alike, with the evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from arena.arrays import Floats
from arena.course.audit.behaviour import ALIKE
from arena.course.audit.code_shapes import Code, CodeLine, read_code
from arena.hosting import installed
from arena.uploads.starter import starter_code

STARTER = "the starter"
# (fewest shapes in common, least share): of the smaller entry's shapes, and of both entries'.
MOSTLY, ALMOST_ALL = (12, 0.7), (4, 0.85)
MOST_LINES = 6


class Copies(NamedTuple):
    """A group of entries. If `house` is set, the last of `agents` is that house agent."""

    agents: list[str]
    kind: str
    evidence: str
    lines: list[list[str]]
    """Lines of code, side by side."""
    house: str | None = None

    @property
    def label(self) -> str:
        if self.house:
            return "borrows a house agent"
        return "shares code" if self.kind == "code" else "behaves alike"


def by_code(codes: Mapping[str, Code]) -> list[Copies]:
    """Group the entries that share code, ignoring the starter's code and code that many hold."""
    given, holders = _starter_shapes(), defaultdict(list)
    for name, code in codes.items():
        for shape in code.shapes.keys() - given:
            holders[shape].append(name)
    rare = {shape: each for shape, each in holders.items() if len(each) <= max(5, len(codes) / 3)}
    sizes = Counter(name for names in rare.values() for name in names)
    shared = Counter(pair for names in rare.values() for pair in combinations(sorted(names), 2))
    likeness = {
        (one, other): common / min(sizes[one], sizes[other])
        for (one, other), common in shared.items()
        if _enough(common, sizes[one], sizes[other])
    }
    found = []
    for group, (one, other) in _groups(likeness):
        evidence = (
            f"With names and comments set aside, {likeness[one, other]:.0%} of the unusual code "
            f"in the smaller of {one} and {other} is also in the other."
        )
        found.append(Copies(group, "code", evidence, _lines(codes[one], codes[other], rare)))
    return found


def borrowed(codes: Mapping[str, Code]) -> Iterator[Copies]:
    """Yield the entries that import a house agent, or hold its code."""
    points = installed.registry("arena.agents")
    points = {
        name: each for name, each in points.items() if each.module.startswith(installed.HOUSE)
    }
    house = {n: read_code((n, data) for data in installed.house_code(n)) for n in points}
    given = _starter_shapes()
    for name, code in codes.items():
        imports = {
            word: at for word, at in code.imports.items() if word.startswith(installed.HOUSE)
        }
        for agent, point in points.items():
            stem = point.module.rpartition(".")[2]
            named = any(word.startswith(point.module) for word in imports)
            theirs = house[agent].shapes.keys() - given
            common = theirs & code.shapes.keys()
            if named or (imports and stem in code.imports):
                line = [_show(next(iter(imports.values())))]
                yield Copies([name, agent], "code", f"It imports {agent}.", [line], agent)
            elif len(common) >= MOSTLY[0] and _enough(len(common), len(theirs), len(code.shapes)):
                lines = _lines(code, house[agent], common)
                yield Copies([name, agent], "code", f"It holds the code of {agent}.", lines, agent)


def by_behaviour(names: Sequence[str], likeness: Floats, house: Sequence[str]) -> list[Copies]:
    """Group the entries that play alike. `likeness` covers `names`, `house`, then the starter."""
    found, plain = [], likeness[-1] >= ALIKE
    pairs = {
        (names[i], names[j]): float(likeness[i, j])
        for i, j in combinations(range(len(names)), 2)
        if likeness[i, j] >= ALIKE and not (plain[i] and plain[j])
    }
    for group, (one, other) in _groups(pairs):
        evidence = (
            f"Given the same histories, {one} and {other} answer alike: {pairs[one, other]:.3f}, "
            "where 1 is the same policy. Two people with the same idea can do that honestly."
        )
        found.append(Copies(group, "behaviour", evidence, []))
    for place, agent in enumerate(house, len(names)):
        for name, alike in zip(names, likeness[place].tolist(), strict=False):
            if alike >= ALIKE:
                evidence = f"It answers as {agent} does: {alike:.3f}, where 1 is the same policy."
                found.append(Copies([name, agent], "behaviour", evidence, [], agent))
    return found


def _starter_shapes() -> set[str]:
    return {*read_code([("", starter_code().encode())]).shapes}


def _enough(common: int, one: int, other: int) -> bool:
    shares = (common / min(one, other), MOSTLY), (common / (one + other - common), ALMOST_ALL)
    return any(common >= fewest and share >= least for share, (fewest, least) in shares)


def _groups(pairs: Mapping[tuple[str, str], float]) -> Iterator[tuple[list[str], tuple[str, str]]]:
    """Yield each group of entries that `pairs` connect, with its closest pair."""
    group_of: dict[str, set[str]] = {}
    for one, other in pairs:
        joined = group_of.get(one, {one}) | group_of.get(other, {other})
        group_of |= dict.fromkeys(joined, joined)
    for group in sorted({tuple(sorted(each)) for each in group_of.values()}):
        yield (
            [*group],
            max(sorted(pair for pair in pairs if pair[0] in group), key=pairs.__getitem__),
        )


def _lines(one: Code, other: Code, among: Iterable[str]) -> list[list[str]]:
    """Return, side by side, the lines with the largest shapes that both entries share."""
    shared = one.shapes.keys() & other.shapes.keys() & {*among}
    pairs = {one.shapes[s]: other.shapes[s] for s in sorted(shared, key=lambda s: (len(s), s))}
    return [[_show(a), _show(b)] for a, b in sorted([*pairs.items()][-MOST_LINES:])]


def _show(place: CodeLine) -> str:
    return f"{place.file} line {place.line}: {place.text}"
