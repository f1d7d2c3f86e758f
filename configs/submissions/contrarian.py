from arena import Agent, View


class Contrarian(Agent):
    """Expects the others to hold one more stone than last round."""

    def act(self, view: View) -> int:
        last = view.history[-1].moves if view.history else (0,) * view.players
        expected = sum(last) - last[view.seat] + 1
        return int(min((view.calls[view.seat] - expected) % view.modulus, view.max_stones))
