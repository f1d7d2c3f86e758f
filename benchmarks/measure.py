"""Time whole `arena run` commands, and measure their memory."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]


class Cost(NamedTuple):
    rounds: int
    seconds: float
    peak_mb: float
    quiet_seconds: float
    """Until it first wrote to standard error."""


def tutorial_agent() -> str:
    """The source of the agent that docs/agents.md arrives at."""
    tutorial = (ROOT / "docs" / "agents.md").read_text("utf-8")
    return re.search(r"(?s)# guesser\.py\n(.*?)```", tutorial)[1]


def children_cpu() -> float:
    """The CPU seconds so far of all commands that have ended, with their descendants."""
    return os.times().children_user + os.times().children_system


@contextmanager
def contest(game: str, house: list[str], sources: list[str], **settings: int) -> Iterator[Path]:
    """A folder with t.toml, and a submission for each of `sources`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "class").mkdir()
        for number, source in enumerate(sources):
            (folder / "class" / f"plain{number}.py").write_text(f"{source}\n# {number}\n")
        lines = ["seed = 1", *(f"{key} = {value}" for key, value in settings.items())]
        lines += ["[game]", game, *['[[agents]]\nuse = "class"'] * bool(sources)]
        lines += [f'[[agents]]\nuse = "{use}"\nname = "e{n}"' for n, use in enumerate(house)]
        (folder / "t.toml").write_text("\n".join(lines))
        yield folder


def run(
    folder: Path,
    *options: str,
    config: Path = Path("t.toml"),
    resume: bool = False,
    watch: bool = False,
) -> Cost:
    """`watch` samples the memory, which takes some CPU time from the run."""
    out = folder / "out"
    if not resume:
        shutil.rmtree(out, ignore_errors=True)
    arguments = [sys.executable, "-m", "arena", "run", str(config), "--out", str(out), *options]
    peak, start, spoke = 0, time.perf_counter(), 0.0
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        while watch and process.poll() is None:
            spoke = spoke or (errors.tell() and time.perf_counter() - start)
            peak = max(peak, pss(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(min(2, (time.perf_counter() - start) / 10))
        if process.wait():
            raise RuntimeError(f"{arguments} failed")
    seconds = time.perf_counter() - start
    rounds = json.loads((out / "leaderboard.json").read_text())["rounds_played"]
    return Cost(rounds, seconds, peak / 2**20, spoke)


def pss(pid: int) -> int:
    """Of it and all its descendants. A page that n of them share counts as 1/n for each."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total


def in_turns(turns: int, *measures: Callable[[], float]) -> list[list[float]]:
    """Each one's figures. They take turns, so that a change in the machine's load hits all."""
    return [
        list(each) for each in zip(*([m() for m in measures] for _ in range(turns)), strict=True)
    ]


@contextmanager
def one_core() -> Iterator[None]:
    process = psutil.Process()
    cores = process.cpu_affinity() or []
    process.cpu_affinity(cores[:1])
    try:
        yield
    finally:
        process.cpu_affinity(cores)
