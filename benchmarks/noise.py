"""How many times fewer matches `score` needs than `raw_score` for the same interval.

    python -m benchmarks.noise [CONFIG ...]

An interval's width goes as the root of variance over matches, so this is a ratio of variances:
of one repetition's mean at a table, summed over all tables and entrants.
"""

import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path

import numpy as np

import arena
from arena.tournament.stored import open_stored

REPETITIONS = 20


def ratios(path: Path) -> tuple[float, float]:
    """The ratio over the whole field, and for its median entrant."""
    config = tomllib.loads(path.read_text("utf-8")) | {"repetitions": REPETITIONS}
    with tempfile.TemporaryDirectory() as folder, chdir(path.parent):
        arena.run(config, out=folder, report=False, quiet=True)
        with open_stored(Path(folder, "matches.sqlite")) as stored:
            variance = np.zeros((2, len(stored.playing)))
            for table in stored.scores():
                both = np.stack([table.raw_score, table.score])
                variance[:, table.members] += both.mean(axis=2).var(axis=1, ddof=1)
    raw, luck_free = variance
    return raw.sum() / luck_free.sum(), float(np.median(raw / np.maximum(luck_free, 1e-30)))


if __name__ == "__main__":
    bundled = sorted((Path(__file__).parents[1] / "configs").glob("*.toml"))
    for config in [Path(name).resolve() for name in sys.argv[1:]] or bundled:
        field, median = ratios(config)
        print(f"{config.name}: {field:.2f} for the field, {median:.2f} for the median entrant")
