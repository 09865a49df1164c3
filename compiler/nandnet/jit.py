"""Functions that run as plain Python on small jobs and through numba on large ones.

Importing numba takes longer than a small circuit does, so nothing here imports it until
`compiled` is called. Machine code is cached on disk, and is remade when the file of the function
given to `compiled` changes: touch that file after editing a kernel in another.
"""

import threading
from collections.abc import Callable
from functools import cache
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
    return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
