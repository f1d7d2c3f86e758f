"""Messages between a worker and a submission's process.

Down go pickles, since the worker is trusted. Up come only JSON and plain numbers.
"""

import json
import struct
from typing import IO, Any

import numpy as np

from arena.arrays import Array
from arena.engine.fields import WireFields
from arena.engine.finished import CodedFields, RoundTable
from arena.engine.players.player import Reply

_LENGTH = struct.Struct("<I")
NOTE, BYTES, CHOICES, MIXES, ANY = b"N", b"B", b"C", b"M", b"A"
# These may come up before any reply.
PULSE = b"."  # the process has moved on to another call
COPY = b"+"  # the process has imported the submission once more, and waits to go on
SOLVE = b"S"  # the process asks for the game's solution
GUARANTEE = b"G"  # and for its safest play, which takes longer to find
MODULES = "modules"  # in place of a method: which modules of this package are loaded?
ANOTHER = b"&"  # to the fork server: serve this socket too


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)) + message)
    pipe.flush()


def receive(pipe: IO[bytes], limit: int = 2**32) -> bytes:
    header = pipe.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        raise EOFError
    (size,) = _LENGTH.unpack(header)
    if size > limit:
        raise ValueError("an oversized message")
    message = pipe.read(size)
    if len(message) < size:
        raise EOFError
    return message


# A round's number, its layout's number, that layout if it is new, and the records if they are.
Question = tuple[int, int, "np.dtype[Any] | None", bytes | None]
# A round's number, the layout of a new table, new entries for the table, and each row's number.
Finished = tuple[int, "np.dtype[Any] | None", dict[int, bytes], bytes]


class Packer:
    """Packs fields as plain values, leaving out what the other end already has."""

    def __init__(self) -> None:
        self._sent: dict[np.dtype[Any], tuple[int, Array]] = {}
        self._table: RoundTable | None = None

    def question(self, round: int, records: Array) -> Question:
        number, last = self._sent.get(records.dtype) or (len(self._sent), None)
        if last is records:
            return round, number, None, None
        self._sent[records.dtype] = number, records
        return round, number, records.dtype if last is None else None, records.tobytes()

    def finished(self, last: CodedFields) -> Finished:
        """Pack a finished round. The process is told only of rounds that its own matches had."""
        table, numbers, layout, entries = last.table, last.numbers, None, {}
        if table is not self._table:
            self._table, layout = table, table.dtype
            self._unsent, self._entries = np.ones(0, bool), 0
        if self._entries < len(table):
            if len(table) > len(self._unsent):
                self._unsent = np.append(self._unsent, np.ones(len(table), bool))
            if new := numbers[self._unsent.take(numbers)].tolist():
                entries = {number: table[number] for number in new}
                self._unsent[new], self._entries = False, self._entries + len(entries)
        return last.round, layout, entries, numbers.tobytes()


class Unpacker:
    """The other end of a `Packer`."""

    def __init__(self) -> None:
        self._last: dict[int, Array] = {}

    def question(self, packet: Question) -> WireFields:
        round, number, layout, data = packet
        if data is not None:
            self._last[number] = np.frombuffer(data, layout or self._last[number].dtype)
        return WireFields(round, self._last[number])

    def finished(self, packet: Finished) -> CodedFields:
        round, layout, entries, numbers = packet
        if layout is not None:
            self._table = RoundTable(layout)
        self._table.update(entries)
        return CodedFields(round, self._table, np.frombuffer(numbers, np.int32))


def encode_note(**fields: object) -> bytes:
    return NOTE + json.dumps(fields).encode()


def decode_note(message: bytes) -> dict[str, str]:
    note: Any = json.loads(message[1:]) if message[:1] == NOTE else None
    if not isinstance(note, dict):
        raise ValueError("not a note")
    return {key: str(value) for key, value in note.items()}


def encode_reply(reply: Reply) -> bytes:
    faults = json.dumps(dict(reply.faults)).encode() if reply.faults else b""
    if reply.answers is None:
        return ANY + faults
    if reply.answers.ndim == 1 and reply.answers.dtype == np.uint8:
        return BYTES + reply.answers.tobytes() + faults
    kind = CHOICES if reply.answers.ndim == 1 else MIXES
    return kind + reply.answers.astype(float, copy=False).tobytes() + faults


def decode_reply(message: bytes, rows: int, options: int) -> Reply:
    """Decode a reply, raising ValueError if it is malformed. The engine then checks the numbers."""
    if len(message) == 1 + rows and message[:1] == BYTES:  # by far the most usual
        return Reply(np.frombuffer(message, np.uint8, rows, 1))
    shapes = {ANY: (0,), BYTES: (rows,), CHOICES: (rows,), MIXES: (rows, options)}
    shape = shapes.get(message[:1])
    if shape is None:
        raise ValueError("not a reply")
    count = rows * options if len(shape) == 2 else shape[0]
    answers = np.frombuffer(message, "u1" if message[:1] == BYTES else "f8", count, 1).reshape(
        shape
    )
    faults = {}
    if rest := message[1 + answers.nbytes :]:
        decoded = json.loads(rest)
        if not isinstance(decoded, dict):
            raise ValueError("not a table of faults")
        faults = {int(row): str(text)[:16_000] for row, text in decoded.items()}
        if not all(0 <= row < rows for row in faults):
            raise ValueError("a fault in a row that is not its own")
    return Reply(answers if count else None, faults)
