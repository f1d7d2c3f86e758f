"""What the pages give their viewer: which matches, and how much of each."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.contest.earlier_matches import earlier_reel
from arena.report import examples
from tests.forms import FORMS
from tests.helpers import PENNIES, ROOT, agent_file, command, run, write
from tests.report.reels import column_of, names_of, reel_of

MAGIC = PENNIES | {"max_stones": 9, "magic": {"mana": 99, "spells": ["illusion"]}}
HIDER = """
    from arena import Agent, Cast
    class Hider(Agent):
        def act(self, view):
            print("a private remark")
            return {HAND: 1}
        def cast(self, view):
            return Cast("illusion", view.seat, view.round % 2)
    """


def linked_matches(folder):
    """Yield the entrant, the opponent, the score and the place of each link beside an entrant."""
    page = Path(folder, "report.html").read_text("utf-8")
    for name, body in re.findall(
        r'(?s)<details id="entrant-\d+" data-entrant="(.*?)"(.*?)</dl>', page
    ):
        worst = re.search(r"(?s)Does worst with</dt><dd>(.*?)</dd>", body)[1]
        links = re.findall(r'data-match="(\d+)" data-other="(.*?)" data-score="(.*?)"', worst)
        assert len(links) == worst.count("&nbsp;")
        yield from ((name, other, float(score), int(place)) for place, other, score in links)


def test_among_sixty_entrants_every_square_and_worst_opponent_leads_to_a_match_that_shows_it():
    field = [
        {"use": "cycle", "name": f"a{n}", "params": {"moves": [n % 4, n // 4 % 4, n // 16]}}
        for n in range(60)
    ]
    results = run(field, FORMS["own-game"], out="out", rounds=6, repetitions=1, max_tables=1300)
    reel = reel_of("out/report.html")
    fair = json.loads(Path("out/leaderboard.json").read_text())["fair_share"]

    def score_in(place, name, other):
        match = reel["matches"][place]
        assert other in names_of(reel, match) and match["rounds"] == 6
        return match["scores"][names_of(reel, match).index(name)]

    links = [*linked_matches("out")]
    assert len({name for name, *_ in links}) == 60
    losses = [score_in(place, a, b) for a, b, score, place in links if score < fair - 0.1]
    assert len(losses) > 60 and max(losses) < fair
    rows = re.findall(
        r"<tr><th><span>(\w+)</span></th>(.*)</tr>", Path("out/report.html").read_text("utf-8")
    )
    assert len(rows) == 60
    for name, row in rows:
        for (other, _), cell in zip(rows, re.findall("<td(.*?)>", row), strict=True):
            assert bool(cell) == (other in results.head_to_head[name])
            if cell:
                score_in(int(re.search(r'data-match="(\d+)"', cell)[1]), name, other)


def test_a_loss_in_one_seat_leads_to_a_match_in_that_seat():
    """Seat 0 always wins, and by more the higher its move. So the lower move loses on average."""
    game = {"name": "matrix", "payoffs": [[move + 1] * 6 for move in range(6)]}
    run(
        [{"use": "fixed", "name": f"m{n}", "params": {"move": n}} for n in range(6)],
        game,
        out="out",
    )
    reel = reel_of("out/report.html")
    losses = [link for link in linked_matches("out") if link[2] < 0]
    assert len(losses) == 3 + 3 + 3 + 2 + 1
    for name, other, _, place in losses:
        assert names_of(reel, reel["matches"][place]) == [other, name]


def test_matches_are_cut_to_fit_and_the_worst_opponents_last(monkeypatch):
    monkeypatch.setattr(examples, "BUDGET", 100_000)
    run([{"use": "random", "copies": 20}], MAGIC, out="out", rounds=100, repetitions=1)
    reel = reel_of("out/report.html")
    lengths = [match["rounds"] for match in reel["matches"]]
    worst = {lengths[place] for *_, place in linked_matches("out")}
    assert worst == {max(lengths)} and max(lengths) > 2 * min(lengths)
    assert all(match.get("of", match["rounds"]) == 100 for match in reel["matches"])
    codes = [each["codes"] for each in (*reel["columns"].values(), *reel["matches"])]
    assert 50_000 < sum(map(len, codes)) < 120_000


def test_a_store_without_moves_still_gets_its_report():
    run(["markov", "cycle"], out="out")
    with closing(sqlite3.connect("out/matches.sqlite")) as database:
        database.executescript("DELETE FROM replays; DELETE FROM highlights")
    assert command("report", "out").status == 0
    page = Path("out/report.html").read_text("utf-8")
    assert "no match are kept" in page and 'data-match="' not in page


def test_equal_scores_are_neither_best_nor_worst_and_names_with_commas_stay_apart():
    names = ("Abel, Ann", "Kim, Hana")
    twins = [{"use": agent_file(f"{name[0]}.py"), "name": name} for name in names]
    run(["nash", "cycle", *twins], out="out", trust=True)
    page = Path("out/report.html").read_text("utf-8")
    nash = re.search(r'(?s)data-entrant="nash".*?</dl>', page)[0]
    assert "the same with all" in nash and "best with" not in nash and "worst with" not in nash
    assert "Identical code: Abel, Ann; Kim, Hana." in page


def test_a_student_gets_only_their_own_hands_before_the_spells_and_nobodys_mixes_or_prints():
    for name, hand in (("ann", "7"), ("bo", "8 + view.round // 2 % 2")):
        write(f"class/{name}.py", HIDER.replace("HAND", hand))
    run(["class"], MAGIC, out="out", rounds=4, repetitions=1, trust=True)
    assert command("grades", "out").status == 0
    teachers, anns = reel_of("out/report.html"), reel_of("out/feedback/ann.html")
    assert teachers["columns"]["held"]["values"] == [7, 8, 9]
    assert anns["columns"]["held"]["values"] == [-1, 7]
    for match in anns["matches"]:
        own = [7 if name == "ann" else -1 for name in names_of(anns, match)]
        assert column_of(anns, match, "held") == [own] * 4
        assert column_of(anns, match, "moves") == [[0, 0], [1, 1]] * 2
        assert match.keys() == {"seating", "rounds", "scores", "codes", "title"}
    # Rounds that differ only in bo's secret hand must not have different codes.
    assert all(len({*match["codes"]}) == len(match["codes"]) for match in anns["matches"])
    assert "private remark" not in Path("out/feedback/ann.html").read_text("utf-8")


def test_a_match_as_text_has_the_hands_before_the_spells():
    hider = write("hider.py", HIDER.replace("HAND", "7"))
    run([hider, "fixed"], MAGIC, out="out", rounds=1, trust=True)
    text = repr(arena.match(hider, "fixed", config={"game": MAGIC}, rounds=1, trust=True))
    assert re.search(r"Round 1 .* held +hands .*\n  hider .* seat 0 +7 +0 ", text)
    assert re.search(
        r"held +moves .*\n +1 .* (7 \| 0|0 \| 7) +0 \| 0 ", command("replay", "out", "hider").out
    )


def test_a_users_spell_is_drawn_from_a_store_without_its_code():
    magic = {"spells": [str(ROOT / "configs" / "vanish.py")], "mana": 99}
    run([{"use": "random", "copies": 2}], PENNIES | {"magic": magic}, out="out")
    reel = reel_of("out/report.html")
    assert reel["layout"]["kind"] == "stones"
    assert {"spell": "vanish", "target": 1, "order": 2} in reel["columns"]["casts"]["values"]


def test_a_users_game_gets_its_fields_whatever_their_shapes_and_names():
    source = """
        import numpy as np
        from arena import Game, Outcome
        class Odd(Game):
            players, moves = 2, 3
            def play(self, state, dealer):
                moves = dealer.ask("act").chosen
                public = {"held": 2 * moves, "board": np.stack([moves] * 3), "none": moves[:0]}
                return state, Outcome(moves, 1.0 * moves, public)
        """
    run([{"use": "cycle", "copies": 2}], {"name": write("odd.py", source)}, out="out", rounds=2)
    reel = reel_of("out/report.html")
    assert reel["layout"]["kind"] == "plain" and "held" not in reel["columns"]
    assert column_of(reel, reel["matches"][0], "field held") == [["0", "0"], ["2", "2"]]
    assert reel["columns"]["field board"]["values"] == ["0 0 0 0 0 0", "1 1 1 1 1 1"]


@pytest.mark.parametrize("fixture", ["format_1", "format_2"])
def test_earlier_stores_show_what_they_hold(fixture):
    shutil.copytree(ROOT / "tests" / "fixtures" / fixture, "old")
    assert command("report", "old").status == 0
    reel, kept = reel_of("old/report.html"), arena.replay("old", "markov")
    assert reel["layout"]["kind"] == "stones" and "held" not in reel["columns"]
    for match in reel["matches"]:
        assert {*match.get("forfeits", ())} <= {False, True}
        if match["id"] == kept.match:
            assert column_of(reel, match, "moves") == [each["moves"] for each in kept.rounds]
    assert any("forfeits" in match for match in reel["matches"]) == (fixture == "format_1")


def test_the_matches_that_an_earlier_contest_stored_get_the_plain_table():
    shutil.copy(ROOT / "tests" / "fixtures" / "contest_1" / "contest.sqlite", ".")
    with closing(sqlite3.connect("contest.sqlite")) as database:
        (text,) = database.execute("SELECT last_run FROM students").fetchone()
    reel = earlier_reel(json.loads(text)["matches"])
    best = reel["matches"][0]
    assert best["title"] == "Your best" and names_of(reel, best) == ["Ann Abel", "fixed"]
    assert column_of(reel, best, "field calls") == [["odds", "evens"]] * 6
    assert column_of(reel, best, "words") == [["1", "0"]] * 6
    assert column_of(reel, best, "points") == [[1, 0]] * 6


def test_the_store_keeps_the_round_of_every_kept_forfeit():
    crasher = agent_file("me.py", "return 1 // (4 + view.seat - view.round) * 0")
    run([crasher, "cycle"], out="out", rounds=8, repetitions=1, trust=True)
    reel = reel_of("out/report.html")
    found = {tuple(names_of(reel, match)): match["forfeits"] for match in reel["matches"]}
    assert found == {("me", "cycle"): [4, False], ("cycle", "me"): [False, 5]}
    text = command("replay", "out", "me").out
    assert re.search(r"seat 0: me \(forfeited in round 5;|seat 1: me \(forfeited in round 6;", text)
