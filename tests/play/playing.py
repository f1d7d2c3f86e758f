"""Plays the browser game as a person would, on a clock that only the test moves."""

import csv
import io
import json

from tests.drawn_scenes import READ_SCENE

JSON = {"Content-Type": "application/json"}
# Playwright's own clock would stop the page's frames too, and it runs on after a navigation.
CLOCK = """{
  const timers = new Map();
  let [now, made] = [0, 0];
  window.setTimeout = (work, ms) => timers.set(++made, { work, due: now + ms }) && made;
  window.clearTimeout = (timer) => timers.delete(timer);
  window.runNextTimer = (latest = Infinity) => {
    const [first] = [...timers].sort(([, a], [, b]) => a.due - b.due);
    if (!first || first[1].due > latest) return false;
    timers.delete(first[0]);
    now = first[1].due;
    first[1].work();
    return true;
  };
  window.wait = (ms) => {
    const until = now + ms;
    while (runNextTimer(until));
    now = until;
  };
}"""
# Resolves once the page has taken the key, and the server's answer if it asked for one.
PRESS = """async (key) => {
  wait(500);
  const asks = !document.querySelector("[data-option=next]");
  const turned = new Promise((done) =>
    new MutationObserver(done).observe(document.body, { attributeFilter: ["data-turn"] }));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  if (asks) await turned;
}"""
READ_SCREEN = """() => {
  const text = (id) => document.getElementById(id).textContent;
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  return {
    header: text("round"),
    scorers: texts("#score > span > span"),
    score: texts("#score b").map((number) => Number(number.replace("\\u2212", "-"))),
    scene: (READ_SCENE)(),
    result: text("result"),
    prompt: text("prompt"),
    buttons: texts("#options button > span:not(.few)"),
    notes: text("notes"),
    logged: texts("#log li").length,
    ended: !document.getElementById("end").hidden,
    width: document.documentElement.scrollWidth,
  };
}""".replace("READ_SCENE", READ_SCENE)
# In the page, since a trip to the browser for each screen would take most of the time.
PLAY = """async ([seed, results]) => {
  const [read, press, screens] = [READ_SCREEN, PRESS, []];
  document.body.style.opacity = 0; // painting would take the most time
  for (;;) {
    const moving = document.getElementById("table").getAnimations({ subtree: true });
    await Promise.all(moving.filter((each) => each.onfinish).map((each) =>
      new Promise((done) => each.addEventListener("finish", done, each.finish()))));
    const screen = read();
    const isOnScreen = () => JSON.stringify(read()) === JSON.stringify(screen);
    while (isOnScreen() && runNextTimer());
    screens.push({ ...screen, stays: isOnScreen() });
    if (screen.ended || screen.logged === results) {
      document.body.style.opacity = 1;
      return screens;
    }
    if (!isOnScreen()) continue;
    const buttons = document.querySelectorAll("#options button:not([aria-disabled])");
    await press(buttons[(seed = (seed * 48271) % 65537) % buttons.length].ariaKeyShortcuts);
  }
}""".replace("READ_SCREEN", READ_SCREEN).replace("PRESS", PRESS)


def wait(page, ms):
    page.evaluate("(ms) => wait(ms)", ms)


def press(page, key):
    page.evaluate(PRESS, key)


def tap(page, selector):
    """Click it, once the page takes taps."""
    page.wait_for_selector(selector)
    wait(page, 500)
    page.click(selector)


def sit_down(page, url, nickname=None):
    if page.url != f"{url}/":
        page.goto(url)
    if nickname is not None:
        page.fill("[name=nickname]", nickname)
    page.click("form button")
    page.wait_for_selector("body[data-turn]")


def begin(page, url, **wanted):
    """Start a match without the start page, which takes time."""
    key = page.request.post(f"{url}/api/matches", data=json.dumps(wanted), headers=JSON).json()[
        "key"
    ]
    page.goto(f"{url}/match/{key}")
    page.wait_for_selector("body[data-turn]")


def play(page, results=None):
    """Play to the end, or until so many `results` have been shown.

    Return every screen on the way, and whether each `stays` however long one waits.
    """
    page.wait_for_selector("body[data-turn]")
    return page.evaluate(PLAY, [7, results])


def in_view(page, selector):
    """Whether it is on the screen, neither cut off nor covered."""
    script = """(element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const isAt = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
      return isAt(top + 4) && isAt(bottom - 4);
    }"""
    return page.locator(selector).evaluate(script)


def rows_of(match):
    return list(csv.DictReader(io.StringIO(match.csv().removeprefix("\ufeff"))))
