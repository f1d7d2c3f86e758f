"""What each site's file names say of authors, groups, attempts, times and lateness."""

import pytest

from arena.uploads.place import UploadFolder
from arena.uploads.sites import blackboard, brightspace, canvas, gradescope, moodle
from arena.uploads.trees import read_zip
from tests.uploads.test_sites import METADATA, NEW, OLD, SPACE
from tests.uploads.test_submissions import zipped


def read(site, files):
    files = files if isinstance(files, dict) else dict.fromkeys(files, OLD)
    tree = read_zip(zipped(files | {"index.html": ""}), "export.zip", None)
    return [*site.read(UploadFolder(tree, "export", "export.zip", None))]


def attempts(files):
    """Hand these in on Canvas, and list each attempt's lateness and its files' upload numbers."""
    names = [name.rpartition(" LATE")[0] or name for name in files]
    exported = {
        f"abelann{'_LATE' * (name != given)}_41001_{950 + n}_{name}": files[given]
        for n, (name, given) in enumerate(zip(names, files, strict=True))
    }
    found = {}
    for each in sorted(read(canvas, exported), key=lambda each: each.attempt):
        late, held = found.setdefault(each.attempt, (each.late, {}))
        assert each.late == late
        if each.own_name:
            held[str(each.own_name)] = [*exported].index(str(each.path))
    return [*found.values()]


USER = "import tools\nTABLE = open('table.json')\n" + OLD
ATTEMPTS = {
    "a late report": (
        {"agent.py": OLD, "report.pdf LATE": ""},
        [(False, {"agent.py": 0, "report.pdf": 1})],
    ),
    "a late report with the same agent": (
        {"agent.py": OLD, "agent-1.py LATE": OLD, "notes.txt LATE": ""},
        [(False, {"agent.py": 0, "notes.txt": 2})],
    ),
    "a late agent after a report": (
        {"report.pdf": "", "agent.py LATE": OLD},
        [(True, {"report.pdf": 0, "agent.py": 1})],
    ),
    "a broken late agent": (
        {"agent.py": OLD, "agent-1.py LATE": "def akt("},
        [(False, {"agent.py": 0}), (True, {"agent.py": 1})],
    ),
    "a late agent of another name keeps the helpers": (
        {"agent.py": USER, "tools.py": "", "table.json": "", "better.py LATE": USER + "#"},
        [
            (False, {"agent.py": 0, "tools.py": 1, "table.json": 2}),
            (True, {"better.py": 3, "tools.py": 1, "table.json": 2}),
        ],
    ),
    "late data": (
        {"agent.py": USER, "table.json": "1", "table-1.json LATE": "2"},
        [(False, {"agent.py": 0, "table.json": 1}), (True, {"agent.py": 0, "table.json": 2})],
    ),
    "a helper that was downloaded again": (
        {"agent.py": USER, "tools (1)-2.py": ""},
        [(False, {"agent.py": 0, "tools.py": 1})],
    ),
    "a late zip": (
        {"agent.py": USER, "tools.py": "", "all.zip LATE": ""},
        [(False, {"agent.py": 0, "tools.py": 1}), (True, {"all.zip": 2})],
    ),
}


@pytest.mark.parametrize("case", ATTEMPTS)
def test_each_canvas_attempt_is_complete_and_has_its_own_lateness(case):
    files, expected = ATTEMPTS[case]
    assert attempts(files) == expected


@pytest.mark.parametrize(
    ("code", "handed", "meant"),
    [
        ('open("table-500.json")', ["table-500.json"], ["table-500.json"]),
        ('open(f"{HERE}/table-500.json")', ["table-500-1.json"], ["table-500.json"]),
        ('open("table.json")', ["table-3.json"], ["table.json"]),
        ('open("layer-1.txt"), open("layer-2.txt")', ["layer-1.txt", "layer-2.txt"], None),
        ('glob("*.txt")', ["layer-1.txt", "layer-2.txt"], None),
        ('f"w-{n}.txt", "w"', ["w-1-1.txt", "w-2.txt"], ["w-1.txt", "w-2.txt"]),
    ],
)
def test_on_canvas_the_code_finds_its_numbered_files(code, handed, meant):
    ((_, held),) = attempts({"agent-1.py": f"{code}\n{OLD}"} | dict.fromkeys(handed, ""))
    assert [*held] == ["agent.py", *(meant or handed)]


