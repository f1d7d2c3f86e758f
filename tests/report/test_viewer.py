"""The viewer in Chromium: each round's winner must follow from what it draws."""

import re
from pathlib import Path

import pytest

import arena
from tests.drawn_scenes import READ_SCENE, Referee, marked_points, read_scene
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, agent_file, command, run, write

SIGNS = {"name": "matrix", "moves": ["rock", "paper", "scissors"]}
SIGNS |= {"payoffs": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}
# In the page, since a trip to the browser for each step would take most of the time.
WATCH = f"""async () => {{
  const read = {READ_SCENE};
  const $ = (id) => document.getElementById(id);
  const moving = () => $("table").getAnimations({{ subtree: true }});
  const settled = async () => {{
    while (moving().length) {{
      await Promise.allSettled(moving().map((animation) => animation.finished));
      await new Promise(requestAnimationFrame);
    }}
    return read();
  }};
  const rounds = [];
  await new Promise(requestAnimationFrame);
  for (let more = true; more; $("next").click()) {{
    const end = await settled(), throws = [];
    const said = document.querySelector("#story b");
    const fits = [said, ...$("table").querySelectorAll("*")]
      .every((each) => each.getBoundingClientRect().right <= 360);
    rounds.push({{ end, throws, fits, said: said.textContent, place: $("position").textContent,
      totals: [...document.querySelectorAll(".so-far")].map((cell) => cell.textContent) }});
    for (const button of $("throws").children) {{
      button.click();
      throws.push(read());
    }}
    more = $("next").ariaDisabled !== "true";
  }}
  return rounds;
}}"""
NAME_IS_BEFORE_NUMBER = """(root) => {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), last = {};
  for (let node; (node = texts.nextNode()); ) {
    for (const { groups, index } of node.data.matchAll(/(?<digit>[0-9])|\\p{Script=Hebrew}/gu)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + 1);
      if (!groups.digit) last.name = range.getBoundingClientRect().x;
      else if (last.name) return last.name < range.getBoundingClientRect().x;
    }
  }
}"""


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def show(tab):
    troubles = []

    def open_page(name, motion="reduce", height=700):
        tab.set_viewport_size({"width": 360, "height": height})
        tab.emulate_media(reduced_motion=motion)
        tab.goto(Path(name).resolve().as_uri())
        return tab

    tab.on("pageerror", note := lambda error: troubles.append(error))
    yield open_page
    tab.remove_listener("pageerror", note)
    assert troubles == []


def check_every_round(page, form, played):
    referee, rounds = Referee(form), page.evaluate(WATCH)
    assert len(rounds) == len(played.rounds)
    for number, (seen, engine) in enumerate(zip(rounds, played.rounds, strict=True)):
        assert [seat["name"] for seat in seen["end"]["seats"]] == played.agents
        assert len(seen["throws"]) == engine.get("turns", 0) + ("turns" in engine) * sum(
            engine["moves"]
        )
        for throw in seen["throws"]:
            referee.throw(throw)
        points = pytest.approx(engine["points"], abs=0.01)
        assert referee.points(seen["end"]) == points and marked_points(seen["end"]) == points
        scorers = [name for name, won in zip(played.agents, engine["points"], strict=True) if won]
        assert sorted(re.findall(r"random[-\d]*", seen["said"])) == sorted(scorers)
        totals = [float(total.replace("\N{MINUS SIGN}", "-")) for total in seen["totals"]]
        assert totals == pytest.approx(played.totals[number], abs=0.01)
        assert seen["place"].endswith(f" {number + 1} of {len(rounds)}") and seen["fits"]
    assert "held ?" not in str(rounds)


