"""What `arena.check` returns, and how its author reads it."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

from arena.hosting.host import Usage
from arena.hosting.state_scope import Separation, StateScope
from arena.sandbox.limits import Limits
from arena.text import count, printable


@dataclass(repr=False)
class CheckResult:
    """What a check found. It has a `log` if the agent failed."""

    limits: Limits
    agent: str = ""
    tested: str = "file"
    """What was tested: a "file", a "notebook", a "class" that was passed in, or a "house agent"."""
    about: str = ""
    """A sentence on what was tested."""
    left_out: list[str] = field(default_factory=list)
    log: str = ""
    usage: Usage | None = None
    separation: Separation = field(default_factory=Separation)
    scores: dict[str, float] = field(default_factory=dict)
    """Its score against tables of each opponent."""
    grade: float | None = None
    """The grade that it earned on one run of the config, if that has a scale."""
    matches: int = 0
    """How many matches the agent played to their end."""
    rounds: int = 0
    ends_by_chance: bool = False
    end_fault: str = ""
    """The log of an error in `match_over`, which costs nothing."""
    could_mix: str = ""
    """The file and line where the agent draws a move, if a mix would take luck out of its score."""
    advice: str = ""

    @property
    def passed(self) -> bool:
        return not self.log

    @property
    def faults(self) -> list[str]:
        """The fault that failed the check, with its traceback. It is empty if the agent passed."""
        return [self.log.split("\n\nForfeit in")[0]] if self.log else []

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        keys = ("agent", "tested", "passed", "scores", "faults", "grade", "left_out")
        return {key: getattr(self, key) for key in keys}

    def lines(self) -> list[str]:
        lines = [self.about] if self.about else []
        if self.left_out:
            lines += ["Left out, as in a tournament:", *(f"  {each}" for each in self.left_out)]
        lines += self._findings()
        if self.passed:
            return [*lines, "Passed."]
        fate = "be excluded" if self.log.startswith("Excluded") else "forfeit"
        return [*lines, "", *self.faults, "", f"Failed: it would {fate}."]

    def _findings(self) -> list[str]:
        lines, limits = [], self.limits
        if self.scores:
            scores = ", ".join(f"{name} {score:.3f}" for name, score in self.scores.items())
            matches, rounds = count(self.matches, "match"), count(self.rounds, "round")
            lines.append(
                f"Played {matches} of {'up to ' * self.ends_by_chance}{rounds}, all seats."
            )
            lines.append(f"Score against tables of: {scores}.")
        if self.grade is not None:
            lines.append(f"Grade against the config's panel: {self.grade:.1f}.")
        if usage := self.usage:
            lines.append(f"Time: {usage.move_ms:.3f} ms a move; the limit is {limits.move_ms:g}.")
            lines.append(f"Memory: {usage.memory_mb:.0f} MB; the limit is {limits.memory_mb}.")
        scope, cause, *_ = self.separation
        if scope:
            what = "import and folder" if scope is StateScope.FILES else "import"
            lines.append(
                f"It {cause}, so each match gets its own {what}. That is fair, but slower."
            )
        if self.end_fault:
            lines.append(self.end_fault.partition("\n")[0])
        if self.could_mix:
            lines.append(
                f"Tip: {self.could_mix} draws its own move. Return a mix, as in {{0: 1, 1: 3}}, "
                "and its score needs about half as many matches to be as sure."
            )
        return lines

    def __repr__(self) -> str:
        return printable("\n".join([*self.lines(), self.advice]).strip())

    def _repr_html_(self) -> str:
        *details, verdict = self.lines()
        text = printable("\n".join([*details, self.advice]).strip())
        return (
            f"<p><strong>{escape(printable(self.agent))}: {verdict}</strong></p>"
            f'<pre style="white-space: pre-wrap">{escape(text)}</pre>'
        )
