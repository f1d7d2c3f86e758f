"""The worker processes of a run."""

import subprocess
import sys

import pytest

from tests.helpers import write

GROWING = """
    import os
    from joblib.externals.loky import process_executor
    from arena.tournament.workers import Workers

    # Forked workers inherit these, so that a few megabytes count as 300 do, and at once.
    process_executor._MAX_MEMORY_LEAK_SIZE, process_executor._MEMORY_LEAK_CHECK_DELAY = 10**6, 0

    class Grow:
        entrants = {}
        def __call__(self, sandbox):
            vars(sandbox).setdefault("kept", []).append(b"x" * 4_000_000)
            return os.getpid()

    with Workers(2) as workers:
        workers.get_ready(submissions=False)
        print(workers._forked, len({*workers.map(Grow() for _ in range(12))}) <= 2)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_a_worker_that_grows_is_not_replaced(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    done = subprocess.run([sys.executable, write("grow.py", GROWING)], capture_output=True)
    assert (done.stdout, done.stderr) == (b"True True\n", b"")
