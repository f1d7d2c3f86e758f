from ..markov import Markov


class Mentalist(Markov):
    """Reads the others' habits, and replies to them."""

    def __init__(self) -> None:
        super().__init__(order=2)
