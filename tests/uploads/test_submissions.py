"""Folders and zips as course sites export them."""

import io
import struct
import zipfile
import zlib
from collections import Counter
from pathlib import Path

import pytest

from arena import InputError
from arena.config.load import Config
from arena.uploads import place, trees
from arena.uploads.other_files import not_python
from arena.uploads.submissions import find_many
from tests.helpers import PENNIES, agent_file, agent_source, by_name, reasons, run, write

AGENT = agent_source()
FUNCTION = "def act(view):\n    return 0\n"
RUNS_BRAIN = agent_source(top="import runpy\nbrain = runpy.run_path('brain.py')")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def found(files, as_zip):
    if as_zip:
        Path("class.zip").write_bytes(zipped(files))
    else:
        for name, text in files.items():
            Path("class", name).parent.mkdir(parents=True, exist_ok=True)
            Path("class", name).write_bytes(text if isinstance(text, bytes) else text.encode())
    submissions = find_many(Path("class.zip" if as_zip else "class").resolve())
    return {each.name: each.problem or sorted(each.files) for each in submissions}


@pytest.mark.time_limits
def test_forty_zipped_agents_of_one_name_are_named_for_their_folders():
    files = {".DS_Store": "", "class/.DS_Store": ""}
    for number in range(40):
        files[f"class/student {number}/agent.py"] = agent_source(f"return {number} % 2")
        files[f"__MACOSX/class/student {number}/._agent.py"] = "\0"
    for number in range(0, 40, 10):
        files[f"class/student {number}/agent.py"] = "import os\n\ndef broken(:\n"
    Path("export.zip").write_bytes(zipped(files))
    results = run(["export.zip"], rounds=2, repetitions=1, jobs=2)
    assert by_name(results).keys() == {f"student {n}" for n in range(40) if n % 10}
    assert reasons(results).keys() == {f"student {n}" for n in range(0, 40, 10)}
    assert all(why.startswith("agent.py line 3: SyntaxError") for why in reasons(results).values())


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": AGENT, "b.py": "x = (", "notes.txt": ""}, {"a": ["a.py"], "b": ["b.py"]}),
        ({"only.py": AGENT}, {"only": ["only.py"]}),
        (
            {"base.py": "class Base(Agent): ...", "me.py": "import base\n" + AGENT},
            {"class": ["base.py", "me.py"]},
        ),
        (
            {
                "ng_LATE_101_501_agent-1.py": AGENT,
                "ng_101_502_helper.py": "",
                "li_102_503_essay.pdf": "",
            },
            {
                "ng": ["agent.py", "helper.py"],
                "li": "li holds no .py file or notebook. Save the agent as one.",
            },
        ),
        (
            {
                "Li_1_assignsubmission_file_/a.py": AGENT,
                "Li_1_assignsubmission_onlinetext_/t.html": "",
                "Li_2_assignsubmission_file_a.py": AGENT,
            },
            {"Li (1)": ["a.py", "t.html"], "Li (2)": ["a.py"]},
        ),
        (
            {
                "a/bot.docx": "",
                "a/configs/echo.py": AGENT,
                "a/configs/even_minus_odd.toml": "",
                "b.py": AGENT,
            },
            {"a": not_python("bot.docx"), "b": ["b.py"]},
        ),
        (
            {"a.py": "import tools\n" + AGENT, "b.py": AGENT, "tools.py": "# For my Agent"},
            {"a": ["a.py", "tools.py"], "b": ["b.py"]},
        ),
        (
            {"a/pyvenv.cfg": "", "a/Lib/x.py": AGENT, "a/bot7.py": AGENT, "b.py": AGENT},
            {"a": ["bot7.py"], "b": ["b.py"]},
        ),
        (
            {"agent.py": AGENT, "train.py": "", "w.json": ""},
            {"class": ["agent.py", "train.py", "w.json"]},
        ),
        ({"bot7.py": "import tools\n" + AGENT, "tools.py": ""}, {"class": ["bot7.py", "tools.py"]}),
        (
            {"a.py": "import tools, b\n" + AGENT, "b.py": AGENT, "tools.py": ""},
            {"a": ["a.py", "tools.py"], "b": ["b.py"]},
        ),
        (
            {"Zoë Ng_8812_assignsubmission_file_/x/mine.py": AGENT, "solo.py": AGENT},
            {"Zoë Ng": ["x/mine.py"], "solo": ["solo.py"]},
        ),
        (
            {"a/hw.zip": zipped({"hw/bot.py": AGENT}), "b.zip": zipped({"bot.py": AGENT})},
            {"a": ["hw/bot.py"], "b": ["bot.py"]},
        ),
        (
            {
                "a/agent.py": AGENT,
                "a/env/pyvenv.cfg": "",
                "a/env/lib/x.py": AGENT,
                "b/essay.pdf": "",
            },
            {"a": ["agent.py"], "b": "b holds no .py file or notebook. Save the agent as one."},
        ),
        ({"agent.py": RUNS_BRAIN, "brain.py": AGENT}, {"class": ["agent.py", "brain.py"]}),
        ({"mine.py": RUNS_BRAIN, "brain.py": FUNCTION}, {"class": ["brain.py", "mine.py"]}),
        (
            {"agent.py": AGENT, "spar.py": "import agent\n" + AGENT},
            {"class": ["agent.py", "spar.py"]},
        ),
        ({"agent.py": AGENT, "bo.py": AGENT}, {"agent": ["agent.py"], "bo": ["bo.py"]}),
        (
            {"main.py": "import agent\n" + AGENT, "a/agent.py": AGENT, "b/agent.py": AGENT},
            {"main": ["main.py"], "a": ["agent.py"], "b": ["agent.py"]},
        ),
        ({"a.py": FUNCTION, "b.py": AGENT}, {"a": ["a.py"], "b": ["b.py"]}),
        (
            {"mine.py": "import tools\n" + FUNCTION, "tools.py": ""},
            {"class": ["mine.py", "tools.py"]},
        ),
        (
            {"a.py": "from tools import act\n" + AGENT, "tools.py": FUNCTION, "b.py": FUNCTION},
            {"a": ["a.py"], "b": ["b.py"], "tools": ["tools.py"]},
        ),
        (
            {"a.py": "from arena import View\n" + AGENT, "View.py": FUNCTION},
            {"a": ["a.py"], "View": ["View.py"]},
        ),
        (
            {"a.py": "import b", "b.py": "import a", "c.py": AGENT},
            {"a": ["a.py"], "b": ["b.py"], "c": ["c.py"]},
        ),
        (
            {"a/hw.zip": zipped({"x.py": AGENT}), "b/hw.zip": zipped({"y.py": AGENT})},
            {"a": ["x.py"], "b": ["y.py"]},
        ),
    ],
)
def test_layouts(files, expected, as_zip):
    assert found(files, as_zip) == expected


