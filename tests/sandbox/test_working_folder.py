"""A class's files are never imported just because Arena is started among them."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import agent_file, config_file, write

NAMES = ("random", "numpy", "typer", "joblib", "typing", "signal", "pickle", "socket")


@pytest.fixture(autouse=True)
def class_folder(tmp_path):
    for name in NAMES:
        agent_file(f"{name}.py", top=f"open({str(tmp_path / 'ran')!r}, 'a').write('{name} ')")


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert not Path("ran").exists(), Path("ran").read_text()
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("form", ["-m arena", "-marena"])
def test_the_module_form_imports_nothing_from_the_working_folder(form):
    assert "random.py" in python(*form.split(), "entries", ".")


def test_workers_that_are_not_forked_import_nothing_from_it():
    config = config_file(["markov", "fixed", "cycle", "nash"], rounds=200, repetitions=600)
    script = f"""
        import os
        from arena.tournament import workers
        from arena import run

        workers._may_fork, start, started = lambda: False, workers.Workers._start, []
        workers.Workers._start = lambda self: started.append(1) or start(self)
        run({config!r}, jobs=2, quiet=True)
        assert started and "PYTHONSAFEPATH" not in os.environ
    """
    python(write("elsewhere/grade.py", script))


@pytest.mark.parametrize("form", ["-m own", "-P -m arena"])
def test_nothing_else_is_taken_off_the_path(form, monkeypatch, tmp_path):
    for name in NAMES:
        Path(f"{name}.py").unlink()
    write("own/__init__.py", "import arena, beside")
    write("own/__main__.py", "")
    write("beside.py", "")
    write("first/sitecustomize.py", "import atexit, sys; atexit.register(lambda: print(sys.path))")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "first"))
    assert repr(str(tmp_path / "first")) in python(*form.split(), "--help")
