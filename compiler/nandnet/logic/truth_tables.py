"""Truth tables of small functions.

A table is an int whose bit r is the function's value in row r, where variable k is bit k of r.
"""

from functools import cache, lru_cache

import numpy as np

from nandnet.support.arrays import Indices, Mask
from nandnet.support.packing import bits_of_int, int_of_bits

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


def split(table: Table, count: int) -> tuple[Table, Table]:
    """The cofactors of the last variable, as tables over the others."""
    return table & everywhere(count - 1), table >> (1 << count - 1)


@lru_cache(maxsize=1 << 16)
def without_unused(table: Table, count: int) -> tuple[Table, tuple[int, ...]]:
    """The table over only the variables that matter, and those variables."""
    used = tuple(k for k in range(count) if len(set(cofactors(table, count, k))) == 2)
    if len(used) < count:
        index = tuple(slice(None) if k in used else 0 for k in reversed(range(count)))
        table = int_of_bits(rows_of(table, count).reshape((2,) * count)[index].ravel())
    return table, used


@lru_cache(maxsize=1 << 17)
def expanded(table: Table, places: tuple[int, ...], count: int) -> Table:
    """The table over `count` variables, with its own at `places`."""
    return sum([rows for row, rows in enumerate(_minterms(places, count)) if table >> row & 1])


@cache
def _minterms(places: tuple[int, ...], count: int) -> list[Table]:
    """Each minterm of the variables at `places`, as a table over all variables."""
    own = every_row(count)[:, list(places)] @ (1 << np.arange(len(places)))
    return [int_of_bits(own == row) for row in range(1 << len(places))]


def symmetries(table: Table, count: int) -> list[list[int]]:
    """Each way to negate variables, 1 for a NOT, so that only the number of true ones matters."""
    low, high = cofactors(table, count, 0)
    found = [[0]]
    for variable in range(1, count):
        neither, other = cofactors(low, count, variable)
        first, both = cofactors(high, count, variable)
        signs = [sign for sign, same in enumerate([first == other, neither == both]) if same]
        # Parity allows every sign. Past three variables, no sign is likelier to be shared.
        found = [[*chosen, sign] for chosen in found for sign in signs[: 2 if count <= 3 else 1]]
    return found


def rows_of(table: Table, count: int) -> Mask:
    """The function's value in each row. `packing.int_of_bits` is the way back."""
    return bits_of_int(table, 1 << count).view(np.bool_)


def every_row(count: int) -> Indices:
    """(rows, variables): the value of each variable in each row."""
    return np.arange(1 << count)[:, None] >> np.arange(count) & 1
