"""Finds the lines where an author's experiments train the agent.

Experiments are left out, so such an agent would play untrained. A sweep over settings is no
training: it gives the agent values that depend neither on a result nor on the value before.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from arena.errors import InputError
from arena.uploads.cells import Cell
from arena.uploads.reachable import reachable
from arena.uploads.statements import Statement, local_names, paths_read, root_name

_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "fit", "partial_fit"}
_GRADIENT_STEPS = {"backward", "apply_gradients"}
_SETTERS = re.compile("load|set|fill|put|learn|train|pop|remove|sort")  # how their names start

# Something that may depend on a result: a `_Variable`, or a statement, for whether its body runs.
_Value = object
_RESULT: _Value = "a result"


class _Variable(NamedTuple):
    """A name in one statement or function. Each statement has its own, since names are reused."""

    scope: ast.AST | None  # None for a global, as functions see it
    name: str


class _Scope(NamedTuple):
    """A left-out statement, or a function that one reaches."""

    cell: Cell
    node: ast.stmt
    own: Set[str] | None
    """A function's local names. It is None for a statement."""
    parameters: Sequence[str] = ()

    def variable(self, name: str) -> _Variable:
        return _Variable(self.node if self.own is None or name in self.own else None, name)


class _Change(NamedTuple):
    """A place that changes a variable, or the object that it refers to."""

    scope: _Scope
    node: ast.expr
    builds_up: bool
    """Whether it adds to what was there, as `table[key] += 1` does."""


