"""A stored tournament written out as a config again."""

import json
from typing import Any

from arena.store.read import Stored


def config_text(stored: Stored) -> str:
    """A secret seed is left out: the page gets mailed, and the contest may go on."""
    settings = {key: value for key, value in stored.config.items() if not isinstance(value, dict)}
    secret = "# The seed is secret. The organiser has it in matches.sqlite."
    lines = [
        secret if stored.meta["secret"] else f"seed = {stored.meta['seed']}",
        *_pairs(settings),
    ]
    for table in ("game", "limits"):
        lines += ["", f"[{table}]", *_pairs(stored.config[table])]
    for entrant in stored.entrants:
        entry = {"use": entrant.use, "name": entrant.name, "params": entrant.params or None}
        lines += ["", f"[[agents]]  # source hash {entrant.source_hash[:16]}", *_pairs(entry)]
    return "\n".join(line[:50_000] for line in lines)


def _pairs(table: dict[str, Any]) -> list[str]:
    return [
        f"{key if key.isascii() and key.isidentifier() else _value(key)} = {_value(value)}"
        for key, value in table.items()
        if value is not None
    ]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
