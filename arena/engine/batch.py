"""The round loop: it plays many matches of one game in lock-step."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, frozen, running_sum
from arena.engine.conditions import Conditions
from arena.engine.details import NEVER
from arena.engine.fields import LocalFields, Rows, is_frozen
from arena.engine.finished import BatchCodes, LocalRound
from arena.engine.mixes import (
    LEAST_SUM,
    as_mixes,
    draw,
    overrule,
    rescale_extremes,
    sums_if_usual,
    with_noise,
)
from arena.engine.players.hints import too_dear
from arena.engine.players.player import (
    DETAILED_FAULTS,
    END,
    Excluded,
    Player,
    Reply,
    Seats,
    list_legal,
    shorten,
)
from arena.engine.seeds import Match, Streams, match_keys
from arena.games.game import Choices, Game, Line, Outcome
from arena.games.spells import Costs
from arena.text import round_of_fault

# Every view has these, so a game's own field of such a name gets an underscore after it.
VIEW_NAMES = frozenset({"seat", "players", "round", "rounds", "legal", "history", "active"})


def view_name(field: str) -> str:
    """Return the name that a game's field has in a view."""
    return f"{field}_" if field in VIEW_NAMES else field


@dataclass
class SeatedEntrant:
    """One entrant in a batch. Each of its rows is a slot: one seat of one match."""

    rows: Rows
    columns: slice  # where its answers go among all entrants' answers
    player: Player = field(default_factory=Player)
    reply: Reply = field(default_factory=lambda: Reply(None))
    faults: list[str] = field(default_factory=list)
    faulty_matches: list[int] = field(default_factory=list)  # one for each of `faults`
    exclusion: Excluded | None = None
    end_fault: str = ""
    """The entrant's first error in `match_over`. Such an error costs nothing."""


class Listener:
    """An observer that a batch tells of the answers and announcements within a round."""

    def answered(self, method: str, choices: Choices, asked: Bools | None) -> None:
        """Take note of the answers of the `asked` slots. None stands for all slots."""

    def intended(self, method: str, choices: Choices, asked: Bools | None) -> None:
        """Take note of the answers before forced moves replace them, in a batch that has any."""

    def announced(self, line: Line) -> None:
        """Take note of a line that the game announces about match 0."""


