"""What a check found, as its author reads it."""

from arena.hosting.state_scope import StateScope
from arena.sandbox.limits import Limits
from arena.studies.check import CheckResult
from arena.text import count


def check_lines(result: CheckResult, limits: Limits) -> list[str]:
    lines = []
    if result.scores:
        scores = ", ".join(f"{name} {score:.3f}" for name, score in result.scores.items())
        matches, rounds = count(result.matches, "match"), count(result.rounds, "round")
        lines.append(f"Played {matches} of {'up to ' * result.ends_by_chance}{rounds}, all seats.")
        lines.append(f"Score against tables of: {scores}.")
    if usage := result.usage:
        lines.append(f"Time: {usage.move_ms:.3f} ms a move; the limit is {limits.move_ms:g}.")
        lines.append(f"Memory: {usage.memory_mb:.0f} MB; the limit is {limits.memory_mb}.")
    scope, cause, *_ = result.separation
    if scope:
        what = "import and folder" if scope is StateScope.FILES else "import"
        lines.append(f"It {cause}, so each match gets its own {what}. That is fair, but slower.")
    if result.end_fault:
        lines.append(result.end_fault.partition("\n")[0])
    if result.could_mix:
        lines.append(
            f"Tip: {result.could_mix} draws its own move. Return a mix, as in {{0: 1, 1: 3}}, and "
            "its score needs about half as many matches to be as sure."
        )
    if result.passed:
        return [*lines, "Passed."]
    fate = "be excluded" if result.log.startswith("Excluded") else "forfeit"
    return [*lines, "", result.log.split("\n\nForfeit in")[0], "", f"Failed: it would {fate}."]
