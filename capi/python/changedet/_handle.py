"""Ownership of the C ABI's handles."""

import os
import threading
import weakref
from collections.abc import Callable, Mapping
from ctypes import POINTER, byref, c_size_t, c_void_p
from typing import Any, TypeVar

from . import _abi
from .errors import Error

OptionValue = bool | int | float | str | os.PathLike[str]
_Self = TypeVar("_Self", bound="Handle")
_Item = TypeVar("_Item")


class Handle:
    """Frees its handle when closed or collected. Threads that share one take turns."""

    def __init__(self, kind: str, constructor: str, *arguments: object) -> None:
        self._kind = kind
        self._lock = threading.RLock()
        self._raw = c_void_p()
        _abi.call(f"{kind}_{constructor}", *arguments, byref(self._raw))
        free = getattr(_abi.library, f"changedet_{kind}_free")
        self._free = weakref.finalize(self, free, self._raw)

    def close(self) -> None:
        with self._lock:
            self._free()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError(f"a changedet {self._kind} cannot be copied or pickled")

    @property
    def _pointer(self) -> c_void_p:
        if not self._free.alive:
            raise Error(f"this {self._kind} is closed")
        return self._raw

    def _call(self, verb: str, *arguments: object) -> None:
        with self._lock:
            _abi.call(f"{self._kind}_{verb}", self._pointer, *arguments)

    def _list(
        self, verb: str, c_type: type[Any], convert: Callable[[Any], _Item], *arguments: object
    ) -> list[_Item]:
        """Copies the array that a call lends."""
        items, count = POINTER(c_type)(), c_size_t()
        with self._lock:
            self._call(verb, *arguments, byref(items), byref(count))
            return [convert(item) for item in items[: count.value]]


class Options(Handle):
    def __init__(self, values: Mapping[str, OptionValue]) -> None:
        super().__init__("options", "create")
        for key, value in values.items():
            self._call("set", _abi.text(key), _abi.text(str(value)))
