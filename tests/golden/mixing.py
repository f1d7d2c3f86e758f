from arena import Agent


class Mixing(Agent):
    """Returns mixes that depend on the last round."""

    def act(self, view):
        shift = sum(view.history[-1].moves) if view.history else 0
        return {choice: 1 + (place + shift) % 3 for place, choice in enumerate(view.legal)}

    call = cast = act
