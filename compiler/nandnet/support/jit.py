"""Functions that run as plain Python on small jobs and through numba on large ones.

Importing numba takes longer than a small circuit does, so nothing here imports it until
`compiled` is called. Machine code is cached on disk.
"""

import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_unregistered: list[Callable[..., Any]] = []
_registering = threading.Lock()
# Without reference counting, passing arrays from kernel to kernel is free.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call. It may not allocate."""
    _unregistered.append(function)
    return function


def compiled(function: _Function) -> _Function:
    """The function as machine code, which runs without the GIL. It may not allocate."""
    return cast(_Function, _compile(function))


@cache
def _compile(function: Callable[..., Any]) -> object:
    import numba.extending

    with _registering:
        while _unregistered:
            numba.extending.register_jitable(**_OPTIONS)(_unregistered.pop())
    # numba notices changes to the function's own file only, and not to the kernels beside it.
    # It names the cache after the function, so the name gets a checksum of them all.
    sources = sorted(Path(function.__code__.co_filename).parent.glob("*.py"))
    function.__qualname__ += f"_{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"
    return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
