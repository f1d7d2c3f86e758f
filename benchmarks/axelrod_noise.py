"""Deterministic strategies of the prisoner's dilemma under noise, here and in Axelrod.

python -m benchmarks.axelrod_noise

Axelrod's noise always flips a move. Ours draws one of the two, so twice the noise is the same.
"""

import math

import axelrod
import numpy as np

import arena

FLIP, ROUNDS, REPETITIONS = 0.05, 100, 400
GAME = {"name": "matrix", "payoffs": [[3, 0], [5, 1]], "column_payoffs": [[3, 5], [0, 1]]}
PEERS = [
    *(axelrod.Cooperator, axelrod.Defector, axelrod.Alternator, axelrod.TitForTat),
    *(axelrod.TitFor2Tats, axelrod.WinStayLoseShift, axelrod.Grudger),
]

if __name__ == "__main__":
    config = {"seed": 1, "rounds": ROUNDS, "repetitions": REPETITIONS, "noise": 2 * FLIP}
    results = arena.run(config | {"game": GAME}, PEERS, quiet=True)
    ours = {each["agent"]: each for each in results.standings}
    players = [peer() for peer in PEERS]
    tournament = axelrod.Tournament(
        players, turns=ROUNDS, repetitions=REPETITIONS, noise=FLIP, seed=1
    )
    played = tournament.play(progress_bar=False).normalised_scores
    for agent, scores in zip(PEERS, np.array(played), strict=True):
        own, margin = ours[agent.__name__], 1.96 * scores.std(ddof=1) / len(scores) ** 0.5
        gap, own_margin = abs(own["score"] - scores.mean()), own["high"] - own["score"]
        print(
            f"{agent.__name__:20} ours {own['score']:.4f} +/- {own_margin:.4f}   "
            f"Axelrod {scores.mean():.4f} +/- {margin:.4f}   "
            f"{'within' if gap <= math.hypot(margin, own_margin) else 'OUTSIDE'} the interval"
        )
