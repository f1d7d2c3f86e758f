"""axe-core finds nothing serious on any page, in light or dark, and every page fits a phone."""

from pathlib import Path

import pytest

import arena
from tests.contest.live import confined, contest_config, live, playing
from tests.course.test_audit import CODE, FEEDER
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, agent_file, command, run, write
from tests.play.playing import CLOCK, begin, play, sit_down
from tests.web.serving import fits_a_phone, game_server, watched_page

FIND_FAULTS = """async (rules) => {
  const found = await axe.run({ resultTypes: ["violations"], runOnly: rules ?? undefined });
  return found.violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ html }) => `${id}: ${html.slice(0, 99)}`));
}"""
# The tab's clock is moved by hand, as in the tests of the game, but axe-core needs a real one.
OPEN_ALL = """() => {
  window.setTimeout = window.realTimeout ?? setTimeout;
  for (const each of document.querySelectorAll("details")) each.open = true;
}"""
# A word of up to 12 letters should stay whole in a table, however narrow its column.
BROKEN_WORDS = """() => [...document.querySelectorAll("th, td, td > *")]
  .flatMap((cell) => [...cell.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE))
  .flatMap((node) => [...node.data.matchAll(/\\b[a-z]{2,12}\\b/gi)].filter((word) => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map((word) => `${word[0]} is broken over two lines`))"""
COLOUR_RULES = ["color-contrast", "link-in-text-block"]  # all that the dark scheme can change


def examine(page, name):
    from axe_playwright_python.base import AXE_SCRIPT

    page.evaluate(OPEN_ALL)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    faults = [] if fits_a_phone(page) else ["it is wider than a phone"]
    faults += page.evaluate(BROKEN_WORDS)
    for scheme, rules in (("dark", COLOUR_RULES), ("light", None)):
        page.emulate_media(color_scheme=scheme)
        faults += [f"{scheme}, {each}" for each in page.evaluate(FIND_FAULTS, rules)]
    return [f"{name}: {each}" for each in faults]


@pytest.fixture(scope="module")
def page(browser):
    """All tests share one tab, since a new one costs a second."""
    with watched_page(browser, ("file:", "http://127.0.0.1:"), ["401", "404"]) as page:
        page.add_init_script(f"window.realTimeout = setTimeout; {CLOCK}")
        yield page


def require_sound(page, *paths):
    faults = []
    for path in paths:
        page.goto(Path(path).resolve().as_uri())
        faults += examine(page, path)
    assert not faults, "\n".join(faults)


def test_a_courses_pages(page):
    agent_file("class/1.py", "return 1 // (view.round - 4) * 0")
    agent_file("class/2.py", "return (")
    agent_file("class/3.py", "return 1")
    panel = ["class", "cycle", "markov", agent_file("secret.py")]
    roster = write("r.csv", 'id,name\n1,"Abel, Ann"\n2,Bo\n3,Cy')
    course = {"challengers": "submissions", "grades": {"scale": {"nash": 50, "markov": 100}}}
    run(panel, out="out", roster=roster, trust=True, **course)
    arena.grades("out")
    assert command("report", "out", "--public").status == 0
    feedback = min(Path("out/feedback").iterdir())
    require_sound(page, "out/report.html", "out/public/index.html", feedback)


def test_the_audits_page(page):
    agent_file("class/master.py", f"return {CODE}[view.round] if view.round < 8 else view.seat + 1")
    for name in ("feeder1", "feeder2"):
        agent_file(f"class/{name}.py", FEEDER)
    run(["class", "cycle", "random"], MULTIPLES, out="out", repetitions=1, trust=True)
    assert arena.audit("out", jobs=1, quiet=True, trust=True).rings
    require_sound(page, "out/audit.html")


def test_the_pages_of_a_match_an_evolution_and_a_notebook(page):
    config = {"seed": 1, "rounds": 8, "repetitions": 4, "game": PENNIES}
    agents = ["markov", "cycle", "fixed"]
    options = {"generations": 9, "population": 6, "jobs": 1, "quiet": True}
    evolved = arena.evolve(config, agents, out="out", **options)
    match = arena.match("markov", "cycle", config=config)
    assert command("match", "nash", "cycle", "markov", "--html", "match.html").status == 0
    outputs = "".join(each._repr_html_() for each in (evolved, run(agents), match))
    host = "<html lang=en><title>A notebook, which scrolls wide outputs itself</title>"
    write("notebook.html", f'{host}<div style="overflow:clip">{outputs}</div>')
    require_sound(page, "out/evolution.html", "match.html", "notebook.html")


@confined
def test_a_live_contests_pages(page):
    config = Path(contest_config({"deadline": "2999-01-01T00:00:00Z"}, challengers=None))
    config.write_text(config.read_text().replace('"fixed"', '"cycle"\nname = "contrarians"'))
    with live(config) as contest:
        ann, faults = contest.students[0], []
        ann.hand_in(playing(0))
        ann.hand_in(playing(9))
        contest.board()
        for name, address, ready in [
            ("refusal", f"{contest.url}/nothing", "text=That did not work"),
            ("student", ann.link, "text=Version 1 scored"),
            ("board", contest.url, "#standings .current"),
            ("organiser", contest.organiser.link, "text=Ann Abel"),
        ]:
            page.goto(address)
            page.wait_for_selector(ready)
            faults += examine(page, name)
        page.click("text=Ann Abel")
        page.wait_for_selector("dialog[open]")
        faults += examine(page, "dialog")
        page.goto("about:blank")
    assert not faults, "\n".join(faults)


def test_the_games_pages_and_the_hall(page):
    with game_server(rounds=10) as server:
        page.goto(server.url)
        page.wait_for_selector("button.primary:enabled")
        faults = examine(page, "start")
        sit_down(page, server.url, "Ann")
        play(page)
        faults += examine(page, "end")
        page.goto(f"{server.url}/hall")
        page.wait_for_selector("#hardest >> text=Ann")
        faults += examine(page, "hall")
        page.goto("about:blank")
    for form in ("magic-elimination", "reroll"):
        with game_server(FORMS[form]) as server:
            begin(page, server.url)
            play(page, results=1)
            faults += examine(page, form)
    assert not faults, "\n".join(faults)
