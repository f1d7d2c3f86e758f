"""Turns [[agents]] entries and `--agent` options into named entrants."""

import inspect
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from arena.agent import Agent, BatchAgent
from arena.config.attempts import with_attempts
from arena.config.code_path import CodePath
from arena.config.origin import Origin
from arena.config.settings import MAX_ENTRANTS, AgentEntry, read_entry
from arena.errors import InputError
from arena.hosting import installed
from arena.hosting.axelrod_agent import player_base
from arena.hosting.entrant import Entrant, Submission, unused_name, without_rivals
from arena.hosting.kaggle_agent import KaggleAgent
from arena.hosting.loading import adapted, require_act
from arena.hosting.options import checked_options
from arena.hosting.pickled_agent import Copied, submission_of
from arena.text import canonical, printable
from arena.uploads.authors import MAX_NAME
from arena.uploads.class_list import list_class, student_test
from arena.uploads.given import normalised, with_given
from arena.uploads.overrides import Override
from arena.uploads.person import Entry, Person
from arena.uploads.submissions import SubmissionFinder

BASES = (Agent, BatchAgent)
MAX_TYPED_NAME = MAX_NAME + 20  # a report's config holds names with their numbers, as in 'ann-2'


class _Claim(IntEnum):
    """How firmly an entrant holds its name. When two clash, the lower one keeps it."""

    ORGANISERS = 0
    ONLY_UPLOAD = 1
    AUTHORS = 2
    NOBODYS = 3


class _Unnamed(NamedTuple):
    """An entrant whose name may yet change."""

    entrant: Entrant
    claim: _Claim
    label: str
    entry: Entry | None = None


class Entered(NamedTuple):
    """All entrants, sorted by name, and the class list made from folders, zips and `--agent`."""

    entrants: list[Entrant]
    entries: list[Entry]


class ClassTerms(NamedTuple):
    """What a config says about the class whose uploads it enters."""

    roster: Sequence[Person] | None = None
    overrides: Sequence[Override] = ()
    given: Mapping[str, bytes] = {}
    due: str = ""


class _Request(NamedTuple):
    """An entry, with where it was asked for."""

    entry: AgentEntry
    origin: Origin
    keys: tuple[str | int, ...]  # empty for an agent that is not from the config


def build_entrants(
    entries: Sequence[AgentEntry], origin: Origin, extra: Sequence[Any] = (), trust: bool = False
) -> list[Entrant]:
    """Build all entrants, sorted by name. `extra` holds `use` values, or whole entries as dicts."""
    return enter_all(entries, origin, extra, trust).entrants


def enter_all(
    entries: Sequence[AgentEntry],
    origin: Origin,
    extra: Sequence[Any],
    trust: bool,
    terms: ClassTerms = ClassTerms(),  # noqa: B008
    earlier: Sequence[Entry] = (),
) -> Entered:
    """Build all entrants with unique names, and the class list.

    An author who is in the `earlier` class list keeps their name when a namesake hands in.
    """
    requests = [_Request(entry, origin, ("agents", index)) for index, entry in enumerate(entries)]
    added = Origin("added agent")
    requests += [_Request(read_entry(use, added), added, ()) for use in extra]
    finder = SubmissionFinder(student_test(terms.roster or ()), normalised(terms.given))
    named: dict[str, Entrant] = {}
    renamable = []
    for request in requests:
        with request.origin.at(*request.keys, among=["use", "name", "copies"]):
            for candidate in _candidates(request, finder, origin.folder, trust):
                if candidate.claim is _Claim.ORGANISERS:
                    _enter(candidate.entrant, named)
                else:
                    renamable.append(candidate)
                if len(named) + len(renamable) > MAX_ENTRANTS:
                    raise InputError(f"there are over {MAX_ENTRANTS:,} entrants. Enter fewer.")
    renamable, listed = _with_students(renamable, terms, earlier)
    renamed: dict[str, str] = {}
    # Authors do not know each other's names, so a clash here must not stop the tournament.
    taken = named.keys() | {candidate.entrant.name for candidate in renamable}
    for entrant, *_, entry in sorted(renamable, key=lambda c: (c.claim, c.entrant.name, c.label)):
        twin = named.get(entrant.name)
        if twin and not _given_twice(twin, entrant):
            name = unused_name(entrant.name, taken)
            taken.add(name)
            entrant = replace(entrant, name=name)
        with origin.at():
            _enter(entrant, named)
        if entry:
            listed.append(entry._replace(name=entrant.name))
            renamed.setdefault(entry.name, entrant.name)
    listed = [e._replace(plays_as=renamed[e.plays_as]) if e.plays_as else e for e in listed]
    listed.sort(key=lambda entry: (not entry.enrolled, entry.name.casefold(), entry.name))
    entrants = [named[name] for name in sorted(named)]
    return Entered(given_to(without_rivals(entrants, entrants), terms.given), listed)


