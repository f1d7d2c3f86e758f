"""Plays a scheduler's waves into a store, leaving out the matches that it already has."""

from collections.abc import Mapping, Sequence, Set
from contextlib import closing

from arena.console import Console
from arena.hosting.entrant import Entrant
from arena.matches.setup import MatchSetup
from arena.ratings.assessment import assess
from arena.store.read import Stored
from arena.store.records import Table, Wave
from arena.store.write import Writer
from arena.text import count
from arena.tournament import chunks
from arena.tournament.dispatch import play_chunks
from arena.tournament.waves import Scheduler
from arena.tournament.workers import Workers


class WavePlayer:
    """Plays waves of matches. It stores each wave first, so a folder always says what it lacks."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Sequence[Entrant],
        writer: Writer,
        workers: Workers,
        console: Console,
        quick: Set[str],
    ) -> None:
        self._setup, self._game, self._entrants = setup, setup.game.open(), entrants
        self._writer, self._workers, self._console = writer, workers, console
        self._quick = quick
        self._played = 0  # sittings

    def play(self, scheduler: Scheduler) -> bool:
        """Play all the scheduler's waves, the first of which must be stored already.

        Return False if a seated entrant is excluded.
        """
        writer, wave, before = self._writer, scheduler.first(), dict[Table, int]()
        while True:
            self._play_missing(wave, before, scheduler.in_doubt)
            if not writer.excluded.isdisjoint(name for t in wave.repetitions for name in t):
                return False
            elif not wave.settling:
                return True
            elif later := self._after(wave, scheduler):
                wave, before = later, wave.repetitions
            else:
                if (reused := sum(wave.repetitions.values()) - self._played) > 0:
                    reused *= self._game.players
                    self._console.tell(f"Reused {count(reused, 'stored match')}.")
                writer.conclude(settled=not scheduler.in_doubt)
                return True
            writer.schedule(wave)

    def _after(self, wave: Wave, scheduler: Scheduler) -> Wave | None:
        with self._console.working("Choosing the next wave"):
            return scheduler.after(wave, assess(Stored(self._writer.database)))

    def _play_missing(self, wave: Wave, before: Mapping[Table, int], in_doubt: int) -> None:
        """Play the repetitions that `wave` adds to `before`, except those already stored."""
        writer, game = self._writer, self._game
        stored = writer.stored()
        stored = {
            table: done for table, done in stored.items() if writer.excluded.isdisjoint(table)
        }
        reused = sum(int(done.sum()) for done in stored.values())
        missing = sum(map(len, stored.values())) - reused
        matches, self._played = missing * game.players, self._played + missing
        if reused and not (wave.settling or writer.added):
            kept = count(reused * game.players, "stored match")
            self._console.tell(f"Reused {kept}; {matches:,} to play.")
        if not missing:
            return
        if wave.settling:
            state = f"{count(in_doubt, 'pair')} in doubt" if before else "the pilot"
            number = wave.settling["number"]
            self._console.tell(f"Wave {number}: {state}; {count(matches, 'match')} to play.")
        seated = {name for table in wave.repetitions for name in table}
        entrants = {entrant.name: entrant for entrant in self._entrants if entrant.name in seated}
        added = {t: range(before.get(t, 0), last) for t, last in wave.repetitions.items()}
        # The whole wave is cut, stored or not, so a resumed run has the same chunks.
        cut = chunks.cut(added, entrants, game, self._setup.rounds, wave.draw["pods"] or ())
        due = (
            chunks.Chunk(
                [s for s in chunk if s.table in stored and not stored[s.table][s.repetition]],
                packed,
            )
            for chunk, packed in cut
        )

        def playing() -> dict[str, Entrant]:
            return {name: each for name, each in entrants.items() if name not in writer.excluded}

        results = play_chunks(
            due, matches, self._setup, playing, self._workers, self._console, self._quick
        )
        with closing(results):
            for played, _ in results:
                writer.add(played)
