"""The pages: report.html, and that of one match. Each is one file, with no request to anywhere."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from arena.engine.recorders import stretch_ends
from arena.ratings.standings import Ratings
from arena.report import inline, match_text, remarks, viewer
from arena.report.charts import Axis, of_standings
from arena.report.config_export import config_text
from arena.report.examples import Examples, rivals
from arena.report.match_result import MatchResult
from arena.store.read import Stored
from arena.text import printable


@cache
def _templates(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("arena.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"score": "{:.4f}".format, "short": "{:.6g}".format}
    environment.filters["rank_range"] = remarks.rank_range
    environment.globals |= {"script": inline.script, "styles": inline.styles}
    return environment


def render(template: str, package: str = "arena.report", /, **values: Any) -> str:
    """Fill in a template of the package. It may include the shared ones."""
    return _templates(package).get_template(template).render(values)


def match(played: MatchResult) -> str:
    return render(
        "match.html",
        seating=played.agents,
        reel=viewer.reel([played], (), [rounds]) if (rounds := len(played.records)) else None,
        played=played,
        logs=map(printable, match_text.logs(played)),
        rules=match_text.rules_in_full(played.rules, played.opening),
    )


def report(stored: Stored, ratings: Ratings) -> str:
    profiles, fair = ratings.profiles, ratings.fair_share
    against = {name: profile.against for name, profile in profiles.items()}
    drawn = of_standings(ratings.standings, against, fair)
    return render(
        "report.html",
        stored=stored,
        ratings=ratings,
        headline=remarks.headline(stored, ratings),
        remarks=remarks.remarks(stored, ratings),
        entrants={entrant.name: entrant for entrant in stored.entrants},
        house=[entrant.name for entrant in stored.entrants if entrant.house],
        rules=match_text.rules_in_full(stored.game["rules"], stored.opening),
        curves=Axis.around([fair, *(y for profile in profiles.values() for y in profile.curve)]),
        ends=stretch_ends(stored.config["rounds"]),
        examples=Examples(stored, ratings, drawn["rows"], drawn["columns"]),
        rivals=rivals,
        config=config_text(stored),
        **drawn,
    )
