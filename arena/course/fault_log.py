"""Turns an entrant's log into what its author reads on a page."""

import re
from collections import defaultdict

from arena.matches.faults import END_FAULT
from arena.text import count, listing

MOST_FAULTS = 5  # different ones, shown in full
OUTPUT = "Its output:\n"
_START_OF_PART = re.compile(rf"\n\n(?=Forfeit in |Excluded: |{OUTPUT}|{re.escape(END_FAULT)})")
_FORFEIT = re.compile(r"Forfeit in (?P<round>round \d+) .*?, seat \d+: (?P<cause>.*)")


def without_match_ids(log: str) -> str:
    """Remove match ids from a log, since an id would confirm a guess at who sat there."""
    return re.sub(r"(?m)^To see this match, .*\n?", "", log)


def each_fault_once(log: str) -> str:
    """Shorten a log to one example of each fault, and the agent's output once."""
    alike: dict[object, list[str]] = defaultdict(list)
    for part in _START_OF_PART.split(log):
        alike[_kind(part)].append(part)
    output = alike.pop(OUTPUT, [])[:1]
    shown = [_as_one(parts) for parts in alike.values()]
    if left_out := len(shown[MOST_FAULTS:]):
        shown[MOST_FAULTS:] = [f"And {count(left_out, 'more fault')}. Mend those above first."]
    return "\n\n".join([*shown, *output])


def _kind(part: str) -> object:
    """Return what two parts of a log have in common if one mend would cure both."""
    if part.startswith(OUTPUT):
        return OUTPUT
    if not (forfeit := _FORFEIT.match(part)):
        return part
    # An error is known by its place and type, and an illegal answer by its words.
    error = re.match(r".* line \d+: \w+", forfeit["cause"])
    return error[0] if error else re.sub(r"-?\d[\d.]*(, -?\d[\d.]*)*", "", forfeit["cause"])


def _as_one(parts: list[str]) -> str:
    """Return the first part, with the others' rounds after its first line."""
    line, _, details = parts[0].partition("\n")
    rounds = {found["round"] for part in parts[1:] if (found := _FORFEIT.match(part))}
    in_order = sorted(rounds, key=lambda name: (len(name), name))
    again = f"\nThe same fault came in other matches, in {listing(in_order)}." * bool(rounds)
    return f"{line}{again}\n{details}".rstrip()
