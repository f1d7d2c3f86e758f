"""Progress on a terminal, and in a file."""

import sys
from types import SimpleNamespace

from arena import console
from arena.tournament import progress


def test_a_file_gets_a_line_now_and_then(monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(console, "time", clock)
    for second in console.Console().counted(range(3600), 3600, "match"):
        clock.monotonic = lambda second=second: second
    *lines, rest = capsys.readouterr().err.split("\n")
    assert 10 < len(lines) < 20 and all(line.isprintable() for line in lines) and not rest
    assert " 6/3600 " in lines[0] and lines[-1].startswith("100% 3600/3600")


def test_a_quick_run_leaves_one_line_in_a_file_and_a_bar_on_a_terminal(
    monkeypatch, capsys, tmp_path
):
    def shown(quiet=False):
        bar = progress.Progress(8, tmp_path, quiet)
        bar.finish("chunk", 8)
        bar.close()
        return capsys.readouterr().err

    assert [line[:8] for line in shown().splitlines()] == ["100% 8/8"] and not shown(quiet=True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "\r100%|" in shown()
