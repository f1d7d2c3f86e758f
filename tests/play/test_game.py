"""The browser game's server, as any client can use it."""

import csv
import hashlib
import io
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from arena.play import lobby, web_match
from arena.play import routes as app
from arena.report.scenes import SIGNS
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, agent_file, command, write
from tests.web.serving import game_server, visitor

WISH = {"game": "evens-and-odds", "form": "sides", "players": 2, "opponent": "markov"}


class Match:
    def __init__(self, url, client=None, **wish):
        self.client = client or visitor(url)
        self.path = f"/api/matches/{self.client.post('/api/matches', json=wish).json()['key']}"
        self.state = self.client.get(self.path).json()

    def answer(self, option):
        body = {"turn": self.state["turn"], "option": option, "since": self.state["played"]}
        self.state = self.client.post(f"{self.path}/answer", json=body).raise_for_status().json()
        return self.state

    @property
    def options(self):
        return [each for group in self.state["question"]["groups"] for each in group["options"]]

    def rows(self):
        text = self.client.get(f"{self.path}/moves.csv").content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_every_form_plays_to_its_end_and_every_seal_opens_on_what_was_shown(table):
    luck, hashes = random.Random(1), {}
    with game_server(table, rounds=3, seat=1) as server:
        match = Match(server.url)
        rounds = match.state["recent"]
        while question := match.state["question"]:
            if question["seal"]:
                hashes[match.state["turn"]] = question["seal"]
            assert "salt" not in json.dumps([question, match.state["events"]])
            legal = [each["number"] for each in match.options if not each["reason"]]
            rounds += match.answer(luck.choice(legal))["recent"]
        rows = match.rows()
    assert [each["number"] for each in rounds] == [0, 1, 2]
    for each in rounds:
        for seal in each["seals"]:
            assert hashlib.sha256(seal["text"].encode()).hexdigest() == hashes.pop(seal["turn"])
            sealed = json.loads(seal["text"])
            shown = each["revealed"][sealed["method"]]
            assert all(
                None in (a, b) or a == b for a, b in zip(sealed["answers"], shown, strict=True)
            )
    assert hashes == {}
    assert [float(row["points"]) for row in rows] == [each["points"][1] for each in rounds]
    assert match.state["totals"][1] == pytest.approx(sum(each["points"][1] for each in rounds))


def test_before_the_reveal_only_the_hash_depends_on_the_machines_move():
    seen = []
    for move in (0, 1):
        source = write(f"{move}/bot.py", f"def act(view):\n    return {move}\nexpects = act\n")
        with game_server(PENNIES, [source]) as server:
            first, second = (Match(server.url).state for _ in range(2))
        assert first["question"].pop("seal") != second["question"]["seal"]  # it is salted
        seen.append(first)
    assert seen[0] == seen[1]


def test_a_users_game_keeps_its_secret_answers_until_the_match_ends():
    source = """
        import numpy as np
        from arena import Game, Outcome
        class Bids(Game):
            players, moves, lowest = 2, 3, 0
            def play(self, state, dealer):
                bids = dealer.ask("act").chosen
                return state, Outcome(0 * bids + 9, np.asarray(bids > bids[::-1], float))
    """
    with game_server({"name": write("bids.py", source)}, rounds=2) as server:
        match = Match(server.url)
        assert "salt" not in json.dumps(match.answer(0))
        assert len(match.answer(0)["end"]["seals"]) == 2


def test_pure_luck_dice_show_no_throw_of_yours_before_you_roll():
    with game_server({"name": "even-minus-odd"}, rounds=3) as server:
        match, taps = Match(server.url), 0
        finished = match.state["recent"]
        while match.state["question"]:
            events = [e for each in [*finished, match.state] for e in each["events"] if e["scene"]]
            assert sum(event["scene"]["seat"] == 0 for event in events) == taps
            finished, taps = finished + match.answer(0)["recent"], taps + 1
    for each in finished:
        throws = [event["scene"] for event in each["events"] if event["scene"]]
        for throw in throws:
            assert throw["value"] == sum(-face if face % 2 else face for face in throw["faces"])
        taken = [sum(t["taken"] for t in throws if t["seat"] == seat) for seat in range(2)]
        assert taken == each["scene"]["chips"] and sum(taken) == 20


def test_an_answer_that_is_sent_many_times_at_once_is_played_once():
    with game_server(PENNIES) as server, ThreadPoolExecutor(8) as pool:
        match = Match(server.url)
        send = lambda _: match.client.post(f"{match.path}/answer", json={"turn": 0, "option": 1})  # noqa: E731
        assert sum(each.json()["accepted"] for each in pool.map(send, range(8))) == 1
        assert match.client.get(match.path).json()["played"] == 1


