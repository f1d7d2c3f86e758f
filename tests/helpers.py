"""Short ways to play matches, run tournaments and call the command."""

import contextlib
import io
import json
import sys
import textwrap
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import psutil

import arena
from arena.cli import main
from arena.config.load import Config
from arena.engine.batch import Batch
from arena.engine.recorders import Replays, Scores, record
from arena.engine.seeds import Match
from arena.hosting.installed import registry
from arena.hosting.trusted import seat_class
from arena.sandbox.probe import confinement_gap
from arena.sandbox.sandbox import Sandbox

ROOT = Path(__file__).parents[1]
ARENA = [sys.executable, "-m", "arena"]
PENNIES = {"name": "evens-and-odds", "calls": "assigned", "max_stones": 1}
MULTIPLES = {"name": "multiples", "players": 3, "max_stones": 3}

with Sandbox() as _sandbox:
    CONFINES = not confinement_gap(_sandbox)


def game_of(table):
    """The game of a [game] table."""
    return Config({"game": table}).rules.game


def batch_of(game, agents, rounds=50, matches=20, seed=0):
    """`agents` by seat: each a class or a house name, alone or paired with its params."""
    seated = {}
    for seat, agent in enumerate(agents):
        cls, params = agent if isinstance(agent, tuple) else (agent, {})
        seated[str(seat)] = (
            registry("arena.agents")[cls].load() if isinstance(cls, str) else cls,
            params,
        )

    def make_player(name, seats):
        return seat_class(*seated[name], seats)

    numbers = range(matches) if isinstance(matches, int) else matches
    return Batch(game, rounds, seed, [Match(tuple(seated), n) for n in numbers], make_player)


def score(batch):
    """The `Scores` of a batch, and every match's rounds as `replays`."""
    scores = Scores(batch.game.players, batch.matches, batch.rounds)
    replays = Replays(range(batch.matches))
    record(batch, [scores, replays], np.arange(batch.matches))
    scores.replays = np.array(list(replays.rounds.values()))
    return scores


def play(game, agents, rounds=50, matches=20, seed=0):
    return score(batch_of(game, agents, rounds, matches, seed))


def agrees(samples, value):
    """Whether the mean of independent samples is within four standard errors of `value`."""
    return abs(samples.mean() - value) <= 4 * samples.std(ddof=1) / len(samples) ** 0.5 + 1e-6


def run(agents, game=PENNIES, *, out=None, jobs=1, trust=False, fresh=False, **settings):
    config = {"seed": 1, "rounds": 20, "repetitions": 2, "game": game, "agents": agents} | settings
    return arena.run(config, out=out, jobs=jobs, trust=trust, fresh=fresh, quiet=True)


def by_name(results):
    return {standing["agent"]: standing for standing in results.standings}


def reasons(results):
    return {entry["agent"]: entry["reason"] for entry in results.excluded}


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return str(path)


def agent_source(act="return 0", top="", init="pass"):
    act, init = (textwrap.indent(textwrap.dedent(body).strip(), " " * 8) for body in (act, init))
    return (
        f"from arena import Agent\n{textwrap.dedent(top).strip()}\n"
        f"class MyAgent(Agent):\n    def __init__(self):\n{init}\n    def act(self, view):\n{act}\n"
    )


def agent_file(path, act="return 0", top="", init="pass"):
    """With a one-line `top` and `init`, `act` begins on line 7."""
    return write(path, agent_source(act, top, init))


def thinking(seconds):
    """The body of an `act` that uses so much CPU time."""
    spin = f"while time.process_time() < t + {seconds}: pass"
    return f"import time\nt = time.process_time()\n{spin}\nreturn 0"


def config_file(agents, game=PENNIES, path="t.toml", **settings):
    """Agents are `use` values, or dicts."""

    def lines(table):
        return "".join(
            f"{key} = {value(item)}\n" for key, item in table.items() if item is not None
        )

    def value(item):
        if isinstance(item, dict):
            return "{ " + lines(item).strip().replace("\n", ", ") + " }"
        return json.dumps(item)

    text = lines({"seed": 1, "rounds": 20, "repetitions": 2} | settings) + "[game]\n" + lines(game)
    for agent in agents:
        text += "[[agents]]\n" + lines(agent if isinstance(agent, dict) else {"use": agent})
    return write(path, text)


def command(*arguments, typed=""):
    """Run `arena` in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple(sys, argv=["arena", *map(str, arguments)], stdin=io.StringIO(typed)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as end:
            return SimpleNamespace(status=end.code, out=out.getvalue(), err=err.getvalue())


def leaderboards(folder):
    return [Path(folder, name).read_bytes() for name in ("leaderboard.csv", "leaderboard.json")]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)  # a live contest lets one link ask 20 times a second
    return result


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
