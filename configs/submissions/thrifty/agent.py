import json
from pathlib import Path

from arena import Agent, View

# An author's folder may hold helper modules and data files.
PLAN: list[int] = json.loads(Path(__file__).with_name("plan.json").read_text(encoding="utf-8"))


class Thrifty(Agent):
    """Follows a plan that seldom needs more than one stone."""

    def act(self, view: View) -> int:
        return min(PLAN[view.round % len(PLAN)], int(view.max_stones))
