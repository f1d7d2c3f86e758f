"""report.html in a real browser."""

from pathlib import Path

import pytest

from tests.drawn_scenes import read_scene
from tests.helpers import MULTIPLES, agent_file, command, run
from tests.report.test_files import HOSTILE, hostile_run

PHONE = {"width": 360, "height": 700}


@pytest.fixture
def visit(browser):
    troubles = []

    def open_page(name="out/report.html"):
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.on("console", troubles.append)
        page.on("request", lambda r: r.url.endswith(name) or troubles.append(r.url))
        page.goto(Path(name).resolve().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    with browser.new_context(viewport=PHONE, reduced_motion="reduce") as context:
        yield open_page
    assert troubles == []


def stones_of(page, name):
    return next(seat["stones"] for seat in read_scene(page)["seats"] if seat["name"] == name)


def test_three_entrants_on_a_phone(visit):
    results = run(["markov", "cycle", "fixed"], MULTIPLES, out="out", rounds=30)
    page = visit()
    assert page.locator(".board td.name").all_inner_texts() == [
        r["agent"] for r in results.standings
    ]
    dots = [dot.bounding_box()["x"] for dot in page.locator(".board b").all()]
    assert dots[0] > page.locator(".board u").first.bounding_box()["x"] > dots[-1]
    page.locator("[data-score]").first.click()
    assert page.inner_text("#cell").startswith(f"markov scores {results.standings[0]['score']:.4f}")
    for number in range(6):
        assert page.inner_text("#position") == f"Round {number + 1} of 30"
        assert stones_of(page, "cycle") == number % 4
        page.click("#next")


def test_a_table_of_payoffs_keeps_its_columns(visit):
    game = {"name": "matrix", "payoffs": [[10, 0], [0, 1]], "moves": ["<i>", "a long name"]}
    run(["cycle", "fixed"], game, out="out")
    rows = visit().locator(".rules code").all()
    assert [row.inner_text().split()[0] for row in rows] == ["<i>", "<i>", "a"]
    assert len({round(row.bounding_box()["width"]) for row in rows}) == 1


def test_the_viewer_filters_by_entrant_and_a_match_has_a_page_of_its_own(visit):
    talker = agent_file("me.py", "print('<b>round', view.round)\nreturn {0: 1, 1: 3}")
    run(["markov", "cycle", "fixed", talker], out="out")
    page = visit()
    page.select_option("#entrant", "cycle")
    options = page.locator("#match option").all_text_contents()
    assert len(options) > 1 and all(text.startswith("cycle ") for text in options)
    assert options == sorted(options, key=lambda text: text.split()[1])
    assert command("replay", "out", "me", "--worst", "--html", "one.html").status == 0
    page = visit("one.html")
    page.click("#next")
    assert "me printed: <b>round 1" in page.inner_text("#notes")
    chances = page.locator(".mix", has_text="me,").locator(".chance").all_text_contents()
    assert chances == ["025%", "175%"]


def test_a_students_page_and_the_public_one(visit):
    for name, act in (("ann", "return view.round % 2"), ("bo", "return 1 // (5 - view.round)")):
        agent_file(f"class/{name}.py", act)
    run(["class", "markov", "cycle"], out="out")
    assert command("grades", "out").status == command("report", "out", "--public").status == 0
    page = visit("out/feedback/ann.html")
    page.select_option("#match", index=1)
    page.click("#next")
    assert stones_of(page, "ann") == 1
    assert "Your worst" in page.inner_text("#match") and "Player " in page.inner_text("#opponents")
    page = visit("out/public/index.html")
    page.locator("[data-score]").first.click()
    assert " scores " in page.inner_text("#cell") and page.locator(".house").count() == 2


def test_hostile_names_are_shown_as_typed(visit):
    hostile_run()
    page = visit()
    shown = page.locator(".board td.name").all_text_contents()
    assert sorted(shown) == sorted(name.replace("\x1b", "\\x1b") for name in HOSTILE)
    assert "<i>[blue]" in page.inner_text("#leaderboard") and page.locator("img").count() == 0
    assert any("</script>" in text for text in page.locator("#match option").all_text_contents())


def test_a_hundred_entrants_stay_under_five_megabytes(visit):
    agents = [{"use": "random", "name": "a rather long name for a student's agent", "copies": 100}]
    run(agents, {"name": "evens-and-odds", "magic": {}}, out="out", rounds=40, repetitions=1)
    assert Path("out/report.html").stat().st_size < 5_000_000
    page = visit()
    assert page.locator(".heat [data-score]").count() == 100 * 99
    assert page.locator("#entrants details").count() == 100
    page.locator(".heat [data-score]").last.hover()
    assert " scores " in page.inner_text("#cell") and page.locator("#cell").bounding_box()["y"] >= 0