def test_what_cannot_be_played_says_why_and_costs_nothing():
    table = PENNIES | {"magic": {"mana": 1, "spells": ["plant", "split"]}}
    with game_server(table) as server:
        match = Match(server.url)
        match.answer(1)
        (dear, *_) = [each for each in match.options if each["reason"]]
        assert dear["reason"] == "It costs 2 mana, and you have 1."
        for option in (dear["number"], -1, 10**30, "1", True):
            refused = match.client.post(f"{match.path}/answer", json={"turn": 1, "option": option})
            assert refused.status_code == 400 and refused.json()["error"]
        assert match.answer(0)["played"] == 1


@pytest.mark.parametrize("agent", ["mentalist", "markov", "shannon", "fictitious-play"])
def test_a_learner_comes_to_expect_a_repeated_move(agent):
    with game_server(PENNIES | {"max_stones": 3}, [agent], rounds=20) as server:
        match = Match(server.url)
        while match.state["question"]:
            match.answer(3)
    evens, odds = match.state["recent"][-1]["expected"]
    assert (odds["label"], odds["played"]) == ("1 or 3", True) and odds["chance"] > 0.8
    assert evens["chance"] + odds["chance"] == pytest.approx(1)
    assert "you played 3 in 20 of 20 rounds" in match.state["end"]["lines"][1]


@pytest.mark.parametrize(("agent", "hands"), [("mentalist", 6), ("shannon", 0)])
def test_whoever_counts_up_is_told_so_and_sees_what_a_reader_of_hands_expected(agent, hands):
    with game_server(PENNIES | {"max_stones": 5}, [agent], rounds=17) as server:
        match = Match(server.url)
        for round in range(17):
            match.answer(round % 6)
    shown = [hand for guess in match.state["recent"][-1]["expected"] for hand in guess["hands"]]
    assert len(shown) == hands
    assert all(hand["played"] == (hand["chance"] > 0.6) == (hand["stones"] == 4) for hand in shown)
    assert "you counted up in 16 of 16 rounds" in match.state["end"]["lines"][1]


def test_mentalist_reads_the_person_and_not_the_seat_beside_them():
    with game_server(MULTIPLES, ["fixed", "mentalist"], rounds=30, seat=1) as server:
        match = Match(server.url)
        while match.state["question"]:
            match.answer(2)
    assert max(match.state["recent"][-1]["expected"], key=lambda g: g["chance"])["label"] == "2"


@pytest.mark.parametrize(
    ("body", "chances", "note"),
    [
        ("{view.about: 3, 0: 1}", [0.25, 0.75], ""),
        ("None", [], ""),
        ("1 / 0", [], "ZeroDivisionError"),
        ("7", [], "legal: 0, 1"),
    ],
)
def test_an_isolated_agent_may_say_what_it_expects_and_cannot_forfeit_by_it(body, chances, note):
    bot = write("bot.py", f"def act(view):\n    return 1\ndef expects(view):\n    return {body}\n")
    with game_server(PENNIES, [bot], rounds=12, seat=1) as server:
        match = Match(server.url)
        rounds = [match.answer(0)["recent"][0] for _ in range(12)]
    assert [guess["chance"] for guess in rounds[0]["expected"]] == chances
    assert {each["moves"][0] for each in rounds} == {1}
    assert [note in text for text in match.state["notes"]] == [True] * bool(note)


def test_the_end_names_an_agent_that_forfeited():
    with game_server(PENNIES, [agent_file("crash.py", "1 / 0")], rounds=1) as server:
        state = Match(server.url).answer(0)
    assert state["end"]["forfeited"] == ["crash"] and "ZeroDivisionError" in state["notes"][0]


def test_the_file_of_moves_says_from_which_round_a_stand_in_played():
    with game_server(PENNIES, [agent_file("bot.py", "return 1 // (1 - view.round)")]) as server:
        match = Match(server.url)
        while match.state["question"]:
            match.answer(0)
        assert [row["stand-in for"] for row in match.rows()] == ["", "bot", "bot", "bot"]


