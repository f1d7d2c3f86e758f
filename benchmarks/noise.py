"""How many times fewer matches `score` needs than `raw_score` for the same interval.

    python -m benchmarks.noise [CONFIG ...]

An interval's width goes as the root of variance over matches, so this is a ratio of the
variances behind the leaderboard's intervals, summed over all entrants.
"""

import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path

import arena
from arena.ratings.intervals import estimate
from arena.ratings.tally import tally
from arena.store.read import open_stored

REPETITIONS = 20


def ratio(path: Path) -> float:
    config = tomllib.loads(path.read_text("utf-8")) | {"repetitions": REPETITIONS}
    with tempfile.TemporaryDirectory() as folder, chdir(path.parent):
        arena.run(config, out=folder, report=False, quiet=True)
        with open_stored(Path(folder, "matches.sqlite")) as stored:
            luck_free, entrants = list(stored.scores()), len(stored.playing)
    variances = []
    for tables in ([table._replace(score=table.raw_score) for table in luck_free], luck_free):
        counts = tally(tables, entrants)
        assert counts
        variances.append(estimate(counts, coverage=1).covariance.trace())
    return float(variances[0] / variances[1])


if __name__ == "__main__":
    bundled = sorted((Path(__file__).parents[1] / "configs").glob("*.toml"))
    for config in [Path(name).resolve() for name in sys.argv[1:]] or bundled:
        print(f"{config.name}: {ratio(config):.2f}")
