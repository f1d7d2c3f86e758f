"""Finds state that outlives a match, for `arena check`. It runs in the submission's process."""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType


def snapshot(folder: Path) -> dict[str, bytes]:
    """A hash of every value held by the submission's modules and classes, by description."""
    values: dict[str, object] = {}
    for module in list(sys.modules.values()):
        if not str(getattr(module, "__file__", "")).startswith(str(folder)):
            continue
        for name, value in vars(module).items():
            if isinstance(value, type) and value.__module__ == module.__name__:
                for key, member in vars(value).items():
                    if isinstance(member, FunctionType):
                        values[f"a default argument of {name}.{key}"] = member.__defaults__
                    elif not key.startswith("__"):
                        values[f"the class attribute {name}.{key}"] = member
            elif not name.startswith("__"):
                values[f"the module variable {name!r}"] = value
    hashes = {}
    for description, value in values.items():
        with suppress(Exception):
            hashes[description] = hashlib.sha256(pickle.dumps(value)).digest()
    return hashes
