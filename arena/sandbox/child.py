"""A submission's process: it confines itself, loads the agent, and answers questions."""

import faulthandler
import io
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

from arena.engine.players.player import Excluded, Refused, Seats, cannot
from arena.entrants.global_random import rerouted_generators
from arena.entrants.loading import BadParams, find_in_main
from arena.entrants.submission_player import LoadSpec, SubmissionPlayer
from arena.sandbox import wire
from arena.sandbox.confine import confine

MAX_OUTPUT = 16_000  # bytes
MAX_WATCHED_OUTPUT = 2_000_000  # in a match that someone watches


class StartMessage(NamedTuple):
    """The first message. It is all that the process learns of the tournament, but for the rules."""

    scratch: Path
    load: LoadSpec
    memory_mb: int
    pulse_s: float
    worker: int
    most_output: int


def main() -> NoReturn:
    """Serve on standard input and output, with standard error as the log."""
    down, up = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    player, for_good = None, ExitStack()
    try:
        start: StartMessage = pickle.loads(wire.receive(down))
        _move_in(start)
        if sys.platform != "linux":  # there the kernel sees to it
            threading.Thread(target=_leave_with, args=(start.worker,), daemon=True).start()
        for_good.enter_context(rerouted_generators())
        player = SubmissionPlayer(start.load, start.scratch)
        for_good.enter_context(player)
        wire.send(up, wire.encode_note())  # whatever goes wrong from here on is the author's
        _serve(player, start, down, up)
    except (EOFError, BrokenPipeError):
        pass
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            error = Excluded("tried to stop the run with KeyboardInterrupt")
        try:
            raise error if isinstance(error, Excluded) else cannot("between moves", error)
        except Excluded as end:
            with suppress(MemoryError):
                if player and player.shares_state():
                    wire.send(up, wire.CHANGED)
            kind = "params" if isinstance(end, BadParams) else end.wants
            wire.send(up, wire.encode_note(end=kind, reason=end.reason, detail=end.detail))
    finally:
        os._exit(0)


def _move_in(start: StartMessage) -> None:
    sys.argv = [Path(start.load.main).name]
    vars(sys.modules["__main__"])["__getattr__"] = find_in_main
    sys.stdin, sys.breakpointhook = _NoInput(), _no_debugger
    sys.stdout = sys.stderr = io.TextIOWrapper(
        _Log(start.most_output), "utf-8", "replace", newline="\n", write_through=True
    )
    # Python 3.14 would add the C stack, which buries the author's line under this machine's paths.
    no_c_stack = {"c_stack": False} if sys.version_info >= (3, 14) else {}
    faulthandler.enable(2, all_threads=False, **no_c_stack)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, 2, False)  # the watchdog asks where it is stuck
    confine(start.scratch, start.memory_mb)


def _serve(player: SubmissionPlayer, start: StartMessage, down: IO[bytes], up: IO[bytes]) -> None:
    player.load(partial(wire.send, up, wire.COPY))
    facts = {"batch": player.batched, "drew": player.drew_on_import, "hears_end": player.hears_end}
    wire.send(up, wire.encode_note(**facts))
    solve = cache(partial(_fetch_solution, down, up))

    rules, rounds, seat = pickle.loads(wire.receive(down))
    if player.batched:
        game = rules.open()
        game._fetch_solution = solve
        player.seat_batch(Seats(game, rounds, seat, start.load.seeds))
    else:
        pulse = partial(_pulse, player, up, start.pulse_s)
        threading.Thread(target=pulse, daemon=True).start()
        player.seat_plain(rules._replace(solve=solve), rounds)

    unpacker, reply, told = wire.Unpacker(), wire.encode_note(), False
    while True:
        if not told and (told := player.seen_changing):
            wire.send(up, wire.CHANGED)  # at once, since the watchdog may end us before we finish
        wire.send(up, reply)
        method, finished, question = pickle.loads(wire.receive(down))
        if method is None:
            player.shares_state()
            reply = wire.encode_note(copy_seconds=player.copy_seconds)
            continue
        for last in finished:
            player.observe(unpacker.finished(last))
        reply = wire.encode_reply(player.answer(method, unpacker.question(question)))


def _fetch_solution(down: IO[bytes], up: IO[bytes]) -> object:
    """The worker solves the game, since solving here would count against the agent's limits."""
    wire.send(up, wire.SOLVE)
    return pickle.loads(wire.receive(down)).open()._solution


def _pulse(player: SubmissionPlayer, up: IO[bytes], interval_s: float) -> None:
    """Tell the watchdog whenever one long message has got on to another call."""
    cursor, seen, looked = player.cursor, None, None
    with suppress(OSError):
        while True:
            time.sleep(interval_s)
            if (now := (id(cursor.done), len(cursor.done))) != seen:
                wire.send(up, wire.PULSE)
            elif now != looked and len(cursor.done) < len(cursor.rows):
                looked = now  # it is stuck, perhaps on what another match has just done
                if player.shares_state():
                    wire.send(up, wire.CHANGED)
            seen = now


def _leave_with(worker: int) -> None:
    """End when the worker is gone, even in the middle of an endless loop."""
    import psutil

    while psutil.pid_exists(worker):
        time.sleep(0.5)
    os._exit(0)


class _Log(io.RawIOBase):
    """Standard output and error, of which only the start is kept."""

    def __init__(self, room: int) -> None:
        self.room = room

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        if self.room > 0:
            kept, self.room = bytes(data[: self.room]), self.room - len(data)
            with suppress(OSError):  # a full disk is not the agent's fault
                os.write(2, kept + b"\n[further output is not kept]\n" * (self.room <= 0))
        return len(data)


def _no_debugger(*args: object, **kwargs: object) -> NoReturn:
    raise Refused("breakpoint() needs --trust, as in 'arena match' or 'arena check'")


class _NoInput(io.StringIO):
    """Standard input, which refuses to be read."""

    def _refuse(self, *args: object) -> NoReturn:
        raise Refused("waited for input(), but nobody types in a tournament")

    read = readline = readlines = __next__ = _refuse
