from arena import Agent


class Reacting(Agent):
    """Keeps state in self, and leaves calls and casts to the defaults."""

    def __init__(self):
        self.count = self.rng.randrange(5)

    def act(self, view):
        if view.history:
            self.count += view.history[-1].points[view.seat] <= 0
        return view.legal[self.count % len(view.legal)]
