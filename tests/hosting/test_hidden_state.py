"""State in places that are easily overlooked still stays within its match."""

import pytest

from tests.hosting.test_separation import IN_SELF, MODULES, played, sandbox  # noqa: F401

# How each is set up, and what counts a turn and leaves the count in `n`.
COUNTERS = {
    "keyword-only default": (
        "def seen(*, kept=[]): return kept",
        "seen().append(0)\nn = len(seen())",
    ),
    "inherited attribute": (
        "def make():\n class Base: seen = []\n return Base\nclass Child(make()): pass",
        "Child.seen.append(0)\nn = len(Child.seen)",
    ),
    "cached on import": (
        "import functools\n@functools.cache\ndef seen(): return []\nseen()",
        "seen().append(0)\nn = len(seen())",
    ),
    "moved between rows of a table": (
        "T = [[0] * 400 for _ in range(300)]",
        "T[7].append(T[8].pop())\nn = len(T[7]) - 400",
    ),
}


@pytest.mark.parametrize("place", COUNTERS)
def test_it_scores_as_state_in_self(sandbox, place):  # noqa: F811
    top, count = COUNTERS[place]
    found = played(sandbox, {"top": top, "act": f"{count}\nreturn int(n % 3 == 0)"}, matches=3)
    assert found == (played(sandbox, IN_SELF, trust=True, matches=3)[0], MODULES)


def test_generators_made_without_a_seed_in_one_match_differ(sandbox):  # noqa: F811
    act = "assert random.Random().random() != random.Random().random()\nreturn 0"
    found = played(sandbox, {"top": "import random", "act": act}, matches=2)
    assert found == played(sandbox, {"act": "return 0"}, matches=2)
