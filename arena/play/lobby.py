"""Who is playing which match. It bounds their number, and ends those that are left idle."""

import itertools
import secrets
import threading
import time
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException

from arena.play.hall import Hall, HallEntry
from arena.play.table import Table
from arena.play.web_match import WebMatch
from arena.sandbox.sandbox import Sandbox
from arena.text import count

MAX_MATCHES, MAX_PROCESSES = 500, 64
MATCHES_EACH, KEPT_EACH = 3, 10  # for one visitor: under way, and in all
IDLE_S, UNTOUCHED_S, FORGOTTEN_S = 30 * 60, 60, 6 * 3600
KEPT_FOR_EACH_LIVE = 10  # ended matches, for each that may be under way
SWEEP_S = 10


@dataclass
class Visitor:
    """One browser, known by the token in its cookie."""

    number: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    nickname: str = ""
    matches: dict[str, WebMatch] = field(default_factory=dict)


class Lobby:
    """All visitors and their matches.

    Leaving its context ends every match's thread and processes.
    """

    def __init__(self, max_matches: int, seed: int | None = None) -> None:
        self.max_matches, self._seed = max_matches, seed
        self.hall = Hall()
        self._visitors: dict[str, Visitor] = {}
        self._numbers = itertools.count(1)
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._sandbox = Sandbox()
        self._sweeper = threading.Thread(target=self._keep_sweeping, daemon=True)

    def __enter__(self) -> "Lobby":
        self._sweeper.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        self._sweeper.join()
        with self._sandbox:
            for _, match in self.matches():
                match.stop("The server has stopped.")

    def visitor(self, token: str | None) -> Visitor | None:
        return self._visitors.get(token or "")

    def matches(self) -> list[tuple[Visitor, WebMatch]]:
        with self._lock:
            return [(each, m) for each in self._visitors.values() for m in each.matches.values()]

    def find(self, token: str | None, key: str) -> WebMatch:
        visitor = self.visitor(token)
        if not (match := visitor and visitor.matches.get(key)):
            raise HTTPException(
                404, "This match is not yours, or the server no longer has it. Start a new one."
            )
        return match

    def open(
        self, token: str | None, nickname: str | None, table: Table, make_room: bool
    ) -> tuple[Visitor, str]:
        """Start a match, and return its owner and its key. Without a `nickname` theirs stays.

        One of their matches in which they have moved ends for it only if they ask to `make_room`.
        """
        match, key = WebMatch(table, self._seed, self._sandbox), secrets.token_urlsafe(9)
        with self._lock:
            visitor = self.visitor(token)
            replaced = self._giving_way(visitor, make_room)
            visitor = visitor or Visitor(next(self._numbers))
            self._visitors[visitor.token] = visitor
            visitor.matches[key] = match
            if nickname is not None:
                visitor.nickname = nickname
        if replaced:
            replaced.stop("This match made way for a newer one.")
        try:
            match.start()
        except BaseException:
            match.stop("The match could not start.")
            raise
        return visitor, key

    def sweep(self, now: float) -> None:
        """Stop idle matches, and forget ended ones that are too old or too many."""
        for _, match in self.matches():
            if now - match.touched > IDLE_S:
                match.stop(f"The match ended after {IDLE_S // 60} minutes without a move.")
        with self._lock:
            ended = [
                (match.touched, key, visitor)
                for visitor in self._visitors.values()
                for key, match in visitor.matches.items()
                if match.ending is not None
            ]
            surplus = len(ended) - KEPT_FOR_EACH_LIVE * self.max_matches
            for place, (touched, key, visitor) in enumerate(sorted(ended, key=lambda e: e[0])):
                too_many = place < surplus or len(visitor.matches) > KEPT_EACH
                if too_many or now - touched > FORGOTTEN_S:
                    match = visitor.matches.pop(key)
                    self.hall.retire(HallEntry(visitor.number, visitor.nickname, match))
                    if not visitor.matches:
                        del self._visitors[visitor.token]

    def _giving_way(self, visitor: Visitor | None, make_room: bool) -> WebMatch | None:
        """Return the match, if any, that must end so this visitor can start one. Free its place."""
        live = [m for each in self._visitors.values() for m in each.matches.values() if m.counts]
        own = [match for match in visitor.matches.values() if match.counts] if visitor else []
        if len(own) < MATCHES_EACH and len(live) < self.max_matches:
            return None
        now = time.monotonic()
        spare = own or [m for m in live if not m.turn and now - m.touched > UNTOUCHED_S]
        if not spare:
            raise HTTPException(
                503,
                f"All {self.max_matches} places are taken. Try again in a minute.",
                {"Retry-After": "60"},
            )
        oldest = min(spare, key=lambda match: (match.turn > 0, match.touched))
        if oldest.turn and not make_room:
            raise HTTPException(
                409,
                f"You have {count(len(own), 'match')} under way, and there is no room for more. "
                f"A new one ends {oldest.table.layout['title']}, "
                f"after {count(oldest.progress.rounds, 'round')}.",
            )
        oldest.counts = False
        return oldest

    def _keep_sweeping(self) -> None:
        while not self._closing.wait(SWEEP_S):
            self.sweep(time.monotonic())


def most_matches(table: Table | None) -> int:
    """Return the default limit on matches. A submission takes a process per seat and match."""
    isolated = sum(each.isolated for each in table.person_game.opponents) if table else 0
    return max(1, MAX_PROCESSES // isolated) if isolated else MAX_MATCHES
