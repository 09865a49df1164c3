"""The least whole weights with which one neuron computes a function, if any does.

No other function shares a threshold function's Chow parameters: the number of its true rows, and
of those in which each variable is true. So small functions are looked up by those numbers, and
only large ones, and those with don't-cares, need an integer programme.
"""

from collections.abc import Iterable
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.truth_tables import Table, cofactors, every_row, everywhere, rows_of
from nandnet.support.arrays import Indices

_HEAVIEST = (0, 1, 1, 2, 3, 5, 9)
"""The largest weight that a threshold function of so many variables needs."""


def least_weights(function: PartialFunction, count: int) -> tuple[list[int], int] | None:
    """The weight of each variable, and the bias. The neuron fires above 0."""
    on, off = function
    if not (on and off):
        return [0] * count, int(not off)
    is_complete = on | off == everywhere(count)
    found = _complete(on, count) if is_complete else _with_dont_cares(function, count)
    if found is None:
        return None
    literals, (*sizes, threshold) = found
    weights, bias = [0] * count, 1 - threshold
    for size, literal in zip(sizes, literals, strict=True):
        weights[literal >> 1] += -size if literal & 1 else size
        bias += size * (literal & 1)
    return weights, bias


_Found = tuple[Iterable[int], tuple[int, ...]]
"""Literals, where variable k is 2k. Then their weights, which are positive, and a threshold."""


def _complete(table: Table, count: int) -> _Found | None:
    influences = []
    for variable in range(count):
        low, high = cofactors(table, count, variable)
        if low & ~high and high & ~low:
            return None
        if influence := (high.bit_count() - low.bit_count()) // 2:
            influences.append((abs(influence), 2 * variable + (influence < 0)))
    strengths, literals = zip(*sorted(influences), strict=True)
    if len(literals) < len(_HEAVIEST):
        unused = count - len(literals)
        chow = tuple(number >> unused for number in (table.bit_count(), *strengths))
        found = _by_chow_parameters(len(literals)).get(chow)
    else:
        found = _solve(table, count, literals)
    return (literals, found) if found else None


def _with_dont_cares(function: PartialFunction, count: int) -> _Found | None:
    """Neither the signs nor the order of the weights is known, so both literals get a weight."""
    halves = (function.cofactors(count, variable) for variable in range(count))
    if any(low.on & high.off and high.on & low.off for low, high in halves):
        return None
    literals = every_row(count).repeat(2, axis=1) ^ [0, 1] * count
    true_rows, false_rows = (literals[rows_of(rows, count)] for rows in function)
    found = _separate(true_rows, false_rows, ascending=False)
    return (range(2 * count), found) if found else None


@cache
def _by_chow_parameters(count: int) -> dict[tuple[int, ...], tuple[int, ...]]:
    """The weights, ascending, and then the threshold of every positive threshold function."""
    choices = combinations_with_replacement(range(1, _HEAVIEST[count] + 1), count)
    weights = np.array(sorted(choices, key=sum, reverse=True))  # the least are entered last
    bits = every_row(count)
    sums = weights @ bits.T
    choice, threshold = np.nonzero(np.arange(sums.max()) < sums[:, -1:])
    fires = (sums[choice] > threshold[:, None]).astype(np.float32)
    chow = fires @ np.column_stack([np.ones(len(bits)), 2 * bits - 1]).astype(np.float32)
    _, last = np.unique(
        chow.astype(np.int64)[::-1] @ 128 ** np.arange(count + 1), return_index=True
    )
    neurons = np.column_stack([weights[choice], threshold + 1])[::-1][last].tolist()
    keys = chow[::-1][last].astype(np.int64).tolist()
    return dict(zip(map(tuple, keys), map(tuple, neurons), strict=True))


def _solve(table: Table, count: int, literals: tuple[int, ...]) -> tuple[int, ...] | None:
    """Weights and threshold for a unate function, whose literals come weakest first."""
    bits = every_row(len(literals))
    places, negated = np.divmod(np.array(literals), 2)
    fires = rows_of(table, count)[(bits ^ negated) @ (1 << places)]
    least_true, greatest_false = fires.copy(), ~fires
    rows = np.arange(len(bits))
    for place in range(len(literals)):
        # A row gains by a move of a 1 from the place before, or at place 0, by a new 1.
        moved = 3 << place >> 1
        weaker = rows[rows & moved == moved ^ 1 << place]
        if (fires[weaker] & ~fires[weaker ^ moved]).any():
            return None
        least_true[weaker ^ moved] &= ~fires[weaker]
        greatest_false[weaker] &= fires[weaker ^ moved]
    return _separate(bits[least_true], bits[greatest_false])


def _separate(
    true_rows: Indices, false_rows: Indices, *, ascending: bool = True
) -> tuple[int, ...] | None:
    """The least weights, and the threshold, that tell the rows apart."""
    count = true_rows.shape[1]
    if (fewest := int(true_rows.sum(axis=1).min())) > false_rows.sum(axis=1).max():
        return (*[1] * count, fewest)
    from scipy.optimize import LinearConstraint, milp

    constraints = [
        LinearConstraint(np.insert(true_rows, count, -1, axis=1), lb=0),
        LinearConstraint(np.insert(false_rows, count, -1, axis=1), ub=-1),
    ]
    if ascending:
        constraints.append(LinearConstraint(np.diff(np.eye(count, count + 1), axis=0), lb=0))
    costs = np.array([1] * count + [ascending])
    found = milp(costs, constraints=constraints, integrality=[1], options={"node_limit": 200}).x
    if found is None:
        return None
    *weights, threshold = np.rint(found).astype(np.int64).tolist()
    exact = (true_rows @ weights).min() >= threshold > (false_rows @ weights).max()
    return (*weights, threshold) if exact else None
