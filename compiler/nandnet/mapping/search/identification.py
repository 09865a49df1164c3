"""From a truth table to one neuron, or to a sum of a few.

In the results, a table's variable k is the signal k + 1.
"""

from collections.abc import Iterator
from functools import lru_cache

from nandnet.logic.functions.separation import least_weights
from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.truth_tables import (
    Table,
    cofactors,
    everywhere,
    symmetries,
    variables,
)
from nandnet.mapping.search.inequalities import Inequality, TwoLayers, copy_of, gather

_MOST_TERMS = 4
_CACHED = 1 << 17


@lru_cache(maxsize=_CACHED)
def as_neuron(table: Table, count: int) -> Inequality | None:
    """The function as one neuron with the least weights, if it is a threshold function."""
    if not (found := least_weights(PartialFunction(table, table ^ everywhere(count)), count)):
        return None
    return gather(zip(found[0], range(2, 2 * count + 2, 2), strict=True), 1 - found[1])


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
