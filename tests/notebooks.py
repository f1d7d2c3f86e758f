"""Notebooks as Jupyter saves them."""

import json
import textwrap

IMAGE = "iVBORw0KGgo"  # how every PNG starts, in base64
BOT = "from arena import Agent\n\nclass Bot(Agent):\n    def act(self, view):\n        return {}\n"


def notebook(*cells, image=IMAGE, language="python"):
    """A cell that starts with '##' is text. The first cell of code has `image` as its output."""
    saved, outputs = [], [{"output_type": "display_data", "data": {"image/png": image}}]
    for text in map(textwrap.dedent, cells):
        cell = {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)}
        if text.startswith("##"):
            cell["attachments"] = {"a.png": {"image/png": IMAGE}}
        else:
            cell |= {"cell_type": "code", "execution_count": 1, "outputs": outputs}
            outputs = []
        saved.append(cell)
    about = {"language_info": {"name": language}}
    whole = {"cells": saved, "metadata": about, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=1, ensure_ascii=False)
