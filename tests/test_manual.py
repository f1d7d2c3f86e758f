"""The manual's examples run, its tables are complete, and the bundled configs play."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

import arena
from arena import Agent
from arena.hosting.installed import registry
from tests.forms import FORMS
from tests.helpers import CONFINES, ROOT, command, game_of, play, write

READMES = [ROOT / folder / "README.md" for folder in (".", "benchmarks", "results")]
PAGES = [*READMES, *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|toml|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
CONFIGS = sorted((ROOT / "configs").glob("*.toml"))


def text_of(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda p: p.name
)
def test_the_examples_run_in_order(page, monkeypatch):
    """A block that begins with a file's name is saved. The bundled configs are cut short."""
    if page.name == "teaching.md" and not CONFINES:
        pytest.skip("the audit of a class needs confinement")
    command("init")
    for config in Path("configs").glob("*.toml"):
        rounds = 40 if config.stem == "graded" else 6  # its scale's agents need time to learn
        short = re.sub(r"rounds = \d+", f"rounds = {rounds}", text_of(config))
        short = re.sub(r"opening = \d+", "opening = 2", short)
        write(config, re.sub(r"repetitions = \d+", "repetitions = 2", short))
    monkeypatch.setattr("arena.config.load.DEFAULT_CONFIG", "configs/multiples.toml")
    script = {"__name__": "__main__"}
    for language, code in BLOCK.findall(text_of(page)):
        if name := re.match(r"# (\S+\.\w+)\n", code):
            write(name[1], code)
        elif language == "console":
            for line in code.splitlines():
                done = command(*shlex.split(line.removeprefix("$ arena ")))
                assert done.status == 0, (line, done.out, done.err)
                assert not re.search("forfeited|Excluded|Warning", done.out), (line, done.out)
        else:
            exec(code, script)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", text_of(target)))
            assert anchor in [
                re.sub(r"[^\w -]", "", h).strip().lower().replace(" ", "-") for h in headings
            ]


def test_the_table_of_fields_is_complete():
    seen = set()

    class Collector(Agent):
        def act(self, view):
            seen.update(view._fields, *(past._fields for past in view.history))
            return view.legal[0]

        call = cast = act

    for table in FORMS.values():
        game = game_of(table)
        play(game, [Collector] * game.players, rounds=2, matches=1)
    reference = text_of(ROOT / "docs" / "agent-reference.md")
    section = reference.split("## Fields")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", section))
    assert set(re.findall(r"`(\w+)`", cells)) == seen


def test_every_house_agent_and_config_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    names = [f"`{name}`" for name in registry("arena.agents")] + [path.name for path in CONFIGS]
    assert [name for name in names if name not in manual] == []


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_a_bundled_config_plays_without_a_fault(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    config = tomllib.loads(text_of(path)) | {"rounds": 6, "repetitions": 1}
    config["rounds"] += config.get("opening", 0)
    results = arena.run(config, jobs=1, quiet=True)
    assert not results.excluded and not any(row["forfeits"] for row in results.standings)
    assert len({name for match in results.matches() for name in match["agents"]}) >= (
        10 if path.stem in ("multiples", "evens_and_odds") else 5
    )
