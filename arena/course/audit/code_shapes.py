"""Reduces source code to its shapes, which survive new names, comments and order."""

import ast
import builtins
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.course.audit.parsing import Passage, parse
from arena.hosting.installed import HOUSE
from arena.uploads.cells import decoded
from arena.uploads.sources import SourceText
from arena.uploads.starter import starter_code

MOST_SHOWN_LINES = 60
FEWEST_NODES = 4
IGNORED = {"ctx", "annotation", "returns", "type_comment", "kind", "name", "arg", "simple"}
SHORTENED = {"seat", "modulus", "players"}  # fields that are often put in a variable first
BLOCKS = {"body", "orelse", "finalbody", "handlers", "cases"}
IMPORTS = (ast.Import, ast.ImportFrom)
MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
UNORDERED = (ast.Add, ast.Mult, ast.BitXor, ast.BitAnd, ast.BitOr, ast.Eq, ast.NotEq)


class CodeLine(NamedTuple):
    """Where a shape first appears."""

    file: str
    line: int
    text: str

    def shown(self, owner: str) -> str:
        return f"{place_of(owner, self.file)} line {self.line}: {self.text}"


def place_of(owner: str, file: str) -> str:
    """Name a file of an entrant, or of a path that may be that very file."""
    return owner if owner.endswith(file) else f"{owner}: {file}"


class Code(NamedTuple):
    """What one submission's author wrote. Nothing of the given code is in it."""

    shapes: dict[str, CodeLine]
    imports: dict[str, CodeLine]
    """The first line that names each module of the house agents."""
    unread: list[str]
    """The files that could not be read."""
    digest: str
    """A hash of the statements, whatever their layout, comments, imports, files and order."""
    start: list[str]
    """The first lines."""

    @property
    def is_all_given(self) -> bool:
        return not (self.start or self.unread)


class GivenCode:
    """The code that every student got: the starter, and the teacher's files."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = {*texts.values()}
        files = [text.encode(errors="replace") for text in (starter_code(), *texts.values())]
        self._passages = [each for data in files for each in parse("", data, whole=True) or ()]
        self.statements = {each.syntax for each in self._passages}
        running = [each for data in files for each in parse("", data) or ()]
        self.imports = _shaped(running, frozenset()).imports
        nodes = [node for each in self._passages for node in ast.walk(each.node)]
        self._words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        self._words |= {node.id for node in nodes if isinstance(node, ast.Name)} & {*dir(builtins)}
        self._own = _own_names(self._passages)
        self._shapes: dict[frozenset[str], set[str]] = {}

    def has_file(self, data: bytes) -> bool:
        return decoded(data) in self._texts

    def shapes(self, own: frozenset[str]) -> set[str]:
        """Return the shapes that the given code takes in a program that defines the names `own`."""
        if (key := own & self._words) not in self._shapes:
            ways = {key, key | (self._own & self._words), self._own & self._words}
            self._shapes[key] = {s for way in ways for s in _shaped(self._passages, way).shapes}
        return self._shapes[key]


def read_code(files: Sequence[tuple[str, bytes]], given: GivenCode) -> Code:
    """Read one submission's Python files, of which the first is the main one."""
    parsed = {
        place: parse(*file) for place, file in enumerate(files) if not given.has_file(file[1])
    }
    written = {
        place: [each for each in passages or () if each.syntax not in given.statements]
        for place, passages in parsed.items()
    }
    passages = [each for own in written.values() for each in own]
    own = _own_names(passages)
    code, theirs = _shaped(passages, own), given.shapes(own)
    loaded = {each.file for place in _loaded(files) for each in written.get(place, ())}
    syntax = "\n".join(
        sorted(each.syntax for each in passages if not isinstance(each.node, IMPORTS))
    )
    start = (line[:200] for each in passages[:MOST_SHOWN_LINES] for line in each.text.split("\n"))
    return Code(
        {shape: at for shape, at in code.shapes.items() if shape not in theirs},
        {word: at for word, at in code.imports.items() if at.file in loaded},
        [*code.unread, *(files[place][0] for place, each in parsed.items() if each is None)],
        hashlib.sha256(syntax.encode(errors="replace")).hexdigest(),
        [*start][:MOST_SHOWN_LINES],
    )


def _loaded(files: Sequence[tuple[str, bytes]]) -> list[int]:
    """Return the places of the main file and of those that it loads, which leaves out tests."""
    places = [0] if files else []
    for place in places:  # it grows, so helpers of helpers are found too
        if len(places) < len(files):
            try:
                loads = SourceText.of(*files[place]).loads
            except OSError:
                continue
            paths = enumerate(PurePosixPath(name) for name, _ in files)
            places += [n for n, p in paths if n not in places and loads & {p.stem, p.parent.name}]
    return places


def _shaped(passages: Iterable[Passage], own: frozenset[str]) -> Code:
    code = Code({}, {}, [], "", [])
    for each in passages:
        try:
            _Shaper(code, own, each.file, each.lines).shape(each.node)
        except RecursionError:
            code.unread.append(each.file)
    return code


def _own_names(passages: Iterable[Passage]) -> frozenset[str]:
    nodes = (node for each in passages for node in ast.walk(each.node))
    return frozenset(filter(None, map(_defines, nodes))) - {"rng"}


def _defines(node: ast.AST) -> str | None:
    """Return the name that the node defines or assigns, if any."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return node.attr
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else None


class _Shaper:
    """Adds one file's expressions and statements to `code`."""

    def __init__(self, code: Code, own: frozenset[str], file: str, lines: list[str]) -> None:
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
        is_new = shape.count("(") >= FEWEST_NODES and shape not in self._code.shapes
        if is_new and isinstance(node, ast.expr | ast.stmt):
            self._code.shapes[shape] = self._place(node)
        return shape if len(shape) < 2000 else "Long()"

    def _leaf(self, node: ast.AST) -> str | None:
        match node:
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                package = getattr(node, "module", None)
                for each in names:
                    self._note_import(f"{package}.{each.name}" if package else each.name, node)
                return ""
            case ast.Name(id=word):
                return f"{word if hasattr(builtins, word) and word not in self._own else 'x'}()"
            case ast.Attribute(value=ast.Name(), attr=word) if (
                word in self._own or word in SHORTENED
            ):
                return "x()"
            case ast.Constant(value=str() as text):
                self._note_import(text[:100], node)  # `import_module` takes a string
                return "text()"
            case ast.Constant(value=value):
                return f"{value if value in (0, 1, None) else 'number'}()"
            case ast.operator() | ast.cmpop() | ast.boolop() | ast.unaryop():
                return type(node).__name__
        return None

    def _note_import(self, module: str, node: ast.expr | ast.stmt) -> None:
        if module.startswith(f"{HOUSE}."):
            self._code.imports.setdefault(module, self._place(node))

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
