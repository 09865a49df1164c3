"""Kernels: functions that run as plain Python on small jobs and through numba on large ones.

Importing numba takes longer than a small circuit does, so nothing imports it until a large job
runs. Machine code is cached on disk, where there is a folder to write to.
"""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

import numpy as np

from nandnet.support import progress

if TYPE_CHECKING:
    Ints = list[int]
    Floats = list[float]
else:
    Ints = Floats = Any
"""What a kernel indexes: a list in plain Python, where lists are faster, and else an array."""

_Kernel = Callable[..., Any]
_Function = TypeVar("_Function", bound=_Kernel)
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_kernels: set[_Kernel] = set()
_compiling = threading.Lock()
# Without reference counting, passing arrays from kernel to kernel is free.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call. It may not allocate."""
    _kernels.add(function)
    return function


@dataclass(frozen=True)
class Backend:
    """Where one job's kernels run. Both places give the same results."""

    use_numba: bool

    def data(self, value: Any) -> Any:
        """An array, or a NamedTuple of arrays and numbers, in the form that the kernels take."""
        if self.use_numba:
            return value
        if isinstance(value, tuple):
            return cast(Any, value)._make(map(self.data, value))
        return np.asarray(value).tolist()

    def run(
        self,
        function: Callable[_Arguments, _Result],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> _Result:
        """Call a function that may call kernels, and may not allocate. numba releases the GIL."""
        if self.use_numba:
            with _compiling:
                function = _machine_code(function, arguments)
        return function(*arguments, **keywords)


def _machine_code(function: _Kernel, arguments: tuple[Any, ...]) -> Any:
    dispatcher = _dispatcher(function)
    if not dispatcher.signatures:
        with progress.task("compiling nandnet's inner loops, once after installing"):
            dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
    return dispatcher


@cache
def _dispatcher(function: _Kernel) -> Any:
    import numba

    called = _called_by(function)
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
def _register(function: _Kernel) -> None:
    import numba.extending

    numba.extending.register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)


def _called_by(function: _Kernel) -> set[_Kernel]:
    """The function, and the kernels that it calls by name, directly or not."""
    named = map(function.__globals__.get, function.__code__.co_names)
    callees = [each for each in named if callable(each) and each in _kernels]
    return {function}.union(*map(_called_by, callees))
