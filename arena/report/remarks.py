"""The sentences that go with a leaderboard, wherever it is shown."""

from arena.errors import InputError
from arena.ratings.grading import Scale
from arena.ratings.standings import Forfeits, Ratings, Standing
from arena.store.read import Stored
from arena.text import count, listing

MAX_PAIRS = 5
MAX_RIVALS = 10
MAX_NOTES = 20


def headline(stored: Stored, ratings: Ratings) -> str:
    return (
        f"{stored.game['name']}, {stored.game['players']} players: "
        f"{count(ratings.matches, 'match')} of {'up to ' * bool(stored.conditions.end_chance)}"
        f"{count(stored.config['rounds'], 'round')} "
        f"at {count(ratings.tables, 'table')}{', with self-play' * ('self_play' in stored.config)}"
    )


def rank_range(standing: Standing) -> str:
    low, high = standing.rank_low, standing.rank_high
    return str(low) if low == high else f"{low}-{high}"


def remarks(stored: Stored, ratings: Ratings) -> list[str]:
    lines = [f"A fair share is {ratings.fair_share:.4f} points a round."]
    if not ratings.complete:
        lines.append("This run is unfinished. Run the same command again to complete it.")
    if stored.game["pure_chance"]:
        lines.append("This game is pure chance: agents decide nothing, so any gap is luck.")
    elif ratings.settled is None and not stored.course.scale:  # a grade does not go by rank
        lines += _undecided(ratings)
    if ratings.settled is not None and ratings.complete:
        lines.append(_settled(stored, ratings.settled))
    if stored.game.get("unsolved"):
        lines.append(
            "No solver knows this game, so nash and the house learners play it at random. "
            "Beating them shows little."
        )
    if stored.game.get("approximate"):
        lines.append(
            "This game has no exact solution within reach, so nash is approximate and can be "
            "beaten. arena solve measures by how much."
        )
    if ratings.neutralised:
        lines.append(
            f"{ratings.neutralised:.0%} of the tables were neutralised: every remainder was "
            "equally likely, so no skill could show."
        )
    lines += _even_play(stored, ratings)
    if ratings.sampled and ratings.complete:
        lines.append("The tables are a sample, and the intervals allow for that.")
        if stored.meta["draw"].get("pods"):
            lines.append(
                "They were drawn in pods, and each score allows for how hard its pods were."
            )
    lines += _on_the_class(stored, ratings)
    lines += [f"Identical code: {listing(group, len(group))}." for group in ratings.identical]
    lines += [_forfeited(stored, ratings, forfeits) for forfeits in ratings.forfeits]
    forfeited = {each.agent for each in ratings.forfeits}
    logged = [each for each in stored.playing if each.log and each.name not in forfeited]
    lines += [f"{each.name}: {each.log.splitlines()[0]}" for each in logged]
    lines += [f"Warning: {name} {caveat}." for name, caveat in caveats(stored).items()]
    return lines


def caveats(stored: Stored) -> dict[str, str]:
    """Return, by entrant, why its matches could not be made independent or repeatable."""
    return {e.name: e.caveat for e in stored.playing if e.caveat}


def _even_play(stored: Stored, ratings: Ratings) -> list[str]:
    """Say so if the rules let an agent that picks its stones evenly hide everyone's skill.

    This goes by the rules, since the scores cannot show an agent that draws its own moves.
    """
    rules, players = stored.config["game"], stored.game["players"]
    modulus = {"multiples": players, "evens-and-odds": 2}.get(rules["name"])
    if not modulus or rules.get("magic") or (rules["max_stones"] + 1) % modulus:
        return []
    # With two seats it spoils only its own matches, which matters if the order is left open.
    if stored.course.scale or (players == 2 and not ratings.undecided):
        return []
    return [
        f"Even play neutralises this game: if one player picks evenly from 0 to "
        f"{rules['max_stones']} stones, every remainder is equally likely, and no skill can show "
        f"at that table. With max_stones = {modulus} it would not."
    ]


def _on_the_class(stored: Stored, ratings: Ratings) -> list[str]:
    course, lines = stored.course, []
    if course.scale:
        try:
            marks = Scale(course.scale, ratings.scale, stored.game["lowest"]).marks
            words = [f"{mark.grade:g} at {mark.score:.4f}, as {mark.agent}" for mark in marks]
            lines.append(f"Grades: {'; '.join(words)}.")
        except InputError as error:
            lines.append(f"Warning: {error}")
    if missing := [entry.name for entry in course.entries if entry.missing]:
        lines.append(f"No entry was found for: {listing(missing, MAX_NOTES)}.")
    notes = [f"{entry.name}: {entry.note}." for entry in course.entries if entry.note]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"arena entries shows {len(notes) - MAX_NOTES:,} more such notes."]
    return lines + notes


def _settled(stored: Stored, settled: bool) -> str:
    gap, waves = stored.config["settle"], count(stored.meta["settling"]["number"], "wave")
    if settled:
        return (
            f"Settled after {waves}: every two entrants are in the right order, or within "
            f"{gap:g} of each other."
        )
    return (
        f"Not settled after {waves}: some entrants may be out of order by more than {gap:g}. "
        f"Raise max_repetitions from {stored.config['max_repetitions']:,}, or widen the gap."
    )


def before_and_now(before: Standing, now: Standing) -> str:
    """Return a sentence that compares a changed entrant's earlier standing with its new one."""
    return (
        f"Before its change, {now.agent} scored {before.score:.4f} ({before.low:.4f} to "
        f"{before.high:.4f}) and ranked {before.rank}. Now it scores {now.score:.4f}."
    )


def _forfeited(stored: Stored, ratings: Ratings, forfeits: Forfeits) -> str:
    name, matches, against = forfeits
    who = name if name in ratings.profiles else f"{name}, who is not ranked,"
    line = f"{who} forfeited {count(matches, 'match')}"
    if stored.config["challengers"]:
        rivals = [f"{number:,} against {rival}" for rival, number in against.items()]
        if len(rivals) > MAX_RIVALS:
            rivals[MAX_RIVALS:] = [f"and some against {len(rivals) - MAX_RIVALS} more"]
        line += f" ({', '.join(rivals)})"
    log = next(e.log for e in stored.playing if e.name == name)
    first = log.partition("\n")[0].removeprefix("Forfeit ")
    return f"{line}, one {first}" if first else f"{line}."


def _undecided(ratings: Ratings) -> list[str]:
    lines = []
    for upper, lower, repetitions, tied, same_code in ratings.undecided[:MAX_PAIRS]:
        if tied:
            remedy = "they are tied"
        elif same_code:
            remedy = "they are the same code, so the gap is luck"
        elif repetitions is None:
            remedy = "they may well be equal"
        else:
            remedy = f"about {repetitions:,} repetitions would settle a gap of this size"
            remedy += ", given more tables too" * ratings.sampled
        lines.append(f"{upper} and {lower} cannot be told apart; {remedy}.")
    if (more := len(ratings.undecided) - MAX_PAIRS) > 0:
        lines.append(f"Nor can {count(more, 'more pair')} of neighbours: see the rank ranges.")
    return lines
