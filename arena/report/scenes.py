"""What a page needs in order to draw a game, as plain data, so that it holds none of the rules.

For the game, it is about match 0, as the person in one seat may know it. For the viewer, it is
about finished rounds, which come as columns.
"""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from arena.arrays import Array, Ints
from arena.games.dice import EvenMinusOdd, Throw
from arena.games.evens_and_odds import EvensAndOdds
from arena.games.field import Field
from arena.games.game import Game, Line, Outcome
from arena.games.matrix import Matrix
from arena.games.multiples import Multiples
from arena.games.spells import Cast
from arena.report.columns import Column

Data = dict[str, Any]
SIGNS = {"moves": ["rock", "paper", "scissors"], "payoffs": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}
SINGLE_SPELLS = ("tamper", "split", "merge", "illusion")  # several on one hand do not add up
NOT_NOW = "The rules do not allow it now."


class Scene:
    """A plain table, which serves for any game."""

    kind = "plain"
    shows_all_answers = False
    """Whether nothing that a seat answered needs to stay secret once the round is over."""

    def __init__(self, game: Game, names: Sequence[str], seat: int) -> None:
        self.game, self.names, self.seat = game, names, seat

    def layout(self, title: str) -> Data:
        """Return what stays the same in a match. Its `rules` are two lines, or empty.

        `title` is for a game that has no name of its own.
        """
        return {"kind": self.kind, "title": title or type(self.game).__name__, "rules": []}

    def relabelled(self, fields: Sequence[Field]) -> Sequence[Field]:
        """Return the game's fields, with the words that the page uses."""
        return fields

    def prompt(self, method: str, row: np.void) -> str:
        return f"Your {'move' if method == 'act' else method}"

    def before(self, method: str, row: np.void) -> Data:
        """Describe the table at the decision whose record is `row`."""
        return {}

    def groups(self, method: str, row: np.void, labels: Sequence[str]) -> list[Data]:
        """Return the options in groups, as offered. An illegal option has a `reason`."""
        options = zip(range(len(labels)), labels, row["legal"].tolist(), strict=True)
        return [{"options": [_option(n, label, "" if ok else NOT_NOW) for n, label, ok in options]}]

    def after(self, outcome: Outcome) -> Data:
        """Describe the table when a round is over."""
        return {}

    def columns(self, rounds: Array, fields: Sequence[Field]) -> dict[str, Column]:
        """Describe the table after each of the `rounds`, which are records with these fields."""
        return {"moves": Column(rounds["moves"], True)}

    def throw_columns(self, throws: Ints) -> dict[str, Column]:
        """Describe the throws of the dice, given as in `Details`."""
        return {}

    def revealed(self, outcome: Outcome) -> dict[str, list[int | None]]:
        """Return, by method and seat, the answers that the round has shown to everyone."""
        own = self.game.played_as_chosen(outcome)[:, 0]
        return {"act": np.where(own, outcome.moves[:, 0], np.array(None)).tolist()}

    def event(self, line: Line) -> Data | None:
        """Return what to draw for an announcement, if anything."""
        return None

    def waits_for_roll(self, line: Line) -> bool:
        """Say whether this announcement must wait until the person rolls."""
        return False


class MatrixScene(Scene):
    """The plain table, below the payoffs as this seat sees them."""

    game: Matrix

    def layout(self, title: str) -> Data:
        tables, names = self.game.tables, self.game.move_names
        mine, theirs = tables[::-1].swapaxes(1, 2) if self.seat else tables
        rows = [["", *names[: mine.shape[1]]]]
        for name, own, other in zip(names, mine, theirs, strict=False):
            rows.append([name, *(f"{a:g} / {b:g}" for a, b in zip(own, other, strict=True))])
        rules = ["You pick a row, and the machine a column.", "You get the first number there."]
        return super().layout(title) | {"rules": rules, "payoffs": rows}


