"""A student's page is short, and says who everyone on it is."""

import html
import re
from pathlib import Path

import arena
from arena.course.fault_log import each_fault_once
from tests.helpers import agent_file, run


def page_of(act, panel):
    agent_file("class/ann.py", act)
    course = {"challengers": "submissions", "grades": {"scale": {"nash": 50, "markov": 100}}}
    run(["class", *panel], out="out", trust=True, **course)
    arena.grades("out")
    page = Path("out/feedback/ann.html").read_text("utf-8")
    return html.unescape(re.sub(r"(?s)<(script|style)\b.*?</\1>", "", page))


def test_a_crash_in_the_fifth_round_of_every_match_is_shown_once_as_round_5():
    page = page_of("return {0: 0, 1: 0, 2: 0, 3: 0}[view.round]", ["cycle", "fixed", "random"])
    assert Path("out/logs/ann.log").read_text().count("Traceback") > 1
    assert page.count("Traceback") == page.count("Forfeit in round 5 (`view.round` is 4)") == 1
    assert "The same fault came in other matches, in round 5." in page


def test_faults_that_need_different_mends_are_all_kept():
    def forfeit(round, cause):
        return f"Forfeit in round {round} (`view.round` is {round - 1}), seat 0: {cause}\nDetails"

    causes = [
        "a.py line 3: KeyError: 'x'",
        "a.py line 9: KeyError: 'x'",
        "act returned 7; legal: 0",
    ]
    parts = [forfeit(1, cause) for cause in causes]
    again = [forfeit(12, "a.py line 3: KeyError: 'y'"), forfeit(3, "act returned -8; legal: 0, 1")]
    log = "\n\n".join([*parts, "Its output:\nhello", *again, "Its output:\nagain"])
    assert each_fault_once(log).split("\n\n") == [
        parts[0].replace("\n", "\nThe same fault came in other matches, in round 12.\n"),
        parts[1],
        parts[2].replace("\n", "\nThe same fault came in other matches, in round 3.\n"),
        "Its output:\nhello",
    ]


def test_the_page_explains_the_scale_and_marks_the_teachers_agent_without_giving_it_away():
    secret = agent_file("always_zero.py")
    page = page_of("return 1", ["cycle", secret, {"use": "copycat", "name": "mystery"}])
    assert "nash</span> <small>Plays the solver's equilibrium" in page
    assert "Here <code>order</code> is 1." in page and "in turn, one a round" in page
    assert re.search(r'class="teachers">Player \w+<', page)
    assert "always_zero" not in page and "mystery" in page and "next seat" not in page
