"""Turns rows of arrays into the immutable views that plain agents read."""

import operator
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import compress, repeat
from typing import Any, NamedTuple, NoReturn

import numpy as np

from arena.arrays import Array
from arena.engine.finished import CodedFields, RoundTable
from arena.engine.observation import Layout
from arena.engine.players.bulk_answers import Legal
from arena.engine.players.player import END, EXPECTS, Seats, options_by_method
from arena.engine.players.solver_mix import Advisor
from arena.view import Round, View

CACHED_ROWS = 20_000


class GameInfo(NamedTuple):
    """All that plain agents need of a game, as data that any process can load."""

    players: int
    options: dict[str, Sequence[Any]]
    labels: dict[str, Sequence[Any]]
    constants: list[dict[str, Any]]  # by seat
    layout: Layout | None
    solve: Callable[[], Any] | None = None
    """A function that returns the solver's policy. Each process has its own way to get it."""

    @classmethod
    def of(cls, seats: Seats, solve: Callable[[], Any] | None = None) -> "GameInfo":
        game = seats.game
        constants = [game.constants(seat) for seat in range(game.players)]
        return cls(
            game.players, options_by_method(game), game.labels, constants, seats.layout, solve
        )


class Asking:
    """What a view's class knows of its question, so that `arena.rl` needs only the view."""

    def __init__(self, info: GameInfo, layout: Layout, method: str) -> None:
        self.layout, self.method, self.options = layout, method, info.options[method]
        self._labels = info.labels

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {option: number for number, option in enumerate(self.options)}

    @cached_property
    def label_numbers(self) -> dict[str, dict[Any, int]]:
        return {
            name: {label: number for number, label in enumerate(labels)}
            for name, labels in self._labels.items()
        }


class History(list[Round]):
    """A read-only list of finished rounds. It subclasses list for speed."""

    __slots__ = ()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("history is read-only; list(view.history) makes a copy of your own")

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def __repr__(self) -> str:
        if len(self) <= 5:
            return super().__repr__()
        return f"[...{len(self) - 5} earlier rounds, {repr(self[-5:])[1:]}"


class PlainQuestion(NamedTuple):
    """One decision for the rows that are asked. The lists are in the order of `rows`."""

    rows: list[int]
    cls: Any  # a subclass of View
    columns: Sequence[Sequence[Any]]  # the views' fields, but for the round and the history
    legal: Sequence[dict[Any, int]]  # option numbers by legal choice
    numbers: Legal | None  # where the choices are the option numbers themselves

    def views(self, round: int, histories: Sequence[History]) -> Iterator[View]:
        """Make a view for each row that is asked. No Python code runs per row, for speed."""
        return map(self.cls, zip(*self.columns, repeat(round), histories))


