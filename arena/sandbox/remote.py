"""The engine's end of a submission's process. Nothing that comes back is trusted."""

import os
import pickle
import re
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from arena.arrays import Array
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import (
    END,
    OUR_CODE,
    Excluded,
    Reply,
    Seats,
    Want,
    options_by_method,
)
from arena.hosting.folders import COPY_PREFIX
from arena.hosting.host import Host, Usage
from arena.hosting.loading import BadParams
from arena.hosting.pickled_game import PickledGame, blame_the_rules
from arena.hosting.state_scope import StateScope, StateShared
from arena.hosting.submission_player import LoadSpec
from arena.sandbox import wire
from arena.sandbox.child import MAX_OUTPUT, MAX_WATCHED_OUTPUT, StartMessage
from arena.sandbox.import_guard import ImportRules
from arena.sandbox.limits import AVERAGED_ROUNDS, IMPORT_MOVES, SLOW_LIBRARY_S, Limits
from arena.sandbox.meter import Meter
from arena.sandbox.packages import modules_of_packages
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.watchdog import Watchdog
from arena.solvers import equilibrium
from arena.text import one_line, round_of_fault

T = TypeVar("T")
MAX_NOTE = 500_000  # bytes


class SandboxSpec(NamedTuple):
    """What every submission's process is set up with."""

    limits: Limits
    game: PickledGame
    seems_slow: Callable[[], None]
    """Called once if the process has used far more time than its moves so far have earned."""
    keeps_prints: bool = False
    imports_slowly: bool = False
    """Whether it imports one of the `SLOW_LIBRARIES`."""
    imports: ImportRules = ImportRules()


