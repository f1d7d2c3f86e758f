from arena import Agent, View


class TitForTat(Agent):
    """For matrix games: begin with move 0, then do what the other player did."""

    def act(self, view: View) -> int:
        return view.history[-1].moves[1 - view.seat] if view.history else 0
