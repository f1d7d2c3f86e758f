"""Whose fault it is when a submission's files cannot be written."""

import errno
from pathlib import Path

import pytest

from arena.engine.players.player import Excluded
from arena.uploads import submission
from arena.uploads.submission import Submission


def unpack(*names):
    Submission("bo", "bo", dict.fromkeys(names, b"")).unpack(Path.cwd())


def fail_with(number, monkeypatch):
    def write_bytes(path, data):
        raise OSError(number, "refused")

    monkeypatch.setattr(Path, "write_bytes", write_bytes)


@pytest.mark.parametrize("name", ["why?.txt", "D:x", "a/NUL", "aux.py", "con/x", "a\tb"])
def test_a_name_that_windows_cannot_hold(name, monkeypatch):
    monkeypatch.setattr(submission, "WINDOWS", True)
    unpack("console.py", "a/null", "why.txt")
    with pytest.raises(Excluded, match="does not allow that name"):
        unpack(name)


@pytest.mark.parametrize("number", [errno.EINVAL, errno.ENOENT, errno.EILSEQ])
def test_a_name_that_the_system_refuses_is_the_entrys_fault(number, monkeypatch):
    fail_with(number, monkeypatch)
    with pytest.raises(Excluded, match=r"cannot unpack odd\.txt"):
        unpack("odd.txt")


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EMFILE, errno.EIO, errno.EACCES])
def test_the_machines_fault_is_let_through(number, monkeypatch):
    fail_with(number, monkeypatch)
    with pytest.raises(OSError, match="refused"):
        unpack("agent.py")
