"""One match between a person at the terminal and agents."""

from collections.abc import Mapping, Sequence

import numpy as np

from arena.games.game import Outcome
from arena.matches.session import Announcement, Question, Step
from arena.play.narrator import Narrator, forfeit_note
from arena.play.person_game import PersonGame
from arena.play.prompts import Prompts, Quit, say
from arena.text import count, round_name


class TerminalGame:
    """Drives a `Session`: it tells the person what happened, and passes on what they type."""

    def __init__(self, game: PersonGame) -> None:
        self._person_game, self._names, self._seat = game, game.names, game.seat
        self._setup, self._game = game.setup, game.setup.game.open()
        self._narrator = Narrator(self._game, game.fields, self._names)
        self._outcomes: list[Outcome] = []
        self._totals = np.zeros(len(self._names))
        self._told_out: tuple[int, list[str]] = (-1, [])  # the round, and who sat out
        self._asked_in = self._headed = -1  # the last round with a question, and with a heading

    def play(self, seed: int | None) -> None:
        """Play until the match ends or the person stops, and then sum up."""
        try:
            self._play(seed)
        except Quit:
            pass
        except KeyboardInterrupt:
            self._sum_up()
            raise
        self._sum_up()

    def _play(self, seed: int | None) -> None:
        with self._person_game.session(seed) as session:
            step = session.start()
            say(self._setup.conditions.described(self._game.describe()))
            seats = ", ".join(f"{number} {name}" for number, name in enumerate(self._names))
            say(f"Seats: {seats}. Type q to stop.")
            self._show(step)
            while step.question:
                self._show(step := session.answer(self._ask(step.question, step.announcements)))

    def _ask(self, question: Question, announcements: Sequence[Announcement]) -> int:
        out = self._sitting_out(question.round, self._narrator.playing(question.rows[0]))
        self._tell(question.round, [out, *(each.text for each in announcements)])
        self._asked_in = question.round
        return Prompts(self._narrator).ask(question)

    def _sitting_out(self, round: int, playing: Sequence[bool] | None) -> str:
        """Return a line on who sits out, unless the person has been told so in this round."""
        out = [name for name, here in zip(self._names, playing or (), strict=False) if not here]
        if not out or self._told_out == (round, out):
            return ""
        self._told_out = (round, out)
        return f"Sitting out: {', '.join(out)}."

    def _tell(self, round: int, lines: Sequence[str]) -> None:
        if round != self._headed:
            self._headed = round
            say(f"\n{round_name(round).capitalize()} of {self._setup.rounds}")
        for line in filter(None, lines):
            say(f"  {line}")

    def _show(self, step: Step) -> None:
        for number, announcements, outcome, _, names in step.rounds:
            self._seat_stand_ins(names, step.faults)
            self._outcomes.append(outcome)
            self._totals += outcome.points[:, 0]
            told = [each.text for each in announcements]
            self._tell(number, [*told, *self._round_lines(number, outcome)])
        self._seat_stand_ins(step.names, step.faults)

    def _seat_stand_ins(self, names: Sequence[str], faults: Mapping[str, str]) -> None:
        """Say who has forfeited since the last round, and call the seats `names` from here on."""
        if names == self._names:
            return
        for name, fault in faults.items():
            if name in self._names and name not in names:
                say(f"  {forfeit_note(name, fault)}")
        self._names = [*names]
        self._narrator = Narrator(self._game, self._person_game.fields, names)

    def _round_lines(self, number: int, outcome: Outcome) -> list[str]:
        lines = self._narrator.round(outcome, asked=number == self._asked_in)
        lines[-1] += f" Score: {self._score()}."
        return [self._sitting_out(number, self._narrator.playing(outcome)), *lines]

    def _score(self) -> str:
        totals = zip(self._names, self._totals, strict=True)
        return ", ".join(f"{name} {round(total, 2):g}" for name, total in totals)

    def _sum_up(self) -> None:
        outcomes = self._outcomes
        say(f"\nFinal score after {count(len(outcomes), 'round')}: {self._score()}.")
        for line in self._narrator.verdict(outcomes, self._seat, self._person_game.fair):
            say(line)
