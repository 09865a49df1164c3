"""A function given by a CSV file of samples, in any order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.interpolate import LinearNDInterpolator, NearestNDInterpolator

from nandnet.support.arrays import Reals
from nandnet.support.csv_reader import open_sheet, read_reals
from nandnet.support.errors import Location, NandnetError, counted, summarise

MAX_SAMPLES = 200_000


@dataclass(frozen=True, eq=False)
class Samples:
    """Samples at one point count as their mean."""

    points: Reals
    """A row for each variable."""
    gaps: Reals
    """How far apart the samples at each point are."""
    joined: Callable[..., Reals]
    """Straight lines from each sample to the next, or flat triangles between them."""


def read_samples(path: Path) -> Samples:
    rows = read_reals(path, _columns(path))[1]
    rows = rows[np.lexsort(rows.T[::-1])]
    places, firsts, counts = np.unique(rows[:, :-1], return_index=True, return_counts=True, axis=0)
    for name, count in zip("xy", (len(set(each)) for each in places.T), strict=False):
        if count < 2 or len(places) > MAX_SAMPLES:
            raise NandnetError(
                f"this file has samples at {counted(count, 'value')} of {name},"
                f" and may have them at 2 to {MAX_SAMPLES:,} points",
                Location(str(path)),
            )
    values, lasts = rows[:, -1], firsts + counts - 1
    means, gaps = np.add.reduceat(values, firsts) / counts, values[lasts] - values[firsts]
    if places.shape[1] == 1:
        return Samples(places.T, gaps, partial(_lines, places[:, 0], means))
    return Samples(places.T, gaps, _triangles(places, means))


def _lines(places: Reals, values: Reals, x: Reals) -> Reals:
    return np.asarray(np.interp(x, places, values))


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
