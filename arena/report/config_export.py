"""A stored tournament written out as a config again."""

from typing import Any

import tomli_w

from arena.store.read import Stored
from arena.store.write import stored_class


def config_text(stored: Stored) -> str:
    """Write the config that repeats a stored tournament."""
    scale, keys = stored.course.scale, dict(stored.course.keys)
    entered_otherwise = {*scale, *stored.course.uploaded}
    agents = [
        {"use": entrant.use, "name": entrant.name, "params": entrant.params or None}
        for entrant in stored.entrants
        if entrant.name not in entered_otherwise
    ]
    keys["agents"] = [*keys.get("agents", ()), *agents]
    config = {"title": stored.course.title or None} | stored.config | keys
    if scale:
        config.setdefault("house_imports", True)  # [grades] would otherwise forbid them
        config["challengers"] = [name for name in stored.config["challengers"] if name not in scale]
        config["grades"] = keys.get("grades", {}) | {
            "scale": {e.use: scale[e.name] for e in stored.entrants if e.name in scale}
        }
    lines = [
        "# Save this beside the first config, since its paths start from there.",
        _seed_lines(stored),
        tomli_w.dumps(without_nulls(config)),
        "# The source hashes:",
        *(f"# {entrant.source_hash[:16]}  {entrant.name}" for entrant in stored.entrants),
    ]
    return "\n".join(lines)


def _seed_lines(stored: Stored) -> str:
    """Return the config's lines on the seed.

    A secret seed is only pointed to, since the page gets mailed and the contest may go on.
    """
    seed, secret = stored.meta["seed"], stored.meta["secret"]
    if not (secret or stored_class(stored.database)):
        return f"seed = {seed}"
    note = "The seed is secret" if secret else f"The seed is {seed}"
    folder = stored.meta.get("folder", "the result folder")
    return f"# {note}, and is read from the result.\n{tomli_w.dumps({'seed_of': folder}).strip()}"


def without_nulls(value: Any) -> Any:
    """Drop keys whose value is None: TOML has no null, and a missing key has its default."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return ["None" if item is None else without_nulls(item) for item in value]
    return value
