"""An entrant: an agent with its name and params."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.agent import Agent, BatchAgent
from arena.uploads.submission import Submission as Submission

PLAIN_ROWS = 512  # live instances of one agent; the memory limit is shared between them
# Keys of seats that no entrant fills. Seeds depend on them, and no user's name can equal them.
STAND_IN, LEARNER = "", "\nlearner"


@dataclass(frozen=True)
class Entrant:
    """An agent, as a class or a submission, with its name and params."""

    name: str
    use: str
    params: Mapping[str, Any]
    code: type[Agent] | type[BatchAgent] | Submission
    source_hash: str
    isolated: bool = False
    place: str = ""
    """The config entry that names this very agent; empty for one found in a folder or zip."""
    sparring: bool = False
    """Whether a study added this entrant. If so, it may share a name with a user's entrant."""
    shares_luck: bool = False
    """Whether its seeds come from a key common to all such entrants, and not from its name."""
    path: Path | None = None
    """The file, folder or zip that it was read from."""

    @property
    def key(self) -> str:
        """The string that identifies the entrant in a match's seating."""
        return sparring_key(self.name) if self.sparring else self.name

    @property
    def identity(self) -> tuple[str, str]:
        return self.key, self.source_hash

    @property
    def of_class(self) -> bool:
        """Whether it came with other people's code, and not by a path of its own."""
        return isinstance(self.code, Submission) and self.code.of_class

    @property
    def house(self) -> bool:
        """Whether it is a house agent. These are known to leave the process as they find it."""
        return isinstance(self.code, type) and self.code.__module__.startswith("arena_agents.")

    @property
    def draws_habits(self) -> bool:
        """Whether it is the house agent `pattern`, whose luck decides how hard a match is."""
        return isinstance(self.code, type) and self.code.__module__ == "arena_agents.pattern"

    @property
    def batched(self) -> bool:
        """Whether it is known, without running it, to be a `BatchAgent`."""
        return isinstance(self.code, type) and issubclass(self.code, BatchAgent)

    @property
    def max_rows(self) -> int:
        return max(1, getattr(self.code, "max_rows", PLAIN_ROWS))


def sparring_key(name: str) -> str:
    """Return the key of a seat that a study fills. No user's name can hold a line break."""
    return f"{name}\n"


def seed_names(entrants: Mapping[str, Entrant]) -> dict[str, str]:
    """Map the key of each entrant that shares its luck to the common name that seeds it."""
    return {key: sparring_key("") for key, entrant in entrants.items() if entrant.shares_luck}


def with_same_draws(entrants: Sequence[Entrant], challengers: Container[str]) -> list[Entrant]:
    """Return the entrants, with the challengers sharing their luck if the panel draws habits."""
    drawn = any(each.draws_habits and each.name not in challengers for each in entrants)
    return [replace(each, shares_luck=drawn and each.name in challengers) for each in entrants]


def named_apart(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Return the entrants with unique names, by adding a number to each repeated name."""
    named: dict[str, Entrant] = {}
    for entrant in entrants:
        name = unused_name(entrant.name, named)
        named[name] = replace(entrant, name=name)
    return [*named.values()]


def without_rivals(entrants: Iterable[Entrant], rivals: Iterable[Entrant]) -> list[Entrant]:
    """Take each rival's agent file out of the entrants' files, where it came along as a helper."""
    rival_files = {
        code.origin / code.main
        for rival in rivals
        if isinstance(code := rival.code, Submission) and code.origin
    }

    def alone(entrant: Entrant) -> Entrant:
        if not (isinstance(code := entrant.code, Submission) and code.origin):
            return entrant
        files = {
            name: data
            for name, data in code.files.items()
            if name == code.main or code.origin / name not in rival_files
        }
        if len(files) == len(code.files):
            return entrant
        code = replace(code, files=files)
        return replace(entrant, code=code, source_hash=code.source_hash)

    return [*map(alone, entrants)]


def unused_name(wanted: str, taken: Container[str]) -> str:
    """Return `wanted`, adding '-2', '-3' and so on if the name is taken."""
    name, number = wanted, 1
    while name in taken:
        name = f"{wanted}-{(number := number + 1)}"
    return name
