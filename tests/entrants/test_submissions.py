"""Folders and zips as course sites export them."""

import io
import zipfile
from pathlib import Path

import pytest

from arena import InputError
from arena.entrants import trees
from arena.entrants.submissions import find_many
from tests.helpers import agent_file, agent_source, by_name, reasons, run, write

AGENT = agent_source()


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
            {"ng": ["agent.py", "helper.py"], "li": "li holds no .py file. Save the agent as one."},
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
                "a/bot.ipynb": "",
                "a/configs/echo.py": AGENT,
                "a/configs/even_minus_odd.toml": "",
                "b.py": AGENT,
            },
            {"a": "a holds no .py file. Save the agent as one.", "b": ["b.py"]},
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
            {"a": ["agent.py"], "b": "b holds no .py file. Save the agent as one."},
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


@pytest.mark.parametrize(
    "name", ["../out.py", "a/../../out.py", "/out.py", "..\\out.py", "C:/out.py"]
)
def test_a_zip_that_escapes_is_refused(name, tmp_path):
    Path("bad.zip").write_bytes(zipped({"a.py": AGENT, name: AGENT}))
    with pytest.raises(InputError, match=r"bad\.zip holds .* escape its folder"):
        run(["nash", "bad.zip"])
    assert [path.name for path in tmp_path.iterdir()] == ["bad.zip"]


def test_a_zip_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(trees, "MAX_ZIP_MB", 1)
    Path("big.zip").write_bytes(zipped({"a.py": AGENT, "zeros": bytes(2**20)}))
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        run(["nash", "big.zip"])


def test_one_authors_bad_upload_costs_only_that_author():
    files = {"a.py": AGENT, "b/up.zip": zipped({"../x.py": ""}), "c.zip": b"no zip", "d.ipynb": ""}
    problems = found(files | {"e/agent.py": AGENT, "e/data": bytes(21 * 2**20)}, as_zip=True)
    assert problems.pop("a") == ["a.py"]
    for name, cause in zip("bcde", ["escape", "readable zip", "not a .py", "20 MB"], strict=True):
        assert cause in problems[name]


def test_a_link_to_a_rivals_file_is_not_followed(tmp_path):
    write("class/b/agent.py", AGENT)
    write("class/a/agent.py", AGENT)
    (tmp_path / "class/a/stolen.txt").symlink_to(tmp_path / "class/b/agent.py")
    assert found({}, as_zip=False)["a"] == ["agent.py"]


def test_a_single_file_cannot_import_another_entrant():
    agent_file("copier.py", top="import rival")
    results = run(["nash", "copier.py", agent_file("rival.py")])
    assert "No module named 'rival'" in reasons(results)["copier"]


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"mine.py": AGENT, "configs/submissions/thrifty/agent.py": AGENT}, "mine.py"),
        ({"agent.py": AGENT, "spar.py": "import agent\n" + AGENT}, "agent.py"),
        ({"src/mine.py": AGENT, "test_mine.py": AGENT}, "src/mine.py"),
        ({"base.py": AGENT, "final.py": "import base\n" + AGENT}, "final.py"),
        ({"one.py": AGENT, "two.py": AGENT}, ""),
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
