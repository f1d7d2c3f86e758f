"""No command destroys a file that a person has changed, and unchanged files leave no copies."""

import shutil
from pathlib import Path

import pytest

from arena.report.disk import discard_result, write_all, write_whole
from arena.store.folder import RECORD
from tests.helpers import ROOT, agent_file, command, config_file, run, write

COMMANDS = [
    "run t.toml --out out --jobs 1",
    "grades out",
    "report out --public",
    "audit out --jobs 1",
    "evolve t.toml --out out --jobs 1 --generations 2",
    "replay out nash --html out/match.html",
]


def contents(folder="out"):
    """Return the bytes of each file that a person would see, by its path."""
    files = [path for path in Path(folder).rglob("[!.]*") if path.is_file()]
    return {path: path.read_bytes() for path in files if path.suffix != ".sqlite"}


def every_command():
    config_file(["nash", "class"], rounds=3)
    done = [command(*line.split()) for line in COMMANDS]
    assert [each.status for each in done] == [0] * len(COMMANDS), [each.err for each in done]
    return "".join(each.err for each in done)


def test_every_edited_file_is_set_aside():
    agent_file("class/ann.py", "return 7")
    agent_file("class/bo.py", "return 8")
    assert "Set aside" not in every_command()
    edited = {path: data + f"my note in {path}".encode() for path, data in contents().items()}
    assert len(edited) == 15
    for path, data in edited.items():
        path.write_bytes(data)
    Path("class/bo.py").unlink()  # so that his log and his page are outdated
    said = every_command()
    assert {*edited.values()} <= {*contents().values()}
    assert all(str(path) in said for path in edited)
    assert Path("out/grades.old-1.csv").read_bytes() == edited[Path("out/grades.csv")]
    for handed_out in ("out/public", "out/feedback", "out/logs"):
        assert not any(b"my note" in data for data in contents(handed_out).values())


def test_unchanged_files_are_replaced_and_removed_without_a_copy():
    for student in ("a", "b"):
        agent_file(f"{student}s/{student}.py", "return 7")
        run(["nash", "cycle", f"{student}s"], out="out")
        assert [command(*line.split()).status for line in COMMANDS[1:3]] == [0, 0]
    assert not [*Path("out").glob("*.old-*")] and not Path("out/logs/a.log").exists()


def test_a_users_own_files_with_our_names_survive():
    names = ["report.html", "leaderboard.csv", "leaderboard.csv.new", "matches.sqlite.new"]
    for name in [*names, "logs/a.log"]:
        write(f"out/{name}", name)
    config = config_file(["nash", agent_file("a.py", "return 7")])
    assert command("run", config, "--out", "out", "--no-report", "--jobs", 1).status == 0
    assert {name.encode() for name in [*names, "logs/a.log"]} <= {*contents().values()}
    assert not Path("out/report.html").exists()


def test_without_a_record_only_files_that_differ_are_set_aside_and_only_once():
    shutil.copytree(ROOT / "tests/fixtures/format_1", "out")
    released = Path("out/leaderboard.json").read_bytes()
    assert "leaderboard.old-1.json" in command("report", "out").err
    assert Path("out/leaderboard.old-1.json").read_bytes() == released
    before = contents()
    write(f"out/{RECORD}", "[broken")
    assert "Set aside" not in command("report", "out").err and contents() == before


@pytest.mark.parametrize("stop_at", range(3))
def test_an_interrupted_write_loses_nothing_and_blames_nobody(stop_at, monkeypatch):
    write_all(Path(), [("a.csv", "first"), ("b.csv", "first")])
    write("a.csv", "mine")
    swaps, swap = iter(range(3)), Path.replace

    def interrupted(draft, target):
        if next(swaps) == stop_at:
            raise KeyboardInterrupt
        return swap(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        write_all(Path(), [("a.csv", "second"), ("b.csv", "second")])
    write_all(Path(), [("a.csv", "third"), ("b.csv", "third")])
    left = {path.name: path.read_text() for path in Path().iterdir() if path.name != RECORD}
    assert left == {"a.old-1.csv": "mine", "a.csv": "third", "b.csv": "third"}


def test_an_old_result_is_deleted_unless_a_person_has_worked_in_it():
    run(["nash", "cycle"], out="plain")
    write_whole(Path("plain/grades.csv"), "50")
    shutil.copytree("plain", "edited")
    write("edited/grades.csv", "60")
    for name in ("plain", "edited"):
        discard_result(Path(name), Path("run"))
    assert [path.name for path in Path().iterdir()] == ["run.old-1"]
    assert Path("run.old-1/grades.csv").read_text() == "60"
