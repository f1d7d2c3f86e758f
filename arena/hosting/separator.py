"""Keeps a submission's matches from affecting each other. Every submission plays through this.

The rule is that each match plays as if it had a fresh import. The matches of a batch share one
import only while nothing in it is seen to change. When something does, the submission is loaded
again with a wider `StateScope`, and is told all that has happened so far.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

from arena.engine.fields import Fields, WireFields
from arena.engine.finished import CodedFields, FinishedFields
from arena.engine.players.player import END, Excluded, Player, Reply, Seats
from arena.hosting.folders import FolderWatch
from arena.hosting.host import Host, Usage
from arena.hosting.state_scope import Separation, StateScope, StateShared
from arena.hosting.submission_player import LoadSpec

T = TypeVar("T")


class Loaded(NamedTuple):
    """A host for the submission, with its files laid out and nothing run yet."""

    host: Host
    spec: LoadSpec
    folder: FolderWatch


class Separator(Player):
    """A player that runs one submission for one batch, and reloads it if its matches share state.

    The first `checked` answers are passed on only after a full check of the shared state. A change
    that shows later may have spoilt earlier answers. The separator then raises `StateShared`, and
    sets `spoilt`, so that the batch is played again.
    """

    reads_codes = True

    def __init__(
        self,
        load: Callable[[StateScope, ExitStack], Loaded],
        seats: Seats,
        separation: Separation,
        checked: float,
        cleanup: ExitStack,
    ) -> None:
        self._load, self.separation, self._checked = load, separation, checked
        self._seats, self._alone = seats, len(seats.seeds) == 1
        self._running = cleanup.enter_context(ExitStack())
        self._events: list[CodedFields | tuple[str, WireFields]] | None = (
            None if self._alone else []
        )
        self._folder: FolderWatch | None = None
        self.host = Host()
        self.spoilt = False

    def start(self) -> None:
        self._guarded(self._catch_up)

    def observe(self, last: FinishedFields) -> None:
        coded = last.coded()
        if self._events is not None:
            self._events.append(coded)
        self.host.observe(coded)

    def submit(self, method: str, fields: Fields) -> None:
        if self._events is not None and self._checked <= 0:
            self._events = None
        if self._events is not None:
            self._checked -= 1
            self._events.append((method, WireFields(fields.round, fields.records())))
        # An agent may tidy up at the end of a match, and so undo what it has changed.
        near_end = method != END and fields.round >= self._seats.rounds - 2
        self._look_due = near_end or self._events is not None
        self.host.submit(method, fields)

    def collect(self) -> Reply:
        return self._guarded(self._checked_reply if self._look_due else self.host.collect)

    def printed(self) -> str:
        return self.host.printed()

    def output(self) -> str:
        return self.host.output()

    def finish(self) -> Usage | None:
        """Check the shared state once more after the batch, and return what the submission used."""
        self._events = None
        self._guarded(self._look)
        return self.host.finish()

    def _checked_reply(self) -> Reply:
        reply = self.host.collect()
        self._look()
        return reply

    @property
    def wrote_files(self) -> bool:
        return bool(self._folder and self._folder.written)

    def _look(self) -> None:
        """Raise `StateShared` if the matches have changed files or data that they share."""
        if self._shares_files():
            raise StateShared(StateScope.FILES, "writes files")
        if not self._alone and self.separation.scope is StateScope.INSTANCE:
            self.host.look()

    def _shares_files(self) -> bool:
        scope = self.separation.scope
        one_instance = self.host.batched and scope is StateScope.INSTANCE
        return not (self._alone or one_instance or scope is StateScope.FILES) and self.wrote_files

    def _catch_up(self) -> Reply:
        """Load the submission, replay all events so far to it, and return its last reply."""
        self._running.close()
        self._folder, scope = None, self.separation.scope
        self.host = Host()  # until there is a new one
        self.host, spec, folder = self._load(scope, self._running)
        if scope is StateScope.MODULES:  # one import would find what another has written
            self._folder = folder.started()
        self.host.load(spec, self._seats)
        if scope is StateScope.INSTANCE:
            self._folder = folder.started()
        self.host.build()
        self.hears_end, reply = self.host.hears_end, Reply(None)
        for event in self._events or ():
            if isinstance(event, CodedFields):
                self.host.observe(event)
            else:
                self.host.submit(*event)
                reply = self.host.collect()
        if self._events:
            self._look()
        return reply

    def _guarded(self, step: Callable[[], T]) -> T | Reply:
        """Run `step`. If it shows that the scope is too narrow, widen the scope and catch up."""
        try:
            return step()
        except Excluded as exclusion:
            needed = self._needed_after(exclusion)
            if needed.scope <= self.separation.scope:
                raise self._explained(exclusion) from None
        self.separation = needed
        if self._events is not None:
            return self._guarded(self._catch_up)
        self.spoilt = True
        raise StateShared(needed.scope, needed.cause)

    def _needed_after(self, exclusion: Excluded) -> Separation:
        """Return the scope that might have avoided an exclusion. Sharing can cause any fault."""
        if self._shares_files():
            return Separation(StateScope.FILES, "writes files")
        if isinstance(exclusion, StateShared):
            return exclusion.separation
        if self.host.leaves_doubt and not self._alone:
            return Separation(StateScope.MODULES, "may change large data outside self", exclusion)
        return self.separation

    def _explained(self, exclusion: Excluded) -> Excluded:
        """Add advice to an exclusion that the separate import for each match may have caused."""
        scope, cause, doubted, _ = self.separation
        if scope and exclusion.wants and not doubted and cause not in exclusion.reason:
            mend = "Draw in a method, or give a seed" if "draws" in cause else "Keep that in self"
            exclusion.reason += (
                f". Each match has its own import, because it {cause}. {mend}. What is loaded on "
                "import or by functools.cache, and then left alone, is loaded only once"
            )
        return doubted or exclusion
