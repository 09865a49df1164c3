"""From a truth table to one neuron, or to a sum of a few.

In the results, a table's variable k is the signal k + 1.

No other function shares a threshold function's Chow parameters: the number of its true rows, and
of those in which each variable is true. So small functions are looked up by those numbers, and
only large ones need an integer programme.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.truth_tables import (
    Table,
    cofactors,
    every_row,
    everywhere,
    rows_of,
    symmetries,
    variables,
)
from nandnet.mapping.threshold.inequalities import NEVER, Inequality, TwoLayers, copy_of, gather
from nandnet.support.arrays import Indices

_HEAVIEST = (0, 1, 1, 2, 3, 5, 9)
"""The largest weight that a threshold function of so many variables needs."""
_MOST_TERMS = 4
_CACHED = 1 << 17


@lru_cache(maxsize=_CACHED)
def as_neuron(table: Table, count: int) -> Inequality | None:
    """The function as one neuron with the least weights, if it is a threshold function."""
    if table in (0, everywhere(count)):
        return NEVER.negated_if(table)
    influences = []
    for variable in range(count):
        low, high = cofactors(table, count, variable)
        if low & ~high and high & ~low:
            return None
        if influence := (high.bit_count() - low.bit_count()) // 2:
            influences.append((abs(influence), 2 * variable + 2 + (influence < 0)))
    strengths, literals = zip(*sorted(influences), strict=True)
    if len(literals) < len(_HEAVIEST):
        unused = count - len(literals)
        chow = tuple(number >> unused for number in (table.bit_count(), *strengths))
        found = _by_chow_parameters(len(literals)).get(chow)
    else:
        found = _solve(table, count, literals)
    return gather(zip(found[:-1], literals, strict=True), found[-1]) if found else None


def least_weights(function: PartialFunction, count: int) -> tuple[list[int], int] | None:
    """One neuron's weights and bias, where there may be don't-cares. It fires above 0."""
    on, off = function
    if not (on and off):
        return [0] * count, int(not off)
    if on | off == everywhere(count):
        neuron = as_neuron(on, count)
    else:
        neuron = _with_dont_cares(function, count)
    if neuron is None:
        return None
    weights, bias = [0] * count, 1 - neuron.threshold
    for weight, literal in neuron.terms():
        weights[(literal >> 1) - 1] = -weight if literal & 1 else weight
        bias += weight * (literal & 1)
    return weights, bias


def _with_dont_cares(function: PartialFunction, count: int) -> Inequality | None:
    """Neither the signs nor the order of the weights is known, so both literals get a weight."""
    halves = (function.cofactors(count, variable) for variable in range(count))
    if any(low.on & high.off and high.on & low.off for low, high in halves):
        return None
    literals = every_row(count).repeat(2, axis=1) ^ [0, 1] * count
    true_rows, false_rows = (literals[rows_of(rows, count)] for rows in function)
    found = _separate(true_rows, false_rows, ascending=False)
    return (
        gather(zip(found[:-1], range(2, 2 * count + 2), strict=True), found[-1]) if found else None
    )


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
    _, last = np.unique(chow.astype(np.int64)[::-1] @ 128 ** np.arange(count + 1), True)
    neurons = np.column_stack([weights[choice], threshold + 1])[::-1][last].tolist()
    keys = chow[::-1][last].astype(np.int64).tolist()
    return dict(zip(map(tuple, keys), map(tuple, neurons), strict=True))


def _solve(table: Table, count: int, literals: tuple[int, ...]) -> tuple[int, ...] | None:
    """Weights and threshold for a unate function, whose literals come weakest first."""
    bits = every_row(len(literals))
    places, negated = np.divmod(np.array(literals) - 2, 2)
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


@lru_cache(maxsize=_CACHED)
def as_sums(table: Table, count: int) -> tuple[TwoLayers, ...]:
    """Some short sums of neurons for a small function that is no neuron itself."""
    sums = [each for signs in symmetries(table, count) for each in _counts(table, signs)]
    if sums:
        return tuple(sums)
    for negate in (0, 1):
        if cases := _cases(table ^ negate * everywhere(count), count, _MOST_TERMS):
            sums.append(TwoLayers(tuple((1 - 2 * negate, case) for case in cases), 1 - negate))
    return tuple(sums)


def by_counting(table: Table, signs: list[int]) -> TwoLayers:
    """A symmetric function, with a neuron for each count at which its value changes."""
    literals = [2 * k + 2 + sign for k, sign in enumerate(signs)]
    none_true = sum(sign << k for k, sign in enumerate(signs))
    values = [table >> (none_true ^ (1 << k) - 1) & 1 for k in range(len(literals) + 1)]
    steps = [(values[k] - values[k - 1], k) for k in range(1, len(values))]
    ones = (1,) * len(literals)
    terms = tuple((step, Inequality(tuple(literals), ones, k)) for step, k in steps if step)
    return TwoLayers(terms, 1 - values[0])


def _counts(table: Table, signs: list[int]) -> Iterator[TwoLayers]:
    """Counting, and for parity also the inputs less twice the carries."""
    yield (counted := by_counting(table, signs))
    terms, threshold, _ = counted
    if len(terms) == len(signs):
        sign, literals = terms[0][0], terms[0][1].literals
        inputs = [(sign, copy_of(literal)) for literal in literals]
        yield TwoLayers((*inputs, *((-2 * sign, carry) for _, carry in terms[1::2])), threshold)
        if len(terms) == 2:
            inputs = [(-sign, copy_of(literal)) for literal in literals]
            yield TwoLayers((*inputs, (2 * sign, terms[0][1])), threshold)


@lru_cache(maxsize=_CACHED)
def _cases(table: Table, count: int, most: int) -> tuple[Inequality, ...] | None:
    """The fewest neurons that are the branches of a decision tree, so that at most one fires."""
    if neuron := as_neuron(table, count):
        return (neuron,) if table else ()
    best = None
    for variable in range(count):
        low, high = cofactors(table, count, variable)
        if most < 2 or (low & ~high == 0 or high & ~low == 0):
            continue
        true = variables(count)[variable]
        first = _cases(table & true, count, most - 1)
        second = first and _cases(table & ~true, count, most - len(first))
        if first and second:
            best = first + second
            most = len(best) - 1
    return best
