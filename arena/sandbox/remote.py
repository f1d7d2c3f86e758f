"""The engine's end of a submission's process. Nothing that comes back is trusted."""

import errno
import os
import pickle
import re
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from arena.engine.fields import Fields
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import OUR_CODE, Excluded, Player, Reply, Seats
from arena.entrants.entrant import Submission
from arena.entrants.loading import BadParams
from arena.entrants.pickled_game import PickledGame, blame_the_rules
from arena.sandbox import wire
from arena.sandbox.child import MAX_OUTPUT, StartMessage
from arena.sandbox.limits import AVERAGED_ROUNDS, Limits
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.temp_folder import remove_folder
from arena.sandbox.watchdog import Meter, Watchdog
from arena.solvers import equilibrium

T = TypeVar("T")
MAX_NOTE = 500_000  # bytes


class SandboxSpec(NamedTuple):
    """What every submission's process is set up with."""

    limits: Limits
    game: PickledGame
    inspect: bool = False
    """Whether to look for state shared between matches."""


class Usage(NamedTuple):
    """What a submission's process took in one batch."""

    move_ms: float
    memory_mb: float
    asked_solution: bool
    shared: Sequence[str] = ()
    generators: Sequence[str] = ()


class RemotePlayer(Player):
    """Seats a submission that runs in a process of its own."""

    def __init__(
        self, spec: SandboxSpec, sandbox: Sandbox, watchdog: Watchdog, cleanup: ExitStack
    ) -> None:
        self._spec, self._asked_solution = spec, False
        self._scratch = sandbox.scratch_folder()
        cleanup.callback(remove_folder, self._scratch)
        self._log = cleanup.enter_context(sandbox.log_file())
        self._process = sandbox.start(self._scratch, self._log)
        self._status: int | None = None
        self._meter = Meter(self._process.pid, spec.limits, self._scratch, alone=sandbox.forks)
        cleanup.callback(self._end)
        watchdog.meters.append(self._meter)
        self._packer = wire.Packer()
        self._unsent: list[wire.Packet] = []

    def start(
        self, submission: Submission, params: Mapping[str, Any], seats: Seats, import_seed: int
    ) -> None:
        """Load the agent and build its instances."""
        try:
            submission.unpack(self._scratch)
        except (FileExistsError, NotADirectoryError, IsADirectoryError, ValueError):
            raise Excluded("its files' names cannot be used together on this system") from None
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:  # a full disk is not the submission's fault
                raise
            raise Excluded("one of its files has too long a name") from None
        limits, self._seats = self._spec.limits, seats
        start = StartMessage(
            scratch=str(self._scratch),
            main=submission.main,
            has_helpers=len(submission.files) > 1,
            class_name=submission.class_name,
            params=params,
            import_seed=import_seed,
            memory_mb=limits.memory_mb,
            pulse_s=limits.pulse_s,
            inspect=self._spec.inspect,
            worker=os.getpid(),
        )
        self._send(start)
        batched = self._receive(wire.decode_note).get("kind") == "batch"
        self._meter.loaded(planned_moves=len(seats.seat) * min(seats.rounds, AVERAGED_ROUNDS))
        self._meter.stage = "while being built"
        rules = self._spec.game if batched else GameInfo.of(seats.game)
        self._send((rules, seats.rounds, seats.seat, seats.seeds))
        self._receive(wire.decode_note)

    def observe(self, last: Fields) -> None:
        """The round goes down with the next question."""
        if not last.round:
            self._meter.warmed_up()
        self._unsent.append(self._packer.pack(last.round, last.records()))

    def submit(self, method: str, fields: Fields) -> None:
        records = fields.records()
        self._options = len(self._seats.game.options[method])
        self._meter.stage = f"in round {fields.round}"
        self._meter.moves += int(np.count_nonzero(records["active"]))
        self._send((method, [*self._unsent, self._packer.pack(fields.round, records)]))
        self._unsent = []

    def collect(self) -> Reply:
        rows = len(self._seats.seat)
        decode = partial(wire.decode_reply, rows=rows, options=self._options)
        reply = self._receive(decode, MAX_NOTE + rows * (8 * self._options + 4000))
        if reply.faults:
            return Reply(reply.answers, {row: self._hide(t) for row, t in reply.faults.items()})
        return reply

    def finish(self) -> Usage:
        """Hold the whole batch against the limits one last time."""
        self._meter.look(0, thorough=True)
        if self._meter.breach:
            raise Excluded(self._meter.breach)
        if not self._spec.inspect:
            return Usage(self._meter.move_ms, self._meter.peak_mb, self._asked_solution)
        self._send((None, []))
        note = self._receive(wire.decode_note)
        shared, generators = (note.get(key, "").splitlines() for key in ("shared", "generators"))
        return Usage(
            self._meter.move_ms, self._meter.peak_mb, self._asked_solution, shared, generators
        )

    def output(self) -> str:
        """What the process printed, capped. A crash is reported at the end, so that is kept."""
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
            while (message := wire.receive(self._process.up, limit)) in (wire.PULSE, wire.SOLVE):
                if message == wire.PULSE:
                    self._meter.pulses += self._meter.planned_moves > 0  # an import is one call
                else:
                    self._send_solution()
            if message[:1] == wire.NOTE and "end" in (note := wire.decode_note(message)):
                kind = (
                    BadParams if note["end"] == "params" and self._meter.messages == 1 else Excluded
                )
                reason, detail = (self._hide(note.get(key, "")) for key in ("reason", "detail"))
                self._end()
                raise kind(reason, detail[:16_000])
            return decode(message)
        except (EOFError, OSError):
            status = self._end()
            reason = self._meter.breach or f"{_death(status)} {self._meter.stage}"
            dump = self.output().rpartition("most recent call first)")[2][-4000:]
            where = re.search(r'File "([^/"][^"]*)", line (\d+) in', dump)
            raise Excluded(
                f"{reason}, at {where[1]} line {where[2]}" if where else reason
            ) from None
        except (ValueError, RecursionError):
            self._end()
            raise Excluded(f"sent a malformed message {self._meter.stage}") from None
        finally:
            self._meter.waiting = False

    def _send_solution(self) -> None:
        """Solve the game for the agent, once. The time that this takes is not the agent's."""
        if self._asked_solution or not self._meter.planned_moves:
            raise ValueError("the solution was asked for out of turn")
        self._asked_solution, self._meter.waiting = True, False
        with blame_the_rules(self._spec.game.foreign):
            equilibrium(self._seats.game)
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
        """Without the scratch folder's name, which differs from run to run."""
        return text.replace(f"{self._scratch}{os.sep}", "").replace(str(self._scratch), ".")


def _death(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    with suppress(ValueError):
        return f"its process crashed with {signal.Signals(-status).name}"
    return f"its process crashed with signal {-status}"
