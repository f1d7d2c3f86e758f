"""What a source file seems to define and to load. It is not parsed, as it may be hostile."""

import re
import sys
from functools import cached_property

NOT_HELPERS = {"arena", "numpy", *sys.stdlib_module_names}
_IMPORT = re.compile(rb"^[ \t]{0,99}(?:from|import)[ \t]([^#\n]{1,500})", re.MULTILINE)
_BOM = re.compile(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)")
_CLASS = re.compile(rb"class\s{1,9}\w{1,200}\s{0,9}\([^)]{0,200}Agent|[ \t:]def\s{1,9}act\s{0,9}\(")
# At the top level, and taking either `view` first or just one argument.
_FUNCTION = re.compile(rb"(?m)^def\s{1,9}act\s{0,9}\(\s{0,99}(?:view\b|\w[^,)]{0,99}[,\s]{0,99}\))")
_ANY_ACT = re.compile(rb"(?m)^(?:def\s{1,9}act\s{0,9}\(|act\s{0,9}[:=])")
_LOADS = [
    re.compile(r"(?m)^[ \t]{0,99}from[ \t]{1,9}([\w.]{1,500})"),
    re.compile(r"(?m)^[ \t]{0,99}(?:from \.{1,9} )?import[ \t]([^#\n]{1,500})"),
    re.compile(r"""["'/\\](\w{1,200})\.py["']"""),
    re.compile(r"""(?:run_module|import_module|__import__)\(\s{0,99}["']([\w.]{1,500})"""),
]


def imported_names(source: bytes) -> set[str]:
    """Return every name in the import lines, plain and dotted, without parsing untrusted code."""
    lines = b" ".join(_IMPORT.findall(source)).decode(errors="replace")
    return {*re.findall(r"\w+", lines), *re.findall(r"[\w.]+", lines)}


class SourceText:
    """What pattern matching can tell about one .py file."""

    def __init__(self, data: bytes) -> None:
        self._text = _BOM.sub(b"", data.replace(b"\0", b""))  # dropping NULs makes UTF-16 readable

    @cached_property
    def has_class(self) -> bool:
        return bool(_CLASS.search(self._text))

    @cached_property
    def has_agent(self) -> bool:
        """Whether it has an agent class, or else a plain `def act(view)`."""
        return self.has_class or bool(_FUNCTION.search(self._text))

    @cached_property
    def could_play(self) -> bool:
        """Whether it has an agent class or a top-level `act` of any shape."""
        return self.has_class or bool(_ANY_ACT.search(self._text))

    @property
    def has_act(self) -> bool:
        return b"def act" in self._text

    @cached_property
    def may_import(self) -> set[str]:
        """Every word of its import lines, since any of them could be a module."""
        return imported_names(self._text) - NOT_HELPERS

    @cached_property
    def loads(self) -> set[str]:
        """The modules that it plainly imports, or names in quotes as `runpy` needs."""
        text = self._text.decode(errors="replace")
        found = " ".join(name for pattern in _LOADS for name in pattern.findall(text))
        return set(re.findall(r"\w+", re.sub(r"\bas[ \t]+\w+", "", found))) - NOT_HELPERS
