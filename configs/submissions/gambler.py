from arena import Agent, View


class Gambler(Agent):
    """Returns a mix that leans towards the moves that have won."""

    def __init__(self) -> None:
        self.wins: dict[int, float] = {}

    def act(self, view: View) -> dict[int, float]:
        if view.history:
            last = view.history[-1]
            move = last.moves[view.seat]
            self.wins[move] = self.wins.get(move, 0) + last.points[view.seat]
        return {move: 1 + self.wins.get(move, 0) ** 2 for move in view.legal}
