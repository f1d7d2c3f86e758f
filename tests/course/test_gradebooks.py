"""Each grade lands in the row and under the id by which the site knows the student."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from arena import InputError
from arena.contest.enrolment import columns_for
from arena.course.gradebooks import FORMATS
from arena.course.grades import Graded
from arena.uploads.person import Decision, Entry, Person
from arena.uploads.roster import read_roster
from tests.helpers import write

COURSE = SimpleNamespace(title="Bots", scale={"nash": 100}, has_roster=True)


def book(form, roster, added="", file="", grade=50.0, **decided):
    people = read_roster(Path(write("r.csv", roster)))
    people += [Person("Cy", added, columns=columns_for(added, "Cy", people))] * bool(added)
    entries = [Entry(each.name, each, file, decision=Decision(**decided)) for each in people]
    graded = [
        Graded(each, None, SimpleNamespace(score=0.5, rank=1, forfeits=0), grade)
        for each in entries
    ]
    return [[*row] for row in FORMATS[form](graded, COURSE)]


@pytest.mark.parametrize(
    ("roster", "file", "ids"),
    [
        ("Name,SID,Email,Section\nAnn,41002,a@x.org,S1", "ann.py", ["", "41002", ""]),
        ("id,name,section\n41002,Ann,S1", "ann_41001_950_agent.py", ["", "41002", ""]),
        ("id,name\n41002,Ann", "Bots_41002_attempt_2026-09-12-21-36-07_a.py", ["", "41002", ""]),
        ("id,name\n41002,Ann", "ann_41002_950_agent.py", ["41002", "", ""]),
        ("email,name\na@x.org,Ann", "ann.py", ["", "", "a@x.org"]),
        ("Student,ID,Section\nPoints Possible,,\nAnn,41002,S1", "ann.py", ["41002", "", ""]),
        ("Student,ID,SIS User ID,SIS Login ID\nAnn,41002,s1,ann", "", ["41002", "s1", "ann"]),
    ],
)
def test_only_canvass_own_number_goes_under_id(roster, file, ids):
    assert book("canvas", roster, file=file)[2][1:4] == ids


def test_an_id_that_was_typed_in_is_not_taken_for_canvass():
    rows = book("canvas", "Student,ID,SIS User ID,Section\nAnn,41002,s1,A", added="41007")
    assert rows[3][:4] == ["Cy", "", "41007", ""]


@pytest.mark.parametrize(
    ("roster", "added", "expected"),
    [
        ("name,email\nAnn,a@x.org", "c@x.org", [["Email address"], ["a@x.org"], ["c@x.org"]]),
        ("name,username\nAnn,ann", "cy", [["Username"], ["ann"], ["cy"]]),
        ("name,ID number,email\nAnn,1,a@x.org", "3", [["ID number"], ["1"], ["3"]]),
        ("name,id\nAnn,1", "c@x.org", [["ID number", "Email address"], ["1", ""], ["", "c@x.org"]]),
    ],
)
def test_moodle_has_a_row_for_a_student_who_was_added_by_hand(roster, added, expected):
    assert [row[:-3] for row in book("moodle", roster, added)] == expected


def test_moodle_needs_some_id():
    with pytest.raises(InputError, match="none for Ann"):
        book("moodle", "name\nAnn")


def test_a_blind_worksheet_is_filled_in():
    roster = 'Identifier,Status,Grade,"Maximum Grade"\n"Participant 301",Submitted,,100.00'
    assert dict(zip(*book("moodle", roster, add=5, reason="Regraded."), strict=True)) == {
        "Identifier": "Participant 301",
        "Full name": "Participant 301",
        "Grade": 50,
        "Last modified (grade)": "",
        "Feedback comments": "Score 0.5000. The teacher gave +5 points. Regraded.",
    }


def test_a_worksheet_goes_back_in_its_own_language():
    roster = "ID,Vollständiger Name,E-Mail-Adresse,Bewertung\nTeilnehmer/in301,Ann Abel,a@x.org,"
    row = dict(zip(*book("moodle", roster, grade=None), strict=True))
    assert (row["ID"], row["Email address"], row["Bewertung"]) == (
        "Teilnehmer/in301",
        "a@x.org",
        None,
    )
    assert "Zuletzt geändert (Bewertung)" in row and "ID number" not in row


def test_the_plain_file_shows_lateness_as_the_teacher_decided_it():
    assert dict(zip(*book("csv", "name\nAnn", late=True), strict=True))["late"] == "true"


@pytest.mark.parametrize(
    ("headings", "most"),
    [("Identifier;Grade;Maximum Grade", "20.00"), ("ID;Bewertung;Bestwertung", "1000,00")],
)
def test_a_scale_must_suit_the_worksheets_maximum(headings, most):
    with pytest.raises(InputError, match=f"out of {most[:-3]}, but the scale goes up to 100"):
        book("moodle", f"{headings}\nParticipant 301;;{most}")
