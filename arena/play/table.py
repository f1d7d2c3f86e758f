"""Puts a game's questions and rounds as the JSON that the page draws."""

from collections.abc import Sequence

import numpy as np

from arena.arrays import Bools, Floats
from arena.engine.game_fields import spread_of_points
from arena.games.game import Outcome, move_kinds
from arena.hosting.pickled_game import blame_the_rules
from arena.matches.session import ROLL, Announcement, Question, Watching
from arena.play.narrator import Narrator
from arena.play.person_game import PersonGame
from arena.report.scenes import Data, scene_of
from arena.text import count, listing

MOST_GUESSES = 6  # shown after a round: the likeliest moves, and the one played
MOST_HANDS = 16  # that fit side by side on a phone


class Table:
    """What all matches of one `PersonGame` share. `names` replaces what its seats are called."""

    def __init__(self, person_game: PersonGame, names: Sequence[str] = ()) -> None:
        self.person_game, self.seat = person_game, person_game.seat
        self.names = [*(names or person_game.names)]
        self.game = game = person_game.setup.game.open()
        self.scene = scene_of(game, self.names, self.seat)
        self.narrator = Narrator(game, self.scene.relabelled(person_game.fields), self.names)
        by_hand = self.scene.kind == "dice" and not game.options
        self.watching = Watching(self.names, True, self.scene.waits_for_roll if by_hand else None)
        self.labels = {method: self.narrator.labels(method) for method in game.options}
        self._kinds = np.arange(game.moves) if game.payoffs is None else move_kinds(game.payoffs)
        self.kinds = int(self._kinds.max()) + 1
        """How many moves there are that differ in their effect."""
        conditions = person_game.setup.conditions
        with blame_the_rules(person_game.setup.game.foreign):
            spread, all_or_nothing = spread_of_points(game, self.seat, person_game.fair)
            self.layout: Data = self.scene.layout(person_game.title) | {
                "rules_in_full": conditions.described(game.describe()),
                "names": self.names,
                "seat": self.seat,
                "unit": "Game" if self.scene.kind == "dice" else "Round",
                "rounds": person_game.setup.rounds,
                "fair": person_game.fair,
                "spread": spread,
                "slack": 0.5 * all_or_nothing,  # so that the band agrees with the exact verdict
            }
        if self.layout["rules"]:
            self.layout["rules"] += conditions.described("").splitlines()[1:]

    def with_names(self, names: Sequence[str]) -> "Table":
        """Return this table, or another if a stand-in has changed what a seat is called."""
        return self if names == self.names else Table(self.person_game, names)

    def question(self, question: Question, events: Sequence[Data]) -> Data:
        """Return a question as the page draws it, built from the person's own record alone.

        The plain table cannot draw the round's `events` so far, so its lines begin with them.
        """
        method, row = question.method, question.rows[0]
        told = [event["text"] for event in events if self.scene.kind == "plain"]
        return {
            "method": method,
            "round": question.round,
            "prompt": self.scene.prompt(method, row),
            "lines": [*told, *self.narrator.situation(row)],
            "scene": self.scene.before(method, row),
            "groups": self.scene.groups(
                method, row, ["Roll"] if method == ROLL else self.labels[method]
            ),
        }

    def events(self, announcements: Sequence[Announcement]) -> list[Data]:
        return [{"text": text, "scene": self.scene.event(line)} for text, line in announcements]

    def round(self, number: int, outcome: Outcome, asked: bool) -> Data:
        lines, scene = self.narrator.round(outcome, asked), self.scene.after(outcome)
        headline = (
            "\n".join(lines) if self.scene.kind == "plain" else self._headline(outcome, scene)
        )
        held = outcome.held if self.scene.shows_all_answers else None
        return {
            "number": number,
            "names": self.names,
            "moves": outcome.moves[:, 0].tolist(),
            "chosen": [] if held is None else held[:, 0].tolist(),
            "words": self.move_words(outcome),
            "points": outcome.points[:, 0].tolist(),
            "lines": lines,
            "headline": f"{self.layout['unit']} {number + 1}: {headline}",
            "scene": scene,
            "revealed": self.scene.revealed(outcome),
        }

    def _headline(self, outcome: Outcome, scene: Data) -> str:
        """Say who scored or, in a bout that goes on, who has to sit out."""
        points = outcome.points[:, 0]
        best, words = int(points.argmax()), self.move_words(outcome)
        if points[best] > 0:
            how = ""
            if self.scene.kind == "dice":
                how = f", with {count(scene['chips'][best], 'chip')}"
            elif self.scene.kind == "signs":
                how = f", with {words[best]} against {words[1 - best]}"
            elif self.layout.get("bouts") and points[best] < 1:
                how = ": nobody left for three rounds, so they share the point"
            return f"{self._who(points == points[best])} scored{how}."
        if self.scene.kind == "signs":
            return f"both showed {words[0]}."
        if not self.layout.get("bouts"):
            return "nobody scored."
        playing, right = np.array(scene["playing"]), np.array(scene["right"])
        if right.any() and (playing & ~right).any():
            return f"{self._who(playing & ~right)} called wrong, and must sit out."
        return f"all called {'right' if right.any() else 'wrong'}, so nobody leaves."

    def _who(self, seats: Bools) -> str:
        *others, last = [self.names[seat] for seat in np.flatnonzero(seats)]
        return f"{', '.join(others)} and {last}" if others else last

    def move_words(self, outcome: Outcome) -> list[str]:
        """Return the word for each seat's move, which is empty for a seat that sat out."""
        field = next(each for each in self.person_game.fields if each.name == "moves")
        playing = self.narrator.playing(outcome) or [True] * len(self.names)
        moves = zip(outcome.moves[:, 0].tolist(), playing, strict=True)
        return [(field.word(move) or "") * here for move, here in moves]

    def guess(self, expected: Floats, move: int) -> tuple[list[Data], float]:
        """Return the chances expected by kind of move, and how far the likeliest was right."""
        chances, played = np.bincount(self._kinds, expected), int(self._kinds[move])
        likeliest = np.isclose(chances, chances.max())
        shown = {*np.argsort(-chances, kind="stable")[: MOST_GUESSES - 1].tolist(), played}
        moves = sorted((np.flatnonzero(self._kinds == kind).tolist(), kind) for kind in shown)
        hands = self._hands(expected, move)
        guesses = [
            {"label": self._either(alike), "chance": chances[kind], "played": kind == played}
            | {"hands": [hands[hand] for hand in alike if hands]}
            for alike, kind in moves
        ]
        return guesses, float(likeliest[played] / likeliest.sum())

    def _hands(self, expected: Floats, move: int) -> list[Data]:
        """Return the chance of each hand, if the machine tells hands of one remainder apart."""
        even = (np.bincount(self._kinds, expected) / np.bincount(self._kinds))[self._kinds]
        if self.scene.kind != "stones" or len(expected) > MOST_HANDS or np.allclose(expected, even):
            return []
        return [
            {"stones": stones, "chance": chance, "played": stones == move}
            for stones, chance in enumerate(expected.tolist())
        ]

    def _either(self, moves: Sequence[int]) -> str:
        if self.scene.kind == "stones" and self.kinds == 2 and len(moves) > 3:
            return "odd" if moves[0] else "even"
        *others, last = words = [self.labels["act"][move] for move in moves]
        if len(words) > 4:
            return listing(words, 3)
        return f"{', '.join(others)} or {last}" if others else last
