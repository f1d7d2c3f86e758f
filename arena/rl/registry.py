"""Tells Gymnasium of the bundled games."""

from importlib.resources import files

import gymnasium

# Each is a bundled config, whose entrants are the opponents.
GAMES = {
    "EvensAndOdds": "evens_and_odds",
    "Elimination": "elimination",
    "OrderedCalls": "ordered_calls",
    "Magic": "magic",
    "Multiples": "multiples",
    "EvenMinusOdd": "even_minus_odd",
    "Reroll": "reroll",
    "RockPaperScissors": "rock_paper_scissors",
    "PrisonersDilemma": "prisoners_dilemma",
    "Morra": "morra",
}


def register() -> None:
    for name, stem in GAMES.items():
        gymnasium.register(
            f"arena/{name}-v0",
            entry_point="arena.rl.single_agent:MatchEnv",
            vector_entry_point="arena.rl.single_agent:MatchVectorEnv",
            kwargs={"config": str(files("arena.configs") / f"{stem}.toml")},
        )
