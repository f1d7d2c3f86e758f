from arena import Agent, View


class Echo(Agent):
    """For stones games: expect the others to hold the same total as last round."""

    def act(self, view: View) -> int:
        if not view.history:
            return int(self.rng.choice(view.legal))
        last = view.history[-1].moves
        others = sum(last) - last[view.seat]
        winning: int = (view.calls[view.seat] - others) % view.modulus
        return winning if winning in view.legal else int(self.rng.choice(view.legal))