@pytest.mark.parametrize("trust", [False, True])
def test_authors_helpers_and_data_may_share_names(trust):
    for author, move in (("a", 0), ("b", 1)):
        write(f"class/{author}/move.txt", str(move))
        write(f"class/{author}/helper.py", f"MOVE = {move}")
        write(f"class/{author}/late.py", f"MOVE = {move}")
        act = f"import late; assert late.MOVE == helper.MOVE == other.MOVE == {move}"
        top = "import helper\nfrom . import helper as other"
        agent_file(f"class/{author}/agent.py", f"{act}; return int(open('move.txt').read())", top)
    results = run(["class"], {"name": "matrix", "payoffs": [[0, -1], [1, 0]]}, trust=trust)
    assert [(row["agent"], row["score"]) for row in results.standings] == [("b", 1), ("a", -1)]
    assert not list(Path("class").rglob("__pycache__"))


def test_an_authors_name_that_is_taken_does_not_stop_the_run():
    for name in ("class/nash.py", "class/b.py", "class/b/agent.py"):
        agent_file(name)
    assert by_name(run(["nash", "class"])).keys() == {"nash", "nash-2", "b", "b-2"}


@pytest.mark.parametrize("name", ["../out.py", "/out.py", "..\\out.py", "C:/out.py"])
def test_a_zip_that_escapes_is_refused(name, tmp_path):
    Path("bad.zip").write_bytes(zipped({"a.py": AGENT, name: AGENT}))
    with pytest.raises(InputError, match=r"bad\.zip holds .* escape its folder"):
        run(["nash", "bad.zip"])
    assert [path.name for path in tmp_path.iterdir()] == ["bad.zip"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_ZIP_MB", 1), ("MAX_FILES", 20)])
def test_the_cap_is_on_the_sum_of_the_zips_in_a_zip(monkeypatch, limit, value):
    monkeypatch.setattr(trees, limit, value)
    upload = zipped({"agent.py": AGENT, "zeros": bytes(100_000)})
    assert len(found({f"{n}.zip": upload for n in range(10)}, as_zip=True)) == 10
    uploads = {f"{n}.zip": upload for n in range(11)}
    with pytest.raises(InputError, match=r"class\.zip unpacks to more than .* give the folder"):
        found(uploads, as_zip=True)
    assert list(found(uploads, as_zip=False).values()) == [["agent.py", "zeros"]] * 11


def test_ignored_files_and_oversized_entries_do_not_count_towards_the_cap(monkeypatch):
    monkeypatch.setattr(trees, "MAX_FILES", 20)
    monkeypatch.setattr(place, "MAX_SUBMISSION_FILES", 5)
    monkeypatch.setattr(trees, "MAX_ZIP_MB", 2)
    monkeypatch.setattr(place, "MAX_SUBMISSION_MB", 1)
    files = {f"{author}/agent.py": AGENT for author in "abcd"} | {"b/env/pyvenv.cfg": ""}
    files |= {f"{bulk}/{n}.py": "" for bulk in ("a/.venv", "b/env/lib", "c/x") for n in range(21)}
    files |= {"d/data": bytes(3 * 2**20), "Agent.py": bytes(3 * 2**20), "f.py": AGENT}
    files["e.zip"] = zipped({"agent.py": AGENT, ".venv/big": bytes(3 * 2**20)})
    over = "it is over 1 MB or 5 files. Leave some out."
    expected = {name: ["agent.py"] for name in "abe"} | dict.fromkeys(["c", "d", "Agent"], over)
    assert found(files, as_zip=True) == expected | {"f": ["f.py"]}


@pytest.mark.parametrize("trust", [False, True])
def test_no_name_in_one_authors_folder_stops_the_run(trust):
    names = ["../../out.py", "x" * 300, "x" * 200 + "/y" * 15_000, "agent.py/x"]
    files = {f"{n}/{name}": AGENT for n, odd in enumerate(names) for name in ("agent.py", odd)}
    Path("class.zip").write_bytes(zipped(files))
    results = run(["nash", "random", "class.zip"], trust=trust, rounds=1, repetitions=1)
    causes = ["escape", "too long", "nested", "has that name"]
    assert [c for n, c in enumerate(causes) if c not in reasons(results)[str(n)]] == []


@pytest.mark.parametrize(("stale", "name"), [(False, "Zoë Łuk"), (True, "Zo_ _uk")])
def test_a_name_in_the_unicode_path_field(stale, name):
    member = zipfile.ZipInfo("Zo_ _uk/agent.py")
    checksum = zlib.crc32(member.filename.encode()) ^ stale
    field = struct.pack("<BI", 1, checksum) + "Zoë Łuk/agent.py".encode()
    member.extra = struct.pack("<HHBHH", 0x5455, 1, 0, 0x7075, len(field)) + field
    assert found({member: AGENT, "b.py": AGENT}, as_zip=True).keys() == {name, "b"}


@pytest.mark.parametrize("others", [{}, {"b.py": AGENT}, {"ann/tools.py": "", "b.py": AGENT}])
def test_a_hidden_txt_ending_is_named(others):
    *_, problem = found({"ann/agent.py.txt": AGENT} | others, as_zip=False).values()
    assert "agent.py.txt is not a .py file" in problem


@pytest.mark.parametrize("one_by_one", [False, True])
def test_each_file_is_read_once_and_scanned_at_most_twice(monkeypatch, one_by_one):
    paths = [write(f"class/s{n}.py", f"import tools  # {n}\n{AGENT}") for n in range(30)]
    write("class/tools.py", "")
    reads, scans = Counter(), Counter()
    read, scan = Path.read_bytes, place.SourceText.of
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.update([path]) or read(path))
    monkeypatch.setattr(
        place.SourceText, "of", lambda n, data: scans.update([data]) or scan(n, data)
    )
    assert len(Config({"game": PENNIES}).entrants(paths if one_by_one else ["class"])) == 30
    assert set(reads.values()) == {1} and max(scans.values()) <= 2


