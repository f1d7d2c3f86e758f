from arena import Agent, View


class Cautious(Agent):
    """For dice with rerolls: throw again whenever the roll is worth less than `keep`."""

    def __init__(self, keep: int = 0) -> None:
        self.keep = keep

    def act(self, view: View) -> int:
        return 1 if view.roll < self.keep else 0
