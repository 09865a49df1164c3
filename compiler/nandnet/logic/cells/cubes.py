"""Questions about a table's cubes, which are rows of 0, 1 and DONT_CARE."""

import math

import numpy as np

from nandnet.logic.cells.tables import DONT_CARE
from nandnet.support.arrays import Bits, Indices


def distinct_cubes(cubes: Bits) -> tuple[Indices, Indices]:
    """The distinct cubes in sorted order, and for every cube the first that equals it."""
    packed = np.ascontiguousarray(np.packbits(np.hstack([cubes == 1, cubes == 0]), axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, firsts[inverse]


def volume(cubes: Bits) -> float:
    """The share of all rows that the distinct cubes hold. Where they overlap, each counts."""
    fixed = (cubes[distinct_cubes(cubes)[0]] != DONT_CARE).sum(axis=1)
    return math.fsum(0.5**fixed)


def cover_every_row(cubes: Bits) -> bool:
    if volume(cubes) < 1:
        return False
    return not (cubes == DONT_CARE).any() or uncovered_row(cubes) is None


def uncovered_row(cubes: Bits) -> Bits | None:
    """A row that no cube holds. Each cube is a clause: some input must differ from it."""
    from pysat.solvers import Glucose4

    literals = np.arange(1, cubes.shape[1] + 1) * np.array([1, -1, 0])[cubes]
    with Glucose4(bootstrap_with=[[*filter(None, cube)] for cube in literals.tolist()]) as solver:
        if not solver.solve():
            return None
        return np.isin(np.arange(1, cubes.shape[1] + 1), solver.get_model()).view(np.uint8)


def first_clash(cubes: Bits, values: Bits) -> tuple[int, int] | None:
    """Two cubes that share a row and have different values, the earlier first."""
    _, firsts = distinct_cubes(cubes)
    if (differs := (values != values[firsts]).any(axis=1)).any():
        return int(firsts[differs.argmax()]), int(differs.argmax())
    ones, zeros = (np.packbits(cubes == bit, axis=1).T.copy() for bit in (1, 0))
    for cube in np.flatnonzero((cubes == DONT_CARE).any(axis=1)).tolist():
        apart = (ones & zeros[:, cube, None] | zeros & ones[:, cube, None]).any(axis=0)
        meeting = np.flatnonzero(~apart)
        if len(others := meeting[(values[meeting] != values[cube]).any(axis=1)]):
            return min(cube, int(others[0])), max(cube, int(others[0]))
    return None
