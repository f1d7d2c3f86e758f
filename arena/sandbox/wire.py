"""Messages between a worker and a submission's process.

Down go pickles, since the worker is trusted. Up come only JSON and plain numbers.
"""

import json
import struct
from typing import IO, Any

import numpy as np

from arena.arrays import Array
from arena.engine.fields import WireFields
from arena.engine.players.player import Reply

_LENGTH = struct.Struct("<I")
NOTE, CHOICES, MIXES, ANY = b"N", b"C", b"M", b"A"
# These may come up before any reply.
PULSE = b"."  # it has got on to another call
COPY = b"+"  # it has loaded one more copy of the submission
CHANGED = b"!"  # state that its matches share has changed
SOLVE = b"S"  # it asks for the game's solution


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


Packet = tuple[int, int, "np.dtype[Any] | None", bytes | None]


class Packer:
    """Fields as bytes. A layout is sent once, and rows that did not change are not sent again."""

    def __init__(self) -> None:
        self._sent: dict[np.dtype[Any], tuple[int, Array]] = {}

    def pack(self, round: int, records: Array) -> Packet:
        number, last = self._sent.get(records.dtype, (len(self._sent), None))
        self._sent[records.dtype] = number, records
        layout = records.dtype if last is None else None
        return round, number, layout, None if last is records else records.tobytes()


class Unpacker:
    """The other end of a `Packer`."""

    def __init__(self) -> None:
        self._last: dict[int, Array] = {}

    def unpack(self, packet: Packet) -> WireFields:
        round, number, layout, data = packet
        if data is not None:
            self._last[number] = np.frombuffer(data, layout or self._last[number].dtype)
        return WireFields(round, self._last[number])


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
    kind = CHOICES if reply.answers.ndim == 1 else MIXES
    return kind + reply.answers.astype(float, copy=False).tobytes() + faults


def decode_reply(message: bytes, rows: int, options: int) -> Reply:
    """Raises ValueError for anything malformed. The engine then checks the numbers themselves."""
    shapes = {ANY: (0,), CHOICES: (rows,), MIXES: (rows, options)}
    shape = shapes.get(message[:1])
    if shape is None:
        raise ValueError("not a reply")
    count = rows * options if len(shape) == 2 else shape[0]
    answers = np.frombuffer(message, float, count, offset=1).reshape(shape)
    faults = {}
    if rest := message[1 + 8 * count :]:
        decoded = json.loads(rest)
        if not isinstance(decoded, dict):
            raise ValueError("not a table of faults")
        faults = {int(row): str(text)[:16_000] for row, text in decoded.items()}
        if not all(0 <= row < rows for row in faults):
            raise ValueError("a fault in a row that is not its own")
    return Reply(answers if count else None, faults)
