"""Questions about a table's cubes, which are rows of 0, 1 and DONT_CARE."""

import math

import numpy as np
from numpy.typing import NDArray

from nandnet.logic.budget import Budget
from nandnet.logic.cells.tables import DONT_CARE, UNSAID
from nandnet.support.arrays import Bits, Indices

_CONFLICTS, _CONFLICTS_PER_CUBE, _SLICE = 100_000, 4, 2_000
"""Cubes that do not overlap cost the solver about a conflict each."""


def distinct_cubes(cubes: Bits) -> tuple[Indices, Indices]:
    """The distinct cubes in sorted order, and for every cube the first that equals it."""
    never_empty = np.hstack([cubes == 1, cubes == 0, np.zeros((len(cubes), 1), dtype=bool)])
    packed = np.ascontiguousarray(np.packbits(never_empty, axis=1))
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
    """A row that no cube holds. Each cube is a clause: some input must differ from it.

    Raises `Exhausted` if that is too hard to tell.
    """
    from pysat.solvers import Glucose4

    literals = np.arange(1, cubes.shape[1] + 1) * np.array([1, -1, 0])[cubes]
    with Glucose4(bootstrap_with=[[*filter(None, cube)] for cube in literals.tolist()]) as solver:
        budget, found = Budget(steps=_CONFLICTS + _CONFLICTS_PER_CUBE * len(cubes)), None
        while found is None:
            budget.spend(_SLICE)
            solver.conf_budget(_SLICE)
            # This leaves Ctrl-C to Python, at the end of the slice.
            found = solver.solve_limited(expect_interrupt=True)
        if not found:
            return None
        return np.isin(np.arange(1, cubes.shape[1] + 1), solver.get_model()).view(np.uint8)


def first_clash(cubes: Bits, values: Bits) -> tuple[int, int, int] | None:
    """Two cubes that share a row, the earlier first, and an output on which they disagree."""
    _, firsts = distinct_cubes(cubes)
    repeats, least = np.flatnonzero(firsts != np.arange(len(cubes))), values.copy()
    np.minimum.at(least, firsts[repeats], values[repeats])
    unlike_a_repeat = np.flatnonzero(_disagree(values, least[firsts]).any(axis=1))[:1]
    ones, zeros = (np.packbits(cubes == bit, axis=1).T.copy() for bit in (1, 0))
    for cube in [*unlike_a_repeat, *np.flatnonzero((cubes == DONT_CARE).any(axis=1))]:
        apart = (ones & zeros[:, cube, None] | zeros & ones[:, cube, None]).any(axis=0)
        meeting = np.flatnonzero(~apart)
        for other, output in np.argwhere(_disagree(values[meeting], values[cube])):
            first, second = sorted([int(cube), int(meeting[other])])
            return first, second, int(output)
    return None


def _disagree(a: Bits, b: Bits) -> NDArray[np.bool_]:
    return np.asarray((a != b) & (a != UNSAID) & (b != UNSAID))