class ViewBuilder:
    """Makes views and rounds from records. Most rows repeat, so each distinct one is made once."""

    def __init__(self, info: GameInfo, rounds: int) -> None:
        self._info = info
        self._rounds = rounds
        self._memos: dict[object, _Memo] = {}
        self._table: RoundTable | None = None
        self._shared: dict[object, Any] = {}
        self._classes: dict[tuple[type, str], type] = {}
        self._last: dict[str, tuple[Array, PlainQuestion | None]] = {}

    def rounds(self, last: CodedFields) -> list[Round]:
        """Return each row's `Round` for the round that has just finished."""
        table = last.table
        if table is not self._table:
            self._table, self._by_number, self._made = table, np.empty(0, object), 0
        if self._made == len(table):  # an array of objects is the quickest way to look them up
            return self._by_number.take(last.numbers).tolist()  # type: ignore[no-any-return]
        if (size := int(last.numbers.max()) + 1) > len(self._by_number):
            self._by_number = np.append(self._by_number, np.empty(size, object))
        rounds = self._by_number.take(last.numbers).tolist()
        for number in set(compress(last.numbers.tolist(), map(operator.not_, rounds))):
            self._by_number[number], self._made = self._round(table, number), self._made + 1
        return self._by_number.take(last.numbers).tolist()  # type: ignore[no-any-return]

    def question(self, method: str, records: Array) -> PlainQuestion | None:
        """Build the question for the asked rows, or return None if there are none.

        It is reused while the records stay the same.
        """
        if self._last.get(method, (None,))[0] is not records:
            rows = np.flatnonzero(records["active"])
            asked = records if len(rows) == len(records) else records[rows]
            question = None
            if rows.size:
                classes, fields, legal = zip(*self._decisions(method, asked), strict=True)
                mask = asked["legal"] if isinstance(self._info.options[method], range) else None
                question = PlainQuestion(
                    rows.tolist(),
                    classes[0],
                    [*zip(*fields, strict=True)],
                    legal,
                    None if mask is None else Legal.of(mask),
                )
            self._last[method] = records, question
        return self._last[method][1]

    def _decisions(self, method: str, records: Array) -> Iterator[Any]:
        """Return the `_decision` of each record, made only once for equal records."""
        dtype = records.dtype
        memo = self._memos.get((method, dtype))
        if memo is None or len(memo) > CACHED_ROWS:
            memo = self._memos[method, dtype] = _Memo(partial(self._decision, method, dtype))
        return map(memo.__getitem__, records.view(f"V{dtype.itemsize}").tolist())

    def _fields(self, row: bytes, dtype: np.dtype[Any]) -> dict[str, Any]:
        """Unpack one record into immutable values by field name."""
        fields = {}
        if len(self._shared) > CACHED_ROWS:
            self._shared.clear()
        for name, (field, offset, *_) in (dtype.fields or {}).items():
            key = (name, field, row[offset : offset + field.itemsize])
            if key not in self._shared:
                value = np.frombuffer(key[2], field)[0].tolist()
                self._shared[key] = _freeze(value, self._info.labels.get(name))
            fields[name] = self._shared[key]
        return fields

    def _round(self, table: RoundTable, number: int) -> Round:
        fields = self._fields(table[number], table.dtype)
        return _record_class(Round, tuple(fields))._make(fields.values())  # type: ignore[no-any-return]

    def _decision(self, method: str, dtype: np.dtype[Any], row: bytes) -> tuple[Any, ...]:
        """Return one record's view class, field values, and option numbers by legal choice."""
        fields = self._fields(row, dtype)
        del fields["active"]
        key = (method, fields["legal"])
        if key not in self._shared:
            options = self._info.options[method]
            numbers = {options[number]: number for number, ok in enumerate(key[1]) if ok}
            self._shared[key] = numbers, tuple(numbers)
        numbers, fields["legal"] = self._shared[key]
        fields |= {"players": self._info.players, "rounds": self._rounds}
        fields |= self._info.constants[fields["seat"]]
        cls = _record_class(View, (*fields, "round", "history"))
        return self._advised(cls, method), tuple(fields.values()), numbers

    def _advised(self, cls: type, method: str) -> type:
        """Return a subclass through which `solver_mix` and `arena.rl` find the game and method."""
        if method in (END, EXPECTS):
            return cls
        if (cls, method) not in self._classes:
            info, members = self._info, dict[str, object](__slots__=())
            if info.solve:
                members["_advise"] = Advisor(info.solve, method)
            if info.layout:
                members["_asking"] = Asking(info, info.layout, method)
            self._classes[cls, method] = type(cls.__name__, (cls,), members)
        return self._classes[cls, method]


class _Memo(dict[Any, Any]):
    """Makes the value for a row when it is first looked up."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, row: object) -> Any:
        value = self[row] = self._make(row)
        return value


def _freeze(value: Any, labels: Sequence[Any] | None) -> Any:
    """Turn nested lists into tuples, and numbers into their `labels` if there are any."""
    if isinstance(value, list):
        return tuple(_freeze(item, labels) for item in value)
    return value if labels is None else labels[value]


@cache
def _record_class(base: type, names: tuple[str, ...]) -> Any:
    """Make a named tuple class under `base`: as quick as a tuple, and as hard to change."""
    fields: Any = namedtuple(base.__name__, names, rename=True)  # type: ignore[misc]
    members = {**vars(fields), "__reduce__": lambda self: (_rebuild, (base, names, tuple(self)))}
    if base is View:  # it then takes one iterable, as `tuple` does, which is a third quicker
        del members["__new__"]
    renamed: tuple[str, ...] = fields._fields
    for name, usable in zip(names, renamed, strict=True):
        if name != usable:  # a game's field may be called `class`, or `my field`
            members[name] = members[f"{name}_"] = members[usable]
    return type(base.__name__, (tuple, base), members)


def _rebuild(base: type, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return _record_class(base, names)._make(values)
