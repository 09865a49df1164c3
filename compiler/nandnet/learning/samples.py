"""A function given by a CSV file of samples, in any order."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nandnet.ir import summarise
from nandnet.support.arrays import Reals
from nandnet.support.csv_reader import open_sheet, read_reals
from nandnet.support.errors import Location, NandnetError, counted

MAX_SAMPLES = 200_000


@dataclass(frozen=True, eq=False)
class Samples:
    """Straight lines from each sample to the next. Samples at one x count as their mean."""

    x: Reals
    y: Reals
    gaps: Reals
    """How far apart the samples at each x are."""

    def __call__(self, x: Reals) -> Reals:
        return np.interp(x, self.x, self.y)


def read_samples(path: Path) -> Samples:
    rows = read_reals(path, _columns(path))[1]
    x, y = rows[np.lexsort(rows.T[::-1])].T
    places, firsts, counts = np.unique(x, return_index=True, return_counts=True)
    if not 2 <= len(places) <= MAX_SAMPLES:
        raise NandnetError(
            f"this file has samples at {counted(len(places), 'value')} of x,"
            f" and may have 2 to {MAX_SAMPLES:,}",
            Location(str(path)),
        )
    return Samples(places, np.add.reduceat(y, firsts) / counts, y[firsts + counts - 1] - y[firsts])


def _columns(path: Path) -> list[str]:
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
