"""Plays one match in full view: every mix, and what each agent printed."""

from collections.abc import Sequence
from dataclasses import replace

from arena.engine.game_fields import infer_fields
from arena.engine.recorders import Replays, Scores
from arena.engine.seeds import Match
from arena.errors import InputError
from arena.games.field import Field
from arena.hosting.entrant import Entrant, named_apart
from arena.hosting.pickled_game import blame_the_rules
from arena.matches.play import play_matches
from arena.matches.setup import MatchSetup
from arena.matches.transcript import Transcript
from arena.report.match_result import MatchResult
from arena.sandbox.sandbox import Sandbox
from arena.text import count


def play_one(setup: MatchSetup, entrants: Sequence[Entrant], sandbox: Sandbox) -> MatchResult:
    """Play one match in full view, with the entrants seated in the order given."""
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
) -> MatchResult:
    """Play `match`, and return it with every mix and all that the agents printed."""
    if any(entrant.isolated for entrant in entrants):
        sandbox.warm_up()
    setup = setup.prepared_for(entrants)
    game = setup.game.open()
    scores, replays = Scores(game.players, 1, setup.rounds), Replays([0], setup.rounds)
    transcript, present = Transcript(match.seating), {each.name: each for each in entrants}
    watched = replace(setup, keeps_prints=True)
    faults = play_matches(watched, present, [match], [scores, replays, transcript], sandbox)
    rounds = replays.rounds[0][: len(transcript.notes)]
    with blame_the_rules(setup.game.foreign):
        described = infer_fields(game) if setup.game.foreign else game.describe_fields()
        rules = setup.conditions.described(game.describe())
    known = {each.name: each for each in described if each.in_round}
    fields = [known.get(name, Field(name)) for name in rounds.dtype.names or ()]
    return MatchResult(
        agents=[*match.seating],
        scores=None if faults.exclusions else scores.score[:, 0].tolist(),
        raw_scores=None if faults.exclusions else scores.raw_score[:, 0].tolist(),
        forfeits=scores.forfeited[:, 0].tolist(),
        records=rounds,
        fields=fields,
        game=setup.game,
        details=replays.details[0].first(len(rounds)),
        opening=setup.conditions.opening,
        rules=rules,
        notes=transcript.notes,
        options={method: game._option_names(method) for method in game.options},
        faults=faults.end_faults | faults.logs,
        seed=setup.seed,
    )
