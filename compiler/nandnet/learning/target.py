"""The function to approximate, from a formula, a Python callable or a CSV file of samples."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import LinearNDInterpolator, NearestNDInterpolator

from nandnet.learning.formula import VARIABLES, parse_formula
from nandnet.support.arrays import Reals
from nandnet.support.csv_reader import open_sheet, read_reals
from nandnet.support.errors import Location, NandnetError, counted, summarise
from nandnet.support.files import PathLike

Function = str | PathLike | Callable[..., Any]
Ranges = tuple[tuple[float, float], ...]
"""The ends of x, and perhaps of y."""

LARGEST = 1e100
"""The greatest magnitude of a variable and of a value, and the inverse of the narrowest range."""
NARROWEST = 1e-9
"""The least width of a range, as a share of the magnitude of its ends."""

_MUST_BE_CONTINUOUS = "the function must be continuous"
MAX_SAMPLES = 200_000


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    function: Callable[..., Reals]
    """Of an array for each variable."""
    ranges: Ranges
    corners: Reals
    """Points where the function is known to bend, with a row for each variable."""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, (low, high) in zip(VARIABLES, self.ranges, strict=False):
            said = f"the range of {name} is from {low:.15g} to {high:.15g}"
            if not (abs(low) <= LARGEST and abs(high) <= LARGEST):
                raise NandnetError(f"{said}, and must lie within ±{LARGEST:g}")
            if low >= high:
                raise NandnetError(f"{said}, which is empty", hint="give its lower end first")
            if high - low < max(NARROWEST * max(-low, high), 1 / LARGEST):
                raise NandnetError(
                    f"{said}, which is too narrow for floating point", hint=f"shift or scale {name}"
                )

    @property
    def low(self) -> float:
        """This and the next two are of x."""
        return self.ranges[0][0]

    @property
    def high(self) -> float:
        return self.ranges[0][1]

    @property
    def ends(self) -> Reals:
        return np.array(self.ranges[0])

    def __call__(self, *point: Reals) -> Reals:
        """The function's values, which must be numbers."""
        values = self.function(*map(np.ravel, point)).reshape(point[0].shape)
        if (faulty := ~(np.abs(values) <= LARGEST)).any():
            first = np.where(faulty, point[0], np.inf).argmin()
            value, place = values.flat[first], place_in_words(each.flat[first] for each in point)
            if np.isfinite(value):
                raise NandnetError(f"{self.name} is {value:g} {place}; the limit is ±{LARGEST:g}")
            fault = "is not a number (NaN)" if np.isnan(value) else "is infinite"
            raise self.discontinuity(f"{fault} {place}")
        return values

    def discontinuity(self, fault: str) -> NandnetError:
        return NandnetError(
            f"{self.name} {fault}", hint=f"{_MUST_BE_CONTINUOUS}: choose a range without this place"
        )


def place_in_words(point: Iterable[float], digits: int = 10) -> str:
    pairs = zip(VARIABLES, point, strict=False)
    return "at " + ", ".join(f"{name} = {value + 0:.{digits}g}" for name, value in pairs)


def make_target(function: Function, ranges: Ranges, error: float | None) -> Target:
    if not callable(function) and is_file_name(function):
        return _from_samples(Path(function), ranges, error)
    if isinstance(function, str):
        formula = parse_formula(function)
        name, values = function.strip(), formula.__call__
        if len(ranges) < 2 and formula.reads("y"):
            raise NandnetError(
                "a function of x and y needs a range for each",
                hint="give them like --range 0 1 --range -1 1",
            )
    elif callable(function):
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "the function")
        values = partial(_call, function)
    else:
        raise NandnetError(
            f"cannot approximate a value of type {type(function).__name__}",
            hint="give a formula, a CSV file or a callable",
        )
    if not ranges:
        raise NandnetError("the range of x is missing", hint="give it like --range 0 1")
    return Target(name, values, ranges, np.zeros((len(ranges), 0)))


def is_file_name(function: object) -> bool:
    if isinstance(function, str):
        return bool(re.search(r"\.[a-zA-Z]{3,4}$", function))
    return hasattr(function, "__fspath__")


