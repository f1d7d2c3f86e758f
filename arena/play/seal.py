"""A commitment to the other seats' answers, made before the person gives theirs."""

import hashlib
import json
import secrets
from typing import NamedTuple

from arena.matches.session import Question


class Seal(NamedTuple):
    """The other seats' answers to one question.

    The page gets `digest` first, and `text` after the round.
    """

    turn: int
    method: str
    answers: list[int | None]
    text: str

    @classmethod
    def of(cls, question: Question, turn: int) -> "Seal | None":
        """Seal the other seats' answers, or return None if nobody else answers at this time."""
        answers = [None if each < 0 else each for each in question.drawn[:, 0].tolist()]
        if all(each is None for each in answers):
            return None
        # Without the salt, a player could hash each possible move and compare.
        sealed = {"method": question.method, "answers": answers, "salt": secrets.token_hex(16)}
        return cls(turn, question.method, answers, json.dumps(sealed))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def is_among(self, revealed: dict[str, list[int | None]]) -> bool:
        """Say whether the seal holds only answers that the round has shown anyway."""
        shown = revealed.get(self.method, [None] * len(self.answers))
        return all(own in (None, seen) for own, seen in zip(self.answers, shown, strict=True))

    def opened(self) -> dict[str, object]:
        return {"turn": self.turn, "text": self.text}
