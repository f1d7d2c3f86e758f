"""The house agent `random`: any legal choice alike."""

from arena import BatchAgent, BatchView

from .arrays import Array


class Uniform(BatchAgent):
    """Every legal move, call and cast is equally likely."""

    def act(self, view: BatchView) -> Array:
        return view.legal

    def cast(self, view: BatchView) -> Array:
        return view.legal