def _call(function: Callable[..., Any], *variables: Reals) -> Reals:
    """One point at a time, which suits `math.sin`, `np.sin` and a function with an `if` alike."""

    def value(*point: float) -> float:
        try:
            y = np.asarray(function(*point))
        except (ZeroDivisionError, OverflowError):
            return math.inf
        except ValueError:  # as `math.sqrt(-1)` raises
            return math.nan
        try:
            return math.nan if y.dtype.kind == "c" else float(y.item())
        except (TypeError, ValueError):
            raise NandnetError(
                f"the function gave {y.tolist()!r:.40} {place_in_words(point)}, not one number"
            ) from None

    with np.errstate(all="ignore"):
        return np.fromiter(map(value, *(each.tolist() for each in variables)), np.float64)


def _from_samples(path: Path, ranges: Ranges, error: float | None) -> Target:
    """Samples that disagree at one point are noise, unless the error asked for is finer."""
    (places, means, gaps), where = _read_samples(path), Location(str(path))
    covered = tuple((float(each.min()), float(each.max())) for each in places.T)
    ranges, inside = ranges or covered, np.ones(len(places), dtype=np.bool_)
    if len(ranges) != len(covered):
        hint = "a function of two variables has the columns x, y and z"
        raise NandnetError(f"these samples take {counted(len(covered), 'range')}", where, hint)
    for name, values, (low, high) in zip(VARIABLES, places.T, ranges, strict=False):
        if low < values.min() or high > values.max():
            span = f"from {values.min():.15g} to {values.max():.15g}"
            raise NandnetError(f"the samples only cover {name} {span}", where)
        inside &= (low <= values) & (values <= high)
    gaps *= inside
    widest = f"{gaps.max():.3g} {place_in_words(places[gaps.argmax()])}"
    if error is not None and gaps.max() > error:
        raise NandnetError(
            f"the samples jump by {widest}",
            where,
            f"{_MUST_BE_CONTINUOUS}: keep one sample for each point, or allow a larger error",
        )
    pieces, join = (
        ("straight lines", _lines) if len(ranges) == 1 else ("flat triangles", _triangles)
    )
    notes = [f"the error is measured against {pieces} between the samples"]
    if gaps.any():
        notes.append(f"samples at the same point were averaged; they differ by up to {widest}")
    return Target(path.name, join(places, means), ranges, places[inside].T, tuple(notes))


def _read_samples(path: Path) -> tuple[Reals, Reals, Reals]:
    """The distinct points, a row each, and the mean and the spread of the samples at each."""
    rows = read_reals(path, _columns(path))
    rows = rows[np.lexsort(rows.T[::-1])]
    places, firsts, counts = np.unique(rows[:, :-1], return_index=True, return_counts=True, axis=0)
    for name, count in zip(VARIABLES, (len(set(each)) for each in places.T), strict=False):
        if count < 2 or len(places) > MAX_SAMPLES:
            raise NandnetError(
                f"this file has samples at {counted(count, 'value')} of {name},"
                f" and may have them at 2 to {MAX_SAMPLES:,} points",
                Location(str(path)),
            )
    values, lasts = rows[:, -1], firsts + counts - 1
    return places, np.add.reduceat(values, firsts) / counts, values[lasts] - values[firsts]


def _lines(places: Reals, values: Reals) -> Callable[..., Any]:
    return partial(np.interp, xp=places[:, 0], fp=values)


def _triangles(places: Reals, values: Reals) -> Callable[..., Reals]:
    """Each corner of the range gets its nearest sample's value, so that triangles cover it all."""
    corners = np.array([*product(*zip(places.min(axis=0), places.max(axis=0), strict=True))])
    nearest = NearestNDInterpolator(places, values, rescale=True)(corners)
    places, values = np.vstack([places, corners]), np.append(values, nearest)
    return LinearNDInterpolator(places, values, rescale=True)


def _columns(path: Path) -> list[str]:
    """`x`, `y` and perhaps `z`, or none to stand for both columns of a file that has only two."""
    with open_sheet(path, ("x", "y", "z")) as sheet:
        names = [name for name in sheet.names if name]
        found = [name for name in "xyz" if sheet.find(name) is not None]
        if found[:2] == ["x", "y"]:
            return found
        if len(names) != 2:
            raise NandnetError(
                f"samples need two columns, and these are {summarise(names)}",
                sheet.at(sheet.header),
                "call the two that you want x and y, or for a surface three x, y and z",
            )
        backwards = names[0].lower() == "y" or names[1].lower() == "x"
        return names[::-1] if backwards else []
