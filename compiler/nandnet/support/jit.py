"""Kernels: functions that run as plain Python on small jobs and through numba on large ones.

A kernel takes numbers, arrays, and context records, and may not allocate. A record is a dataclass
of numbers, which the kernel may assign, and of flat arrays, which it may only index from 0 up.
Importing numba takes longer than a small circuit does, so nothing imports it until a large job
runs. Machine code is cached on disk, where there is a folder to write to.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple, cast

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    Ints = list[int]
    Floats = list[float]
else:
    Ints = Floats = Any
"""What a kernel indexes: a list in plain Python, where lists are faster, and else an array."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call."""
    vars(function)["is_kernel"] = True
    return function


def ints(values: ArrayLike) -> Ints:
    return cast(Ints, np.ascontiguousarray(values, dtype=np.int64))


def zeros(count: int) -> Ints:
    return ints(np.zeros(count, dtype=np.int64))


@dataclass(frozen=True)
class Backend:
    """Where one job's kernels run. Both places give the same results."""

    use_numba: bool

    def data(self, value: Any) -> Any:
        """An array or a record, in the form that the kernels take."""
        if self.use_numba:
            return value
        if is_dataclass(value) and not isinstance(value, type):
            lists = {each.name: self.data(getattr(value, each.name)) for each in fields(value)}
            return replace(value, **lists)
        return np.asarray(value).tolist()

    def run(self, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """Call a function that may call kernels. numba's code runs without the GIL."""
        if not self.use_numba:
            return function(*arguments)
        from nandnet.support.numba_calls import call

        return cast(_Result, call(function, arguments))