def test_dice_are_told_in_plain_numbers():
    with game_server({"name": "even-minus-odd", "reroll": True}, ["fixed"], rounds=12) as server:
        match, rerolls, told = Match(server.url), [0] * 12, []
        while question := match.state["question"]:
            again = question["scene"]["value"] < 0
            rerolls[question["round"]] += again
            told += [question["prompt"], *(event["text"] for event in match.state["events"])]
            match.answer(int(again))
        rows = match.rows()
    assert "You threw 0. Keep it?" in told and "+0" not in "".join(told)
    assert [int(row["rerolls"]) for row in rows] == rerolls
    assert {int(row["fixed rerolls"]) for row in rows} == {0}
    assert {int(row["chips"]) + int(row["fixed chips"]) for row in rows} == {20}


def test_a_round_of_signs_is_told_in_words_since_a_rock_looks_like_a_closed_hand():
    with game_server({"name": "matrix"} | SIGNS, ["fixed"]) as server:
        match = Match(server.url)
        assert [match.answer(sign)["recent"][0]["headline"] for sign in range(3)] == [
            "Round 1: both showed rock.",
            "Round 2: you scored, with paper against rock.",
            "Round 3: fixed scored, with rock against scissors.",
        ]


def test_every_round_since_the_last_answer_is_told_however_many(monkeypatch):
    monkeypatch.setattr(web_match, "KEPT_ROUNDS", 1)
    bot = write("bot.py", "def act(view):\n    return 0\ncall = act\n")
    with game_server({"name": "evens-and-odds", "players": 4}, [bot], rounds=9) as server:
        match = Match(server.url)
        match.answer(1)  # odds, where all hold nothing
        *_, last = rounds = match.answer(0)["recent"]
    assert [each["number"] for each in rounds] == [0, 1, 2, 3]
    assert rounds[0]["headline"] == "Round 1: you called wrong, and must sit out."
    assert rounds[1]["headline"] == "Round 2: all called right, so nobody leaves."
    assert "bot-1, bot-2 and bot-3 scored: nobody left for three rounds" in last["headline"]


def test_a_table_of_payoffs_is_shown_from_the_persons_side():
    with game_server(FORMS["oblong"], seat=1) as server:
        head, *rows = Match(server.url).state["layout"]["payoffs"]
    assert (len(head), len(rows)) == (3, 3) and rows[2] == ["2", "1 / 2", "1 / 1"]


def test_nobody_else_can_see_or_move_in_a_match():
    with game_server() as server:
        mine, other = Match(server.url, **WISH), Match(server.url, **WISH)
        for client in (other.client, visitor(server.url)):
            tries = [client.get(mine.path + tail) for tail in ("", "/moves.csv")]
            tries += [client.post(f"{mine.path}/stop")]
            tries += [client.post(f"{mine.path}/answer", json={"turn": 0, "option": 0})]
            assert [each.status_code for each in tries] == [404] * 4
            assert mine.path[-12:] not in client.get("/api/matches").text
        assert mine.answer(1)["accepted"]
        assert mine.path[-12:] not in other.client.get("/api/hall").text


def test_a_request_cannot_name_code_or_a_file():
    trap = agent_file("trap.py", top="open('loaded', 'w')")
    with game_server() as server:
        client = visitor(server.url)
        wishes = [{"opponent": trap}, {"game": trap}, {"opponent": "os:system"}, {"config": "t"}]
        for wish in [*wishes, {"players": 99}]:
            assert client.post("/api/matches", json=WISH | wish).status_code == 400
        assert client.get("/static/%2e%2e/server.py").status_code == 404
        assert server.lobby.matches() == []


def test_other_sites_and_large_bodies_are_refused():
    with game_server(PENNIES, public="https://Arena.example.org:443/") as server:
        client = visitor(server.url)

        def status(content=b"{}", **headers):
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            headers["content-type"] = "application/json"
            return client.post("/api/matches", content=content, headers=headers).status_code

        assert status(origin=server.url) == status(origin="https://arena.example.org") == 201
        assert status(host="arena.example.org") == status(host="localhost:1") == 201
        assert status(host="rebound.example") == status(host="[") == status(host="10.0.0.1") == 400
        assert status(origin="http://127.0.0.1:1") == status(origin="null") == 403
        assert status(sec_fetch_site="same-site") == 403
        assert status(b" " * 5000) == status(iter([b" " * 3000] * 2)) == 413
        assert status(b"\xff") == status(b"[" * 4000) == status(b'{"nickname": 1}') == 400
        for path in ("/", "/nothing", "/static/page.js", "/api/hall"):
            policy = client.get(path).headers["content-security-policy"]
            assert "default-src 'none'" in policy and "unsafe" not in policy