class Batch:
    """Many matches of one game. It is the game's `Dealer`."""

    takes_scores = True

    def __init__(
        self,
        game: Game,
        rounds: int,
        seed: int,
        matches: Sequence[Match],
        make_player: Callable[[str, Seats], Player],
        seed_names: Mapping[str, str] | None = None,
        conditions: Conditions = Conditions(),  # noqa: B008
    ) -> None:
        """Seat the entrants. `seed_names` renames them for seeding, so that two can share luck."""
        self.conditions, self.seed_names = conditions, seed_names
        self.game, self.rounds, self.round, self.matches = game, rounds, 0, len(matches)
        self._shape = (game.players, self.matches)
        self._forced: dict[int, tuple[Mapping[str, Ints], list[int]]] = {}  # matches share scripts
        for index, match in enumerate(matches):
            if match.forced:
                self._forced.setdefault(id(match.forced), (match.forced, []))[1].append(index)
        self.void = np.zeros(self.matches, bool)  # matches that seat an excluded entrant
        self.all_void = self._any_silent = False
        self.listeners: Sequence[Listener] = ()
        keys = match_keys(seed, matches, seed_names)
        self._chance, self._draws = Streams(keys.chance), Streams(keys.draws.ravel())
        self.lengths = np.full(self.matches, rounds)
        if conditions.end_chance:
            self.lengths = conditions.lengths(rounds, Streams(~keys.chance).uniform())
        self._seat = frozen(np.repeat(np.arange(game.players), self.matches))
        self._everyone = frozen(np.ones(self._seat.shape, bool))
        self._anything = {
            method: frozen(np.ones((len(options), len(self._seat)), bool))
            for method, options in game.options.items()
        }
        self._asked: tuple[dict[str, Array], list[tuple[str, Array]]] = ({}, [])
        self.shown: tuple[Mapping[str, Array], Mapping[str, Array]] = ({}, {})
        """The public and the private fields of the last question."""
        self.forfeited = np.zeros(self._shape, bool)
        self.forfeit_rounds = np.full(self._shape, NEVER)
        self._silent = np.zeros(self._shape, bool)  # forfeited, or in a match that has ended
        slots = defaultdict(list)
        for index, match in enumerate(matches):
            for seat, name in enumerate(match.seating):
                slots[name].append(seat * self.matches + index)
        self.seated: dict[str, SeatedEntrant] = {}
        column = 0
        for name in sorted(slots):
            slot = np.sort(slots[name])
            entrant = SeatedEntrant(
                Rows(slot, self.matches), slice(column, column := column + len(slot))
            )
            self.seated[name] = entrant
            seeds = keys.agents.ravel()[slot].tolist()
            try:
                entrant.player = make_player(name, Seats(game, rounds, self._seat[slot], seeds))
            except Excluded as exclusion:
                self.exclude(entrant, exclusion)
        self._column_of_slot = np.concatenate([s.rows.slot for s in self.seated.values()]).argsort()

    def play(self) -> Iterator[Outcome]:
        """Play the matches through, yielding after every round.

        In a match that has ended before the others, stand-ins play on, and that counts for nothing.
        """
        state = self.game.start(self.matches)
        readers = [each.rows for each in self.seated.values() if each.player.reads_codes]
        codes = BatchCodes(readers, self.matches)
        hearing_end = [each for each in self.seated.values() if each.player.hears_end]
        observers = [*self.seated.values()] if self.game.options else hearing_end
        ends = set(self.lengths.tolist())
        for round in range(last := max(ends)):
            self.round = round
            state, outcome = self.game.play(state, self)
            if round + 1 in ends:
                self._show(outcome, observers if round + 1 < last else hearing_end, codes)
                self._end_matches(hearing_end)
                yield outcome
            else:
                yield outcome
                self._show(outcome, observers, codes)

    def ask(
        self,
        method: str,
        *,
        asked: Bools | None = None,
        legal: Bools | None = None,
        public: Mapping[str, Array] | None = None,
        private: Mapping[str, Array] | None = None,
    ) -> Choices:
        allowed, active = self._anything[method], self._everyone
        shape = (len(allowed), *self._shape)
        if legal is not None:
            allowed = np.broadcast_to(legal, shape).reshape(allowed.shape)
        if asked is not None:
            active = asked = np.broadcast_to(asked, self._shape).ravel()
        if self._any_silent:
            active = active & ~self._silent.ravel()
        if public and not VIEW_NAMES.isdisjoint(public):
            public = {view_name(name): array for name, array in public.items()}
        own = {view_name(name): a.reshape(*a.shape[:-2], -1) for name, a in (private or {}).items()}
        own |= {"seat": self._seat, "active": active, "legal": allowed}
        self.shown = public or {}, self._reuse_private_fields(public or {}, own)
        weights = self._gather_weights(method, *self.shown)
        sums = self._replace_unsound(method, weights, allowed, asked, public or {})
        if noise := self._noise(method):
            noisy = with_noise(weights / sums[-1], allowed, noise)
            np.copyto(weights, noisy, where=True if asked is None else asked)
            sums = running_sum(weights)
        self._luck = self._draws.uniform(asked)
        chosen = draw(sums, self._luck)
        weights /= sums[-1]
        choices = Choices(chosen.reshape(self._shape), weights.reshape(shape))
        if self._forced:
            for listener in self.listeners:
                listener.intended(method, choices, asked)
            self._force(method, chosen, weights, allowed, asked)
        for listener in self.listeners:
            listener.answered(method, choices, asked)
        return choices

    def roll(self, sides: int, matches: Ints | None = None) -> Ints:
        return (self._chance.uniform_at(matches) * sides).astype(np.int64)

    def announce(self, line: Line) -> None:
        for listener in self.listeners:
            listener.announced(line)

    def exclude(self, entrant: SeatedEntrant, exclusion: Excluded) -> None:
        """Exclude the entrant: void its matches, and give its seats to a random stand-in."""
        entrant.exclusion, entrant.player, entrant.reply = exclusion, Player(), Reply(None)
        self.void[entrant.rows.match] = True
        self.all_void = bool(self.void.all())

    def _show(self, outcome: Outcome, seated: list[SeatedEntrant], codes: BatchCodes) -> None:
        """Show the finished round to the `seated` entrants."""
        public = {"moves": outcome.moves, "points": outcome.points, **outcome.public}
        for entrant in seated:
            try:
                entrant.player.observe(LocalRound(self.round, public, entrant.rows, codes))
            except Excluded as exclusion:
                self.exclude(entrant, exclusion)

    def _noise(self, method: str) -> float:
        return self.conditions.noise_in(self.round) if method == "act" else 0.0

    def _end_matches(self, seated: list[SeatedEntrant]) -> None:
        """End the matches whose last round this was, and tell the `seated` entrants."""
        ending, nothing = self.lengths == self.round + 1, np.zeros((1, len(self._seat)), bool)
        own = {"seat": self._seat, "active": (ending & ~self._silent).ravel(), "legal": nothing}
        for entrant in seated:
            entrant.player.submit(END, LocalFields(self.round + 1, {}, own, entrant.rows))
        for entrant in seated:
            try:
                for text in entrant.player.collect().faults.values():
                    entrant.end_fault = entrant.end_fault or text
            except Excluded as exclusion:
                self.exclude(entrant, exclusion)
        self._silent |= ending
        self._any_silent = True

    def _reuse_private_fields(
        self, public: Mapping[str, Array], own: dict[str, Array]
    ) -> dict[str, Array]:
        """Return the previous dict if no field has changed, so players need not pack it again."""
        before, arrays = self._asked
        now = [*own.items(), *public.items()]
        if len(now) != len(arrays) or not all(
            name == old_name and array is old and is_frozen(array)
            for (name, array), (old_name, old) in zip(now, arrays, strict=True)
        ):
            self._asked = own, now
            return own
        return before

    def _force(
        self, method: str, chosen: Ints, mixes: Floats, allowed: Bools, asked: Bools | None
    ) -> None:
        """Put the matches' forced options in place of the answers, wherever they are legal."""
        forced = np.full(self._shape, -1)
        for script, matches in self._forced.values():
            if self.round < len(script.get(method, ())):
                forced[:, matches] = script[method][self.round, :, None]
        slots = np.flatnonzero((forced.ravel() >= 0) & (True if asked is None else asked))
        slots = slots[allowed[forced.flat[slots], slots]]
        overrule(chosen, mixes, slots, forced.flat[slots])

    def _gather_weights(
        self, method: str, public: Mapping[str, Array], own: Mapping[str, Array]
    ) -> Floats:
        """Ask the entrants, and return their answers as unchecked weights (options, slots)."""
        active, allowed = own["active"], own["legal"]
        everyone = active is self._everyone
        seated = [
            entrant
            for entrant in self.seated.values()
            if everyone or active[entrant.rows.slot].any()
        ]
        for entrant in seated:
            entrant.player.submit(method, LocalFields(self.round, public, own, entrant.rows))
        weights = np.empty(allowed.shape) if everyone else np.zeros(allowed.shape)
        for entrant in seated:
            try:
                entrant.reply = entrant.player.collect()
            except Excluded as exclusion:
                self.exclude(entrant, exclusion)
            answers, faults = entrant.reply
            if answers is None:
                weights[:, entrant.columns] = allowed.take(entrant.rows.slot, axis=1)
            else:
                weights[:, entrant.columns] = as_mixes(answers, len(allowed))
            for row, text in faults.items():
                self._forfeit(entrant, row, text)
        return weights.take(self._column_of_slot, axis=1)

    def _replace_unsound(
        self,
        method: str,
        weights: Floats,
        allowed: Bools,
        asked: Bools | None,
        public: Mapping[str, Array],
    ) -> Floats:
        """Forfeit the slots whose weights are no legal mix, and return the weights' running sums.

        Forfeited slots get the stand-in's mix, in place.
        """
        if self._any_silent:
            np.copyto(weights, allowed, where=self._silent.ravel())
        if asked is not None:
            np.copyto(weights, np.eye(len(weights), 1), where=~asked)
        if allowed is self._anything[method] and (sums := sums_if_usual(weights)) is not None:
            return sums
        with np.errstate(invalid="ignore", over="ignore"):
            sums = running_sum(weights)
        sound = (sums[-1] > LEAST_SUM) & (sums[-1] < np.inf)  # written so that NaN fails
        if not weights.min() >= 0:
            sound &= weights.min(axis=0) >= 0
        if allowed is not self._anything[method]:
            sound &= ~((weights != 0) & ~allowed).any(axis=0)
        if asked is not None:
            sound |= ~asked
        if sound.all():
            return sums
        if rescale_extremes(weights, ~sound):
            return self._replace_unsound(method, weights, allowed, asked, public)
        labels = self.game.options[method]
        for entrant in self.seated.values():
            for row in np.flatnonzero(~sound[entrant.rows.slot]).tolist():
                came = (
                    None if entrant.reply.answers is None else entrant.reply.answers[row].tolist()
                )
                legal = [
                    labels[n] for n in np.flatnonzero(allowed[:, entrant.rows.slot[row]]).tolist()
                ]
                slot = entrant.rows.slot[row]
                why = self._too_dear(slot, weights, public) if method == "cast" else ""
                self._forfeit(
                    entrant, row, f"{method} returned {shorten(came)}{why}; {list_legal(legal)}"
                )
        np.copyto(weights, allowed, where=~sound)
        return running_sum(weights)

    def _too_dear(self, slot: int, weights: Floats, public: Mapping[str, Array]) -> str:
        """Return a remark on a spell that the slot cast but cannot afford, or "" if none."""
        costs = self.game.constants(self._seat[slot]).get("costs")
        if not isinstance(costs, Costs):
            return ""
        casts = [self.game.options["cast"][n] for n in np.flatnonzero(weights[:, slot]).tolist()]
        return too_dear(casts, costs, public["mana"].flat[slot])

    def _forfeit(self, entrant: SeatedEntrant, row: int, text: str) -> None:
        """Forfeit the match in the entrant's `row`, and log `text` if few faults are logged yet."""
        slot = entrant.rows.slot[row]
        if self._silent.flat[slot]:
            return
        if len(entrant.faults) < DETAILED_FAULTS:
            entrant.faults.append(f"{round_of_fault(self.round)}, seat {self._seat[slot]}: {text}")
            entrant.faulty_matches.append(int(entrant.rows.match[row]))
        self.forfeit_rounds.flat[slot] = self.round
        self.forfeited.flat[slot] = self._silent.flat[slot] = self._any_silent = True
