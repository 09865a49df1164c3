"""What one neuron computes, and the algebra that merges a neuron into its reader.

A signal is a numbered Boolean function, and has two literals, as a node of an AIG has. Weights are
positive and signs live in the literals, so a NOT costs nothing.

An inequality is *tight* if its sum is always the threshold or one less. Then the step does
nothing, and a reader can add up the terms itself: a XOR b is (a OR b) - (a AND b), with no neuron
or layer of its own. A tight inequality used in that way is called a *sum*.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from nandnet.logic.cells.counting import MAX_MAGNITUDE
from nandnet.logic.graphs.aig import Literal

_MAX_WRITTEN = MAX_MAGNITUDE // 8  # leaves room for operands that turn out to be sums
_MAX_OUTER = 1 << 10


class Inequality(NamedTuple):
    """Whether the weights of the true literals reach the threshold. Literals are in order."""

    literals: tuple[Literal, ...]
    weights: tuple[int, ...]
    threshold: int

    def __invert__(self) -> "Inequality":
        literals = tuple([literal ^ 1 for literal in self.literals])
        return Inequality(literals, self.weights, sum(self.weights) - self.threshold + 1)

    def negated_if(self, negate: int) -> "Inequality":
        return ~self if negate else self

    def terms(self, scale: int = 1) -> list[tuple[int, Literal]]:
        return [(scale * w, x) for w, x in zip(self.weights, self.literals, strict=True)]

    def over(self, signals: Sequence[int]) -> "Inequality":
        """The same, with signal k + 1 renamed `signals[k]`. The signals are in order."""
        literals = tuple([2 * signals[(x >> 1) - 1] + (x & 1) for x in self.literals])
        return Inequality(literals, self.weights, self.threshold)


NEVER = Inequality((), (), 1)


class TwoLayers(NamedTuple):
    """An inequality over neurons, as (signed weight, neuron) pairs."""

    terms: tuple[tuple[int, Inequality], ...]
    threshold: int
    is_tight: bool = True

    def over(self, signals: Sequence[int]) -> "TwoLayers":
        return self._replace(terms=tuple((w, term.over(signals)) for w, term in self.terms))


@dataclass(frozen=True)
class Limits:
    """Bounds on one neuron, before its weights are doubled."""

    fan_in: int = MAX_MAGNITUDE
    weight: int = MAX_MAGNITUDE
    total: int = MAX_MAGNITUDE
    """Of the weights' sizes."""

    def allow(self, neuron: Inequality, growth: int = 1) -> bool:
        """Whether it fits, with room for weights `growth` times as large and a few more inputs."""
        return (
            len(neuron.weights) + growth.bit_length() - 1 <= self.fan_in
            and max(neuron.weights, default=0) * growth <= self.weight
            and sum(neuron.weights) * growth <= min(self.total, _MAX_WRITTEN)
        )


def copy_of(literal: Literal) -> Inequality:
    return gather([(1, literal)], 1)


def gather(terms: Iterable[tuple[int, Literal]], threshold: int) -> Inequality:
    """The inequality of any (weight, literal) pairs: signed, repeated or constant."""
    signed: dict[int, int] = {}
    for weight, literal in terms:
        if literal & 1:
            weight, threshold = -weight, threshold - weight
        signed[literal >> 1] = signed.get(literal >> 1, 0) + weight
    literals, weights = [], []
    for signal, weight in sorted(signed.items()):
        if signal and weight:
            literals.append(2 * signal + (weight < 0))
            weights.append(abs(weight))
            threshold -= min(weight, 0)
    return Inequality(tuple(literals), tuple(weights), threshold)


def multiplied_out(
    weights: Iterable[int], operands: Iterable[Inequality], threshold: int
) -> Inequality:
    """One inequality for a weighted sum of tight ones."""
    terms = []
    for weight, operand in zip(weights, operands, strict=True):
        terms += operand.terms(weight)
        threshold += weight * (operand.threshold - 1)
    return gather(terms, threshold)


def reduced(neuron: Inequality) -> Inequality:
    """The same function, with no weight larger than it takes to decide the matter alone."""
    literals, weights, threshold = neuron
    total = sum(weights)
    if not 0 < threshold <= total:
        return NEVER.negated_if(threshold <= 0)
    if max(weights) > threshold:
        weights = tuple([min(weight, threshold) for weight in weights])
    elif max(weights) > (veto := total - threshold + 1):
        weights = tuple([min(weight, veto) for weight in weights])
        threshold -= total - sum(weights)
    if (common := gcd(*weights)) > 1:
        weights, threshold = tuple([w // common for w in weights]), -(-threshold // common)
    return Inequality(literals, weights, threshold)


def substitute(outer: Inequality, literal: Literal, inner: Inequality) -> Inequality | None:
    """One neuron for `outer` with `inner` in the place of a literal, if scaling both gives one.

    The rest of `outer` is scaled up until `inner` can tip it only where the literal could. Down a
    carry chain, this doubles the weights at each place.
    """
    if sum(outer.weights) > _MAX_OUTER:
        return None
    at = outer.literals.index(literal)
    if (balance := _balance(outer.weights, outer.threshold, at)) is None:
        return None
    low, high, fall, rise = balance
    needed, spare = inner.threshold, sum(inner.weights) - inner.threshold
    scale = 1
    if low == high:
        scale = max(-(-needed // rise) if rise else 1, spare // fall + 1 if fall else 1)
    step = high - low + 1
    if (rise and scale * rise < step * needed) or (fall and scale * fall <= step * spare):
        return None
    terms = outer.terms(scale)
    terms[at : at + 1] = inner.terms(step)
    return reduced(gather(terms, scale * low + step * needed))


@lru_cache(maxsize=1 << 16)
def _balance(weights: tuple[int, ...], threshold: int, at: int) -> tuple[int, int, int, int] | None:
    """The least and greatest sum of the other inputs at which one input decides.

    With them come the distances from the least down to a sum that is sure to fail, and up to one
    that is sure to fire: 0 if there is none.
    """
    sums = 1  # bit k is set if the other inputs can add up to k
    for weight in weights[:at] + weights[at + 1 :]:
        sums |= sums << weight
    failing = sums & (1 << max(0, threshold - weights[at])) - 1
    firing = sums >> threshold << threshold
    if not (undecided := sums ^ failing ^ firing):
        return None
    low, high = (undecided & -undecided).bit_length() - 1, undecided.bit_length() - 1
    fall = failing and low - failing.bit_length() + 1
    rise = firing and (firing & -firing).bit_length() - 1 - low
    return low, high, fall, rise


def look_ahead(
    neuron: Inequality, early: set[Literal]
) -> tuple[Inequality, Inequality, Inequality] | None:
    """Carry look-ahead for any neuron whose early inputs either decide it or leave it to the rest.

    Returns (generate, propagate, late), such that the neuron is `generate or (propagate and late)`.
    """
    head = gather([term for term in neuron.terms() if term[1] in early], 0)
    tail = gather([term for term in neuron.terms() if term[1] not in early], 0)
    step = gcd(*head.weights)
    low = max(0, -(-(neuron.threshold - sum(tail.weights)) // step)) * step
    if low < min(neuron.threshold, sum(head.weights) + 1) <= low + step:
        return (
            reduced(head._replace(threshold=neuron.threshold)),
            reduced(head._replace(threshold=low)),
            reduced(tail._replace(threshold=neuron.threshold - low)),
        )
    return None
