"""How a game describes what it shows, so that no prompt, replay or page has to guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Field:
    """One named array that a game puts into views, or into finished rounds."""

    name: str
    low: float | None = None
    """The least value, or None if it is not known."""
    high: float | None = None
    by_seat: bool = False
    """Whether it has an entry for each seat."""
    shape: tuple[int, ...] = ()
    """The shape of one seat's entry if the field is by seat, and otherwise of the whole."""
    kind: Literal["int", "float", "bool"] = "int"
    labels: Sequence[str | None] = ()
    """The words for 0, 1, 2 and so on. -1 takes the last, and None stands for nothing to show."""
    title: str = ""
    """The heading that people see, if it is not the field's name."""
    in_view: bool = True
    in_round: bool = True
    show: Literal["always", "before", "after", "never"] = "always"
    """When a person who is playing is told of it: before a decision, or after the round."""
    marks_playing: bool = False
    """Whether this field says who is playing: it is False for each seat that sits out."""

    @property
    def heading(self) -> str:
        return self.title or self.name.capitalize()

    def word(self, value: Any) -> str | None:
        """Put a value, or a list of them, into words. Return None if there is nothing to show."""
        if isinstance(value, list | tuple):
            return " ".join(self.word(item) or "-" for item in value)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int) and self.labels and -1 <= value < len(self.labels):
            return self.labels[value]
        return f"{value:.4g}" if isinstance(value, float) else str(value)
