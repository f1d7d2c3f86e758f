"""Rosters and overrides as people type and save them: read rightly, or refused with the line."""

from pathlib import Path

import pytest

from arena import InputError
from arena.uploads.overrides import read_overrides
from arena.uploads.roster import read_roster
from tests.uploads.test_roster import workbook
from tests.uploads.test_sites import OLD, entries

ANN, BO = ("Ann Abel", "1"), ("Bo Chen", "2")
TWO = "id,name,notes\n1,Ann Abel,{}\n2,Bo Chen,{}\n"


def saved(text):
    Path("r.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path("r.csv")


def students(text):
    return [(each.name, each.id) for each in read_roster(saved(text))]


@pytest.mark.parametrize(
    "text",
    [
        '"First name":"Last name":"ID number":"Assignment: Agent"\nAnn:Abel:1:-\nBo:Chen:2:-',
        "Vorname,Nachname,ID-Nummer,E-Mail-Adresse\nAnn,Abel,1,a@x.org\nBo,Chen,2,b@x.org",
        "Prénom;Nom de famille;Numéro d\u2019identification\nAnn;Abel;1\nBo;Chen;2",
        "Nombre,Apellido(s),Número de ID\nAnn,Abel,1\nBo,Chen,2",
        "Name,Vorname,Matrikelnr.\nAbel,Ann,1\nChen,Bo,2",
        "Name,Surname,ID\nAnn,Abel,1\nBo,Chen,2",
        "Name,Surname,ID\nAnn Abel,Abel,1\nBo Chen,Chen,2",
        "Name: Bots\nSection: A\n" + TWO.format("", ""),
        TWO.format('has a 5" screen', ""),
        TWO.format('"needs time,\nand a desk, or two"', ""),
        TWO.format("", "") + "Mean,,73\nMedian,,70\n,Max,99\nSum,,146\nTotal,2,\n,Total: 2,",
        "name,id,mark\nAnn Abel,1,\nBo Chen,2,\nClass average,,73\nCount,2,\nMin,,3\nSt. dev.,,4",
    ],
)
def test_rosters_that_all_list_the_same_two(text):
    assert students(text) == [ANN, BO]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Last name,First name,ID number\nSum,Ka Yan,1\nChen,Bo,2", ("Ka Yan Sum", "1")),
        ("name,id\nMax,1\nBo Chen,2", ("Max", "1")),
        ("username,name\nmean,Ann Mean\n2,Bo Chen", ("Ann Mean", "mean")),
        ("Name,Surname,ID\nJo,Jo,1\nBo,Chen,2", ("Jo Jo", "1")),
    ],
)
def test_a_student_is_not_taken_for_a_row_of_totals(text, first):
    assert students(text) == [first, BO]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('id,name,section\n1,Ann,A\n2,Bo,"\n3,Cy,"\n4,Di,B', "line 3 opens a quote"),
        ('id, name, section\n1, Ann, A\n2, Bo, "\n3, Cy, "\n4, Di, B', "line 3 opens a quote"),
        (TWO.format('"needs time', 'said 5" screen'), "line 2 opens a quote"),
        (TWO.format('"needs time', 'said 5"'), "line 2 opens a quote"),
        (TWO.format("", '"needs time'), "line 3 opens a quote"),
        ('name\n"Ann\nBo"\nCy', "line 2 opens a quote"),
        ('id,team\n1,Red\n2,""""', "line 3 has a ditto mark"),
        ("Imię;Nazwisko\nAnn;Abel", "starts with 'Imię'.*'Nazwisko'. Call the columns"),
        (
            "id,name\n1,José García\n".encode() + b"2,Zo\xeb M\xfcller",
            "mixes encodings, as line 2 shows",
        ),
    ],
)
def test_what_would_lose_or_garble_a_student_is_refused(text, cause):
    with pytest.raises(InputError, match=rf"r\.csv.*{cause}"):
        students(text)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1252", name) for name in ("Søren Holm", "Ana Muñoz", "João Sá")),
        ("cp1250", "Jiří Novák"),
        ("cp932", "山田たろう A組 Python入門"),
    ],
)
def test_one_accented_name_is_enough(encoding, name):
    assert students(f"id,name\n1,{name}\n2,Bo Chen".encode(encoding)) == [(name, "1"), BO]


def test_github_classroom_names_a_student_by_the_identifier():
    roster = 'identifier,github_username,github_id,name\n"Abel, Ann",annab,11,annie\nBo Chen,bo,12,'
    files = {f"hw1-submissions/hw1-{user}/agent.py": OLD for user in ("annab", "bo")}
    found = entries(files, "--roster", str(saved(roster)))
    assert {name: each["status"] for name, each in found.items()} == {
        "Abel, Ann": "ready",
        "Bo Chen": "ready",
    }


def test_overrides_in_a_workbook_with_a_team_that_is_merged_down():
    cells = {"A1": "ID", "B1": "Team", "C1": "Add", "A2": 41001, "B2": 7, "C2": -2.5, "A3": 41002}
    found = read_overrides(workbook(cells | {"A4": 41003}, merged="B2:B3"))
    assert [(*each.student.other_ids, each.decision.team, each.decision.add) for each in found] == [
        ("41001", "7", -2.5),
        ("41002", "7", 0),
        ("41003", "", 0),
    ]
