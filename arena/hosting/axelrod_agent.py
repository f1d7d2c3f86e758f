"""Makes an agent class of one of Axelrod's `Player` classes. Move 0 is C, and move 1 is D."""

import inspect
import sys
from typing import Any

from arena.agent import Agent
from arena.engine.players.player import Refused, shorten
from arena.engine.players.signatures import signature
from arena.view import View

ONLY_TWO_MOVES = (
    "an Axelrod player needs a game for two players with two moves. Choose such a config, as in "
    "--config configs/prisoners_dilemma.toml."
)


def player_base() -> tuple[type, ...]:
    """Return Axelrod's `Player` in a tuple, which is empty if nobody has imported Axelrod."""
    base = getattr(sys.modules.get("axelrod"), "Player", None)
    return (base,) if isinstance(base, type) else ()


class AxelrodAgent(Agent):
    """The base of the classes that `class_of_player` makes."""

    player_class: Any
    _player: Any

    def act(self, view: View) -> int:
        axelrod = sys.modules["axelrod"]
        actions = (axelrod.Action.C, axelrod.Action.D)
        if view.history:
            moves = view.history[-1].moves  # a spell may have made a hand larger than 1
            own, other = actions[moves[view.seat] % 2], actions[moves[1 - view.seat] % 2]
            self._player.update_history(own, other)
            self._opponent.update_history(other, own)
        else:
            self._begin(axelrod, view)
        action = self._player.strategy(self._opponent)
        if action not in actions:
            raise TypeError(f"strategy returned {shorten(action)}, and not Action.C or Action.D")
        return actions.index(action)

    def _begin(self, axelrod: Any, view: View) -> None:
        table = getattr(view, "payoffs", ((3, 0), (5, 1)))  # Axelrod's own, if the game has none
        if view.players != 2 or view.legal != (0, 1) or len(table[0]) != 2 or hasattr(view, "roll"):
            raise Refused(ONLY_TWO_MOVES)
        (reward, sucker), (temptation, punishment) = table
        game = axelrod.Game(r=reward, s=sucker, t=temptation, p=punishment)
        self._player.set_match_attributes(length=view.rounds, game=game)
        self._player.set_seed(self.rng.getrandbits(32))
        self._opponent = axelrod.Player()  # it only holds the other seat's moves


def class_of_player(player_class: type) -> type[Agent]:
    """Build an agent class that takes the same params as `player_class`."""

    def build(self: AxelrodAgent, /, **params: Any) -> None:
        self._player = self.player_class(**params)

    own = signature(inspect.getattr_static(player_class, "__init__"))
    plain = [each.replace(annotation=each.empty) for each in own.parameters.values()]
    vars(build)["__signature__"] = inspect.Signature(plain)
    members = {"player_class": player_class, "__init__": build}
    return type(player_class.__name__, (AxelrodAgent,), members | {"__module__": __name__})
