"""Gradebooks as sites export them, and uploads that are never guessed."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from arena import InputError
from arena.uploads.roster import read_roster
from tests.helpers import by_name, reasons, run, write
from tests.uploads.test_sites import BOARD, NEW, OLD, OTHER, SPACE, entries

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bot (77)
,,,,,Manual Posting
    Points Possible,,,,,100.00
"Abel, Zoë",41001,S1,zabel,A,
"Chen, Bo",41002,S2,bchen,A,
"Student, Test",41099,,ab12,A,
"""
SITES = {
    "canvas": (CANVAS, "abelzoë_41001_900_agent.py", "41001"),
    "moodle": (
        "First name,Surname,ID number,Email address\nZoë,Abel,1,z@x.edu\nBo,Chen,2,b@x.edu",
        "Zoë Abel_2_assignsubmission_file_/agent.py",  # 2 is no student's number here
        "1",
    ),
    "worksheet": (
        "Identifier,Full name,Status\nParticipant 8,Zoë Abel,\nParticipant 9,Bo Chen,",
        "Zoë Abel_8_assignsubmission_file_/agent.py",
        "8",
    ),
    "blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\nAbel\tZoë\ts1\t71\nChen\tBo\ts2\t72',
        BOARD.format("S1", 12, "_agent.py"),
        "s1",
    ),
    "brightspace": (
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n"
        "#0071,#za,Abel,Zoë,#\n#0072,#bc,Chen,Bo,#",
        SPACE.format(5, "Zoe Abel", "Sep 12, 2026 935 PM/agent.py"),
        "0071",
    ),
    "github": (
        "identifier,github_username,github_id,name\ns1,zo-a,5,Zoë Abel\nBo Chen,,,",
        "hw-submissions/hw-zo-a/agent.py",
        "s1",
    ),
    "file column": ("id,name,file\n1,Zoë Abel,agent(12).py\n2,Bo Chen,", "agent(12).py", "1"),
    "names alone": ("Name\nZoë Abel\nBo Chen", "zoe_abel.py", None),
}


@pytest.mark.parametrize("site", SITES)
def test_a_gradebook_names_the_upload_and_lists_who_is_missing(site):
    roster, file, number = SITES[site]
    others = {"hw-submissions/hw-nobody/agent.py": NEW} if site == "github" else {}
    found = entries({file: OLD} | others, "--roster", write("r.csv", roster))
    zoe, bo = sorted((n for n in found if n != "hw-nobody"), key=lambda name: "Bo" in name)
    assert "Zoë" in zoe and (found[zoe]["id"], found[zoe]["status"]) == (number, "ready")
    assert found[bo]["status"] == "missing" and found[bo]["file"] is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_separator_encoding_and_case(separator, encoding):
    lines = ["Marks, autumn", "", " ID # NAME ", '007#"Abel, Zoë"', "##", "8# Bo\xa0Chen #"]
    Path("r.csv").write_bytes("\r\n".join(lines).replace("#", separator).encode(encoding))
    assert [(each.name, each.id) for each in read_roster(Path("r.csv"))] == [
        ("Abel, Zoë", "007"),
        ("Bo Chen", "8"),
    ]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz Dvořák", "Bo Chen"]),
        ("cp1251", ["Иван Петров", "Ольга Смирнова"]),
        ("cp1252", ["José García", "Zoë Müller"]),
        ("gbk", ["李明", "王芳"]),
        ("utf-8", [*(f"{'x' * 90} {n}" for n in range(3000)), "Zoë Abel"]),
    ],
)
def test_names_are_read_in_their_own_encoding(encoding, names):
    lines = "".join(f"{number},{name}\n" for number, name in enumerate(names, 1))
    Path("r.csv").write_bytes(f"id,name\n{lines}".encode(encoding))
    assert [each.name for each in read_roster(Path("r.csv"))] == names


def workbook(cells, merged=""):
    """Write r.xlsx from the values by cell, behind a hidden sheet."""
    main, package = "spreadsheetml/2006/main", "package/2006/relationships"
    site, links = "http://schemas.openxmlformats.org", "officeDocument/2006/relationships"

    def sheet(values):
        rows = "".join(
            f'<row><c r="{at}" t="{"str" if isinstance(v, str) else "n"}"><v>{v}</v></c></row>'
            for at, v in values.items()
        )
        merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' * bool(merged)
        inner = f"<sheetData>{rows}</sheetData>{merges}"
        return f'<worksheet xmlns="{site}/{main}">{inner}</worksheet>'

    def relations(kind, *targets):
        each = f'<Relationship Id="{{0}}" Type="{site}/{links}/{kind}" Target="{{0}}"/>'
        listed = "".join(map(each.format, targets))
        return f'<Relationships xmlns="{site}/{package}">{listed}</Relationships>'

    with zipfile.ZipFile("r.xlsx", "w") as book:
        book.writestr("_rels/.rels", relations("officeDocument", "xl/workbook.xml"))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{site}/{main}" xmlns:r="{site}/{links}"><sheets>'
            '<sheet name="Old" sheetId="1" state="hidden" r:id="worksheets/1.xml"/>'
            '<sheet name="Class" sheetId="2" r:id="worksheets/2.xml"/></sheets></workbook>',
        )
        sheets = relations("worksheet", "worksheets/1.xml", "worksheets/2.xml")
        book.writestr("xl/_rels/workbook.xml.rels", sheets)
        book.writestr("xl/worksheets/1.xml", sheet({"A1": "name", "A2": "Last Year"}))
        book.writestr("xl/worksheets/2.xml", sheet(cells))
    return Path("r.xlsx")


