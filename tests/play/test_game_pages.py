"""The browser game in Chromium, at the size of a phone."""

import hashlib
import json
import random

import pytest

from arena.play import lobby
from arena.play.menu import GAMES
from tests.drawn_scenes import Referee, marked_points
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, agent_file, write
from tests.play.playing import (
    CLOCK,
    begin,
    in_view,
    play,
    press,
    rows_of,
    sit_down,
    tap,
    wait,
)
from tests.web.serving import PHONE, fits_a_phone, game_server, watched_page


@pytest.fixture(scope="module")
def one_tab(browser):
    """All tests share it, since a new one costs a second. Each server has a cookie of its own."""
    refusals = ["status of 404", "status of 409", "ERR_FAILED"]
    with watched_page(browser, "http://127.0.0.1:", refusals) as page:
        page.context.add_init_script(CLOCK)
        yield page


@pytest.fixture
def page(one_tab):
    one_tab.emulate_media(reduced_motion="reduce")
    yield one_tab
    one_tab.unroute_all()
    one_tab.goto("about:blank")


def referee_match(page, server, form):
    """Hold every screen of a match against the rules and the engine, half of it with motion."""
    page.emulate_media(reduced_motion="reduce")
    screens = play(page, results=server.lobby.matches()[-1][1].table.layout["rounds"] // 2)
    page.emulate_media(reduced_motion="no-preference")
    screens += play(page)[1:]
    match = server.lobby.matches()[-1][1]
    names, seat = match.table.names, match.table.seat
    columns = ["points" if name == "you" else f"{name} points" for name in names]
    points = [[float(row[column]) for column in columns] for row in rows_of(match)]
    referee, results, totals = Referee(form), 0, [0.0] * len(names)
    for screen in screens:
        scene = screen["scene"]
        assert screen["header"].split()[1] == str(results + 1)
        if screen["result"]:
            assert screen["result"].split()[1] == f"{results + 1}:"
            assert referee.points(scene) == pytest.approx(points[results])
            assert marked_points(scene) == pytest.approx(points[results], abs=0.01)
            totals = [total + more for total, more in zip(totals, points[results], strict=True)]
            results += 1
        else:
            assert not any(marked_points(scene)) and not scene["heaps"]
        if screen["buttons"] == ["Skip the throws"]:
            assert not (screen["stays"] or screen["result"] or screen["prompt"])
            if scene["dice"]:
                referee.throw(scene)
        else:
            assert screen["stays"]
        if screen["prompt"].startswith("You threw"):
            assert scene["seats"][seat]["throws"]
            assert screen["prompt"].startswith(f"You threw {scene['caption'].split()[-1]}.")
        own_first = [totals[seat], *totals[:seat], *totals[seat + 1 :]]
        assert screen["score"] == pytest.approx(own_first, abs=0.01)
        assert screen["logged"] == results and screen["width"] <= PHONE["width"]
        assert screen["ended"] == (results == len(points))
    assert results == match.table.layout["rounds"] and match.ending == ""
    assert "fair share" in page.inner_text("#verdict")
    assert "did not match" not in page.text_content("#checked")
    return match


def choose_game(page, url, game, form, players):
    page.goto(url)
    page.wait_for_selector("button.primary:enabled")
    for key, value in {"game": game, f"form-{game}": form, "players": players}.items():
        page.eval_on_selector(f"[name={key}][value='{value}']", "box => box.click()")


def test_every_game_on_the_start_page_shows_each_result_as_the_engine_has_it(page):
    for game, offer in GAMES.items():
        with game_server(rounds=2 if game == "even-minus-odd" else 4) as server:
            for name, form in offer.forms.items():
                if name == [*offer.forms][-1]:
                    choose_game(page, server.url, game, name, form.players[0])
                    assert fits_a_phone(page)
                    sit_down(page, server.url)
                else:
                    wanted = {"game": game, "form": name, "players": form.players[0]}
                    begin(page, server.url, opponent="mentalist", **wanted)
                match = referee_match(page, server, form.game)
                assert len(match.table.names) == form.players[0]
                assert page.inner_text("#title").startswith(offer.title)
                assert page.is_visible("#checked") == (game != "even-minus-odd")


def test_so_does_every_form_that_only_a_config_gives(page):
    for name in ("ordered-elimination", "duel-chosen", "magic-elimination", "oblong"):
        with game_server(FORMS[name], seat=1) as server:
            begin(page, server.url)
            referee_match(page, server, FORMS[name])


def test_a_users_game_gets_a_plain_table(page):
    with game_server(FORMS["own-game"], seat=1) as server:
        sit_down(page, server.url)
        assert "The lowest that nobody else picked" in page.inner_text("#rules")
        referee_match(page, server, FORMS["own-game"])
        with page.expect_download() as download:
            tap(page, "#csv")
        assert len(download.value.path().read_text("utf-8").splitlines()) == 1 + 4


def test_a_double_tap_a_reload_and_going_back_lose_and_repeat_nothing(page):
    page.emulate_media(reduced_motion="no-preference")
    with game_server(PENNIES | {"max_stones": 5}, ["fixed"], rounds=9) as server:
        sit_down(page, server.url)
        tap(page, "[data-option='5']")
        page.wait_for_selector("body[data-turn='1']")
        wait(page, 300)
        box = page.locator("[data-option='5']").bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        page.keyboard.press("2")  # a key is meant, so it waits for the result to have been shown
        assert page.locator(".heaps .stone").count() == 5
        assert "The total is 5: odds" in page.text_content("#spoken")
        wait(page, 200)
        page.wait_for_selector("body[data-turn='2']")
        page.reload()
        page.wait_for_selector("text=Round 2: fixed scored.")
        page.go_back()
        page.click("text=Go on with Evens and Odds, after 2 rounds")
        tap(page, "[data-option='0']")
        page.wait_for_selector("text=3 seals checked")
        assert [row["move"] for row in rows_of(server.lobby.matches()[0][1])] == ["5", "2", "0"]


def test_skipping_throws_or_reloading_never_passes_over_the_end_of_a_game(page):
    with game_server(FORMS["reroll"], rounds=2) as server:
        begin(page, server.url)
        while not page.inner_text("#result"):
            press(page, "k" if page.is_visible("#prompt") else "Enter")
        shown = page.inner_text("#result")
        page.keyboard.press("Enter")  # one too many
        page.keyboard.press("k")
        wait(page, 60_000)
        assert page.inner_text("#result") == shown and shown.startswith("Game 1:")
        page.reload()
        page.wait_for_selector("body[data-turn]")
        wait(page, 60_000)
        assert page.inner_text("#result") == shown
        assert page.inner_text("#round") == "Game 1 of 2"


def test_stopping_asks_first_and_ends_on_the_last_round_played(page):
    table = MULTIPLES | {"calls": "chosen"}
    with game_server(table) as server:
        begin(page, server.url)
        for key in ("1", "0", "Enter"):
            press(page, key)
        match, turn = server.lobby.matches()[0][1], page.get_attribute("body", "data-turn")
        assert page.inner_text("#round") == "Round 2 of 4"
        tap(page, "#stop")
        wait(page, 500)
        page.keyboard.press("0")  # no move is made behind the question
        tap(page, "text=Play on")
        tap(page, "#stop")
        assert match.ending is None and match.turn == int(turn)
        tap(page, "dialog >> text=/^Stop$/")
        page.wait_for_selector("text=You had played 1 round.")
        assert page.inner_text("#round") == "Round 1 of 4"
        assert page.inner_text("#result").startswith("Round 1:")
        assert page.locator(".hand.open").count() == 3


def test_a_match_that_the_server_has_lost_leads_to_a_new_one(page):
    with game_server(PENNIES) as server:
        begin(page, server.url)
        page.route("**/answer", lambda route: route.abort(), times=1)
        tap(page, "[data-option='0']")
        page.wait_for_selector("text=The server does not answer")
        assert in_view(page, "text=Games")
        server.lobby.sweep(float("inf"))
        tap(page, "[data-option='0']")
        page.wait_for_selector("text=This match is gone")
        assert not page.is_visible("#table") and not page.is_visible("#trouble")
        page.reload()
        page.click("text=Start a new match")
        sit_down(page, server.url)


def test_two_tabs_keep_their_own_games_and_one_nickname(page):
    with game_server(rounds=1) as server:
        other = page.context.new_page()
        choose_game(other, server.url, "multiples", "numbers", 3)
        choose_game(page, server.url, "rock-paper-scissors", "usual", 2)
        sit_down(page, server.url, "Ann")
        first = page.url
        sit_down(other, server.url)
        assert server.lobby.matches()[-1][0].nickname == "Ann"
        other.goto(first)  # this tab's last choice was Multiples
        play(other)
        with other.expect_navigation():
            tap(other, "#again")
        other.wait_for_selector("h1 >> text=Rock-paper-scissors")
        other.goto(server.url)
        assert other.input_value("[name=nickname]") == "Ann"
        other.close()


def test_a_match_ends_for_a_new_one_only_if_the_person_agrees(page, monkeypatch):
    monkeypatch.setattr(lobby, "MATCHES_EACH", 1)
    with game_server() as server:
        sit_down(page, server.url)
        press(page, "1")
        page.go_back()
        page.wait_for_selector("#unfinished a")
        assert in_view(page, "text=Go on with")
        for answer, under_way in [("Keep it", [True]), ("End it", [False, True])]:
            page.click("form button")
            assert "ends Evens and Odds, after 1 round" in page.inner_text("dialog")
            tap(page, f"dialog >> text={answer}")
            page.wait_for_selector("form button:enabled" if under_way[0] else "#table")
            assert [match.ending is None for _, match in server.lobby.matches()] == under_way


def test_a_phone_shows_seven_scores_a_certain_guess_and_the_score_after_a_low_spell(page):
    sure = write("sure.py", "def act(view):\n    return 0\nexpects = act\n")
    with game_server({"name": "evens-and-odds", "players": 7}, ["mentalist"]) as server:
        begin(page, server.url)
        assert all(in_view(page, f"#score b >> nth={seat}") for seat in range(7))
    with game_server(PENNIES | {"magic": {}}, [sure]) as server:
        begin(page, server.url)
        press(page, "0")
        page.locator("#stop").scroll_into_view_if_needed()
        tap(page, "#options button >> nth=-1")
        page.wait_for_selector("#result >> text=Round 1")
        assert in_view(page, "#score .own b") and in_view(page, "#result")
        heights = [page.locator(f"#expected span:text-is('{n}%')") for n in (100, 0)]
        assert len({each.bounding_box()["height"] for each in heights}) == 1


def test_a_stand_in_scores_under_its_own_name_from_the_round_of_the_forfeit(page):
    bot = agent_file("bot.py", "return 1 // (2 - view.round) % 2")
    with game_server(PENNIES, [bot]) as server:
        begin(page, server.url)
        results = [screen for screen in play(page) if screen["result"]]
        assert page.inner_text("[data-seat='1'] .stand-in") == "stand-in"
    names = ["bot", "bot", "stand-in for bot", "stand-in for bot"]
    assert [screen["scorers"][1] for screen in results] == names
    assert ["round 3" in screen["notes"] for screen in results] == [False, False, True, True]
    assert "takes over its seat and its points" in results[2]["notes"]


def test_odd_names_keep_their_score_and_their_spells_buttons(page):
    names = ["\u05d3\u05df", "Maximiliane of Hohenzollern"]
    bots = [agent_file(f"{name}.py") for name in names]
    with game_server(MULTIPLES | {"magic": {"mana": 1, "spells": ["plant"]}}, bots) as server:
        begin(page, server.url)
        name, score = page.locator(f"#score > :has-text('{names[0]}') > *").all()
        assert name.bounding_box()["x"] < score.bounding_box()["x"]
        tap(page, "[data-option='0']")
        page.wait_for_selector(".aim")
        buttons = page.locator(f".aim:has-text('{names[1]}') button").all()
        assert len(buttons) == 3 and len({each.bounding_box()["y"] for each in buttons}) == 1


def test_a_number_of_two_digits_is_one_move(page):
    table = PENNIES | {"max_stones": 12}
    with game_server(table, rounds=3) as server:
        begin(page, server.url)
        for turn, keys in enumerate(["12", "1\n", "2"], 1):
            wait(page, 500)
            page.keyboard.type(keys)
            page.wait_for_selector(f"body[data-turn='{turn}']")
        lines = server.lobby.matches()[0][1].csv().splitlines()[1:]
        assert [line.split(",")[1:3] for line in lines] == [["odds", n] for n in ("12", "1", "2")]


@pytest.mark.parametrize("forged", ["text", "hand"])
def test_the_page_notices_a_machine_that_changes_its_move(page, forged):
    def forge(route):
        state = route.fetch().json()
        (last,) = state["recent"]
        last["revealed"]["act"][1] = 1
        if forged == "text":
            last["seals"][0]["text"] = last["seals"][0]["text"].replace("0]", "1]")
        route.fulfill(body=json.dumps(state))

    with game_server(PENNIES, ["fixed"]) as server:
        begin(page, server.url)
        page.route("**/answer", forge)
        press(page, "1")
        page.wait_for_selector("text=1 seal did not match")


def test_the_projector_shows_nicknames_as_text_and_hides_them(page):
    nickname = "<img src=x onerror=f()>"
    with game_server(PENNIES) as server:
        sit_down(page, server.url, nickname)
        play(page)
        page.goto(f"{server.url}/hall")
        assert page.inner_text(".nickname") == nickname and fits_a_phone(page)
        assert float(page.inner_text("#people")) + float(page.inner_text("#machine")) == 4
        assert page.eval_on_selector("img", "code => code.naturalWidth") > 0
        for shown in ("Player 1 hidden", nickname):
            page.click(".nickname")
            page.get_by_role("button", name=shown).wait_for()
        page.keyboard.press("h")
        page.wait_for_selector("#hardest >> text=Player 1")

        luck = random.Random(0)
        texts = ["".join(luck.choices("aé€😀", k=n)) for n in range(40)]
        texts += ["a" * n for n in (55, 56, 63, 64)]
        script = "async (texts) => texts.map((await import('/static/game/sha256.js')).sha256)"
        assert page.evaluate(script, texts) == [
            hashlib.sha256(text.encode()).hexdigest() for text in texts
        ]
