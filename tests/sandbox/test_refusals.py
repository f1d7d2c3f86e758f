"""Harmless facts of the machine can be read, and a refusal says that it is Arena's."""

import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

from arena.engine.players import hints
from arena.sandbox import confine
from tests.helpers import agent_file, by_name, reasons, run, write

GUARD = "Arena's guard"
confined = pytest.mark.skipif(
    sys.platform != "darwin" and not confine._landlock_version(), reason="nothing guards files"
)


@confined
def test_libraries_can_read_the_machines_memory_and_processors():
    facts = "psutil.virtual_memory().total, psutil.cpu_count(), psutil.cpu_count(logical=False)"
    top = f"""
        import joblib, os, platform, psutil
        assert ({facts}) == {eval(facts, {"psutil": psutil})}
        assert joblib.cpu_count() and platform.machine() and psutil.cpu_times()
        assert psutil.boot_time() and psutil.swap_memory() and psutil.Process().memory_info().rss
    """
    assert not reasons(run([agent_file("curious.py", top=top), "fixed", "cycle"]))


@confined
def test_a_refusal_names_the_guard_on_import_and_in_a_move(tmp_path):
    read = f"open({write(tmp_path / 'private.txt', 'x')!r})"
    with socket.create_server(("127.0.0.1", 0)) as server:
        tops = {
            "reads": read,
            "starts": "import subprocess, sys; subprocess.run([sys.executable, '-V'])",
            "fetches": "import urllib.request as r; r.build_opener(r.ProxyHandler({}))"
            f".open('http://127.0.0.1:{server.getsockname()[1]}', timeout=1)",
            "pries": f"import psutil; psutil.Process({os.getpid()}).environ()",
        }
        field = [agent_file(f"{name}.py", top=top) for name, top in tops.items()]
        field += [agent_file("own.py", top="raise PermissionError('not my turn')")]
        results = run([*field, agent_file("moves.py", read), "fixed"], out="out")
    assert {name for name, why in reasons(results).items() if GUARD in why} == set(tops)
    assert "not my turn" in reasons(results)["own"] and by_name(results)["moves"]["forfeits"]
    assert GUARD in Path("out/logs/moves.log").read_text()


def test_the_guard_is_blamed_only_where_there_is_one(monkeypatch):
    errors = [PermissionError(13, "Permission denied"), socket.gaierror(-3, ""), OSError(18, "")]
    assert [hints.hint(error) for error in errors] == ["", "", ""]
    monkeypatch.setattr(hints, "_guarded", True)
    assert all(GUARD in hints.hint(error) for error in errors)
    slip = NameError("in the handler")
    slip.__context__ = errors[0]
    assert not hints.hint(slip)