class SignsScene(Scene):
    """Rock-paper-scissors."""

    kind, shows_all_answers = "signs", True

    def layout(self, title: str) -> Data:
        rules = [
            "Both show a sign at once. The winner gains a point, and the loser loses one.",
            "Rock blunts scissors, scissors cut paper, and paper wraps rock.",
        ]
        return {"kind": self.kind, "title": "Rock-paper-scissors", "rules": rules}

    def prompt(self, method: str, row: np.void) -> str:
        return "Show a sign"


class StonesScene(Scene):
    """Hands that open on stones, which are dealt out until the remainder is left."""

    kind, shows_all_answers = "stones", True
    game: EvensAndOdds | Multiples

    def layout(self, title: str) -> Data:
        game = self.game
        rules = [f"Everyone hides 0 to {game.max_stones} stones, and all hands open together."]
        if game.magic:
            rules = [f"Everyone hides 0 to {game.max_stones} stones, and may cast a secret spell."]
        if isinstance(game, Multiples):
            title = "Multiples"
            rules.append(
                f"Divide the total by {game.players}: the remainder is the winner's number. "
                f"0 counts as {game.players}."
            )
        else:
            title = "Evens and Odds"
            rules.append(
                "An even total scores for evens, and an odd total for odds."
                if game.scoring == "points"
                else "Call the total wrong and you sit out. The last one left scores 1."
            )
        return {"kind": self.kind, "title": title + " with magic" * bool(game.magic)} | {
            "rules": rules,
            "heaps": game.modulus,
            "keeps_calls": game.calls == "assigned",
            "bouts": isinstance(game, EvensAndOdds) and game.scoring == "elimination",
        }

    def prompt(self, method: str, row: np.void) -> str:
        numbers = isinstance(self.game, Multiples)
        if method == "call":
            return "Pick your number" if numbers else "Will the total be even or odd?"
        if method == "cast":
            return f"You hold {row['move']}, and have {row['mana'][self.seat]} mana. Cast a spell?"
        call = self.game.call_names[row["calls"][self.seat]]
        wanted = f"You are number {call}" if numbers else f"You want an {call[:-1]} total"
        return f"{wanted}. Hide how many?"

    def relabelled(self, fields: Sequence[Field]) -> Sequence[Field]:
        casts = self.game.magic.casts if self.game.magic else ()
        words = [cast and self._spell_words(cast) for cast in casts]
        return [replace(each, labels=words) if each.name == "casts" else each for each in fields]

    def before(self, method: str, row: np.void) -> Data:
        fields = {name: row[name].tolist() for name in row.dtype.names or ()}
        return self._seats(fields) | {"holding": fields.get("move")}

    def groups(self, method: str, row: np.void, labels: Sequence[str]) -> list[Data]:
        if method == "cast":
            return self._spells(row)
        (group,) = super().groups(method, row, labels)
        if method == "call" and isinstance(self.game, Multiples):
            del group["options"][0]  # the numbers begin at 1
            for name, call in zip(self.names, row["calls"].tolist(), strict=True):
                if call > 0:
                    group["options"][call - 1]["reason"] = f"{name} has taken {call}."
        return [group]

    def after(self, outcome: Outcome) -> Data:
        game, fields = self.game, {name: a[:, 0].tolist() for name, a in outcome.public.items()}
        data = self._seats(fields) | self._dealt(int(outcome.moves[:, 0].sum()))
        data["right"] = self._right(outcome.public["calls"][:, 0], data["left"]).tolist()
        if game.magic:
            casts = [game.magic.casts[number] for number in fields["casts"]]
            data["spells"] = [cast and self._spell_words(cast) for cast in casts]
            data["casts"] = [cast and _drawn_cast(self._spell(cast), cast.target) for cast in casts]
            data["mana"] = (np.array(fields["mana"]) - game.magic.cost[fields["casts"]]).tolist()
        return data

    def columns(self, rounds: Array, fields: Sequence[Field]) -> dict[str, Column]:
        game, totals = self.game, rounds["moves"].sum(axis=1)
        _, firsts, which = np.unique(totals, return_index=True, return_inverse=True)

        def dealt(place: int) -> Data:
            public = {name: rounds[name][place][..., None] for name in rounds.dtype.names or ()}
            outcome = Outcome(public.pop("moves"), public.pop("points"), public)
            return self._dealt(int(totals[place])) | {"sentence": game.describe_round(outcome)}

        columns = super().columns(rounds, fields) | {
            "calls": Column(rounds["calls"], True, [*game.call_names, None].__getitem__),
            "playing": Column(rounds["playing"], True),
            "right": Column(self._right(rounds["calls"], totals[:, None] % game.modulus), True),
            "dealt": Column(firsts[which], False, dealt),
        }
        if game.magic:  # the fields name the spells, since a user's own are not loaded from a store
            labels = next(each.labels for each in fields if each.name == "casts")
            columns["mana"] = Column(rounds["mana"], True)
            columns["casts"] = Column(rounds["casts"], True, partial(_aimed, labels))
        return columns

    def revealed(self, outcome: Outcome) -> dict[str, list[int | None]]:
        fields = {"call": "calls", "cast": "casts"}
        return super().revealed(outcome) | {
            method: outcome.public[name][:, 0].tolist()
            for method, name in fields.items()
            if name in outcome.public
        }

    def _dealt(self, total: int) -> Data:
        game = self.game
        each, left = divmod(total, game.modulus)
        numbers = isinstance(game, Multiples)
        named = f"number {left or game.players}" if numbers else game.call_names[left]
        count = f"{total} in all, {left or 'none'} left over: {named}"
        return {"each": each, "left": left, "count": count}

    def _right(self, calls: Ints, left: int | Ints) -> Array:
        return np.asarray((calls >= 0) & (calls % self.game.modulus == left))

    def _seats(self, fields: Data) -> Data:
        words = [*self.game.call_names, None]
        calls = [words[call] for call in fields["calls"]]
        return {"calls": calls, "playing": fields["playing"], "mana": fields.get("mana")}

    def _spells(self, row: np.void) -> list[Data]:
        magic = self.game.magic
        assert magic
        mana, groups = int(row["mana"][self.seat]), {}
        for name, spell in magic.spells.items():
            effect = inspect.cleandoc(type(spell).__doc__ or "").partition("\n")[0]
            groups[name] = {"title": name, "effect": effect, "cost": magic.costs[name]}
        options: dict[str, list[Data]] = {name: [] for name in groups}
        for number, cast in enumerate(magic.casts):
            if cast:
                cost, target = magic.costs[cast.spell], self.names[cast.target]
                dear = f"It costs {cost} mana, and you have {mana}."
                reason = dear if cost > mana else f"{target} sits out."
                label = str(cast.amount) if self._has_amount(cast.spell) else "cast"
                option = _option(number, label, "" if row["legal"][number] else reason)
                options[cast.spell].append(option | {"on": target, "said": self._spell_words(cast)})
        nothing = {"options": [_option(0, "No spell", "")]}
        return [nothing, *(groups[name] | {"options": options[name]} for name in groups)]

    def _has_amount(self, spell: str) -> bool:
        game = self.game
        assert game.magic
        return any(game.magic.spells[spell].amounts(game.max_stones, game.modulus))

    def _spell(self, cast: Cast) -> str:
        return cast.spell + f" {cast.amount}" * self._has_amount(cast.spell)

    def _spell_words(self, cast: Cast) -> str:
        return f"{self._spell(cast)} on {self.names[cast.target]}"