@pytest.mark.parametrize("form", [*FORMS.values(), SIGNS], ids=[*FORMS, "signs"])
def test_each_winner_follows_from_what_is_drawn(show, form):
    """The report's match comes from the store, and the other page's is played again."""
    players = form.get("players", 3 if form["name"].endswith(".py") else 2)
    rounds = 2 if form["name"] == "even-minus-odd" else 9
    run([{"use": "random", "copies": players}], form, out="out", rounds=rounds)
    page = show("out/report.html", height=10)  # painting would take most of the time
    played = arena.replay("out", match=page.inner_text("#replay-id"), trust=True)
    assert played.agrees and played.notes
    check_every_round(page, form, played)

    played = arena.match(*["random"] * players, config={"game": form}, rounds=2, seed=2, trust=True)
    played.to_html("one.html")
    page = show("one.html", "no-preference", height=10)
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 100})
    check_every_round(page, form, played)


def test_the_buttons_the_keys_and_the_chart_move_through_a_match(show):
    played = arena.match("cycle", "fixed", config={"game": PENNIES}, rounds=101, trust=True)
    played.to_html("one.html")
    page = show("one.html")
    steps = {"ArrowLeft": 1, "ArrowRight": 2, "End": 101, "Home": 1}
    for key, number in steps.items():
        page.keyboard.press(key)
        assert page.inner_text("#position") == f"Round {number} of 101"
    chart = page.locator("#jump")
    chart.click(position={"x": 0.7 * chart.bounding_box()["width"], "y": 10})
    assert page.inner_text("#position") == "Round 71 of 101"
    page.click("#previous")
    assert page.inner_text("#position") == "Round 70 of 101"
    # The page's timers are held, so that the test says when time passes.
    page.evaluate("""() => {
      window.due = null;
      window.setTimeout = (work) => ((due = work), 1);
      window.clearTimeout = () => (due = null);
    }""")
    page.click("#play")
    page.evaluate("due()")
    assert (page.inner_text("#position"), page.inner_text("#play")) == ("Round 72 of 101", "Pause")
    page.click("#play")
    assert page.evaluate("due === null") and page.inner_text("#play") == "Play"


def test_a_student_sees_the_forfeits_round_and_the_stand_in(show):
    agent_file("class/ann.py", "return 1 // (4 - view.round) * 0")
    run(["class", "cycle"], out="out", rounds=8, repetitions=1, trust=True)
    assert command("grades", "out").status == 0
    page = show("out/feedback/ann.html")
    stand_ins = page.locator(".seat:has(.stand-in:visible) .label")
    page.click("button:text('forfeit in round 5')")
    assert page.inner_text("#position") == "Round 5 of 8" and stand_ins.all_inner_texts() == ["ann"]
    assert "ann forfeits in this round" in page.inner_text("#story")
    page.click("#previous")
    assert stand_ins.count() == 0 and "forfeits" not in page.inner_text("#story")


def test_a_square_and_a_worst_opponent_lead_to_their_match(show):
    results = run(["markov", "cycle", "fixed", "nash"], MULTIPLES, out="out", rounds=60)
    page = show("out/report.html")
    names = [each["agent"] for each in results.standings]
    page.locator(".heat tr").nth(1 + names.index("fixed")).locator("td").first.click()
    score = results.head_to_head["fixed"]["markov"]
    assert f"With markov at the table, fixed scores {score:.4f} on" in page.inner_text("#why")
    assert {"fixed", "markov"} < {seat["name"] for seat in read_scene(page)["seats"]}
    assert 0 < page.locator("#table").bounding_box()["y"] < 500
    page.go_back()
    page.wait_for_function("document.querySelector('.heat').getBoundingClientRect().bottom > 0")
    page.click("[data-entrant=cycle] summary")
    page.click("[data-entrant=cycle] dt:text('Does worst with') + dd a")
    worst = min(against := results.head_to_head["cycle"], key=against.get)
    assert page.inner_text("#why").startswith(f"With {worst} at the table, cycle scores 0.")
    assert {"cycle", worst} < {seat["name"] for seat in read_scene(page)["seats"]}

    page.select_option("#entrant", "nash")
    assert page.locator("#standing td:last-child").all_inner_texts() == ["0.3333"] * 3
    assert "luck taken out" in page.inner_text("#score-notes") and page.is_hidden("#why")


