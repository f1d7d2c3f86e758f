"""A submission's process: it confines itself, loads the agent, and answers questions."""

import faulthandler
import io
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

from arena.agent import BatchAgent
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import Cursor, PlainPlayer
from arena.engine.players.player import Excluded, Player, Refused, Seats, cannot
from arena.entrants.loading import BadParams, helper_folders, load_agent, with_helpers
from arena.sandbox import wire
from arena.sandbox.confine import confine
from arena.sandbox.global_random import GlobalGenerators
from arena.sandbox.shared_state import snapshot

MAX_OUTPUT = 16_000  # bytes


class StartMessage(NamedTuple):
    """The first message. It is all that the process learns of the tournament, but for the rules."""

    scratch: str
    main: str
    has_helpers: bool
    class_name: str | None
    params: Mapping[str, Any]
    import_seed: int
    memory_mb: int
    pulse_s: float
    inspect: bool
    worker: int


def main() -> NoReturn:
    """Serve on standard input and output, with standard error as the log."""
    down, up = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        start: StartMessage = pickle.loads(wire.receive(down))
        _move_in(start)
        if sys.platform != "linux":  # there the kernel sees to it
            threading.Thread(target=_leave_with, args=(start.worker,), daemon=True).start()
        _serve(start, down, up)
    except (EOFError, BrokenPipeError):
        pass
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            error = Excluded("tried to stop the run with KeyboardInterrupt")
        try:
            raise error if isinstance(error, Excluded) else cannot("between moves", error)
        except Excluded as end:
            kind = "params" if isinstance(end, BadParams) else "excluded"
            wire.send(up, wire.encode_note(end=kind, reason=end.reason, detail=end.detail))
    finally:
        os._exit(0)


def _move_in(start: StartMessage) -> None:
    scratch = Path(start.scratch)
    home = (scratch / start.main).parent
    os.chdir(home)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), start.scratch))
    if start.has_helpers:
        sys.path = with_helpers(sys.path, helper_folders(scratch, start.main))
    sys.argv = [Path(start.main).name]
    sys.stdin, sys.breakpointhook = _NoInput(), _no_debugger
    sys.stdout = sys.stderr = io.TextIOWrapper(_Log(), "utf-8", "replace", write_through=True)
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, 2, False)  # the watchdog asks where it is stuck
    confine(scratch, start.memory_mb)


def _serve(start: StartMessage, down: IO[bytes], up: IO[bytes]) -> None:
    scratch = Path(start.scratch)
    generators = GlobalGenerators(start.import_seed)
    cls = load_agent(scratch / start.main, start.class_name, start.params)
    before = snapshot(scratch) if start.inspect else {}
    batched = issubclass(cls, BatchAgent)
    wire.send(up, wire.encode_note(kind="batch" if batched else "plain"))

    rules, rounds, seat, seeds = pickle.loads(wire.receive(down))
    cursor = Cursor()
    generators.current_seed = lambda: seeds[cursor.row]
    generators.used.clear()
    player: Player
    if batched:
        game = rules.open()
        game._fetch_solution = partial(_fetch_solution, down, up)
        player = BatchPlayer(cls, start.params, Seats(game, rounds, seat, seeds))
    else:
        threading.Thread(target=_pulse, args=(cursor, up, start.pulse_s), daemon=True).start()
        player = PlainPlayer(cls, start.params, rules, rounds, seeds, cursor)
    wire.send(up, wire.encode_note())

    unpacker = wire.Unpacker()
    while True:
        method, packets = pickle.loads(wire.receive(down))
        if method is None:
            changed = [key for key, value in snapshot(scratch).items() if before.get(key) != value]
            used = "\n".join(sorted(generators.used))
            wire.send(up, wire.encode_note(shared="\n".join(changed), generators=used))
            continue
        *finished, now = map(unpacker.unpack, packets)
        for last in finished:
            player.observe(last)
        wire.send(up, wire.encode_reply(player.answer(method, now)))


def _fetch_solution(down: IO[bytes], up: IO[bytes]) -> object:
    """The worker solves the game, since solving here would count against the agent's limits."""
    wire.send(up, wire.SOLVE)
    return pickle.loads(wire.receive(down)).open()._solution


def _pulse(cursor: Cursor, up: IO[bytes], interval_s: float) -> None:
    """Tell the watchdog whenever one long message has got on to another call."""
    seen = None
    with suppress(OSError):
        while True:
            time.sleep(interval_s)
            if (now := (id(cursor.done), len(cursor.done))) != seen:
                wire.send(up, wire.PULSE)
            seen = now


def _leave_with(worker: int) -> None:
    """End when the worker is gone, even in the middle of an endless loop."""
    import psutil

    while psutil.pid_exists(worker):
        time.sleep(0.5)
    os._exit(0)


class _Log(io.RawIOBase):
    """Standard output and error, of which only the start is kept."""

    room = MAX_OUTPUT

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
    raise Refused("breakpoint() needs --trust --jobs 1")


class _NoInput(io.StringIO):
    """Standard input, which refuses to be read."""

    def _refuse(self, *args: object) -> NoReturn:
        raise Refused("waited for input(), but nobody types in a tournament")

    read = readline = readlines = __next__ = _refuse