class RemotePlayer(Host):
    """Seats a submission that runs in a process of its own."""

    def __init__(
        self,
        spec: SandboxSpec,
        scratch: Path,
        sandbox: Sandbox,
        watchdog: Watchdog,
        cleanup: ExitStack,
    ) -> None:
        self._spec, self._scratch, self._watchdog = spec, scratch, watchdog
        self._log = cleanup.enter_context(sandbox.log_file())
        self._process = sandbox.start(scratch, self._log)
        self._status: int | None = None
        self._meter = Meter(self._process.pid, spec.limits, scratch, alone=sandbox.forks)
        cleanup.callback(self._end)
        self._asked, self._reported = set[bytes](), False
        self._packer = wire.Packer()
        self._unsent: list[wire.Finished] = []
        self._records: Array | None = None
        self._most_output = MAX_WATCHED_OUTPUT if spec.keeps_prints else MAX_OUTPUT
        self._printed = self._imports = 0
        self._sees_all = True

    def load(self, spec: LoadSpec, seats: Seats) -> None:
        limits, meter, self._seats = self._spec.limits, self._meter, seats
        self._imports_left = len(spec.seeds) if spec.scope else 0
        house_imports, packages = self._spec.imports
        self._send(
            StartMessage(
                self._scratch,
                spec,
                limits.memory_mb,
                limits.pulse_s,
                os.getpid(),
                self._most_output,
                house_imports,
                None if packages is None else modules_of_packages(packages),
            )
        )
        try:
            self._receive(wire.decode_note)
        except Excluded as failure:  # none of the author's code has run yet
            cause = failure.reason.removesuffix(f" {meter.stage}")
            raise OSError(f"cannot start a process for a submission ({cause})") from None
        meter.started()
        meter.messages, meter.extra_s = 1, SLOW_LIBRARY_S * self._spec.imports_slowly
        self._watchdog.meters.append(meter)
        loaded = self._receive(wire.decode_note)
        self.batched, self.hears_end, self._sees_all = (
            loaded.get(key) == "True" for key in ("batch", "hears_end", "sees_all")
        )
        meter.loaded(planned_moves=len(seats.seat) * min(seats.rounds, AVERAGED_ROUNDS))
        meter.stage, self._loaded_mb, meter.extra_s = "while being built", meter.peak_mb, 0

    def build(self) -> None:
        seats = self._seats
        rules = self._spec.game if self.batched else GameInfo.of(seats)
        self._send((rules, seats.rounds, seats.seat))
        self._receive(wire.decode_note)

    def observe(self, last: FinishedFields) -> None:
        """Queue the finished round, to be sent with the next question."""
        if not last.round:
            self._meter.warmed_up()
        self._unsent.append(self._packer.finished(last.coded()))

    def submit(self, method: str, fields: Fields) -> None:
        records = fields.records()
        if records is not self._records:
            self._records, self._active = records, int(np.count_nonzero(records["active"]))
            options = len(options_by_method(self._seats.game)[method])
            self._decode = partial(wire.decode_reply, rows=len(records), options=options)
            self._longest = MAX_NOTE + len(records) * (8 * options + 4000)
        self._meter.stage = f"in {END if method == END else round_of_fault(fields.round)}"
        self._meter.moves += self._active
        self._send((method, self._unsent, self._packer.question(fields.round, records)))
        self._unsent = []

    def collect(self) -> Reply:
        if self._meter.overdrawn:
            self._report_slowness()
        reply = self._receive(self._decode, self._longest)
        if reply.faults:
            return Reply(reply.answers, {row: self._hide(t) for row, t in reply.faults.items()})
        return reply

    def look(self) -> None:
        with self._meter.excusing():
            self._send((None, [], None))
            self._receive(wire.decode_note)

    def loaded_modules(self, package: str) -> list[str]:
        """Ask the process which of a package's modules it has imported."""
        self._send((wire.MODULES, [], package))
        return self._receive(wire.decode_note).get("modules", "").split()

    def finish(self) -> Usage:
        """Check the whole batch against the limits one last time, and return what it used."""
        meter = self._meter
        meter.look(0, thorough=True)
        if meter.breach:
            raise Excluded(meter.breach).for_want_of(self._want())
        return Usage(meter.move_ms, meter.peak_mb, self._loaded_mb, bool(self._asked), self.batched)

    def printed(self) -> str:
        # The process shares this file's position, so that must end up at the end again.
        handle, room = self._log.fileno(), self._most_output + 100 - self._printed
        os.lseek(handle, self._printed, os.SEEK_SET)
        data = os.read(handle, max(0, min(room, os.fstat(handle).st_size - self._printed)))
        self._printed += len(data)
        os.lseek(handle, 0, os.SEEK_END)
        return self._hide(data.decode(errors="replace")) if data else ""

    def output(self) -> str:
        """End the process and return what it printed, capped.

        The tail is kept for crash reports.
        """
        self._end()
        size = self._log.seek(0, os.SEEK_END)
        self._log.seek(0)
        data = self._log.read(MAX_OUTPUT)
        self._log.seek(max(len(data), size - 4000))
        lines = (data + self._log.read(4000)).decode(errors="replace").splitlines(keepends=True)
        ours = (f'  File "{OUR_CODE}', '  File "<string>"')
        return self._hide("".join(line for line in lines if not line.startswith(ours)))

    def _send(self, message: object) -> None:
        self._meter.messages += 1
        self._meter.waiting = True
        try:
            wire.send(self._process.down, pickle.dumps(message))
        except OSError:
            pass  # it has died, and `_receive` finds out why
        finally:
            self._meter.waiting = False

    def _receive(self, decode: Callable[[bytes], T], limit: int = MAX_NOTE) -> T:
        self._meter.waiting = True
        try:
            while (
                len(message := wire.receive(self._process.up, limit)) == 1 and message != wire.ANY
            ):
                self._take_signal(message)
            if message[:1] == wire.NOTE and "end" in (note := wire.decode_note(message)):
                raise self._exclusion(note)
            return decode(message)
        except (EOFError, OSError):
            status = self._end()
            reason = self._meter.breach or f"{_death(status)} {self._meter.stage}"
            dump = self.output().rpartition("most recent call first)")[2][-4000:]
            where = re.search(r'File "([^/"][^"]*)", line (\d+) in', dump)
            self.killed = status == -9 and not self._meter.breach
            self.leaves_doubt = not (self._sees_all or self.killed)
            exclusion = Excluded(f"{reason}, at {where[1]} line {where[2]}" if where else reason)
            raise exclusion.for_want_of(self._want()) from None
        except Excluded:
            self._end()
            raise
        except (ValueError, RecursionError):
            self._end()
            raise Excluded(f"sent a malformed message {self._meter.stage}") from None
        finally:
            self._meter.waiting = False

    def _take_signal(self, signal: bytes) -> None:
        if signal == wire.PULSE:
            self._meter.pulses += self._meter.planned_moves > 0  # an import is one call
            if self._meter.overdrawn:
                self._report_slowness()
        elif signal == wire.COPY and self._imports_left:
            self._charge_for_import()
            self._send(None)
            self._meter.waiting = True
        elif signal in (wire.SOLVE, wire.GUARANTEE):
            self._send_solution(signal)
        else:
            raise ValueError("an unknown signal")

    def _charge_for_import(self) -> None:
        """Check the time of each match's import. The first is free, as it loads the libraries."""
        used = self._meter.seconds_used()
        if not self._imports:
            self._first_import_s = used
        each_ms = 1000 * (used - self._first_import_s) / max(1, self._imports)
        limit = IMPORT_MOVES * self._spec.limits.move_ms
        if each_ms > limit:
            raise Excluded(
                f"too slow to import for each match: {each_ms:,.0f} ms; the limit is {limit:,g} ms "
                f"({IMPORT_MOVES} times move_ms)"
            ).for_want_of("time")
        self._imports, self._imports_left = self._imports + 1, self._imports_left - 1

    def _report_slowness(self) -> None:
        if not self._reported:
            self._reported, waiting, self._meter.waiting = True, self._meter.waiting, False
            self._spec.seems_slow()
            self._meter.waiting = waiting

    def _exclusion(self, note: dict[str, str]) -> Excluded:
        """Build the exclusion that the process's last note describes."""
        if note["end"] == "shared":
            return StateShared(StateScope.MODULES, one_line(note.get("reason", ""), 120))
        kind = BadParams if note["end"] == "params" and self._meter.messages == 1 else Excluded
        reason, detail = (self._hide(note.get(key, "")) for key in ("reason", "detail"))
        return kind(reason, detail[:16_000]).for_want_of("room" if note["end"] == "room" else None)

    def _want(self) -> Want | None:
        """Return what the process ran out of, "room" or "time", or None if neither."""
        if self._meter.out_of_memory:
            return "room"
        return "time" if self._meter.breach.startswith("too slow") else None

    def _send_solution(self, signal: bytes) -> None:
        """Solve the game for the agent, once. The time that this takes is not the agent's."""
        if signal in self._asked or not self._meter.planned_moves:
            raise ValueError("the solution was asked for out of turn")
        self._asked.add(signal)
        self._meter.waiting = False
        with blame_the_rules(self._spec.game.foreign):
            policy = equilibrium(self._seats.game)
            if signal == wire.GUARANTEE:
                policy.guarantee()
        self._send(self._spec.game.repacked(self._seats.game))
        self._meter.waiting = True

    def _end(self) -> int:
        if self._status is None:
            self._meter.kill()
            self._status = self._process.end()
            for pipe in (self._process.down, self._process.up):
                with suppress(OSError):
                    pipe.close()
        return self._status

    def _hide(self, text: str) -> str:
        """Remove the scratch folder's name from `text`, since it differs from run to run."""
        sep = re.escape(os.sep)
        folder = rf"{re.escape(str(self._scratch))}(?:{sep}{COPY_PREFIX}\d+)?"
        return re.sub(folder, ".", re.sub(folder + sep, "", text))


def _death(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    with suppress(ValueError):
        return f"its process crashed with {signal.Signals(-status).name}"
    return f"its process crashed with signal {-status}"