def given_to(entrants: Sequence[Entrant], given: Mapping[str, bytes]) -> list[Entrant]:
    """Put the `given` files beside each submission that came from a path."""
    codes = {
        each.name: with_given(each.code, given)
        for each in entrants
        if given and each.path and isinstance(each.code, Submission)
    }
    return with_attempts(entrants, (), codes)[0]


def _with_students(
    candidates: list[_Unnamed], terms: ClassTerms, earlier: Sequence[Entry]
) -> tuple[list[_Unnamed], list[Entry]]:
    """Pair each submission with its class entry. Also return the entries that lack a submission."""
    others, uploads, codes, missing = [], [], [], []
    before = {(e.person.name, e.person.id): e.name for e in earlier if e.person.id}
    for candidate in candidates:
        if isinstance(code := candidate.entrant.code, Submission) and candidate.entrant.path:
            name, author = candidate.entrant.name, code.upload and code.upload.author
            if (
                author
                and name != author.name
                and before.get((author.name, author.id)) == author.name
            ):
                name = author.name
            uploads.append(candidate)
            codes.append(replace(code, name=name))
        else:
            others.append(candidate)
    for entry, own, place in list_class(codes, terms.roster, terms.overrides, terms.due):
        if own is None or place is None:
            missing.append(entry)
            continue
        entrant, claim, label, _ = uploads[place]
        entrant = replace(entrant, name=own.name, code=own, source_hash=own.source_hash)
        claim = claim if entry.enrolled else _Claim.NOBODYS
        others.append(_Unnamed(entrant, claim, label, entry))
    return others, missing


def _enter(entrant: Entrant, named: dict[str, Entrant]) -> None:
    if entrant.name in named:
        raise InputError(
            f"duplicate name: two entrants are called {entrant.name!r}. "
            'Give one of them name = "...", or use copies = 2.'
        )
    named[entrant.name] = entrant


def _given_twice(one: Entrant, other: Entrant) -> bool:
    first, second = ((e.use, e.source_hash, repr(e.params)) for e in (one, other))
    return first == second


def _candidates(
    request: _Request, finder: SubmissionFinder, home: Path, trust: bool
) -> Iterator[_Unnamed]:
    """Yield the entrants that one entry asks for, each with its claim to its name."""
    entry, place = request.entry, request.origin.place(*request.keys)
    claim = _Claim.ORGANISERS if request.keys else _Claim.AUTHORS
    if given := CodePath.of(entry.use, request.origin):
        codes = given.submissions(finder, home)
        if len(codes) > 1 and entry.name:
            raise InputError(
                f"name is for one agent, but {given.path.name} holds several. Remove it."
            )
        if given.holds_uploads and not entry.name:
            claim = max(claim, _Claim.ONLY_UPLOAD if len(codes) == 1 else _Claim.AUTHORS)
        place = "" if len(codes) > 1 or given.member else place
        found = [
            (
                Entrant(
                    c.name, use, entry.params, c, c.source_hash, not trust, place, path=given.path
                ),
                c.label,
            )
            for use, c in codes
        ]
    else:
        entrant = replace(_installed(entry), place=place)
        found = [(entrant, entrant.use)]
    for entrant, label in found:
        name = entrant.name if entry.name is None else _checked_name(entry.name)
        for copy in range(1, entry.copies + 1):
            numbered = f"{name}-{copy}" if entry.copies > 1 else name
            yield _Unnamed(replace(entrant, name=numbered), claim, label)


def _installed(entry: AgentEntry) -> Entrant:
    """Build the entrant for an entry that gives a class, a function or an installed name."""
    copy = entry.use if isinstance(entry.use, Copied) else None
    use = copy.agent if copy else entry.use
    given: Any
    if isinstance(use, type) and issubclass(use, BASES + player_base()):
        given, name, use = use, use.__name__, f"{use.__module__}:{use.__qualname__}"
    elif inspect.isfunction(use):
        name = use.__name__.strip("<>")
        given, use = use, f"{use.__module__}:{name}"
    elif isinstance(use, str):
        given = installed.find_class(use, "arena.agents", BASES)
        house = canonical(use) in installed.registry("arena.agents")
        name, use = (canonical(use),) * 2 if house else (given.__name__, use)
    elif isinstance(use, BASES + player_base()):
        raise InputError(f"give the class {type(use).__name__} itself, not an instance of it.")
    else:
        raise InputError(
            f"use must be a name or path in quotes, a subclass of Agent or a function, not {use!r}."
        )
    cls = adapted(name, given) or given
    require_act(cls, name)
    params = checked_options(cls, entry.params, "param")
    if copy or issubclass(cls, KaggleAgent):  # Kaggle's form keeps all that it knows in globals
        copy = copy or Copied(given)
        code = submission_of(copy)
        return Entrant(name, use, params, code, installed.value_hash(given), copy.isolated)
    hashed = given if isinstance(given, type) else cls
    return Entrant(name, use, params, cls, installed.source_hash(hashed))


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip().replace("\u00a0", " "))
    if not 0 < len(name) <= MAX_TYPED_NAME:
        raise InputError(f"name must have 1 to {MAX_TYPED_NAME} characters.")
    return printable(name).replace("\n", "\\n")