class Training:
    """Follows values through the left-out statements, and the author's functions that they call."""

    def __init__(
        self, definitions: Mapping[str, Statement], in_play: Set[str], libraries: Set[str]
    ) -> None:
        """`in_play` has the names that the agent reads, and `libraries` those that are imported."""
        self._in_play, self._libraries = in_play, libraries
        self._defined = definitions.keys()
        self._functions = dict(_functions_to_follow(definitions.values(), in_play))
        self._followed: set[str] = set()
        self._waiting: list[_Scope] = []
        self._dependants: dict[_Value, list[_Value]] = defaultdict(list)
        self._aliases: dict[_Variable, list[_Variable]] = defaultdict(list)
        self._changes: list[_Change] = []
        self._replaced: dict[str, int] = {}  # by name, how many changes came before its new value

    def add(self, statement: Statement, is_result: Callable[[set[str]], bool]) -> None:
        """Read a left-out statement. `is_result` says whether dotted names give a result there."""
        loops = (n for n in ast.walk(statement.node) if isinstance(n, ast.For | ast.comprehension))
        self._counters = {*map(root_name, _unpacked(loop.target for loop in loops))}
        self._is_result = is_result
        scope = _Scope(statement.cell, statement.node, None)
        for name in statement.reads | statement.changes:
            self._aliases[_Variable(None, name)].append(scope.variable(name))
            self._dependants[scope.variable(name)].append(_Variable(None, name))
        self._read(scope, [statement.node], None)
        while self._waiting:
            function = self._waiting.pop()
            self._read(function, getattr(function.node, "body", []), function.node)

    def keep(self, statement: Statement) -> None:
        """Take note of a statement that runs. A new value undoes all training of the old one."""
        if isinstance(statement.node, ast.Assign | ast.ClassDef):
            renewed = statement.binds - (set() if statement.is_definition else statement.reads)
            self._replaced |= dict.fromkeys(renewed, len(self._changes))
            if renewed & self._in_play:
                self._followed.clear()  # a later call trains the new value

    def require_none(self, needed: Set[str]) -> None:
        """Refuse the first line that trains. `needed` names what the agent is made from."""
        from_results = reachable([_RESULT], self._dependants.__getitem__)
        played, made_from = self._referring_to(self._in_play), self._referring_to(needed)
        for number, (scope, node, builds_up) in enumerate(self._changes):
            variable, place = scope.variable(root_name(node)), scope.cell.place(node.lineno)
            # What a statement itself changes is missed by its users, which are then left out too.
            name = (played if scope.own is None else made_from).get(variable)
            if name is None or number < self._replaced.get(name, 0):
                continue
            if node in from_results:
                raise InputError(
                    f"{place}: the agent uses {name}, which is set from a result of Arena's "
                    "commands. Those do not run when it plays, so write the value itself there."
                )
            if builds_up:
                raise InputError(
                    f"{place}: this changes {name}, which the agent uses, but it also needs "
                    "Arena's commands, which do not run when the agent plays. Train without them, "
                    "and try the agent in a separate statement, or write the value itself."
                )

    def _referring_to(self, names: Set[str]) -> Mapping[_Variable, str]:
        """Map each variable that may refer to one of these globals, or into it, to that name."""
        found = {_Variable(None, name): name for name in sorted(names - self._libraries)}
        for variable in (waiting := [*found]):
            for alias in self._aliases.get(variable, ()):
                if alias not in found:
                    found[alias] = found[variable]
                    waiting.append(alias)
        return found

    def _read(self, scope: _Scope, body: Sequence[ast.AST], called: _Value) -> None:
        """Note what depends on what in a scope. Each line depends on the statement around it."""
        waiting: list[tuple[ast.AST, _Value, ast.AST | None]]
        waiting = [(node, called, None) for node in reversed(body)]
        while waiting:
            node, around, loop = waiting.pop()
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                continue
            self._dependants[around].append(node)
            if loop and isinstance(node, ast.Break | ast.Return):
                self._dependants[around].append(loop)
            loop = node if isinstance(node, ast.For | ast.While) else loop
            for part in reversed([*ast.iter_child_nodes(node)]):
                if not isinstance(part, ast.expr):
                    waiting.append((part, node, loop))
                else:
                    self._depends_on(part, node, scope)
                    self._read_calls(part, node, around, scope)
            self._read_assignments(node, scope)

    def _depends_on(self, expression: ast.expr, dependant: _Value, scope: _Scope) -> None:
        paths = paths_read(expression)
        for path in paths:
            self._dependants[scope.variable(path.partition(".")[0])].append(dependant)
        own = self._counters if scope.own is None else scope.own
        if self._is_result({path for path in paths if path.partition(".")[0] not in own}):
            self._dependants[_RESULT].append(dependant)

    def _read_assignments(self, node: ast.AST, scope: _Scope) -> None:
        value = getattr(node, "value", None) or getattr(node, "iter", None)
        if not (value and isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.For)):
            return
        adds = isinstance(node, ast.AugAssign)
        for target in _unpacked(node.targets if isinstance(node, ast.Assign) else [node.target]):
            name = root_name(target)
            reads_itself = bool((paths_read(target) or {name}) & paths_read(value))
            if not isinstance(target, ast.Name):
                key = getattr(target, "slice", ast.Constant(0))
                builds_up = adds or reads_itself or not isinstance(key, ast.Constant)
                self._note_change(target, node, scope, builds_up)
            elif scope.own is None and name in self._in_play:
                self._note_change(target, node, scope, adds or reads_itself)
            elif not scope.variable(name).scope or (adds and name in scope.parameters):
                computed = isinstance(value, ast.Call)
                self._note_change(target, node, scope, adds or reads_itself or computed)
            else:
                self._dependants[node].append(scope.variable(name))
                if not adds:
                    self._aliases[scope.variable(root_name(value))].append(scope.variable(name))

    def _note_change(self, target: ast.expr, line: ast.AST, scope: _Scope, builds_up: bool) -> None:
        if (name := root_name(target)) and name not in self._libraries:
            self._dependants[line] += [target, scope.variable(name)]
            self._changes.append(_Change(scope, target, builds_up))

    def _read_calls(self, part: ast.expr, line: ast.AST, around: _Value, scope: _Scope) -> None:
        for node in ast.walk(part):
            if isinstance(node, ast.comprehension):
                for target in _unpacked([node.target]):
                    self._depends_on(node.iter, scope.variable(root_name(target)), scope)
            elif isinstance(node, ast.Name) and node.id in self._functions:  # as for an optimiser
                self._pass_on(node.id, (), (), around, scope)
            elif isinstance(node, ast.Call):
                self._read_call(node, line, around, scope)

    def _read_call(self, call: ast.Call, line: ast.AST, around: _Value, scope: _Scope) -> None:
        name, arguments = getattr(call.func, "id", ""), call.args
        if isinstance(call.func, ast.Attribute):
            method = call.func.attr
            name, arguments = f".{method}", [call.func.value, *arguments]
            if method in _MUTATORS or _SETTERS.match(method):
                # A call such as `params.update(k=2)` only sets.
                self._note_change(call.func, line, scope, method in _MUTATORS and bool(call.args))
            elif method in _GRADIENT_STEPS:  # they train whichever network was called
                for other in ast.walk(scope.node):
                    if isinstance(other, ast.Call) and root_name(other.func) not in self._defined:
                        self._note_change(other.func, line, scope, builds_up=True)
        elif name == "setattr" and arguments:
            self._note_change(arguments[0], line, scope, builds_up=True)
        if name in self._functions:
            self._pass_on(name, arguments, call.keywords, around, scope)

    def _pass_on(
        self,
        name: str,
        arguments: Sequence[ast.expr],
        keywords: Sequence[ast.keyword],
        around: _Value,
        scope: _Scope,
    ) -> None:
        """Join a call's arguments to the parameters of the author's function, and have it read."""
        function = self._functions[name]
        if name not in self._followed:
            self._followed.add(name)
            self._waiting.append(function)
        self._dependants[around].append(function.node)
        named = [(each.arg, each.value) for each in keywords if each.arg]
        for parameter, argument in (*zip(function.parameters, arguments, strict=False), *named):
            self._depends_on(argument, variable := _Variable(function.node, parameter), scope)
            self._aliases[scope.variable(root_name(argument))].append(variable)


def _functions_to_follow(
    definitions: Iterable[Statement], in_play: Set[str]
) -> Iterator[tuple[str, _Scope]]:
    """Yield the functions and methods that may train, by name. A method's name starts with a dot.

    One that the agent uses counts only if it returns nothing, since `act` may be tried by hand.
    """
    for each in definitions:
        for node in each.node.body if isinstance(each.node, ast.ClassDef) else [each.node]:
            if not isinstance(node, ast.FunctionDef):
                continue
            answers = any(isinstance(part, ast.Return) and part.value for part in ast.walk(node))
            if not (answers and each.binds & in_play):
                parameters = [arg.arg for arg in (*node.args.posonlyargs, *node.args.args)]
                name = node.name if node is each.node else f".{node.name}"
                yield name, _Scope(each.cell, node, local_names(node), parameters)


def _unpacked(targets: Iterable[ast.expr]) -> Iterator[ast.expr]:
    """Yield the single targets of an assignment such as `a, (b, c) = ...`."""
    for target in targets:
        yield from _unpacked(target.elts) if isinstance(target, ast.Tuple | ast.List) else [target]
