"""The path that macOS takes confines a real process. On Linux the library applies Landlock."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from arena.sandbox import confine
from tests.helpers import write

MAC = sys.platform == "darwin"
pytestmark = pytest.mark.skipif(
    not (MAC or (find_spec("nono_py") and confine._landlock_version() >= 4)),
    reason="needs macOS, or nono-py and a Landlock that guards TCP",
)
PROGRAM = """
import json, os, psutil, socket, subprocess, sys
from pathlib import Path
from unittest import mock
from arena.engine.players.hints import hint
from arena.sandbox import confine, seatbelt

before, deeds = json.loads(sys.argv[1])
os.chdir("link")
confine.installation()
exec(before)
with mock.patch("sys.platform", "darwin"):
    confine.confine(Path.cwd().with_name("link"), 1024)

def outcome(deed):
    try:
        exec(deed)
    except OSError as error:
        return "refused" if "Arena's guard" in hint(error) else repr(error)
    return "works"

print(json.dumps({deed: outcome(deed) for deed in deeds}))
"""
HONEST = [
    "assert 'pydantic' not in sys.modules",
    "import scipy.linalg, numpy; scipy.linalg.inv(numpy.eye(99) @ numpy.eye(99))",
    "import hashlib, lzma, sqlite3, ssl, decimal, arena_agents.markov",
    "psutil.virtual_memory(); psutil.Process().memory_info()",
    "assert not psutil.MACOS or psutil.pid_exists(os.getppid())",  # or it would leave at once
    "import asyncio; asyncio.run(asyncio.to_thread(os.uname))",
    "os.mkdir('cache'); Path('a').write_text('x'); os.replace('a', 'cache/a')",
    "Path(os.devnull).write_text('x'); assert Path('../private.txt').exists()",
]


def outcomes(deeds, before=""):
    """Try each deed in one confined process, whose scratch folder lies behind a link."""
    write("private.txt", "kept")
    Path("scratch").mkdir()
    Path("link").symlink_to("scratch")
    command = [sys.executable, "-B", "-c", PROGRAM, json.dumps([before, deeds])]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_honest_work_goes_on_and_the_rest_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as server:
        refused = [
            "open('../private.txt')",
            "os.listdir('..')",
            "open('../new.txt', 'w')",
            "os.remove('../private.txt')",
            "os.open(seatbelt.__file__, os.O_WRONLY)",
            f"socket.socket().connect({server.getsockname()})",
        ]
        expected = dict.fromkeys(HONEST, "works") | dict.fromkeys(refused, "refused")
        assert outcomes([*expected]) == expected


@pytest.mark.skipif(not MAC, reason="only Seatbelt reads these rules")
def test_seatbelt_refuses_processes_signals_links_and_unix_sockets():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/s")
        server.listen()
        refused = [
            f"socket.socket(socket.AF_UNIX).connect('{folder}/s')",
            "os.fork() or os._exit(0)",
            "subprocess.run([sys.executable, '-V'])",
            "os.kill(os.getppid(), 0)",
            "os.symlink('a', 'b')",
        ]
        assert outcomes(refused) == dict.fromkeys(refused, "refused")


@pytest.mark.parametrize(
    "before",
    [
        "sys.modules['nono_py'] = None",
        "seatbelt.RULES = ['(unbalanced']",
        "nono = seatbelt._load_library(); nono.apply = mock.Mock(side_effect=RuntimeError)\n"
        "seatbelt._load_library = lambda: nono",
    ],
    ids=["no library", "a rule is rejected", "the system declines"],
)
def test_the_process_carries_on_where_seatbelt_cannot_be_applied(before):
    deeds = ["open('../private.txt')", "assert not hint(PermissionError(13, ''))"]
    assert outcomes(deeds, before) == dict.fromkeys(deeds, "works")
