"""What submissions could read is found out, and no memory of theirs goes uncounted."""

import tempfile
from pathlib import Path

import pytest

from arena import InputError
from arena.sandbox import confine
from tests.helpers import agent_file, run


def test_scratch_folders_may_not_lie_where_rivals_read(monkeypatch):
    (folder := Path("open").resolve()).mkdir()
    folders = [*confine.installation(), str(folder)]
    monkeypatch.setattr(confine, "installation", lambda: folders)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(InputError, match="Set TMPDIR"):
        run([agent_file("me.py"), "cycle"])


@pytest.mark.posix
def test_an_installation_behind_a_link_is_readable_by_both_of_its_names(monkeypatch):
    Path("real").mkdir()
    Path("link").symlink_to("real")
    monkeypatch.setattr(confine, "installation", lambda: [str(Path("link").absolute())])
    readable = [confine.is_readable(Path(folder, "t.toml")) for folder in ("real", "link", ".")]
    assert readable == [True, True, False]


@pytest.mark.skipif(not confine.can_filter(), reason="this system has no filter")
def test_a_file_in_memory_which_no_limit_would_count_is_refused():
    agent = agent_file("me.py", top="import os\nos.memfd_create('hoard')")
    (excluded,) = run([agent, "cycle", "fixed"]).excluded
    assert "PermissionError" in excluded["reason"]
