"""The house agent `nash`: plays the solver's mix."""

from arena import BatchAgent, BatchView, equilibrium

from .arrays import Array


class Nash(BatchAgent):
    """Plays the solver's equilibrium: it exploits nobody, and is hard to exploit."""

    def start(self, view: BatchView) -> None:
        self.policy = equilibrium(view.game)

    def call(self, view: BatchView) -> Array:
        return self.policy.call(view)

    def act(self, view: BatchView) -> Array:
        return self.policy.act(view)

    def cast(self, view: BatchView) -> Array:
        return self.policy.cast(view)
