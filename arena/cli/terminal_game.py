"""One match between a person at the terminal and agents."""

from collections.abc import Sequence

import numpy as np

from arena.cli.prompts import Prompts, Quit, field_line, say
from arena.engine.seeds import Match
from arena.entrants.entrant import Entrant
from arena.games.field import Field
from arena.games.game import Outcome
from arena.matches.session import Question, Session, Step
from arena.matches.setup import MatchSetup
from arena.studies import habits
from arena.text import count

YOU = "you"


class TerminalGame:
    """Drives a `Session`: it tells the person what happened, and passes on what they type."""

    def __init__(
        self, setup: MatchSetup, fields: Sequence[Field], opponents: Sequence[Entrant], seat: int
    ) -> None:
        self._setup, self._game, self._seat = setup, setup.game.open(), seat
        self._opponents = {entrant.name: entrant for entrant in opponents}
        self._names = [*self._opponents]
        self._names.insert(seat, YOU)
        self._prompts = Prompts(self._game, fields, self._names)
        self._fields = [field for field in fields if field.in_round]
        self._outcomes: list[Outcome] = []
        self._totals = np.zeros(len(self._names))
        self._playing = next((field.name for field in fields if field.marks_playing), "")
        self._told_out: tuple[int, list[str]] = (-1, [])  # the round, and who sat out
        self._asked_in = self._headed = -1  # the last round with a question, and with a heading
        self._faulty: set[str] = set()

    def play(self, fair: float) -> None:
        """Play until the match ends or the person stops, and then sum up."""
        try:
            self._play()
        except Quit:
            pass
        except KeyboardInterrupt:
            self._sum_up(fair)
            raise
        self._sum_up(fair)

    def _play(self) -> None:
        with Session(self._setup, self._opponents, [Match(tuple(self._names), 0)], YOU) as session:
            step = session.start()
            say(self._game.describe())
            seats = ", ".join(f"{number} {name}" for number, name in enumerate(self._names))
            say(f"Seats: {seats}. Type q to stop.")
            self._show(step)
            while step.question:
                self._show(step := session.answer(self._ask(step.question, step.announcements)))

    def _ask(self, question: Question, announcements: Sequence[str]) -> int:
        row = question.rows[0]
        playing = row[self._playing].tolist() if self._playing in (row.dtype.names or ()) else None
        self._tell(question.round, [self._sitting_out(question.round, playing), *announcements])
        self._asked_in = question.round
        return self._prompts.ask(question)

    def _sitting_out(self, round: int, playing: Sequence[bool] | None) -> str:
        """Who sits out, unless the person has been told so in this round."""
        out = [name for name, here in zip(self._names, playing or (), strict=False) if not here]
        if not out or self._told_out == (round, out):
            return ""
        self._told_out = (round, out)
        return f"Sitting out: {', '.join(out)}."

    def _tell(self, round: int, lines: Sequence[str]) -> None:
        if round != self._headed:
            self._headed = round
            say(f"\nRound {round + 1} of {self._setup.rounds}")
        for line in filter(None, lines):
            say(f"  {line}")

    def _show(self, step: Step) -> None:
        for number, announcements, outcome in step.rounds:
            self._outcomes.append(outcome)
            self._totals += outcome.points[:, 0]
            self._tell(number, [*announcements, *self._round_lines(number, outcome)])
        for name in sorted(step.faults.keys() - self._faulty):
            self._faulty.add(name)
            say(f"  {name} forfeits, and a random stand-in takes its seat: {step.faults[name]}")
            if "round " in step.faults[name]:
                say("  In that message rounds count from 0, as view.round does.")

    def _round_lines(self, number: int, outcome: Outcome) -> list[str]:
        arrays = {**outcome.public, "moves": outcome.moves, "points": outcome.points}
        values = {name: array[..., 0].tolist() for name, array in arrays.items()}
        names = self._names
        playing = values.get(self._playing)
        lines = [self._sitting_out(number, playing)]
        # Someone who was not asked has not yet seen what the players saw.
        times = ("always", "after") if number == self._asked_in else ("always", "after", "before")
        lines += [
            field_line(field, values[field.name], names, playing)
            for field in self._fields
            if field.show in times
        ]
        points = zip(names, values["points"], strict=True)
        scorers = ", ".join(f"{name} {value:+.3g}" for name, value in points if value)
        summary = f"Points: {scorers or 'none'}. Score: {self._score()}."
        return [*lines, self._game.describe_round(outcome), summary]

    def _score(self) -> str:
        totals = zip(self._names, self._totals, strict=True)
        return ", ".join(f"{name} {round(total, 2):g}" for name, total in totals)

    def _sum_up(self, fair: float) -> None:
        game, outcomes, seat = self._game, self._outcomes, self._seat
        say(f"\nFinal score after {count(len(outcomes), 'round')}: {self._score()}.")
        if not outcomes:
            return
        say(habits.luck(np.array([outcome.points[seat, 0] for outcome in outcomes]), fair))
        if habit := habits.habit_of_seat(game, outcomes, seat):
            say(f"Your plainest habit: {habit}.")
        elif game.payoffs is not None:
            say("You showed no clear habit.")
