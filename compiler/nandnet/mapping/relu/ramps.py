"""Logic as ReLU neurons. With x for the number of true inputs, of n:

    AND     relu(x - n + 1)
    OR      1 - relu(1 - x)
    x ≥ t   relu(x - t + 1) - relu(x - t)

A neuron that may cut its sum off at 0 is a *ramp*. Comparisons of one count share their ramps, so a
function of a count takes one for each corner. A neuron whose sum is always a bit is *linear*: it is
written down like any other, and `folding` removes it where its readers can do its adding.

As in the threshold mapper, unit k has the literals 2k + 2 and 2k + 3, and a NOT costs nothing.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from nandnet.ir import FALSE, RELU, TRUE, Interface, Neurons, matrix_of
from nandnet.logic.graphs.aig import Literal
from nandnet.mapping.search.inequalities import Inequality, gather

Terms = Iterable[tuple[int, Literal]]


class Fold(Enum):
    """When the readers of a neuron add up its terms themselves."""

    NEVER = auto()
    AS_RELAY = auto()
    """Only if it has one term: the layout makes such relays again."""
    IF_LATE = auto()
    """Where waiting for it would put the reader in a later layer."""
    ALWAYS = auto()


class Row(NamedTuple):
    weights: dict[int, int]
    """By unit."""
    bias: int
    highest: int = 1
    fold: Fold = Fold.NEVER


class Ramps:
    """Collects neurons. All operands and results are literals of units that hold bits."""

    def __init__(self, source_count: int) -> None:
        self.source_count = source_count
        self.rows: list[Row] = []
        self._made: dict[Inequality, Literal] = {}

    def compare(self, terms: Terms, threshold: int, fold: Fold) -> Literal:
        """Whether Σ weight · literal reaches the threshold."""
        inequality = gather(terms, threshold)
        literals, weights, threshold = inequality
        if threshold == sum(weights) > 0:
            return self._ramp(inequality)
        if not 1 < threshold < sum(weights):
            return self.roughly(inequality)
        negate = literals[0] & 1  # A count and its opposite then share their ramps.
        lower = inequality.negated_if(negate)
        upper = lower._replace(threshold=lower.threshold + 1)
        return self.linear([(1, self._ramp(lower)), (-1, self._ramp(upper))], 0, fold) ^ negate

    def roughly(self, inequality: Inequality) -> Literal:
        """One ramp for a comparison. The literal is 1 if it holds, and 0 *or less* if not.

        That is as good as a bit to an AND, and its NOT is to an OR.
        """
        if not 0 < inequality.threshold <= sum(inequality.weights):
            return TRUE if inequality.threshold <= 0 else FALSE
        return self._ramp(~inequality) ^ 1

    def all(self, literals: Sequence[Literal]) -> Literal:
        return self.compare([(1, each) for each in literals], len(literals), Fold.ALWAYS)

    def linear(self, terms: Terms, constant: int, fold: Fold) -> Literal:
        """Σ weight · literal + constant, which must be a bit."""
        return self._add(gather(terms, 1 - constant), 1, fold)

    def _ramp(self, inequality: Inequality) -> Literal:
        """How far the sum is past the last value that fails."""
        if inequality not in self._made:
            highest = sum(inequality.weights) - inequality.threshold + 1
            self._made[inequality] = self._add(inequality, highest, Fold.NEVER)
        return self._made[inequality]

    def _add(self, inequality: Inequality, highest: int, fold: Fold) -> Literal:
        terms = inequality.terms()
        weights = {unit_of(x): -weight if x & 1 else weight for weight, x in terms}
        bias = 1 - inequality.threshold + sum(weight for weight, x in terms if x & 1)
        self.rows.append(Row(weights, bias, highest, fold))
        return literal_of(self.source_count + len(self.rows) - 1)


def literal_of(unit: int) -> Literal:
    return 2 * unit + 2


def unit_of(literal: Literal) -> int:
    return (literal >> 1) - 1


def as_neurons(interface: Interface, rows: Sequence[Row], output_units: Sequence[int]) -> Neurons:
    return Neurons(
        interface,
        matrix_of((row.weights.items() for row in rows), interface.source_count + len(rows)),
        np.array([row.bias for row in rows], dtype=np.float64),
        np.array(output_units, dtype=np.int64),
        activation=RELU,
    )