def stubborn(name, call=0, cast=None):
    """An agent that holds one stone, and always gives the same answers."""
    answers = {"act": 1, "call": call, "cast": cast}
    methods = [f"def {method}(view):\n    return {answer}\n" for method, answer in answers.items()]
    return write(f"{name}.py", "from arena import Cast\n" + "".join(methods))


def watch(show, agents, form, rounds=1):
    arena.match(*agents, config={"game": form}, rounds=rounds, trust=True).to_html("one.html")
    return show("one.html")


@pytest.mark.parametrize(
    ("calls", "rounds", "why"),
    [
        ([1, 1, 1], 2, "All called right, so nobody leaves."),
        ([0, 0, 0], 3, "All called wrong. Nobody has left for three rounds, so the point is"),
        ([1, 1, 0], 1, "c called wrong, and is out."),
        ([1, 0, 0], 1, "a scores 1. b and c called wrong, and are out. That ends the bout."),
    ],
)
def test_a_round_of_elimination_says_who_leaves_and_why(show, calls, rounds, why):
    agents = [*map(stubborn, "abc", calls)]
    page = watch(show, agents, {"name": "evens-and-odds", "players": 3}, rounds)
    page.keyboard.press("End")
    assert why in page.text_content("#story")


@pytest.mark.parametrize(
    ("casts", "why"),
    [
        (["'tamper', 0, 0", "'tamper', 0, 1"], ["differing tampers cancel"]),
        (["'split', 0", "'split', 0"], ["split counts once"]),
        (["'plant', 0, 1", "'plant', 0, 2"], []),
        (["'tamper', 0, 0", "'tamper', 1, 1"], []),
    ],
)
def test_spells_that_do_not_add_up_are_explained(show, casts, why):
    agents = [stubborn(name, cast=f"Cast({cast})") for name, cast in zip("ab", casts, strict=True)]
    page = watch(show, agents, PENNIES | {"magic": {"mana": 2}})
    tags = read_scene(page)["seats"][0]["tags"]
    assert [tag for tag in tags if re.search("cancel|once", tag)] == why
    assert re.findall(r"\((.*)\)", page.locator("#story .aside").first.inner_text()) == why


def test_every_stone_flies_from_a_hand(show):
    page = watch(show, [*map(stubborn, "abcd")], {"name": "evens-and-odds", "players": 4}, 2)
    page.emulate_media(reduced_motion="no-preference")
    starts, hands = page.evaluate("""() => {
      document.getElementById("next").click();
      document.getAnimations().forEach((animation) => animation.pause());
      const middle = (box) => box.x + box.width / 2;
      const middles = (selector) =>
        [...document.querySelectorAll(selector)].map((e) => middle(e.getBoundingClientRect()));
      return [middles(".stone"), middles(".hand")];
    }""")
    assert sorted(starts) == pytest.approx(hands, abs=2)


def test_a_name_from_right_to_left_stays_before_its_numbers(show):
    agents = [{"use": "random", "name": name} for name in ("\u05d3\u05df", "\u05e8\u05df")]
    run(agents, {"name": "even-minus-odd"}, out="out", rounds=1)
    page = show("out/report.html")
    for selector in ("#table .centre p", "#entrant-1 summary"):
        assert page.locator(selector).evaluate(NAME_IS_BEFORE_NUMBER), selector


def test_long_words_stay_on_their_card_and_under_their_hand(show):
    form = {"name": "matrix", "payoffs": [[1]], "moves": ["wait and see what the other one does"]}
    page = watch(show, [{"use": "fixed", "name": "Maximiliane " * 6}, "random"], form)
    card, label = page.locator(".playing-card").first, page.locator(".label").first
    assert card.evaluate("(card) => card.scrollHeight <= card.clientHeight")
    assert label.bounding_box()["height"] < 60
