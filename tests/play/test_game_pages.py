"""The browser game in Chromium, at the size of a phone."""

import hashlib
import json
import random

import pytest

from arena.play.menu import GAMES
from tests.forms import FORMS
from tests.helpers import PENNIES
from tests.web.serving import fits_a_phone, game_server, watched_page

# In the page, since a trip to the browser for each decision would take most of the time.
PLAY_BY_KEY = """async (seed) => {
  const turned = () => new Promise((done) =>
    new MutationObserver(done).observe(document.body, { attributeFilter: ["data-turn"] }));
  let widest = 0;
  while (document.getElementById("end").hidden) {
    const buttons = document.querySelectorAll("#options button:not([aria-disabled])");
    const key = buttons[(seed = (seed * 48271) % 65537) % buttons.length].ariaKeyShortcuts;
    const next = turned();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await next;
    widest = Math.max(widest, document.documentElement.scrollWidth);
  }
  return widest;
}"""


def sit_down(page, url, nickname=""):
    if page.url != f"{url}/":
        page.goto(url)
    page.fill("[name=nickname]", nickname)
    page.click("button.primary")
    page.wait_for_selector("body[data-turn]")


def play_to_the_end(page, server):
    assert page.evaluate(PLAY_BY_KEY, 7) <= 360
    match = server.lobby.matches()[-1][1]
    assert match.ending == "" and "fair share" in page.inner_text("#verdict")
    assert "did not match" not in page.text_content("#checked")
    return match


def test_every_game_on_the_start_page_is_played_to_its_end(browser):
    with game_server(rounds=3) as server, watched_page(browser, server.url) as page:
        for game, offer in GAMES.items():
            for name, form in offer.forms.items():
                page.goto(server.url)
                page.wait_for_selector("button.primary:enabled")
                choices = {"game": game, f"form-{game}": name, "players": form.players[0]}
                for key, value in choices.items():
                    page.eval_on_selector(f"[name={key}][value='{value}']", "box => box.click()")
                assert fits_a_phone(page)
                sit_down(page, server.url)
                match = play_to_the_end(page, server)
                assert len(match.table.names) == form.players[0]
                assert page.inner_text("#title").startswith(offer.title)
                own = float(page.text_content("#score .own b").replace("\u2212", "-"))
                assert own == pytest.approx(match.progress.totals[0], abs=0.01)
                assert page.is_visible("#checked") == (game != "even-minus-odd")


def test_a_users_game_gets_a_plain_table(browser):
    with game_server(FORMS["own-game"]) as server, watched_page(browser, server.url) as page:
        sit_down(page, server.url)
        assert "The lowest that nobody else picked" in page.inner_text("#rules")
        play_to_the_end(page, server)
        with page.expect_download() as download:
            page.click("#csv")
        assert len(download.value.path().read_text("utf-8").splitlines()) == 1 + 4


def test_a_double_tap_a_reload_and_going_back_lose_and_repeat_nothing(browser):
    with (
        game_server(PENNIES | {"max_stones": 5}, ["fixed"], rounds=9) as server,
        watched_page(browser, server.url, reduced_motion="no-preference") as page,
    ):
        sit_down(page, server.url)
        page.eval_on_selector(
            "[data-option='5']",
            """async (button) => {
              const tap = () => new MouseEvent("click", { detail: 1, clientX: 300, clientY: 400 });
              const [first, second] = [tap(), tap()];
              button.dispatchEvent(first);
              while (document.body.dataset.turn !== "1") await new Promise((r) => setTimeout(r, 5));
              document.querySelector("[data-option='5']").dispatchEvent(second);
            }""",
        )
        assert page.locator(".heaps .stone").count() == 5
        assert page.locator(".left .stone").count() == 1
        assert "The total is 5: odds" in page.text_content("#spoken")
        page.keyboard.press("2")  # while the stones are still being dealt
        page.wait_for_selector("body[data-turn='2']")
        page.reload()
        page.wait_for_selector("body[data-turn='2']")
        page.go_back()
        page.click("text=Go on with Evens and Odds, after 2 rounds")
        page.click("[data-option='0']")
        page.wait_for_selector("text=3 seals checked")
        lines = server.lobby.matches()[0][1].csv().splitlines()
        assert [line.split(",")[2] for line in lines] == ["move", "5", "2", "0"]


def test_a_number_of_two_digits_is_one_move(browser):
    table = PENNIES | {"max_stones": 12}
    with game_server(table, rounds=3) as server, watched_page(browser, server.url) as page:
        sit_down(page, server.url)
        for turn, keys in enumerate(["12", "1\n", "2"], 1):
            page.keyboard.type(keys)
            page.wait_for_selector(f"body[data-turn='{turn}']")
        lines = server.lobby.matches()[0][1].csv().splitlines()[1:]
        assert [line.split(",")[1:3] for line in lines] == [["odds", n] for n in ("12", "1", "2")]


@pytest.mark.parametrize("forged", ["text", "hand"])
def test_the_page_notices_a_machine_that_changes_its_move(browser, forged):
    def forge(route):
        state = route.fetch().json()
        (last,) = state["recent"]
        last["revealed"]["act"][1] = 1
        if forged == "text":
            last["seals"][0]["text"] = last["seals"][0]["text"].replace("0]", "1]")
        route.fulfill(body=json.dumps(state))

    with game_server(PENNIES, ["fixed"]) as server, watched_page(browser, server.url) as page:
        sit_down(page, server.url)
        page.route("**/answer", forge)
        page.keyboard.press("1")
        page.wait_for_selector("text=1 seal did not match")


def test_the_projector_shows_nicknames_as_text_and_hides_them(browser):
    nickname = "<img src=x onerror=f()>"
    with game_server(PENNIES) as server, watched_page(browser, server.url) as page:
        sit_down(page, server.url, nickname)
        play_to_the_end(page, server)
        page.goto(f"{server.url}/hall")
        assert page.inner_text(".nickname") == nickname and fits_a_phone(page)
        assert float(page.inner_text("#people")) + float(page.inner_text("#machine")) == 4
        assert page.eval_on_selector("img", "code => code.naturalWidth") > 0
        page.keyboard.press("h")
        page.wait_for_selector("#hardest >> text=Player 1")

        luck = random.Random(0)
        texts = ["".join(luck.choices("aé€😀", k=n)) for n in range(40)]
        texts += ["a" * n for n in (55, 56, 63, 64)]
        script = "async (texts) => texts.map((await import('/static/game/sha256.js')).sha256)"
        assert page.evaluate(script, texts) == [
            hashlib.sha256(text.encode()).hexdigest() for text in texts
        ]
