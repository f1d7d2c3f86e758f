"""Plays one match in full view: every mix, and what each agent printed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arena.engine.game_fields import infer_fields
from arena.engine.recorders import Replays, Scores
from arena.engine.seeds import Match
from arena.errors import InputError
from arena.games.field import Field
from arena.hosting.entrant import Entrant, named_apart
from arena.hosting.pickled_game import blame_the_rules
from arena.matches.play import play_matches
from arena.matches.setup import MatchSetup
from arena.matches.transcript import RoundNotes, Transcript
from arena.report.stored_matches import Replay
from arena.sandbox.sandbox import Sandbox
from arena.text import count


@dataclass(frozen=True)
class SeenMatch:
    """One match as a person is shown it, whether it was just played or comes from a store."""

    rules: str
    replay: Replay
    scores: list[float] | None
    """None if an agent could not go on, which ends the match."""
    raw_scores: list[float] | None
    notes: list[RoundNotes] = field(default_factory=list)
    """For each round, unless only the moves are known."""
    options: dict[str, Sequence[str]] = field(default_factory=dict)
    """By method, the words for the option numbers in `notes`."""
    logs: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    seed: int | None = None
    id: str | None = None
    """If it is one of a tournament."""
    agrees: bool | None = None
    """Whether these rounds give the stored scores."""


def play_one(setup: MatchSetup, entrants: Sequence[Entrant], sandbox: Sandbox) -> SeenMatch:
    """Seated in that order."""
    if len(entrants) != (players := setup.game.open().players):
        mend = "Add more, such as random" if len(entrants) < players else "Name fewer"
        raise InputError(
            f"the game has {players} seats, but got {count(len(entrants), 'agent')}. "
            f"{mend}, or choose another game with --config."
        )
    seated = named_apart(entrants)
    return watch(setup, seated, Match(tuple(each.name for each in seated), 0), sandbox)


def watch(
    setup: MatchSetup, entrants: Sequence[Entrant], match: Match, sandbox: Sandbox
) -> SeenMatch:
    if any(entrant.isolated for entrant in entrants):
        sandbox.warm_up()
    setup = setup.prepared_for(entrants)
    game = setup.game.open()
    scores, replays = Scores(game.players, 1, setup.rounds), Replays([0])
    transcript, present = Transcript(match.seating), {each.name: each for each in entrants}
    watched = replace(setup, keeps_prints=True)
    faults = play_matches(watched, present, [match], [scores, replays, transcript], sandbox)
    rounds = replays.rounds[0][: len(transcript.notes)]
    with blame_the_rules(setup.game.foreign):
        described = infer_fields(game) if setup.game.foreign else game.describe_fields()
        rules = setup.conditions.described(game.describe())
    known = {each.name: each for each in described if each.in_round}
    fields = [known.get(name, Field(name)) for name in rounds.dtype.names or ()]
    return SeenMatch(
        rules,
        Replay(
            [*match.seating],
            rounds,
            fields,
            scores.forfeited[:, 0].tolist(),
            setup.conditions.opening,
        ),
        None if faults.exclusions else scores.score[:, 0].tolist(),
        None if faults.exclusions else scores.raw_score[:, 0].tolist(),
        transcript.notes,
        {method: game._option_names(method) for method in game.options},
        faults.end_faults | faults.logs,
        [],
        setup.seed,
    )
