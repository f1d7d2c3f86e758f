"""Reduces source code to its shapes, which survive new names, comments and order."""

import ast
import builtins
import codecs
import warnings
from collections.abc import Iterable
from typing import NamedTuple

MAX_BYTES = 300_000  # a larger file is not parsed, as it may be hostile
FEWEST_NODES = 4
IGNORED = {"ctx", "annotation", "returns", "type_comment", "kind", "name", "arg", "simple"}
SHORTENED = {"seat", "modulus", "players"}  # fields that are often put in a variable first
BLOCKS = {"body", "orelse", "finalbody", "handlers", "cases"}
MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
UNORDERED = (ast.Add, ast.Mult, ast.BitXor, ast.BitAnd, ast.BitOr, ast.Eq, ast.NotEq)


class CodeLine(NamedTuple):
    """Where a shape first appears."""

    file: str
    line: int
    text: str


class Code(NamedTuple):
    """The shapes and imports in one submission's code, and the files that could not be read."""

    shapes: dict[str, CodeLine]
    imports: dict[str, CodeLine]
    """The first line with each imported name, or string, since `import_module` takes those."""
    unread: list[str]


def read_code(files: Iterable[tuple[str, bytes]]) -> Code:
    code, trees = Code({}, {}, []), []
    for name, data in files:
        try:
            if len(data) > MAX_BYTES:
                raise ValueError
            utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = data.decode("utf-16" if utf16 else "utf-8-sig", "replace")
            with warnings.catch_warnings(action="ignore"):
                trees.append((name, text.split("\n"), ast.parse(text)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            code.unread.append(name)
    own = {word for *_, tree in trees for node in ast.walk(tree) if (word := _defines(node))}
    for name, lines, tree in trees:
        try:
            _Shaper(code, own - {"rng"}, name, lines).shape(tree)
        except RecursionError:
            code.unread.append(name)
    return code


def _defines(node: ast.AST) -> str | None:
    """Return the name that the node defines or assigns, if any."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return node.attr
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else None


class _Shaper:
    """Adds one file's expressions and statements to `code`."""

    def __init__(self, code: Code, own: set[str], file: str, lines: list[str]) -> None:
        self._code, self._own, self._file, self._lines = code, own, file, lines

    def shape(self, node: object) -> str:
        if isinstance(node, list):
            return ",".join(map(self.shape, node))
        if not isinstance(node, ast.AST):
            return "" if node is None else str(node)
        if (leaf := self._leaf(node)) is not None:
            return leaf
        plain = _plainly(node)
        parts = {
            key: self.shape(value) for key, value in ast.iter_fields(plain) if key not in IGNORED
        }
        inner = [
            part for key, part in parts.items() if key not in BLOCKS or isinstance(node, ast.expr)
        ]
        operators = getattr(plain, "ops", None) or [getattr(plain, "op", None)]
        if isinstance(plain, ast.BinOp | ast.Compare) and isinstance(operators[0], UNORDERED):
            inner.sort()
        shape = f"{type(plain).__name__}({' '.join(inner)})"
        if shape.count("(") >= FEWEST_NODES and isinstance(node, ast.expr | ast.stmt):
            self._code.shapes.setdefault(shape, self._place(node))
        return shape if len(shape) < 2000 else "Long()"

    def _leaf(self, node: ast.AST) -> str | None:
        match node:
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                for word in (getattr(node, "module", ""), *(each.name for each in names)):
                    self._code.imports.setdefault(word or "", self._place(node))
                return ""
            case ast.Name(id=word):
                return f"{word if hasattr(builtins, word) and word not in self._own else 'x'}()"
            case ast.Attribute(value=ast.Name(), attr=word) if (
                word in self._own or word in SHORTENED
            ):
                return "x()"
            case ast.Constant(value=str() as text):
                self._code.imports.setdefault(text[:100], self._place(node))
                return "text()"
            case ast.Constant(value=value):
                return f"{value if value in (0, 1, None) else 'number'}()"
            case ast.operator() | ast.cmpop() | ast.boolop() | ast.unaryop():
                return type(node).__name__
        return None

    def _place(self, node: ast.expr | ast.stmt) -> CodeLine:
        return CodeLine(
            self._file,
            node.lineno,
            "".join(self._lines[node.lineno - 1 : node.lineno]).strip()[:200],
        )


def _plainly(node: ast.AST) -> ast.AST:
    """Rewrite a node that has two spellings, such as `a += b` or `a > b`, in the standard one."""
    match node:
        case ast.AugAssign(target=target, op=op, value=value):
            return ast.Assign([target], ast.copy_location(ast.BinOp(target, op, value), node))
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            return ast.Assign([target], value)
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in MIRRORED:
            return ast.Compare(right, [MIRRORED[type(op)]()], [left])
    return node