def test_one_authors_bad_upload_costs_only_that_author():
    files = {"a.py": AGENT, "b/up.zip": zipped({"../x.py": ""}), "c.zip": b"no zip", "d.docx": ""}
    problems = found(files | {"e/agent.py": AGENT, "e/data": bytes(21 * 2**20)}, as_zip=True)
    assert problems.pop("a") == ["a.py"]
    for name, cause in zip("bcde", ["escape", "readable zip", "not a .py", "20 MB"], strict=True):
        assert cause in problems[name]


def test_a_link_to_a_rivals_file_is_not_followed(tmp_path):
    write("class/b/agent.py", AGENT)
    write("class/a/agent.py", AGENT)
    (tmp_path / "class/a/stolen.txt").symlink_to(tmp_path / "class/b/agent.py")
    assert found({}, as_zip=False)["a"] == ["agent.py"]


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"mine.py": AGENT, "configs/submissions/thrifty/agent.py": AGENT}, "mine.py"),
        ({"agent.py": AGENT, "spar.py": "import agent\n" + AGENT}, "agent.py"),
        ({"src/mine.py": AGENT, "test_mine.py": AGENT}, "src/mine.py"),
        ({"base.py": AGENT, "final.py": "import base\n" + AGENT}, "final.py"),
        ({"one.py": AGENT, "two.py": AGENT}, ""),
        ({"mine.py": RUNS_BRAIN, "brain.py": AGENT}, "mine.py"),
        ({"mine.py": FUNCTION, "train.py": "import mine"}, "mine.py"),
        ({"mine.py": FUNCTION.encode("utf-16"), "notes.py": ""}, "mine.py"),
        ({"mine.py": AGENT, "tools.py": "def act(state, rng): ..."}, "mine.py"),
        ({"src/mine.py": "import tools\n" + AGENT, "tools.py": FUNCTION}, "src/mine.py"),
        ({"agent.py": FUNCTION, "spar.py": "import agent\n" + AGENT}, "agent.py"),
        ({"one.py": AGENT, "two.py": FUNCTION}, ""),
    ],
)
def test_which_of_an_authors_files_is_the_agent(files, main):
    Path("c.zip").write_bytes(
        zipped({f"a/{name}": text for name, text in files.items()} | {"b.py": AGENT})
    )
    submission = next(each for each in find_many(Path("c.zip")) if each.name == "a")
    assert submission.main == main and (main or "Call one of them agent.py" in submission.problem)


@pytest.mark.parametrize("trust", [False, True])
def test_a_package_may_import_itself_by_name(trust):
    for author, move in (("a", 0), ("b", 1)):
        write(f"class/{author}/bot/__init__.py", "")
        write(f"class/{author}/bot/tools.py", f"MOVE = {move}")
        agent_file(f"class/{author}/bot/agent.py", "return MOVE", "from bot.tools import MOVE")
    results = run(["class"], {"name": "matrix", "payoffs": [[0, -1], [1, 0]]}, trust=trust)
    assert by_name(results)["b"]["score"] == 1
