"""A submission's process: it confines itself, loads the agent, and answers questions."""

import faulthandler
import io
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

from arena.engine.players.player import Excluded, Refused, Seats, cannot
from arena.hosting.global_random import reroute_system_randomness, rerouted_generators
from arena.hosting.loading import BadParams, find_in_main
from arena.hosting.state_scope import StateShared
from arena.hosting.submission_player import LoadSpec, SubmissionPlayer
from arena.sandbox import wire
from arena.sandbox.attempts import Targets, try_to_escape
from arena.sandbox.confine import confine
from arena.sandbox.import_guard import guard_imports, house_folders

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
    house_imports: bool = True
    modules: frozenset[str] | None = None
    """The modules of the course's packages, or None if it may import whatever is installed."""


def main() -> NoReturn:
    """Serve on standard input and output, with standard error as the log."""
    down, up = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for_good = ExitStack()
    try:
        start: StartMessage | Targets = pickle.loads(wire.receive(down))
        if isinstance(start, Targets):
            confine(start.scratch, start.memory_mb)
            wire.send(up, wire.encode_note(**try_to_escape(start)))
            os._exit(0)
        _move_in(start)
        if sys.platform != "linux":  # on Linux, the kernel ends it with its parent
            threading.Thread(
                target=_leave_with, args=(_is_alive(start.worker),), daemon=True
            ).start()
        for_good.enter_context(rerouted_generators())
        reroute_system_randomness()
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
            if isinstance(end, StateShared):
                wire.send(up, wire.encode_note(end="shared", reason=end.separation.cause))
            else:
                kind = "params" if isinstance(end, BadParams) else end.wants
                wire.send(up, wire.encode_note(end=kind, reason=end.reason, detail=end.detail))
    finally:
        os._exit(0)


def _move_in(start: StartMessage) -> None:
    """Set up this process's streams and crash reports for the submission, and confine it."""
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
    confine(start.scratch, start.memory_mb, () if start.house_imports else house_folders())
    guard_imports(start.house_imports, start.modules, start.scratch)


def _serve(player: SubmissionPlayer, start: StartMessage, down: IO[bytes], up: IO[bytes]) -> None:
    def loaded_copy() -> None:
        wire.send(up, wire.COPY)
        wire.receive(down)

    # A cached function has one more frame of ours for each of its own.
    sys.setrecursionlimit(2 * sys.getrecursionlimit())
    player.load(loaded_copy)
    facts = {"batch": player.batched, "hears_end": player.hears_end}
    wire.send(up, wire.encode_note(**facts, sees_all=player.sees_all_at_once))
    fetch = cache(partial(_fetch_solved, down, up))

    rules, rounds, seat = pickle.loads(wire.receive(down))
    if not player.batched or start.load.scope:  # it answers one row after another
        pulse = partial(_pulse, player, up, start.pulse_s)
        threading.Thread(target=pulse, daemon=True).start()
    if player.batched:
        from arena.solvers.solving import solving_of  # plain agents are spared the import

        game = rules.open()
        solving_of(game).fetch = fetch
        player.seat_batch(Seats(game, rounds, seat, start.load.seeds))
    else:
        player.seat_plain(rules._replace(solve=partial(fetch, "policy")), rounds)

    unpacker, reply = wire.Unpacker(), wire.encode_note()
    while True:
        wire.send(up, reply)
        method, finished, question = pickle.loads(wire.receive(down))
        if method is None:
            player.look()
            reply = wire.encode_note()
            continue
        if method == wire.MODULES:
            names = [name for name in [*sys.modules] if str(name).startswith(f"{question}.")]
            reply = wire.encode_note(modules=" ".join(names))
            continue
        for last in finished:
            player.observe(unpacker.finished(last))
        reply = wire.encode_reply(player.answer(method, unpacker.question(question)))


def _fetch_solved(down: IO[bytes], up: IO[bytes], name: str) -> Any:
    """Ask the worker for the game's "policy" or "guarantee", which is then not charged."""
    from arena.solvers.solving import solving_of

    wire.send(up, wire.SOLVE if name == "policy" else wire.GUARANTEE)
    solving = solving_of(pickle.loads(wire.receive(down)).open())
    solving.fetch = cache(partial(_fetch_solved, down, up))
    return getattr(solving, name)


def _pulse(player: SubmissionPlayer, up: IO[bytes], interval_s: float) -> None:
    """Send a pulse whenever the agent has moved on to another call within one long message."""
    cursor, seen = player.cursor, None
    with suppress(OSError):
        while True:
            time.sleep(interval_s)
            if (now := (id(cursor.done), len(cursor.done))) != seen:
                wire.send(up, wire.PULSE)
            seen = now


def _is_alive(worker: int) -> Callable[[], bool]:
    """Make a test of whether the worker still runs. Windows keeps a dead parent's number."""
    if sys.platform != "win32":
        return lambda: os.getppid() != 1
    import psutil

    return partial(psutil.pid_exists, worker)


def _leave_with(worker_is_alive: Callable[[], bool]) -> None:
    """End this process when the worker is gone, even in the middle of an endless loop."""
    while worker_is_alive():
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
