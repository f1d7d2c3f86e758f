from arena import Agent


class Chancy(Agent):
    """Draws every call, move and cast from self.rng."""

    def act(self, view):
        return self.rng.choice(view.legal)

    call = cast = act
