"""Pickles users' functions and classes with their code, whatever their annotations name."""

import functools
import io
from collections.abc import Container
from types import FunctionType
from typing import Any, ForwardRef

import cloudpickle

_CACHE: Any = type(functools.cache(len))


def pickle_with_code(value: object) -> bytes:
    """Pickle as cloudpickle does, but without failing on an annotation."""
    with io.BytesIO() as file:
        CodePickler(file).dump(value)
        return file.getvalue()


class CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out the annotations that cannot be evaluated or pickled."""

    @staticmethod
    def class_ids() -> Container[str]:
        """Return the ids under which cloudpickle tracks the classes that it has pickled."""
        ids: Container[str] = cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID
        return ids

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, ForwardRef):  # it holds its whole module, or compiled code
            return ForwardRef, (value.__forward_arg__,)
        if isinstance(value, _CACHE) and value.__module__ == "__main__":  # else it goes by name
            return _cached, (value.__wrapped__, value.cache_parameters())
        try:
            return super().reducer_override(value)
        except (NameError, AttributeError):  # Python 3.14 has just evaluated the annotations
            if not isinstance(value, FunctionType):
                raise
            return super().reducer_override(_without_annotations(value))


def _without_annotations(function: FunctionType) -> FunctionType:
    bare = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    for name in ("name", "qualname", "module", "doc", "defaults", "kwdefaults", "dict"):
        setattr(bare, f"__{name}__", getattr(function, f"__{name}__"))
    return bare


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
