"""The organiser's and a student's way through a live contest, in Chromium on a phone."""

import zipfile

from tests.contest.live import Holder, confined, contest_config, live, playing
from tests.helpers import command
from tests.notebooks import BOT, notebook
from tests.web.serving import fits_a_phone, watched_page

pytestmark = confined


def upload(page, name, data):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "text/plain", "buffer": data})
    page.click("text=Upload and check")


def test_the_organiser_adds_a_student_who_climbs_the_ladder(browser):
    config = contest_config({"deadline": "2999-01-01T00:00:00Z"})
    with (
        live(config) as contest,
        watched_page(browser, contest.url, timezone_id="Asia/Tokyo") as organiser,
        watched_page(browser, contest.url, expected=["401"]) as page,
    ):
        sent = []
        page.on(
            "request",
            lambda request: sent.append(request.url + str(request.headers.get("referer"))),
        )
        organiser.on("dialog", lambda dialog: dialog.accept())
        organiser.goto(contest.organiser.link)
        organiser.fill("#add [name=name]", "<b>Cyrus Vale</b>")
        organiser.click("#add button")
        organiser.wait_for_selector("dialog[open]")
        link = organiser.input_value("#link")
        organiser.fill("[name=deadline]", "29999-01-02T09:00")
        organiser.click("text=Set it")
        organiser.wait_for_selector("text=The year must have four digits")
        organiser.fill("[name=deadline]", "2999-01-02T09:00")
        organiser.click("text=Set it")
        organiser.wait_for_selector("text=The deadline is set")

        page.goto(link)
        page.wait_for_selector("text=<b>Cyrus Vale</b>")
        assert "#" not in page.url and "Jan 2, 2999, 12:00:00" in page.inner_text("#terms")
        for name in ("agent.py", "kit.zip"):
            with page.expect_download() as download:
                page.click(f"a[href$='{name}']")
            download.value.save_as(name)
        zipfile.ZipFile("kit.zip").extract("practice.toml")
        assert command("match", "agent.py", "fixed", "--config", "practice.toml").status == 0
        upload(page, "first.py", playing("view.calls[view.seat]"))
        page.wait_for_selector("text=Version 1 passed")
        contest.board()
        upload(page, "second.py", playing(0))
        page.wait_for_selector("text=Version 2 passed")
        upload(page, "third.py", playing("int('<script>')"))
        page.wait_for_selector("text=Version 3 failed")
        assert "'<script>'" in page.inner_text("#version-3 pre")
        assert "in play" in page.inner_text("#version-2")
        contest.board()
        page.reload()
        page.wait_for_selector("#version-1 >> text=Score 1.0000")
        page.click("#next")
        assert page.inner_text("#position").startswith("Round 1 ") and fits_a_phone(page)
        page.click("#version-1 >> text=Make it current")
        page.wait_for_selector("#version-1 >> text=in play")

        page.click("text=The board")
        page.wait_for_selector("#standings tr:has(.current) >> text=1.0000")
        assert "1 → 1 → 1" in page.inner_text("#history") and fits_a_phone(page)
        alias = Holder(link).state["alias"]
        assert f"{alias} you" in page.inner_text("#standings")
        assert "Cyrus" not in page.content()

        organiser.click("#replace")
        organiser.wait_for_selector("text=The old link no longer works")
        assert "ValueError" in organiser.text_content("#details")
        organiser.click("#withdraw")
        organiser.wait_for_selector("#students >> text=withdrawn")
        organiser.click("text=Close")
        assert "1 of 4 students handed in" in organiser.inner_text("#summary")
        assert fits_a_phone(organiser)
        page.click("text=Your page")
        page.wait_for_selector("text=has been replaced")
        assert not any(link.partition("#")[2] in each for each in sent)


def test_the_page_takes_a_notebook_whose_outputs_are_over_the_limit(browser):
    with live(contest_config()) as contest, watched_page(browser, contest.url) as page:
        page.goto(contest.students[0].link)
        page.wait_for_selector("text=Ann Abel")
        upload(page, "bot.ipynb", notebook("!ls", BOT.format(0), image="A" * 21 * 2**20).encode())
        page.wait_for_selector("text=Version 1 passed")
        assert "cell 1 line 1" in contest.students[0].state["versions"][0]["verdict"]
