"""The organiser's and a student's way through a live contest, in Chromium on a phone."""

import zipfile

from arena.contest.store import EXCLUDED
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
        assert page.inner_text("#position").startswith("Round 2 ") and fits_a_phone(page)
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


def look_again(page):
    """Have the page ask the server, as it does when its tab is chosen."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def test_a_students_page_claims_only_what_is_so_and_keeps_the_run_being_read(browser):
    with live(contest_config()) as contest, watched_page(browser, contest.url) as page:
        ann = contest.students[0]
        ann.hand_in(playing("view.calls[view.seat]"))
        first = contest.board()["run"]
        page.goto(ann.link)
        page.click("text=Your score by who else")
        upload(page, "second.py", playing(0))
        page.wait_for_selector("#news.good >> text=Version 2 passed")
        second = contest.board()["run"]
        look_again(page)
        page.wait_for_selector(f"text=Run {second} has ended since")
        assert page.inner_text("#news") == "Version 2 passed, and is in play."
        card = page.inner_text("#last-run")
        assert f"Your result in run {first}" in card and "Version 1 scored 1.0000" in card
        assert "fixed house" in card
        page.click("text=Show it")
        page.wait_for_selector("#result >> text=Version 2 scored 0.5000")
        assert page.is_hidden("#newer")

        page.click("#version-1 >> text=Make it current")
        page.wait_for_selector("#news:not(.good) >> text=Version 2 passed, but is not in play.")
        with contest.contest.changing() as records:
            records.judge(records.versions(1)[-1].id, EXCLUDED, "It was too slow.")
        look_again(page)
        page.wait_for_selector("#news.bad >> text=Version 2 was excluded")

        page.click("text=The board")
        page.wait_for_selector("#standings .current")
        other = page.context.new_page()
        other.goto(f"{contest.url}/me")
        other.click("text=Sign out")
        other.wait_for_selector("text=Open your private link")
        look_again(page)
        page.wait_for_selector("#standings .current", state="detached")


def test_the_pages_give_times_in_the_readers_zone_and_outlast_a_silent_server(browser):
    config = contest_config({"deadline": "2999-01-01T00:00:00Z"})
    options = {"expected": ["ERR_FAILED", "403"], "timezone_id": "Asia/Tokyo", "locale": "en-GB"}
    with live(config, checkers=0) as contest, watched_page(browser, contest.url, **options) as page:
        page.goto(contest.url)
        page.wait_for_selector("text=1 Jan 2999, 09:00:00 GMT+9. The final run starts then.")
        extension = {"deadline": "2999-01-03T00:00:00Z"}
        contest.organiser.post("/api/organiser/students/2/deadline", json=extension)

        page.route("**/api/**", lambda route: route.abort())
        page.goto(contest.students[0].link)
        page.wait_for_selector("text=You are not signed in yet")
        assert page.url == contest.students[0].link
        page.unroute("**/api/**")
        page.wait_for_selector("text=The final run starts when the last extension ends, 3 Jan 2999")
        assert "#" not in page.url and page.is_hidden("#away")

        page.route("**/api/**", lambda route: route.abort())
        page.click("text=Sign out")
        upload(page, "lost.py", playing(0))
        page.wait_for_selector("#away >> text=The server does not answer")
        page.wait_for_selector("#trouble >> text=did not answer")
        page.unroute("**/api/**")
        look_again(page)
        page.wait_for_selector("#away", state="hidden")
        assert page.is_hidden("#trouble") and "does not answer" not in page.inner_text("body")

        def close_first(route):
            contest.set_deadline(86_400)
            route.continue_()

        page.route("**/versions?*", close_first)
        upload(page, "late.py", playing(0))
        page.wait_for_selector("#refusal >> text=Your deadline was 2 Jan 1970, 09:00:00")
        page.wait_for_selector("#news", state="hidden")
        assert page.inner_text("body").count("Uploads are closed") == 1
