"""The guards hold, and honest work goes on, at every Landlock version that this kernel has."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from arena.sandbox import confine


@pytest.mark.skipif(not confine.can_filter(), reason="this system has no filter")
def test_what_works_and_what_is_refused_at_every_landlock_version():
    Path("installed").mkdir()
    files = [Path("installed/module.py"), Path("private.txt")]
    for file in files:
        file.write_text("kept")
    changed_at = [file.stat().st_ctime_ns for file in files]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        script = [sys.executable, Path(__file__).with_name("confined.py"), str(bystander.pid)]
        done = subprocess.run(script, capture_output=True, text=True)
        bystander.kill()
    lines = done.stdout.splitlines()
    assert len(lines) == confine._landlock_version() + 1, done.stderr
    outcomes = [outcome for line in lines for outcome in json.loads(line)]
    assert [(version, deed, got) for version, deed, right, got in outcomes if got != right] == []
    assert bystander.returncode == -signal.SIGKILL  # and not SIGIO, which would have come first
    assert [file.read_text() for file in files] == ["kept", "kept"]
    assert [file.stat().st_ctime_ns for file in files] == changed_at
