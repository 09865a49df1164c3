"""Compiling kernels with numba, and calling them. `jit` imports this when a large job runs."""

import pickle
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numba.extending
import numpy as np

from nandnet.support import numba_records, progress
from nandnet.support.jit import Kernel, called_by, named_by
from nandnet.support.numba_records import copy_back, to_struct, type_of

_compiling = threading.Lock()
# Without reference counting, passing arrays from kernel to kernel is free.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_DATA = (int, float, str, bytes, tuple, np.ndarray, np.generic)
"""numba builds a global of these types into the code, as a constant."""


def call(function: Kernel, arguments: Sequence[Any]) -> Any:
    signature = tuple(type_of(x) if is_dataclass(x) else numba.typeof(x) for x in arguments)
    with _compiling:
        machine_code = _compiled(function, signature).get_overload(signature)
    structs = {at: to_struct(each) for at, each in enumerate(arguments) if is_dataclass(each)}
    passed = (structs[at].ctypes.data if at in structs else x for at, x in enumerate(arguments))
    result = machine_code(*passed)
    for at, struct in structs.items():
        copy_back(struct, arguments[at])
    return result


@cache
def _compiled(function: Kernel, signature: tuple[Any, ...]) -> Any:
    _prepare(function)
    cached, fresh = (numba.njit(nogil=True, **_OPTIONS)(function) for _ in range(2))
    with progress.task("compiling nandnet's inner loops, once after installing"):
        # There may be no folder to write to, and unpickling a damaged file can raise anything.
        with suppress(Exception):
            cached.enable_caching()
            cached.compile(signature)
            return cached
        with suppress(OSError):
            cached.recompile()  # This empties the cache, for the next run to fill.
        fresh.compile(signature)
        return fresh


@cache
def _prepare(function: Kernel) -> None:
    """numba notices changes to the function's own file only. It names the cache after the
    function, so the name gets a checksum of everything else that goes into the machine code."""
    called = sorted(called_by(function), key=lambda each: (each.__module__, each.__name__))
    files = [__file__, numba_records.__file__, *(each.__code__.co_filename for each in called)]
    sources = [Path(file).read_bytes() for file in dict.fromkeys(files)]
    constants = [each for kernel in called for each in named_by(kernel) if isinstance(each, _DATA)]
    function.__qualname__ += f"_{zlib.crc32(pickle.dumps([sources, constants])):08x}"
    for each in {*called} - {function}:
        _register(each)


@cache
def _register(function: Kernel) -> None:
    numba.extending.register_jitable(**_OPTIONS)(function)
