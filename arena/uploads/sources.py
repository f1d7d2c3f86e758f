"""What a source file seems to define and to load. It is not parsed, as it may be hostile."""

import re
import sys
from collections.abc import Sequence
from functools import cached_property

from arena.uploads.notebook import is_notebook, python_text

NOT_HELPERS = {"arena", "numpy", *sys.stdlib_module_names}
# Arena's functions that play, or read what was played. They never run in a submission.
COMMANDS = (
    *("audit", "check", "compare", "entries", "evolve", "exploit"),
    *("grades", "load", "match", "replay", "run"),
)
_IMPORT = re.compile(rb"^[ \t]{0,99}(?:from|import|%run)[ \t]([^#\n]{1,500})", re.MULTILINE)
_BOM = re.compile(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)")
_CLASS = re.compile(rb"class\s{1,9}\w{1,200}\s{0,9}\([^)]{0,200}Agent|[ \t:]def\s{1,9}act\s{0,9}\(")
_STRATEGY = re.compile(rb"[ \t]def\s{1,9}strategy\s{0,9}\(\s{0,99}\w")
_SIGNATURE = re.compile(rb"def\s{1,9}(\w{1,200})\s{0,9}\(([^()]{1,300})|lambda ([^:]{1,99}):")
KAGGLE_FIELDS = re.compile(rb"lastOpponentAction|episodeSteps|\bc(?:onf\w*|fg)?\.signs\b")
_CLASS_LINE = re.compile(rb"(?m)^class\s{1,9}(\w{1,200})\s{0,9}(?:\(([^)]{0,200}))?")
# Any sign that a .py file has lines of IPython's, or experiments.
_MAY_BE_CUT = re.compile(
    rb"(?m)^[ \t]{0,99}(?:[!%%?]|pip3? |conda |[\w, ]{1,99}= ?[!%%]|[\w.]{1,99}\?|display\()"
    rb"|IPython|ipython|google\.colab|ipywidgets|kaggle_environments|axelrod|\barena as\b"
    rb"|(?:\barena\.|from arena import (?:\([^)]{0,999}|.{0,200}))(?:\*|\b(?:%b)\b)"
    % "|".join([*COMMANDS, "solve", "view_after"]).encode()
)
# At the top level, and taking either `view` first or just one argument.
_FUNCTION = re.compile(rb"(?m)^def\s{1,9}act\s{0,9}\(\s{0,99}(?:view\b|\w[^,)]{0,99}[,\s]{0,99}\))")
_ANY_ACT = re.compile(rb"(?m)^(?:def\s{1,9}act\s{0,9}\(|act\s{0,9}[:=])")
_QUOTED = re.compile(rb"""["'/\\]([^"'/\\\n]{1,200}+)(?=["'])""")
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


def is_kaggle_form(name: str, arguments: Sequence[str]) -> bool:
    """Say whether a function with these arguments is like `agent(observation, configuration)`."""
    first, second, *_ = (*(each.lstrip("_").lower() for each in arguments), "", "")
    if first in ("view", "self"):
        return False
    if len(arguments) == 1:
        return name == "agent" and first.startswith("obs")
    configured = second.startswith(("conf", "cfg"))
    if name == "act":  # Arena's own `act` may call its view anything, and take params
        return configured
    named = first.startswith("obs") + configured + name.lower().endswith("agent")
    return len(arguments) > 1 and (name == "agent" or named + (not second) >= 2)


def is_agent_function(name: str, arguments: Sequence[str]) -> bool:
    """Say whether a top-level function is a part of an agent, in Arena's form or in Kaggle's."""
    own = ("act", "call", "cast", "expects", "match_over")
    return name in own or is_kaggle_form(name, arguments)


def runs_whole(name: str, data: bytes) -> bool:
    """Say whether this is a plain .py file, from which nothing can be left out."""
    return not is_notebook(name) and not SourceText(data).may_be_cut


class SourceText:
    """What pattern matching can tell about the code of one file."""

    def __init__(self, data: bytes) -> None:
        self._text = _BOM.sub(b"", data.replace(b"\0", b""))  # dropping NULs makes UTF-16 readable

    @classmethod
    def of(cls, name: str, data: bytes) -> "SourceText":
        """Take the text of a .py file, or the code of a notebook."""
        return cls(python_text(name, data) if data else b"")

    @property
    def may_be_cut(self) -> bool:
        """Whether it may have shell lines or experiments, which are left out."""
        return bool(_MAY_BE_CUT.search(self._text))

    @cached_property
    def has_class(self) -> bool:
        """Whether it has an agent class, of Arena's kind or of Axelrod's."""
        text = self._text
        return bool(_CLASS.search(text) or (b"axelrod" in text and _STRATEGY.search(text)))

    @cached_property
    def has_kaggle_function(self) -> bool:
        return bool(KAGGLE_FIELDS.search(self._text)) or any(
            is_kaggle_form(name.decode(), _argument_names(of_function or of_lambda))
            for name, of_function, of_lambda in _SIGNATURE.findall(self._text)
        )

    @cached_property
    def classes(self) -> set[bytes]:
        return {name for name, _ in _CLASS_LINE.findall(self._text)}

    def names_file(self, path: str) -> bool:
        """Say whether it imports the module at this path, or has the file's name in it."""
        name = path.rpartition("/")[2]
        is_imported = name.endswith(".py") and name.removesuffix(".py") in self.loads
        return is_imported or any(
            f"{name}{quote}".encode(errors="replace") in self._text for quote in "'\""
        )

    def extends(self, other: "SourceText") -> bool:
        """Say whether one of its classes has a class of `other` as a base."""
        bases = b" ".join(bases for _, bases in _CLASS_LINE.findall(self._text))
        return not other.classes.isdisjoint(re.findall(rb"\w+", bases))

    @cached_property
    def has_agent(self) -> bool:
        """Whether it has an agent class, a plain `def act(view)` or Kaggle's form."""
        return self.has_class or bool(_FUNCTION.search(self._text)) or self.has_kaggle_function

    @cached_property
    def could_play(self) -> bool:
        """Whether it has an agent, or a top-level `act` of any shape."""
        return self.has_agent or bool(_ANY_ACT.search(self._text))

    @property
    def has_act(self) -> bool:
        return b"def act" in self._text or self.has_kaggle_function or b"def strategy" in self._text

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

    @cached_property
    def quoted(self) -> set[str]:
        """The texts in quotes, without any folders before them, as each could name a file."""
        return {each.decode(errors="replace") for each in _QUOTED.findall(self._text)}


def _argument_names(typed: bytes) -> list[str]:
    """Return the names in a list of arguments, without `self`, annotations and defaults."""
    names = re.findall(rb"(?:^|,)\s*(\w+)", re.sub(rb"\[[^]]*]", b"", typed))
    return [name.decode() for name in names if name != b"self"]
