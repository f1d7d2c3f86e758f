"""A seed keeps giving the same matches.

scores.json is the one place where the code's own output is the expected value. Write it again
only after changing an agent, or correcting a wrong result, on purpose:

    python -m tests.golden.test_golden
"""

import json
from pathlib import Path

import pytest

import arena
from tests.forms import FORMS

HERE = Path(__file__).parent
SCORES = HERE / "scores.json"
VANISH = str(HERE.parents[1] / "configs" / "vanish.py")
GAMES = FORMS | {
    "own-spell": {"name": "multiples", "magic": {"spells": ["plant", VANISH]}},
    "own-turns": {"name": str(HERE / "jackpot.py")},
}
UNSOLVED = {  # for agents that need no solution, which would take long here
    "magic-elimination": FORMS["magic-elimination"]
    | {"magic": {"mana": 7, "costs": {"illusion": 1}}}
}
HOUSE = [
    "biased",
    "copycat",
    "cycle",
    "fictitious-play",
    "fixed",
    "hedge",
    "markov",
    "mentalist",
    "nash",
    "random",
    "regret-matching",
    "shannon",
    "win-stay-lose-shift",
]
PLAIN = ["chancy", "mixing", "reacting"]
# Each agent meets only this panel, so that a change to one agent changes only its own scores.
PANEL = [
    {"use": "biased", "name": "panel-a", "params": {"move": 1}},
    {"use": "cycle", "name": "panel-b"},
    {"use": "random", "name": "panel-c"},
]


def scores(trust=False, **config):
    config = {"seed": 2026, "rounds": 16, "repetitions": 2} | config
    results = arena.run(config, jobs=1, trust=trust, quiet=True)
    assert not results.excluded and not any(row["forfeits"] for row in results.standings)
    return {row["agent"]: [row["score"], row["raw_score"]] for row in results.standings}


def house(form):
    # Which of many equilibria a search ends in depends on a processor's rounding.
    followers = ["nash", "shannon"] if form == "magic-elimination" else []
    agents = [name for name in HOUSE if name not in followers]
    return scores(game=GAMES[form], agents=agents + PANEL, challengers=agents)


def plain(form, trust=False):
    files = [str(HERE / f"{name}.py") for name in PLAIN]
    return scores(trust, game=(GAMES | UNSOLVED)[form], agents=files + PANEL, challengers=PLAIN)


def sampled():
    agents = [entry | {"copies": 5} for entry in PANEL]
    return scores(game=GAMES["magic-multiples"], agents=agents, max_tables=60)


def pinned(key):
    # The last digits of exp() differ between processors.
    golden = json.loads(SCORES.read_text())[key]
    return {name: pytest.approx(pair, abs=1e-6) for name, pair in golden.items()}


@pytest.mark.parametrize("form", GAMES)
def test_house_agents(form):
    assert house(form) == pinned(f"house {form}")


@pytest.mark.parametrize("trust", [False, True], ids=["isolated", "trusted"])
@pytest.mark.parametrize("form", GAMES)
def test_plain_agents(form, trust):
    assert plain(form, trust) == pinned(f"plain {form}")


def test_a_sample_of_tables():
    assert sampled() == pinned("sampled")


def test_another_constant_in_the_generator_gives_other_scores(monkeypatch):
    from arena.engine.seeds import Streams

    monkeypatch.setattr(Streams, "_STEP", Streams._STEP + Streams._STEP.dtype.type(2))
    assert house("multiples") != pinned("house multiples")


if __name__ == "__main__":
    found = {f"{kind.__name__} {form}": kind(form) for kind in (house, plain) for form in GAMES}
    lines = [
        f" {json.dumps(key)}: {json.dumps(value, sort_keys=True)}"
        for key, value in (found | {"sampled": sampled()}).items()
    ]
    SCORES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