def test_a_workbook_is_read_with_its_numbers_as_ids():
    cells = {"B2": "ID", "C2": "Name", "B3": 202641001234, "C3": "Zoë 李", "B4": "007", "C4": "Bo"}
    students = read_roster(workbook(cells))
    assert [(each.name, each.id) for each in students] == [
        ("Zoë 李", "202641001234"),
        ("Bo", "007"),
    ]
    with pytest.raises(InputError, match=r"first sheet of .* starts with 'Read me'"):
        read_roster(workbook({"A1": "Read me"}))
    with pytest.raises(InputError, match="lines 4 and 5 both have '007'"):
        read_roster(workbook(cells | {"B5": "007", "C5": "Cy"}))
    with pytest.raises(InputError, match="10,000 rows"):
        read_roster(workbook(cells | {"B10001": 5}))
    with pytest.raises(InputError, match=r"r\.xlsx"):  # and not a grid of 17 billion cells
        read_roster(workbook(cells | {"XFD1048576": 5}))


def test_a_roster_over_the_limit_is_refused_before_any_row_is_read(monkeypatch):
    full = "id,name\n" + "".join(f"{number},S {number}\n" for number in range(9_999))
    assert len(read_roster(Path(write("r.csv", full + ",\n" * 50)))) == 9_999
    with pytest.raises(InputError, match="2,000 columns"):
        read_roster(Path(write("r.csv", "id," * 2_000 + "name")))
    monkeypatch.delattr("csv.reader")
    with pytest.raises(InputError, match=r"r\.csv is too large .* 10,000 rows"):
        read_roster(Path(write("r.csv", full + "x,One More")))
    monkeypatch.delattr("chardet.detect_all")
    with pytest.raises(InputError, match="10,000 rows"):
        read_roster(Path(write("r.csv", full * 3)))


def test_the_readers_are_not_imported_without_a_roster():
    code = (
        "import sys, arena.config.load; assert not {'chardet', 'python_calamine'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann\nBo", "start the file with the line: id,name"),
        ("id,name\n1,Ann\n1,Bo", "lines 2 and 3 both have '1'"),
        ("id,name\n1,Abel, Ann", "line 2 has more cells"),
        ('id,name\n1,"Ann\n2,Bo', "quote"),
        ("id,name\n1.23457E+11,Ann", "rounded the id"),
        ("id,name", "lists no student"),
        ("PK\3\4", "Save it as CSV"),
    ],
)
def test_a_bad_roster_gets_its_file_cause_and_mend(text, cause):
    with pytest.raises(InputError, match=f"r.csv.*{cause}"):
        run(["nash", "cycle"], roster=write("r.csv", text))


def test_nothing_is_guessed():
    roster = write("r.csv", "id,name\n1,Bo Chen\n2,Bo Chen\n3,Ann Abel\n4,Cy Diaz")
    files = {
        "Bo Chen.py": OLD,
        "stranger.py": NEW,
        "3.py": OLD,
        "Ann Abel/a.py": NEW,
        "4.py": OTHER,
    }
    found = entries(files, "--roster", roster)
    assert {name: each["status"] for name, each in found.items()} == {
        **dict.fromkeys(["Ann Abel", "Bo Chen", "stranger"], "excluded"),
        **{"Bo Chen (1)": "missing", "Bo Chen (2)": "missing", "Cy Diaz": "ready"},
    }
    assert "Bo Chen.py may be theirs" in found["Bo Chen (2)"]["note"]
    results = run(["class.zip", "cycle"], roster=roster)
    assert by_name(results).keys() == {"Cy Diaz", "cycle"} and "Bo Chen (1), Bo" in repr(results)
    why = reasons(results)
    assert "fits several" in why["Bo Chen"] and "fits nobody" in why["stranger"]
    assert "3.py" in why["Ann Abel"] and "Ann Abel/a.py" in why["Ann Abel"]


def test_a_namesake_from_outside_the_roster_does_not_take_a_students_place():
    files = {"abelzoë_41001_900_a.py": OLD, "chenbo_55555_901_a.py": NEW}
    found = entries(files, "--roster", write("r.csv", CANVAS))
    assert found["Chen, Bo"]["status"] == "missing" and "another id" in found["chenbo"]["note"]
