"""Groups the entries whose code or whose play is too alike, with the evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats
from arena.course.audit.behaviour import ALIKE
from arena.course.audit.code_shapes import Code
from arena.text import listing

STARTER = "the starter"
# (fewest shapes in common, least share): of the smaller entry's shapes, and of both entries'.
MOSTLY, ALMOST_ALL = (12, 0.7), (4, 0.85)
MOST_LINES, MOST_NAMED = 6, 3

Pair = tuple[str, str]


class Copies(NamedTuple):
    """A group of entries. If `house` or `against` is set, the last of `agents` is that."""

    agents: list[str]
    kind: str
    evidence: str
    lines: list[list[str]]
    """Lines of code, side by side."""
    phrases: Mapping[str, str] = {}
    """By entrant, what a flag for code says of it in a few words."""
    house: str | None = None
    against: str | None = None
    identical: bool = False

    @property
    def label(self) -> str:
        if self.house:
            return "borrows a house agent"
        if self.identical:
            return "identical"
        return "shares code" if self.kind == "code" else "behaves alike"


def identical(codes: Mapping[str, Code]) -> Iterator[Copies]:
    """Yield each group of entries that have the same code, however large the group is."""
    for group in _twins(codes).values():
        if len(group) > 1:
            phrases = {
                name: f"identical to {listing([n for n in group if n != name], MOST_NAMED)}"
                for name in group
            }
            evidence = (
                f"Apart from comments, imports and given code, these {len(group)} are identical."
            )
            yield Copies(group, "code", evidence, [codes[group[0]].start], phrases, identical=True)


def by_code(codes: Mapping[str, Code]) -> Iterator[Copies]:
    """Yield the groups that share code, ignoring code that many different entries hold."""
    twins = _twins(codes)
    rare = _without({name: codes[name] for name in twins}, _widespread(codes))
    likeness = {(a, b): share for a, b, share in _overlaps(rare, rare) if a < b}
    for group, closest in _groups(likeness):
        pairs = sorted({*closest.values()})
        evidence = " ".join(_sentence(*pair, likeness[pair]) for pair in pairs)
        lines = [each for a, b in pairs for each in shared_lines(codes, a, b, rare[a])]
        phrases = {
            twin: f"shares code with {other if name == one else one}"
            for name, (one, other) in closest.items()
            for twin in twins[name]
        }
        for name in group:
            if others := twins[name][1:]:
                evidence += f" What holds for {name} holds for {listing(others, 99)} too."
        yield Copies(sorted(phrases), "code", evidence, lines, phrases)


def from_outside(codes: Mapping[str, Code], outside: Mapping[str, Code]) -> Iterator[Copies]:
    """Yield each entry that shares code with something outside the class, with the closest."""
    widespread, sources = _widespread(codes), _twins(outside)
    theirs = {label: outside[label] for label in sources}
    matches: dict[str, dict[str, float]] = defaultdict(dict)
    # A solution that has leaked to much of the class is widespread, and still counts as a whole.
    for name, label, share in _overlaps(_without(codes, ()), _without(theirs, ())):
        one, other = codes[name].shapes.keys(), theirs[label].shapes.keys()
        if len(one & other) >= max(MOSTLY[0], MOSTLY[1] * max(len(one), len(other))):
            matches[name][label] = share
    for name, label, share in _overlaps(_without(codes, widespread), _without(theirs, widespread)):
        matches[name][label] = share
    by_digest = {code.digest: label for label, code in theirs.items()}
    for name, code in codes.items():
        if same := by_digest.get(code.digest):
            evidence = f"Apart from comments, imports and given code, it is identical to {same}."
            phrases = {name: f"identical to {same}"}
            yield Copies([name, same], "code", evidence, [code.start], phrases, None, same, True)
        elif shares := matches.get(name):
            label = max(shares, key=shares.__getitem__)
            lines = shared_lines({name: code, label: theirs[label]}, name, label, code.shapes)
            evidence = _sentence(name, label, shares[label])
            phrases = {name: f"shares code with {label}"}
            yield Copies([name, label], "code", evidence, lines, phrases, against=label)


def by_behaviour(names: Sequence[str], likeness: Floats, house: Sequence[str]) -> list[Copies]:
    """Group the entries that play alike. `likeness` covers `names`, `house`, then the starter."""
    found, plain = [], likeness[-1] >= ALIKE
    pairs = {
        (names[i], names[j]): float(likeness[i, j])
        for i, j in combinations(range(len(names)), 2)
        if likeness[i, j] >= ALIKE and not (plain[i] and plain[j])
    }
    for group, closest in _groups(pairs):
        each = [f"{a} and {b} at {pairs[a, b]:.3f}" for a, b in sorted({*closest.values()})]
        evidence = (
            f"Given the same histories, these answer alike: {'; '.join(each)}, "
            "where 1 is the same policy. Two people with the same idea can do that honestly."
        )
        found.append(Copies(group, "behaviour", evidence, []))
    for place, agent in enumerate(house, len(names)):
        for name, alike in zip(names, likeness[place].tolist(), strict=False):
            if alike >= ALIKE:
                evidence = f"It answers as {agent} does: {alike:.3f}, where 1 is the same policy."
                found.append(Copies([name, agent], "behaviour", evidence, [], house=agent))
    return found


def enough(common: int, one: int, other: int) -> bool:
    """Say whether `common` shapes are too many for entries that have `one` and `other`."""
    shares = (common / min(one, other), MOSTLY), (common / (one + other - common), ALMOST_ALL)
    return any(common >= fewest and share >= least for share, (fewest, least) in shares)


def shared_lines(
    codes: Mapping[str, Code], one: str, other: str, among: Iterable[str]
) -> list[list[str]]:
    """Return, side by side, the lines with the largest shapes that both entries share."""
    first, second = codes[one].shapes, codes[other].shapes
    shared = first.keys() & second.keys() & {*among}
    pairs = {first[s]: second[s] for s in sorted(shared, key=lambda s: (len(s), s))}
    return [[a.shown(one), b.shown(other)] for a, b in sorted([*pairs.items()][-MOST_LINES:])]


def _twins(codes: Mapping[str, Code]) -> dict[str, list[str]]:
    """Group the names by identical code, under the first of each group.

    An entry without a shape of its own, such as `return 0`, has nothing to copy and is left out.
    """
    groups = defaultdict(list)
    for name in sorted(codes):
        if codes[name].shapes:
            groups[codes[name].digest].append(name)
    return {group[0]: group for group in groups.values()}


def _widespread(codes: Mapping[str, Code]) -> set[str]:
    """Return the shapes that many hold. Copies that differ only in their names count as one."""
    distinct = {frozenset(code.shapes) for code in codes.values()}
    holders = Counter(shape for shapes in distinct for shape in shapes)
    return {shape for shape, times in holders.items() if times > max(5, len(distinct) / 3)}


def _without(codes: Mapping[str, Code], shapes: Collection[str]) -> dict[str, set[str]]:
    return {name: {s for s in code.shapes if s not in shapes} for name, code in codes.items()}


def _overlaps(
    ours: Mapping[str, set[str]], theirs: Mapping[str, set[str]]
) -> Iterator[tuple[str, str, float]]:
    """Yield each pair with enough in common, and that as a share of the smaller one's shapes."""
    names, holders = [*theirs], defaultdict(list)
    for place, shapes in enumerate(theirs.values()):
        for shape in shapes:
            holders[shape].append(place)
    places = {shape: np.array(each) for shape, each in holders.items()}
    sizes = np.array([len(shapes) for shapes in theirs.values()])
    for name, shapes in ours.items():
        if held := [places[shape] for shape in shapes if shape in places]:
            common = np.bincount(np.concatenate(held), minlength=len(names))
            shares = common / np.clip(sizes, 1, len(shapes))
            for place in np.flatnonzero(shares >= MOSTLY[1]).tolist():
                if enough(int(common[place]), len(shapes), int(sizes[place])):
                    yield name, names[place], float(shares[place])


def _sentence(one: str, other: str, share: float) -> str:
    return (
        f"With names and comments set aside, {share:.0%} of the unusual code "
        f"in the smaller of {one} and {other} is also in the other."
    )


def _groups(pairs: Mapping[Pair, float]) -> Iterator[tuple[list[str], dict[str, Pair]]]:
    """Yield each group of entries that `pairs` connect, with each member's closest pair."""
    group_of: dict[str, set[str]] = {}
    closest: dict[str, Pair] = {}
    for pair in sorted(sorted(pairs), key=lambda pair: -pairs[pair]):
        one, other = (group_of.setdefault(name, {name}) for name in pair)
        if one is not other:
            one |= other
            group_of |= dict.fromkeys(other, one)
        for name in pair:
            closest.setdefault(name, pair)
    for group in sorted({tuple(sorted(each)) for each in group_of.values()}):
        yield [*group], {name: closest[name] for name in group}
