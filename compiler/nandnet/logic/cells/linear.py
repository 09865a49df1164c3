"""Whole numbers that are linear in some wires, with their bounds.

The one step that makes comparisons is a division: ⌊x / d⌋ is the number of multiples of d that x
reaches, so x less d times that count lies in [0, d), though the weights alone would not say so.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from nandnet.ir import FALSE, TRUE, DesignBuilder, Division, Wire
from nandnet.logic.cells.sums import Comparison


@dataclass(frozen=True)
class Linear:
    weights: Mapping[Wire, int]
    """None is 0. The weight of TRUE is the constant."""
    lowest: int
    highest: int
    terms: tuple[tuple[int, Wire | Division], ...] = ()
    """For the proof, the wires and remainders that it was added up from, times `denominator`."""
    denominator: int = 1

    @classmethod
    def count(cls, wires: Iterable[Wire]) -> Self:
        weights: dict[Wire, int] = {}
        for wire in wires:
            weights[wire] = weights.get(wire, 0) + 1
        weights.pop(FALSE, None)
        terms = tuple((weight, wire) for wire, weight in weights.items())
        return cls(weights, weights.get(TRUE, 0), sum(weights.values()), terms)

    def plus(self, other: "Linear", times: int) -> "Linear":
        weights = dict(self.weights)
        for wire, weight in other.weights.items():
            if total := weights.get(wire, 0) + times * weight:
                weights[wire] = total
            else:
                del weights[wire]
        least, most = sorted((times * other.lowest, times * other.highest))
        terms = (*self.terms, *((times * weight, term) for weight, term in other.terms))
        return Linear(weights, self.lowest + least, self.highest + most, terms)

    def over(self, factor: int) -> "Linear":
        """Divided by a factor of every weight. The result is whole, so its bounds round inwards."""
        weights = {wire: weight // factor for wire, weight in self.weights.items()}
        return Linear(
            weights, -(-self.lowest // factor), self.highest // factor, self.terms, factor
        )


ZERO = Linear.count([])


class Divider:
    """Divides by making comparisons in a design. Equal comparisons are made once."""

    def __init__(self, builder: DesignBuilder) -> None:
        self._builder = builder
        self._made: dict[tuple[Comparison, tuple[Wire, ...]], Wire] = {}

    def divide(self, number: Linear, divisor: int, late: Wire = FALSE) -> tuple[Division, Linear]:
        """With the remainder. The quotient is the count of the division's wires.

        No comparison waits for a `late` wire: it only chooses between two of them, through gates.
        """
        builder, multiples = self._builder, range(divisor, number.highest + 1, divisor)
        cases: tuple[tuple[Wire, Wire], ...] = ()
        if late > TRUE and (weight := number.weights.get(late, 0)) > 0:
            rest = number.plus(Linear.count([late]), -weight)
            propagates = self.reaches(rest, [each - weight for each in multiples])
            cases = tuple(zip(self.reaches(rest, multiples), propagates, strict=True))
            quotient = [builder.or_(a, builder.and_(late, b)) for a, b in cases]
        else:
            quotient = [wire for wire in self.reaches(number, multiples) if wire != FALSE]
        remainder = number.plus(Linear.count(quotient), -divisor)
        division = Division(number.terms, number.denominator, divisor, tuple(quotient), late, cases)
        highest = min(divisor - 1, number.highest)
        return division, Linear(remainder.weights, 0, highest, ((1, division),))

    def reaches(self, number: Linear, thresholds: Iterable[int]) -> list[Wire]:
        """For each threshold, whether the number is at least that."""
        varying = dict(number.weights)
        constant = varying.pop(TRUE, 0)
        inputs, weights = tuple(varying), tuple(varying.values())
        return [self._wire(Comparison(weights, constant - each + 1), inputs) for each in thresholds]

    def _wire(self, comparison: Comparison, inputs: tuple[Wire, ...]) -> Wire:
        if comparison.lowest > 0 or comparison.highest <= 0:
            return TRUE if comparison.lowest > 0 else FALSE
        if len(inputs) == 1:
            return inputs[0] if comparison.weights[0] > 0 else self._builder.not_(inputs[0])
        if (key := (comparison, inputs)) not in self._made:
            [self._made[key]] = self._builder.cell(comparison, inputs)
        return self._made[key]
