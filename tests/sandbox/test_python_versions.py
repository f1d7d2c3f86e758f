"""Agents fare alike on every Python. The wheel's trial runs this file on 3.14 too."""

import pickle
import sys
from pathlib import Path
from types import ModuleType

import pytest

import arena
from arena.hosting import installed
from arena.hosting.options import checked_options
from tests.helpers import agent_file, by_name, reasons, run, write

# Before 3.14, an annotation is left unevaluated only on request.
LAZY = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
TOP = f"""{LAZY}
from typing import TYPE_CHECKING
import arena
if TYPE_CHECKING:
    from arena import View
    from decimal import Decimal
"""
FUNCTIONS = """
def act(view: View, move: int | Decimal = 0) -> Decimal: return move
def match_over(view: View): print("heard the end")
"""
CLASS = """
class Typed(arena.Agent):
    def __init__(self, move: int = 0, rate: list[Decimal] | None = None): self.move = move
    def act(self, view: View) -> Decimal: return self.move
    def match_over(self, view: View): print("heard the end")
"""


@pytest.mark.parametrize("code", [FUNCTIONS, CLASS], ids=["functions", "class"])
def test_annotations_may_name_what_only_a_type_checker_imports(code, capsys):
    field = [write("typed.py", TOP + code), "fixed"]
    results = run(field)
    assert not results.excluded and by_name(results)["typed"]["forfeits"] == 0
    run(field, trust=True)
    assert "heard the end" in capsys.readouterr().out


def test_an_unresolved_annotation_leaves_the_other_params_checked():
    names = {}
    exec(TOP + CLASS, names)
    assert checked_options(names["Typed"], {"rate": [1]}, "param") == {"rate": [1]}
    with pytest.raises(arena.InputError, match="move must be a whole number"):
        checked_options(names["Typed"], {"move": "1"}, "param")


@pytest.mark.posix
def test_a_segmentation_fault_is_reported_with_its_line_and_no_c_stack():
    crash = agent_file("crash.py", "ctypes.memset(0, 0, 1)", "import ctypes")
    reason = reasons(run([crash, "fixed", "cycle"], out="out"))["crash"]
    assert reason.endswith("at crash.py line 7") and "SIGSEGV" in reason
    log = Path("out/logs/crash.log").read_text()
    assert "C stack" not in log and sys.base_prefix not in log


DATACLASS = """
import dataclasses
@dataclasses.dataclass
class Typed(arena.Agent):
    rate: Decimal | None = None
    def act(self, view: View, *, move=0): return move
"""


@pytest.mark.parametrize("code", [FUNCTIONS, CLASS, DATACLASS], ids=["function", "class", "data"])
def test_such_an_agent_in_a_notebook_can_be_sent_to_a_worker(code):
    notebook = sys.modules["notebook"] = ModuleType("notebook")
    try:
        exec(TOP + code, vars(notebook))
        sent = installed.dumps(vars(notebook).get("Typed") or notebook.act, ["notebook"])
    finally:
        del sys.modules["notebook"]
    agent = pickle.loads(sent)
    assert (agent().act if isinstance(agent, type) else agent)(None) == 0
