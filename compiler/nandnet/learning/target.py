"""The function to approximate, from a formula, a file of samples or a Python callable."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nandnet.learning.formula import parse_formula
from nandnet.learning.samples import read_samples
from nandnet.support.arrays import Reals
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import PathLike

Function = str | PathLike | Callable[[Any], Any]

LARGEST = 1e100
"""The greatest magnitude of x and of y, and the inverse of the narrowest range."""
NARROWEST = 1e-9
"""The least width of a range, as a share of the magnitude of its ends."""

_MUST_BE_CONTINUOUS = "the function must be continuous"


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    function: Callable[[Reals], Reals]
    low: float
    high: float
    corners: Reals = field(default_factory=lambda: np.zeros(0))
    """Places where the function is known to bend."""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        said = f"the range is from {self.low:.15g} to {self.high:.15g}"
        if not (abs(self.low) <= LARGEST and abs(self.high) <= LARGEST):
            raise NandnetError(f"{said}, and must lie within ±{LARGEST:g}")
        if self.low >= self.high:
            raise NandnetError(f"{said}, which is empty", hint="give its lower end first")
        if self.high - self.low < max(NARROWEST * max(-self.low, self.high), 1 / LARGEST):
            raise NandnetError(
                f"{said}, which is too narrow for floating point", hint="shift or scale x"
            )

    @property
    def ends(self) -> Reals:
        return np.array([self.low, self.high])

    def __call__(self, x: Reals) -> Reals:
        """The function's values, which must be numbers."""
        y = self.function(x.ravel()).reshape(x.shape)
        if (faulty := ~(np.abs(y) <= LARGEST)).any():
            first = np.where(faulty, x, np.inf).argmin()
            value, place = y.flat[first], f"at x = {x.flat[first] + 0:.10g}"
            if np.isfinite(value):
                raise NandnetError(f"{self.name} is {value:g} {place}; the limit is ±{LARGEST:g}")
            fault = "is not a number (NaN)" if np.isnan(value) else "is infinite"
            raise self.discontinuity(f"{fault} {place}")
        return y

    def discontinuity(self, fault: str) -> NandnetError:
        return NandnetError(
            f"{self.name} {fault}", hint=f"{_MUST_BE_CONTINUOUS}: choose a range without this place"
        )


def make_target(
    function: Function, span: tuple[float, float] | None, error: float | None
) -> Target:
    if not callable(function) and is_file_name(function):
        return _from_samples(Path(function), span, error)
    if isinstance(function, str):
        name, values = function.strip(), parse_formula(function).__call__
    elif callable(function):
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "the function")
        values = partial(_call, function)
    else:
        raise NandnetError(
            f"cannot approximate a value of type {type(function).__name__}",
            hint="give a formula, a CSV file or a callable",
        )
    if span is None:
        raise NandnetError("the range of x is missing", hint="give it like --range 0 1")
    return Target(name, values, *span)


def is_file_name(function: object) -> bool:
    if isinstance(function, str):
        return bool(re.search(r"\.[a-zA-Z]{3,4}$", function))
    return hasattr(function, "__fspath__")


def _call(function: Callable[[Any], Any], x: Reals) -> Reals:
    """One number at a time, which suits `math.sin`, `np.sin` and a function with an `if` alike."""

    def value(point: float) -> float:
        try:
            y = np.asarray(function(point))
        except (ZeroDivisionError, OverflowError):
            return math.inf
        except ValueError:  # as `math.sqrt(-1)` raises
            return math.nan
        try:
            return math.nan if y.dtype.kind == "c" else float(y.item())
        except (TypeError, ValueError):
            raise NandnetError(
                f"the function gave {y.tolist()!r:.40} at x = {point:.10g}, not one number"
            ) from None

    with np.errstate(all="ignore"):
        return np.fromiter(map(value, x.tolist()), np.float64, len(x))


def _from_samples(path: Path, span: tuple[float, float] | None, error: float | None) -> Target:
    """Samples that disagree at one x are noise, unless the error asked for is finer than that."""
    samples, where = read_samples(path), Location(str(path))
    first, last = samples.x[[0, -1]].tolist()
    low, high = span or (first, last)
    if low < first or high > last:
        raise NandnetError(f"the samples only cover x from {first:.15g} to {last:.15g}", where)
    inside = (low <= samples.x) & (samples.x <= high)
    gaps = samples.gaps * inside
    widest = f"{gaps.max():.3g} at x = {samples.x[gaps.argmax()]:.10g}"
    if error is not None and gaps.max() > error:
        raise NandnetError(
            f"the samples jump by {widest}",
            where,
            f"{_MUST_BE_CONTINUOUS}: keep one sample for each x, or allow a larger error",
        )
    notes = ["the error is measured against straight lines between the samples"]
    if gaps.any():
        notes.append(f"samples at the same x were averaged; they differ by up to {widest}")
    return Target(path.name, samples, low, high, samples.x[inside], tuple(notes))