@pytest.mark.parametrize("others", [[], ["solo_41003_952_agent.py"]])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("redteam_41001_950_agent.py", ("41001", "redteam", False, "agent.py")),
        ("team_1_41001_950_agent.py", ("41001", "team_1", False, "agent.py")),
        ("team_12_LATE_41001_950_1_2_a.py", ("41001", "team_12", True, "1_2_a.py")),
        ("abelann_41001_950_2_agent.py", ("41001", "abelann", False, "2_agent.py")),
        ("abelann_41001_950_hw_1_2_3_a.py", ("41001", "abelann", False, "hw_1_2_3_a.py")),
        ("anon_Qx7Lp_950_agent.py", ("Qx7Lp", "", False, "agent.py")),
        ("LATE_anon_b2RtZ_952_agent.py", ("b2RtZ", "", True, "agent.py")),
    ],
)
def test_canvas_names(name, expected, others):
    (file,) = (each for each in read(canvas, [name, *others]) if str(each.path) == name)
    assert (file.author.id, file.group, file.late, str(file.own_name)) == expected


def test_an_anonymous_authors_files_stay_together():
    found = read(canvas, ["anon_Qx7Lp_950_agent.py", "anon_Qx7Lp_951_tools.py"])
    assert [(each.author.id, each.attempt) for each in found] == [("Qx7Lp", found[0].attempt)] * 2


@pytest.mark.parametrize(
    "folders",
    [
        {"Red_17": ("Red", "17", "Red"), "Default group": ("Default group", "", "Default group")},
        {"Participant_301": ("Participant 301", "301", "")},
        {"Teilnehmerin_301": ("Teilnehmerin 301", "301", "")},
        {"Jo-Ann Abel_3": ("Jo-Ann Abel", "3", "Jo-Ann Abel")},
        {
            "Team-1-Ann Abel_3": ("Ann Abel", "3", "Team-1"),
            "Team-1-Bo Chen-Li_5": ("Bo Chen-Li", "5", "Team-1"),
            "Red-Cy Dorn_6": ("Cy Dorn", "6", "Red"),
        },
    ],
)
def test_moodle_names(folders):
    found = read(moodle, [f"{name}_assignsubmission_file/agent.py" for name in folders])
    assert {(each.author.name, each.author.id, each.group) for each in found} == {*folders.values()}


@pytest.mark.parametrize("word", ["attempt", "Tentative", "Versuch", "poging", "尝试"])
def test_blackboard_in_any_language(word):
    ann, red = (f"Agent_{user}_{word}_2026-09-12-21-36-07" for user in ("aabel", "Red"))
    files = {f"{ann}.txt": "Nom : Ann Abel (aabel)\n", f"{red}.txt": "Nom : Red\n"}
    found = read(blackboard, files | {f"{ann}_agent.py": OLD, f"{red}_agent.py": NEW})
    assert {(each.author.name, each.group, each.time) for each in found} == {
        ("Ann Abel", "", "2026-09-12 21:36:07"),
        ("Red", "Red", "2026-09-12 21:36:07"),
    }


def test_a_time_in_an_authors_own_name_is_not_blackboards():
    assert not read(blackboard, ["ann_abel_bot_2026-09-12-21-36-07_final.py"])


@pytest.mark.parametrize(
    ("name", "group"), [("Ann Abel", ""), ("s41 - Ann Abel", ""), ("Team 1 - Ann Abel", "Team 1")]
)
def test_brightspace_gives_times_and_groups(name, group):
    (file,) = read(brightspace, [SPACE.format(7, name, "Mar 1, 2027 500 PM/agent.py")])
    assert (file.author.name, file.group, file.time) == ("Ann Abel", group, "2027-03-01 17:00:00")


def test_gradescope_gives_times_and_groups():
    files = {f"submission_{n}/agent.py": OLD for n in (1, 2)}
    found = read(gradescope, files | {"submission_metadata.yml": METADATA})
    assert [each.group for each in found] == ["", "submission_2", "submission_2"]
    assert {each.time for each in found} == {"2026-09-12 21:36:07"}
