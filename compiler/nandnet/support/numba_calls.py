"""Compiling kernels with numba, and calling them. `jit` imports this when a large job runs."""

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

from nandnet.support import progress
from nandnet.support.jit import Kernel, called_by
from nandnet.support.numba_records import copy_back, to_struct, type_of

_compiling = threading.Lock()
# Without reference counting, passing arrays from kernel to kernel is free.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def call(function: Kernel, arguments: Sequence[Any]) -> Any:
    signature = (type_of(each) if is_dataclass(each) else numba.typeof(each) for each in arguments)
    with _compiling:
        machine_code = _machine_code(function, tuple(signature))
    structs = {at: to_struct(each) for at, each in enumerate(arguments) if is_dataclass(each)}
    passed = (structs[at].ctypes.data if at in structs else x for at, x in enumerate(arguments))
    result = machine_code(*passed)
    for at, struct in structs.items():
        copy_back(struct, arguments[at])
    return result


@cache
def _machine_code(function: Kernel, signature: tuple[Any, ...]) -> Any:
    with progress.task("compiling nandnet's inner loops, once after installing"):
        return _dispatcher(function).compile(signature)


@cache
def _dispatcher(function: Kernel) -> Any:
    called = called_by(function)
    for each in called - {function}:
        _register(each)
    # numba notices changes to the function's own file only, and not to the kernels that it calls.
    # It names the cache after the function, so the name gets a checksum of all their files.
    sources = sorted({Path(each.__code__.co_filename) for each in called})
    function.__qualname__ += f"_{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # numba has found no folder that it may write to.
        dispatcher.enable_caching()
    return dispatcher


@cache
def _register(function: Kernel) -> None:
    numba.extending.register_jitable(**_OPTIONS)(function)
