"""Tells an author's experiments, such as a call of `arena.match`, from the agent's own code."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import partial

from arena.uploads.practice import require_no_practice
from arena.uploads.reachable import reachable
from arena.uploads.sources import COMMANDS, is_agent_function
from arena.uploads.statements import Statement, imports, own_scope
from arena.uploads.training import Training

# An agent may well need what these return. If it does not, their use is an experiment too.
TOOLS = (
    *("arena.solve", "arena.view_after", "axelrod.Match", "axelrod.Tournament"),
    *("google.colab", "IPython", "ipywidgets", "kaggle_environments", "display"),
)
CALLS, USES_RESULT = "it calls Arena", "it uses what was left out"
IS_TOOL, BESIDE = "it is for trying the agent out", "only experiments need it"


def find_experiments(statements: Sequence[Statement]) -> dict[Statement, str]:
    """Return the statements to leave out, each with the reason.

    Raise `InputError` if the agent depends on a result of Arena's commands.
    """
    code = _TopLevel([each for each in statements if not each.is_main_guard])
    left = code.callers_and_their_users()
    return left | dict.fromkeys(code.only_for(left), BESIDE)


class _TopLevel:
    """The top-level statements of one file, and what its agent needs of them."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        self._imports = imports(node for each in statements for node in ast.walk(each.node))
        self._full_names = {"arena": "arena", "display": "display"} | self._imports
        if any(imports([each.node]).get("*") == "arena.*" for each in statements):
            self._full_names |= {name: f"arena.{name}" for name in COMMANDS}
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._definitions: dict[str, Statement] = {}
        for each in statements:
            for name in each.binds | (each.changes - self._imports.keys()):
                self._changers[name].append(each)
            if each.is_definition:
                self._definitions |= dict.fromkeys(each.binds, each)
        for name in self._definitions:
            self._full_names.pop(name, None)
        self._agents = agent_names(statements)
        self._read_in_play = reachable(self._agents, self._read_by_definition)
        self._needed = reachable(self._agents, self._read_to_make)

    def callers_and_their_users(self) -> dict[Statement, str]:
        """Return the statements that call a command or a tool, and those that use their results.

        Raise `InputError` if they train the agent.
        """
        left: dict[Statement, str] = {}
        results: set[str] = set()
        readers: dict[str, set[str]] = defaultdict(set)  # the functions that read each name
        in_play = self._read_in_play & self._changers.keys()
        training = Training(self._definitions, in_play, self._imports.keys())
        for each in self._statements:
            why = self._reason(each.paths, results) if not each.is_import else ""
            own = each.binds | (each.changes - self._imports.keys() - self._definitions.keys())
            if each.is_definition and not each.binds & self._read_in_play:
                why = "" if why == IS_TOOL else why  # it may train the agent, and show progress
                for name in each.reads:
                    readers[name] |= each.binds
            elif each.is_definition or (why == IS_TOOL and self._may_train(each, own)):
                why = ""
            if not why:
                results -= each.binds
                training.keep(each)
                continue
            left[each] = why
            if not each.is_definition:
                training.add(each, partial(self._is_result, results))
            new = own - self._read_in_play - self._imports.keys() - results
            results |= reachable(new, lambda name: readers.pop(name, ()))
        needed = reachable(self._agents, partial(self._read_without, left))
        training.require_none(needed & self._changers.keys())
        played = [each for name, each in self._definitions.items() if name in in_play]
        require_no_practice(left, played, self._agents)
        return left

    def only_for(self, left: dict[Statement, str]) -> list[Statement]:
        """Return the statements that serve only those in `left`, such as a plot and its import."""
        tried = {each.cell.number for each in left}
        first = next(iter(left), None)
        spare, after_first = set(), False
        for each in self._statements:
            after_first |= each is first
            beside = each.cell.number in tried if each.cell.number else after_first
            if beside and each not in left and not self._may_matter(each):
                spare.add(each)
        read = {name for each in (*left, *spare) for name in each.reads}
        read |= {name for name in self._imports if self._reason({name}, set())}
        for name in reachable(read, self._read_by_definition) - self._needed:
            spare.update(filter(_has_no_effect, self._changers.get(name, ())))
        spare -= {each for each in spare if each.binds & self._agents} | left.keys()
        kept = [each for each in self._statements if each not in left and each not in spare]

        def rescue(name: str) -> Iterable[str]:
            rescued = spare.intersection(self._changers.get(name, ()))
            spare.difference_update(rescued)
            return [read for each in rescued for read in each.reads]

        reachable({name for each in kept for name in each.reads}, rescue)
        return [each for each in self._statements if each in spare]

    def _may_train(self, statement: Statement, changed: set[str]) -> bool:
        """Say whether a statement changes what the agent needs, or calls the author's function."""
        calls = (node.func for node in own_scope(statement.node) if isinstance(node, ast.Call))
        called = {function.id for function in calls if isinstance(function, ast.Name)}
        own = (self._definitions[name].node for name in called & self._definitions.keys())
        return bool(changed & self._needed) or any(isinstance(n, ast.FunctionDef) for n in own)

    def _may_matter(self, statement: Statement) -> bool:
        """Say whether a statement defines something, or could change how the agent plays."""
        if statement.is_definition or "*" in statement.binds:
            return True
        inside = own_scope(statement.node)
        own = (statement.reads | statement.changes) - self._imports.keys()
        return any(isinstance(node, ast.ClassDef) for node in inside) or any(
            name in self._definitions or (name in self._needed and name in self._changers)
            for name in own
        )

    def _reason(self, paths: set[str], results: set[str]) -> str:
        """Say why code that reads these dotted names is an experiment, or else return nothing."""
        parts = [path.partition(".") for path in paths]
        full = {f"{self._full_names.get(name, '')}{dot}{rest}." for name, dot, rest in parts}
        if any(each.startswith(f"arena.{command}.") for each in full for command in COMMANDS):
            return CALLS
        if any(name in results for name, _, _ in parts):
            return USES_RESULT
        return IS_TOOL * any(each.startswith(f"{tool}.") for each in full for tool in TOOLS)

    def _is_result(self, results: set[str], paths: set[str]) -> bool:
        """Say whether code that reads these dotted names gets a result of Arena's commands."""
        return self._reason(paths, results) in (CALLS, USES_RESULT)

    def _read_by_definition(self, name: str) -> set[str]:
        return self._definitions[name].reads if name in self._definitions else set()

    def _read_without(self, left: Container[Statement], name: str) -> set[str]:
        """Return the names read by the statements that give `name` its value, but for `left`."""
        makers = [each for each in self._changers.get(name, ()) if each not in left]
        return {read for each in makers for read in each.reads}

    def _read_to_make(self, name: str) -> set[str]:
        """Return the names read by the statements that give `name` its value, but for commands."""
        changers = self._changers.get(name, ())
        makers = [s for s in changers if s.is_definition or self._reason(s.paths, set()) != CALLS]
        return {read for each in makers for read in each.reads}


def agent_names(statements: Iterable[Statement]) -> set[str]:
    """Return the names of the classes and functions that look like agents."""
    names: set[str] = set()
    for each in statements:
        if isinstance(node := each.node, ast.ClassDef):
            methods = {getattr(member, "name", "") for member in node.body}
            bases = {ast.unparse(base) for base in node.bases}
            extends = bases & names or any(base.endswith("Agent") for base in bases)
            names.update([node.name] if extends or methods & {"act", "strategy"} else [])
        elif isinstance(node, ast.FunctionDef):
            arguments = [argument.arg for argument in node.args.args]
            names.update([node.name] if is_agent_function(node.name, arguments) else [])
    return names


def _has_no_effect(statement: Statement) -> bool:
    """Say whether a statement only gives names: an import, or a function with no decorator."""
    node = statement.node
    return statement.is_import or (isinstance(node, ast.FunctionDef) and not node.decorator_list)
