"""Truth tables of small functions.

A table is an int whose bit r is the function's value in row r, where variable k is bit k of r.
"""

from functools import cache

import numpy as np

from nandnet.support.arrays import Indices, Mask
from nandnet.support.packing import bits_of_int

Table = int


def everywhere(count: int) -> Table:
    """The function of `count` variables that is always true."""
    return (1 << (1 << count)) - 1


@cache
def variables(count: int) -> tuple[Table, ...]:
    """The table of each of `count` variables."""
    if not count:
        return ()
    half = 1 << count - 1
    return (*(table | table << half for table in variables(count - 1)), (1 << half) - 1 << half)


def cofactors(table: Table, count: int, variable: int) -> tuple[Table, Table]:
    """The function with a variable set to 0, and to 1."""
    high = table & variables(count)[variable]
    low = table ^ high
    return low | low << (1 << variable), high | high >> (1 << variable)


def rows_of(table: Table, count: int) -> Mask:
    """The function's value in each row. `packing.int_of_bits` is the way back."""
    return bits_of_int(table, 1 << count).view(np.bool_)


def every_row(count: int) -> Indices:
    """(rows, variables): the value of each variable in each row."""
    return np.arange(1 << count)[:, None] >> np.arange(count) & 1