class DiceScene(Scene):
    """Dice, and chips that move between the centre and the seats."""

    kind, shows_all_answers = "dice", True
    game: EvenMinusOdd

    def layout(self, title: str) -> Data:
        game = self.game
        value = "even faces less the odd"
        if game.dice == "white-minus-black":
            value = "white dice less the black"
        rules = [
            f"A throw is the {value}. Take that many chips, or pay them in.",
            f"When the centre is empty, the {game.wins} chips win."
            + " You may throw again once a turn." * game.reroll,
        ]
        return {"kind": self.kind, "title": "Even Minus Odd", "rules": rules} | {
            "centre": game.players * game.chips
        }

    def prompt(self, method: str, row: np.void) -> str:
        if not self.game.reroll:
            return "Your throw"
        value = f"{row['roll']:+d}".replace("-", "\N{MINUS SIGN}") if row["roll"] else "0"
        return f"You threw {value}. Keep it?"

    def before(self, method: str, row: np.void) -> Data:
        return self._dice(row["dice"].tolist(), self.seat) if self.game.reroll else {}

    def after(self, outcome: Outcome) -> Data:
        return {"chips": outcome.public["chips"][:, 0].tolist()}

    def columns(self, rounds: Array, fields: Sequence[Field]) -> dict[str, Column]:
        sentence = f"The {self.game.wins} chips win."
        return {
            "chips": Column(rounds["chips"], True),
            "sentence": Column(np.zeros(len(rounds)), False, lambda _: sentence),
        }

    def throw_columns(self, throws: Ints) -> dict[str, Column]:
        _, seat, throw, kept, taken = throws
        faces = self.game.throws[:, throw].T
        return {
            "seat": Column(seat),
            "dice": Column(np.where(self._against(faces), -faces, faces), True),
            "value": Column(self.game.values[throw]),
            "taken": Column(2 * taken + kept, False, lambda n: n // 2 if n % 2 else None),
        }

    def revealed(self, outcome: Outcome) -> dict[str, list[int | None]]:
        return {}

    def event(self, line: Line) -> Data | None:
        if not isinstance(line, Throw):
            return None
        taken = None if line.taken is None else int(line.taken)
        return self._dice(self.game.throws[:, line.throw].tolist(), line.seat) | {"taken": taken}

    def waits_for_roll(self, line: Line) -> bool:
        return isinstance(line, Throw) and line.seat == self.seat

    def _against(self, faces: Ints) -> Array:
        """Say which of the dice (..., dice) count against the thrower."""
        by_colour = self.game.dice == "white-minus-black"
        return np.asarray(np.arange(faces.shape[-1]) >= 3 if by_colour else faces % 2 == 1)

    def _dice(self, faces: list[int], seat: int) -> Data:
        against = self._against(np.array(faces)).tolist()
        value = int(self.game.value(np.array(faces)))
        return {"seat": int(seat), "faces": faces, "against": against, "value": value}


def scene_of(game: Game, names: Sequence[str], seat: int) -> Scene:
    """Choose the scene for a game. One whose rules a user has changed gets the plain table."""
    kind = Scene
    if game._rules_known and isinstance(game, EvensAndOdds | Multiples):
        kind = StonesScene
    elif game._rules_known and isinstance(game, EvenMinusOdd):
        kind = DiceScene
    elif type(game) is Matrix:
        usual, named = np.array(SIGNS["payoffs"]), [*game.move_names] == SIGNS["moves"]
        kind = SignsScene if named and np.array_equal(game.tables, [usual, -usual]) else MatrixScene
    return kind(game, names, seat)


def _aimed(labels: Sequence[str | None], cast: int) -> Data | None:
    """Split a cast's label, such as "plant 2 on seat 1". Casts are numbered as they take effect."""
    if not (label := labels[cast]):
        return None
    spell, _, target = label.rpartition(" on seat ")
    return _drawn_cast(spell, int(target)) | {"order": cast}


def _drawn_cast(spell: str, target: int) -> Data:
    """Describe a cast such as "plant 2". `single` names the spell if several do not add up."""
    name = spell.partition(" ")[0]
    return {"spell": spell, "target": target} | ({"single": name} if name in SINGLE_SPELLS else {})


def _option(number: int, label: str, reason: str) -> Data:
    return {"number": number, "label": label, "reason": reason}
