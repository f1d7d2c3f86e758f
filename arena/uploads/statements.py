"""Works out which top-level names a statement reads, binds and changes."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from arena.uploads.cells import Cell

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Statement:
    """One top-level statement of a cell."""

    def __init__(self, cell: Cell, node: ast.stmt) -> None:
        self.cell, self.node = cell, node
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.is_definition = isinstance(node, (ast.ClassDef, *_FUNCTIONS))

    @property
    def place(self) -> str:
        return self.cell.place(self.node.lineno)

    @cached_property
    def paths(self) -> set[str]:
        """The top-level names that it reads, with their attributes, as in 'arena.match'."""
        return paths_read(self.node)

    @cached_property
    def reads(self) -> set[str]:
        return {path.partition(".")[0] for path in self.paths}

    @cached_property
    def binds(self) -> set[str]:
        """The top-level names that it assigns, defines or imports."""
        nodes = [*own_scope(self.node)]
        return {*_assigned(nodes), *imports(nodes)}

    @cached_property
    def changes(self) -> set[str]:
        """The names that it binds, and those whose value it may change, as `table.append` does."""
        changed = set(self.binds)
        for node in own_scope(self.node):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                changed.add(root_name(node.func))
            elif isinstance(node, ast.Attribute | ast.Subscript):
                changed.add("" if isinstance(node.ctx, ast.Load) else root_name(node))
        return changed - {""}

    @property
    def is_main_guard(self) -> bool:
        """Whether it is `if __name__ == "__main__":`, whose body never runs in a match."""
        test = ast.unparse(self.node.test) if isinstance(self.node, ast.If) else ""
        return test.startswith(("__name__ == '__main__'", "'__main__' == __name__"))


def own_scope(statement: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement's nodes, but not those inside its functions, classes or comprehensions."""
    waiting = [statement]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (ast.ClassDef, *_FUNCTIONS, *_COMPREHENSIONS)):
            waiting += ast.iter_child_nodes(node)


def paths_read(top: ast.AST) -> set[str]:
    """Return the dotted names that a node reads, leaving out local variables."""
    found: set[str] = set()
    waiting: list[tuple[ast.AST, frozenset[str]]] = [(top, frozenset())]
    while waiting:
        node, local = waiting.pop()
        if isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS)):
            local |= local_names(node)
        if isinstance(node, ast.AugAssign) and root_name(node.target) not in local:
            found.add(root_name(node.target))
        attributes = []
        while isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            children = [node] if attributes else ast.iter_child_nodes(node)
            waiting += [(child, local) for child in children]
        elif isinstance(node.ctx, ast.Load | ast.Del) and node.id not in local:
            found.add(".".join([node.id, *reversed(attributes)]))
    return found


def imports(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """Map each name that these nodes import to its full name, such as 'arena.match'."""
    found: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            found |= {a.asname or a.name.partition(".")[0]: _imported(a) for a in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {a.asname or a.name: f"{node.module or ''}.{a.name}" for a in node.names}
    return found


def root_name(node: ast.AST) -> str:
    """Return 'table' for `table[0].size`, or "" if the expression does not start with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _imported(alias: ast.alias) -> str:
    return alias.name if alias.asname else alias.name.partition(".")[0]


def _assigned(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name


def local_names(scope: ast.AST) -> set[str]:
    """Return the parameters and variables of a function or comprehension."""
    nodes = [node for child in ast.iter_child_nodes(scope) for node in own_scope(child)]
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return {*arguments, *_assigned(nodes)} - declared
