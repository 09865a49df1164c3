"""The function to approximate, from a formula, a file of samples or a Python callable."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nandnet.arrays import Reals
from nandnet.errors import Location, NandnetError, counted
from nandnet.files import PathLike
from nandnet.formats.sheets import open_sheet, read_reals
from nandnet.ports import summarise
from nandnet.sigmoid.formula import parse_formula

Function = str | PathLike | Callable[[Any], Any]

MAX_SAMPLES = 200_000
LARGEST = 1e100
"""The greatest magnitude of x and of y, and the inverse of the narrowest range."""
NARROWEST = 1e-9
"""The least width of a range, as a share of the magnitude of its ends."""

MUST_BE_CONTINUOUS = "the function must be continuous over the whole range"
_SAMPLE_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    function: Callable[[Reals], Reals]
    low: float
    high: float
    corners: Reals = field(default_factory=lambda: np.zeros(0))
    """Places where the function is known to bend."""

    def __post_init__(self) -> None:
        said = f"the range is from {self.low:.15g} to {self.high:.15g}"
        if not -LARGEST <= self.low < self.high <= LARGEST:
            raise NandnetError(said, hint=f"give its lower end first, and keep within ±{LARGEST:g}")
        if self.high - self.low < max(NARROWEST * max(-self.low, self.high), 1 / LARGEST):
            raise NandnetError(
                f"{said}, which is too narrow for floating point", hint="shift or scale x"
            )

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
            f"{self.name} {fault}", hint=f"{MUST_BE_CONTINUOUS}; choose one that avoids this place"
        )


def make_target(function: Function, span: tuple[float, float] | None) -> Target:
    if not callable(function) and is_file_name(function):
        return _from_samples(Path(function), span)
    if isinstance(function, str):
        name, values = function.strip(), parse_formula(function).__call__
    elif callable(function):
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "the function")
        values = partial(_call, function)
    else:
        raise NandnetError(
            f"cannot approximate a {type(function).__name__}",
            hint="give a formula, a CSV file or a callable",
        )
    if span is None:
        raise NandnetError("the range of x is missing", hint="give it like --range 0 1")
    return Target(name, values, *span)


def is_file_name(function: object) -> bool:
    if isinstance(function, str):
        return function.lower().endswith(_SAMPLE_SUFFIXES)
    return hasattr(function, "__fspath__")


def _call(function: Callable[[Any], Any], x: Reals) -> Reals:
    """One number at a time, which suits `math.sin`, `np.sin` and a function with an `if` alike."""

    def value(point: float) -> float:
        try:
            y = function(point)
            return math.nan if isinstance(y, complex) else float(y)
        except (ZeroDivisionError, OverflowError):
            return math.inf
        except ValueError:  # as `math.sqrt(-1)` raises
            return math.nan

    with np.errstate(all="ignore"):
        return np.fromiter(map(value, x.tolist()), np.float64, len(x))


def _from_samples(path: Path, span: tuple[float, float] | None) -> Target:
    """The straight lines from each sample to the next."""
    where = Location(str(path))
    x, y = np.unique(read_reals(path, _sample_columns(path))[1], axis=0).T
    for at in np.flatnonzero(np.diff(x) == 0)[:1]:
        raise NandnetError(
            f"the samples jump from {y[at]:g} to {y[at + 1]:g} at x = {x[at]:.10g}",
            where,
            f"{MUST_BE_CONTINUOUS}; keep one sample for each x",
        )
    if not 2 <= len(x) <= MAX_SAMPLES:
        raise NandnetError(
            f"this file has {counted(len(x), 'sample')}, and may have 2 to {MAX_SAMPLES:,}", where
        )
    low, high = span or (float(x[0]), float(x[-1]))
    if low < x[0] or high > x[-1]:
        raise NandnetError(f"the samples only cover x from {x[0]:.15g} to {x[-1]:.15g}", where)
    lines = partial(np.interp, xp=x.copy(), fp=y.copy())
    return Target(path.name, lines, low, high, corners=x[(low <= x) & (x <= high)])


def _sample_columns(path: Path) -> list[str]:
    """`x` and `y`, or none to stand for both columns of a file that has only two."""
    with open_sheet(path, ("x", "y")) as sheet:
        names = [name for name in sheet.names if name]
        x, y = sheet.find("x"), sheet.find("y")
        if x is not None and y is not None:
            return ["x", "y"]
        if len(names) != 2:
            raise NandnetError(
                f"samples need two columns, and these are {summarise(names)}",
                sheet.at(sheet.header),
                "call the two that you want x and y",
            )
        backwards = names[0].lower() == "y" or names[1].lower() == "x"
        return names[::-1] if backwards else []
