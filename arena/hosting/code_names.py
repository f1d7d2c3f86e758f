"""Reads from compiled code which names it may look up, and which it may assign to."""

import opcode
from collections.abc import Iterator
from types import CodeType

_ASSIGNING = bytes(opcode.opmap[name] for name in ("STORE_GLOBAL", "STORE_ATTR"))
_DELETING = bytes(opcode.opmap[name] for name in ("DELETE_GLOBAL", "DELETE_ATTR"))
# Through these, code can reach a variable without naming it.
_INDIRECT = {"globals", "vars", "eval", "exec", "__dict__", "__globals__", "getmembers"}


class CodeNames:
    """The names in all code that has been added so far."""

    def __init__(self) -> None:
        self.mentioned: set[str] = set()
        """The names of variables, attributes and modules, and all strings (for `getattr`)."""
        self.assigned: set[str] = set()
        self._deletes = False

    def add(self, code: CodeType) -> None:
        self.mentioned.update(code.co_names)
        self.assigned.update(_arguments(code, _ASSIGNING))
        self._deletes |= any(_arguments(code, _DELETING))
        for constant in code.co_consts:
            if type(constant) is str:
                self.mentioned.add(constant)
            elif isinstance(constant, CodeType):
                self.add(constant)

    @property
    def reads_any(self) -> bool:
        """Whether the code may also read variables that it does not mention."""
        return not _INDIRECT.isdisjoint(self.mentioned) or {"getattr", "modules"} <= self.mentioned

    @property
    def assigns_any(self) -> bool:
        """Whether the code may also set or delete variables that are not among the `assigned`."""
        return self._deletes or self.reads_any or "setattr" in self.mentioned


def _arguments(code: CodeType, operations: bytes) -> Iterator[str]:
    """Yield the names that these operations are applied to. `dis` would take 50 times as long."""
    raw = code.co_code  # an operation and its argument in turn, a byte each
    for operation, argument in zip(raw[::2], raw[1::2], strict=True):
        if operation in operations:
            yield from code.co_names[argument::256]  # an earlier step may add a multiple of 256
