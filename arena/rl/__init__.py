"""Training environments for Gymnasium and PettingZoo. docs/research.md is the manual.

`encode`, `action_mask` and `decode` need numpy alone, so that a trained policy can be submitted.
"""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from arena.rl.views import action_mask, decode, encode

if TYPE_CHECKING:
    from arena.rl.multi_agent import aec_env, parallel_env
    from arena.rl.single_agent import env, vector_env

__all__ = ["action_mask", "aec_env", "decode", "encode", "env", "parallel_env", "vector_env"]

_MODULES = {
    "env": ("single_agent", "gymnasium"),
    "vector_env": ("single_agent", "gymnasium"),
    "aec_env": ("multi_agent", "pettingzoo"),
    "parallel_env": ("multi_agent", "pettingzoo"),
}

if "ARENA_SUBMISSION" not in os.environ and find_spec("gymnasium"):
    import_module("arena.rl.registry").register()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'arena.rl' has no attribute {name!r}")
        module, library = _MODULES[name]
        if not find_spec(library):
            raise ImportError(
                f'arena.rl.{name} needs {library}. In Arena\'s folder, run: pip install ".[rl]"'
            )
        return getattr(import_module(f"arena.rl.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
