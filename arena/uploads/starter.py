"""The starter agent that `arena new` writes, as a .py file or as a notebook."""

from itertools import cycle, islice
from pathlib import Path

from arena.uploads.notebook import write_notebook

INTRODUCTION = """# My agent for Multiples

Each of three players has a number from 1 to 3, its **call**, and secretly holds some stones. \
Divide the total by 3, and the remainder names the winner, with 0 for number 3.

Run the cells from top to bottom. Then change `act`, and run them again."""
IN_A_KIT = """# My agent

README.md has the rules. Keep this notebook in the kit's folder, or on Colab upload all its files.

Run the cells from top to bottom. Then change `act`, and run them again."""
FIRST = '''def _first_try(view):
    """A version to beat. The underscore says that it is not the agent that you hand in."""
    return {move: 1 for move in view.legal}


arena.compare(_first_try, Starter)'''
HAND_IN = """## Hand in

Save this notebook, and then check the saved file, because that is what you hand in. A tournament \
runs its cells from top to bottom, and leaves out those that try the agent. On Colab, download the \
notebook, and upload it under *Files* first."""


def starter_code(cls: str = "Starter") -> str:
    """Return the starter agent's source, with its class called `cls`."""
    return Path(__file__).with_name("starter.txt").read_text("utf-8").replace("Starter", cls)


def starter_notebook(cls: str, file: str, config: str = "", players: int = 3) -> bytes:
    """Return a notebook, to be saved as `file`, with the starter and the steps to improve it.

    Its cells play the game in the file `config`, or else Multiples.
    """
    option = f', config="{config}"' if config else ""
    rivals = ", ".join(f'"{name}"' for name in islice(cycle(["cycle", "markov"]), players - 1))
    share = "" if config else " A fair share is 1/3."
    cells = [
        ("markdown", IN_A_KIT if config else INTRODUCTION),
        ("code", starter_code(cls).rstrip()),
        ("markdown", "## Check\n\nDoes it play by the rules, and within the limits?"),
        ("code", f"import arena\n\narena.check({cls}{option})"),
        ("markdown", "## Watch\n\nName an agent for each seat. What you print shows in its round."),
        ("code", f"arena.match({cls}, {rivals}, rounds=10{option})"),
        ("markdown", "## Compare\n\nOne match is mostly luck. This plays until it can tell."),
        ("code", FIRST.replace("Starter", cls + option)),
        ("markdown", f"## Exploit\n\nHow low can its worst enemy push it?{share}"),
        ("code", f"arena.exploit({cls}{option})"),
        ("markdown", HAND_IN),
        ("code", f"arena.check({file!r}{option})"),
    ]
    return write_notebook(cells)
