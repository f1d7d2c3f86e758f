"""Trains with Stable-Baselines3, submits the policy as numpy, and plays it in a tournament.

pip install stable-baselines3
python -m benchmarks.stable_baselines
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import arena
from arena import rl

ROUNDS, STEPS = 50, 40_000
CONFIG = {"seed": 1, "rounds": ROUNDS, "game": {"name": "multiples", "max_stones": 3}}
OPPONENTS = ["cycle", "win-stay-lose-shift"]
AGENT = """
import numpy as np
from arena.rl import decode, encode

LAYERS = list(np.load("layers.npz").values())

def act(view):
    values = encode(view)
    for place in range(0, len(LAYERS), 2):
        values = LAYERS[place] @ (np.tanh(values) if place else values) + LAYERS[place + 1]
    return decode(view, values.argmax())
"""

if __name__ == "__main__":
    torch.set_num_threads(1)
    check_env(env := Monitor(rl.env(CONFIG, OPPONENTS)))
    start = time.perf_counter()
    model = PPO("MlpPolicy", env, gamma=0.5, seed=0, device="cpu").learn(STEPS)
    seconds = time.perf_counter() - start
    mean, spread = evaluate_policy(model, env, 200)
    print(f"PPO took {STEPS:,} steps in {seconds:.0f} s.")
    print(f"In the environment: {mean / ROUNDS:.3f} +/- {1.96 * spread / ROUNDS / 200**0.5:.3f}")
    layers = [*model.policy.mlp_extractor.policy_net.parameters()]
    layers += model.policy.action_net.parameters()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "trained")).mkdir()
        np.savez(folder / "layers.npz", *(each.detach().numpy() for each in layers))
        (folder / "agent.py").write_text(AGENT)
        config = CONFIG | {"agents": OPPONENTS, "challengers": ["trained"], "repetitions": 60}
        (own,) = arena.run(config, [folder], quiet=True).standings
    print(f"In a tournament:    {own['score']:.3f} ({own['low']:.3f} to {own['high']:.3f})")
