"""How many matches one batch may hold."""

from arena.entrants.entrant import Entrant
from arena.games.game import Game

MAX_MATCHES = 16_384
MAX_CELLS = 2**21  # numbers in the engine's largest array
MAX_HISTORY = 4_000_000  # rounds kept for one plain entrant


def most_rows(entrant: Entrant, rounds: int) -> int:
    """How many matches one entrant may play at once. A plain agent's histories take memory."""
    return entrant.max_rows if entrant.batched else min(entrant.max_rows, MAX_HISTORY // rounds)


def most_matches(game: Game) -> int:
    """The size of a batch that keeps the engine's and the learners' arrays small."""
    width = max([game.players, *map(len, game.options.values())])
    if game.payoffs is not None:
        width = max(width, game.payoffs[0].size // 4)
    if game._table is not None:
        width = max(width, game._table[0].size // 4)
    return min(MAX_MATCHES, MAX_CELLS // (width * game.players))