def test_past_the_limits_a_request_is_refused(monkeypatch):
    monkeypatch.setattr(app, "MOVES_AT_ONCE", 3)
    monkeypatch.setattr(app, "MOVES_A_SECOND", 0.01)
    with game_server(PENNIES, max_matches=2) as server:
        first, second = Match(server.url), Match(server.url)
        full = visitor(server.url).post("/api/matches", json={})
        assert full.status_code == 503 and "All 2 places" in full.text
        assert [first.client.get(first.path).status_code for _ in range(3)] == [200, 200, 429]
        second.answer(0)
        monkeypatch.setattr(lobby, "UNTOUCHED_S", 0)
        Match(server.url)  # takes the place of the match in which nobody has moved
        assert [match.ending is None for _, match in server.lobby.matches()] == [False, True, True]


def test_an_idle_match_frees_its_thread_and_process_and_keeps_its_moves():
    def threads():
        return sum(
            "session" in each.name or "_watch" in each.name for each in threading.enumerate()
        )

    with game_server(PENNIES, [agent_file("bot.py")]) as server:
        Match(server.url).client.close()
        server.lobby.sweep(time.monotonic() + lobby.FORGOTTEN_S + 1)
        before, children = threads(), psutil.Process().children(recursive=True)
        match = Match(server.url)
        match.answer(1)
        server.lobby.sweep(time.monotonic() + lobby.IDLE_S - 60)
        assert threads() == before + 2
        server.lobby.sweep(time.monotonic() + lobby.IDLE_S + 1)
        assert threads() == before
        assert set(psutil.Process().children(recursive=True)) <= set(children)
        assert "30 minutes" in match.answer(1)["end"]["why"] and not match.state["accepted"]
        assert [row["move"] for row in match.rows()] == ["1"]
        server.lobby.sweep(time.monotonic() + lobby.FORGOTTEN_S + 1)
        assert match.client.get(match.path).status_code == 404
        assert match.client.get("/api/hall").json()["rounds"] == 1


def test_the_hall_adds_up_all_matches_and_puts_the_least_guessed_first():
    bot = write("bot.py", "def act(view):\n    return 0\ndef expects(view):\n    return 0\n")
    with game_server(PENNIES, [bot], rounds=10) as server:
        for nickname, ones in (("plain", 1), ("<b>sly\u202e", 9), ("", 5)):
            match = Match(server.url, nickname=nickname)
            for number in range(10):
                match.answer(int(number < ones))
        hall = match.client.get("/api/hall").json()
        assert "sly" not in match.client.get("/api/hall?nicknames=false").text
    assert (hall["people"], hall["machine"], hall["rounds"]) == (15, 15, 30)
    assert [(each["nickname"], each["guessed"]) for each in hall["hardest"]] == [
        ("<b>sly\\u202e", 0.1),
        ("", 0.5),
        ("plain", 0.9),
    ]


def test_a_best_match_stays_in_the_hall_after_ten_more():
    bot = write("bot.py", "def act(view):\n    return 0\nexpects = act\n")
    with game_server(PENNIES, [bot], rounds=1) as server:
        best = Match(server.url, nickname="Ann")
        best.answer(1)
        for _ in range(lobby.KEPT_EACH):
            Match(server.url, best.client, nickname="Anna").answer(0)
        server.lobby.sweep(time.monotonic())
        assert best.client.get(best.path).status_code == 404
        (line,) = best.client.get("/api/hall").json()["hardest"]
    assert (line["nickname"], line["guessed"]) == ("Anna", 0)


def test_a_fourth_match_ends_one_without_a_move_or_else_asks():
    with game_server(PENNIES) as server:
        client = visitor(server.url)
        (first := Match(server.url, client)).answer(0)
        Match(server.url, client).answer(0)
        Match(server.url, client)
        Match(server.url, client).answer(0)
        assert client.post(f"{first.path}/again", json={}).status_code == 409
        assert [m.ending is None for _, m in server.lobby.matches()] == [True, True, False, True]
        Match(server.url, client, make_room=True)
        assert "made way" in client.get(first.path).json()["end"]["why"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--port", "1"], "Add --web"),
        (["--web", "--port", "70000"], "--port must be"),
        (["--web", "--url", "example.org/game"], "--url must be"),
        (["--web", "--max-matches", "0"], "--max-matches must be"),
        (["--web", "--against", "broken.py"], "broken cannot play"),
    ],
)
def test_bad_options_stop_the_command_before_it_serves(arguments, words):
    agent_file("broken.py", init="1 / 0")
    done = command("play", *arguments)
    assert done.status == 2 and words in done.err


def test_a_port_in_use_is_named():
    with game_server() as server:
        port = server.url.rpartition(":")[2]
        assert f"port {port} is in use" in command("play", "--web", "--port", port).err
