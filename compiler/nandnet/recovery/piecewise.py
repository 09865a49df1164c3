"""The values of a ReLU network on bits, exactly, as sums of wires.

A neuron's sum is a multiple of a *count*, Σ whole weight · wire, plus a constant. Its ReLU is a
*ramp* of that count, and gets no gates until it is read. What a reader makes of the ramps of one
count is piecewise linear, and is a sum of comparisons, one for each whole step where it slopes:

    relu(x - 1) - relu(x - 2) = [x ≥ 2]

Where the steps would be many, the count is added up in binary instead.

The weights alone often allow a count more than its wires do: a + b - 2·(a AND b) is never 2. So a
count may be *presumed* to stop one past its outermost ramps, which the caller must prove.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from nandnet.ir import FALSE, NO_WIRE, TRUE, Builder, Wire
from nandnet.logic.cells.sums import Sum, WeightedSum
from nandnet.recovery.exclusive import Products
from nandnet.recovery.steps import NeuronBuilder

Number = int | Fraction
Wires = dict[Wire, Number]
"""Σ weight · wire. The weight of TRUE is the constant."""

_STEPS_FOR_A_RAMP = 8
"""With more, binary digits take fewer gates."""


@dataclass(eq=False)
class Count:
    """Its weights have no common factor, and the first is positive."""

    weights: dict[Wire, int]
    first_reader: int
    """The unit, which is the same however often the network is read."""
    lowest: int
    highest: int
    corners: set[int] = field(default_factory=set)
    """The whole numbers at which, or between which, its ramps bend."""


class Ramp(NamedTuple):
    """relu(slope · count + offset)."""

    of: Count
    slope: Number
    offset: Number

    def at(self, count: int) -> Number:
        return max(0, self.slope * count + self.offset)

    @property
    def peak(self) -> int:
        """The end of the count's range at which the ramp is highest."""
        return self.of.highest if self.slope > 0 else self.of.lowest

    @property
    def is_product(self) -> bool:
        """Whether it is 0 everywhere else, and so is an AND of wires and their NOTs."""
        return not self.at(self.peak - (1 if self.slope > 0 else -1))


class Presumption(NamedTuple):
    failure: Wire
    """True where the count goes further than presumed."""
    first_reader: int
    only_lowers: bool
    """Whether the true value is then less. A reader whose ReLU is 0 already does not mind."""


Value = dict[Wire | Ramp, Number]
_Ramps = tuple[tuple[Ramp, Number], ...]


class Algebra:
    """Makes ramps, and turns sums of them into gates."""

    def __init__(self, builder: Builder, may_presume: Callable[[int], bool]) -> None:
        self._builder, self._may_presume = builder, may_presume
        self._neurons, self._products = NeuronBuilder(builder), Products(builder)
        self._counts: dict[frozenset[tuple[Wire, int]], Count] = {}
        self._steps: dict[tuple[Count, int], Wire] = {}
        self._resolved: dict[_Ramps, Wires] = {}
        self._parities: dict[_Ramps, tuple[Number, Number, Number]] = {}
        self._presumptions: dict[_Ramps, list[Presumption]] = defaultdict(list)

    def sum_of(self, value: Value, reader: int) -> tuple[Ramp, list[Presumption]]:
        """The value as slope · count + offset, and what that rests on."""
        ramps: dict[Count, list[tuple[Ramp, Number]]] = defaultdict(list)
        plain: Wires = {}
        for term, weight in value.items():
            if not isinstance(term, Ramp):
                plain[term] = weight
            elif weight:
                ramps[term.of].append((term, weight))
        groups = [tuple(group) for group in ramps.values()]
        sum_ = self._counted(self._with_ramps(plain, groups), reader)
        return sum_, [each for group in groups for each in self._presumptions.get(group, ())]

    def _counted(self, wires: Wires, reader: int) -> Ramp:
        weights = {wire: weight for wire, weight in sorted(wires.items()) if wire > TRUE and weight}
        scale = math.lcm(*[weight.denominator for weight in weights.values()])
        whole = {wire: int(weight * scale) for wire, weight in weights.items()}
        factor = math.gcd(*whole.values()) or 1
        factor *= -1 if next(iter(whole.values()), 0) < 0 else 1
        whole = {wire: weight // factor for wire, weight in whole.items()}
        if (key := frozenset(whole.items())) not in self._counts:
            total = WeightedSum(tuple(whole.values()), 0)
            self._counts[key] = Count(whole, reader, total.lowest, total.highest)
        slope = factor if scale == 1 else Fraction(factor, scale)
        return Ramp(self._counts[key], slope, wires.get(TRUE, 0))

    def relu(self, ramp: Ramp) -> Value:
        count, slope, offset = ramp
        if min(slope * count.lowest, slope * count.highest) + offset >= 0:
            return {
                **{wire: slope * weight for wire, weight in count.weights.items()},
                TRUE: offset,
            }
        if len(count.weights) == 1:
            return {TRUE: ramp.at(0), next(iter(count.weights)): ramp.at(1) - ramp.at(0)}
        count.corners |= {-offset // slope, -(offset // slope)}
        return {ramp: 1} if ramp.at(ramp.peak) else {}

    def reaches(self, sum_: Ramp, level: int, *, strictly: bool = False) -> Wire:
        """Whether slope · count + offset is at least the level, or strictly above it."""
        count, slope, offset = sum_
        gap, size = level - offset, _size(slope)
        least = gap // size + 1 if strictly else -(-gap // size)
        if slope > 0:
            return self._at_least(count, least)
        return self._neurons.at_least([(-w, x) for x, w in count.weights.items()], least)

    def _with_ramps(self, found: Wires, groups: list[_Ramps]) -> Wires:
        for group in groups:
            if group not in self._resolved:
                self._resolved[group] = self._piecewise(group)
                if parity := _as_parity(group):
                    self._parities[group] = parity
            _add(found, self._resolved[group])
        parities = filter(self._parities.__contains__, groups)
        groups = [group for group in parities if not self._fold_parity(found, group)]
        for run in list(self._products.runs(wire for wire, weight in found.items() if weight)):
            _add(found, self._levels({wire: found.pop(wire) for wire in run}))
        for group in groups:
            self._fold_parity(found, group)
        return found

    def known_wire(self, value: Value) -> Wire:
        """The wire that equals the value, if one has been made, or else NO_WIRE."""
        match [(term, weight) for term, weight in value.items() if weight]:
            case []:
                return FALSE
            case [(Ramp() as ramp, 1)] if found := self._resolved.get(((ramp, 1),)):
                return self.known_wire(dict(found.items()))
            case [(int(wire), 1)]:
                return wire
        return NO_WIRE

    def _fold_parity(self, found: Wires, ramps: _Ramps) -> bool:
        """a + b - 2·relu(a + b - 1) is one wire, where that narrows the range of the sum."""
        count, (slope, rise, constant) = ramps[0][0].of, self._parities[ramps]
        change = _added([(self._resolved[ramps], -1), ({**count.weights}, slope)])
        sizes = ((found.get(x, 0), weight) for x, weight in change.items() if x > TRUE)
        if _size(rise) + sum(_size(old + weight) - _size(old) for old, weight in sizes) >= 0:
            return False
        _add(found, _added([(change, 1), ({self._is_odd(count): rise}, 1), ({TRUE: constant}, 1)]))
        return True

    def _is_odd(self, count: Count) -> Wire:
        return self._builder.parity(wire for wire, weight in count.weights.items() if weight % 2)

    def _levels(self, exclusive: Wires) -> Wires:
        """A sum of products that exclude each other, as a wire for each level that it can reach."""
        found: Wires = {}
        for sign in (1, -1):
            levels = sorted({sign * weight for weight in exclusive.values() if sign * weight > 0})
            for below, level in pairwise([0, *levels]):
                reaching = tuple(x for x, weight in exclusive.items() if sign * weight >= level)
                _add(found, {self._products.any_of(reaching): sign * (level - below)})
        return found

    def _piecewise(self, ramps: _Ramps) -> Wires:
        count, at = ramps[0][0].of, partial(_value_at, ramps)
        if all(ramp.is_product for ramp, _ in ramps):
            return _added(({self._product(each): each.at(each.peak)}, w) for each, w in ramps)
        low, high = self._range(ramps)
        points = sorted({low, high, *(each for each in count.corners if low < each < high)})
        sloping = [range(a + 1, b + 1) for a, b in pairwise(points) if at(a) != at(b)]
        if sum(each.stop - each.start for each in sloping) > _STEPS_FOR_A_RAMP * len(ramps):
            return _added((self._in_binary(ramp), weight) for ramp, weight in ramps)
        rises = {point: at(point) - at(point - 1) for each in sloping for point in each}
        return _added([({TRUE: at(low)}, 1), (self._staircase(count, rises, high - low), 1)])

    def _range(self, ramps: _Ramps) -> tuple[int, int]:
        """The count's range, presumed narrower at an end where the function still slopes."""
        count, at = ramps[0][0].of, partial(_value_at, ramps)
        low, high = count.lowest, count.highest
        if not self._may_presume(count.first_reader):
            return low, high
        if (bottom := min(count.corners) - 1) > low and at(bottom) != at(low):
            above = self._builder.or_(*(self._at_least(count, bottom + k) for k in (0, 1)))
            failure = self._builder.not_(above)
            self._presumptions[ramps].append(
                Presumption(failure, count.first_reader, at(low) < at(bottom))
            )
            low = bottom
        if (top := max(count.corners) + 1) < high and at(top) != at(high):
            # One comparison implies the other. With both, SAT need not find that out.
            failure = self._builder.and_(*(self._at_least(count, top + k) for k in (0, 1)))
            self._presumptions[ramps].append(
                Presumption(failure, count.first_reader, at(high) < at(top))
            )
            high = top
        return low, high

    def _staircase(self, count: Count, rises: dict[int, Number], span: int) -> Wires:
        """Σ rise · [count ≥ point]. One that goes up and down between two values is one wire."""
        heights = list(rises.values())
        if len(heights) < 2 or any(a != -b for a, b in pairwise(heights)):
            return _added(({self._at_least(count, at): rise}, 1) for at, rise in rises.items())
        if len(heights) == span:
            odd = self._is_odd(count)
            return {odd: heights[0]} if min(rises) % 2 else {TRUE: heights[0], odd: -heights[0]}
        steps = [((-1) ** k, self._at_least(count, at)) for k, at in enumerate(rises)]
        return {self._neurons.at_least(steps, 1): heights[0]}

    def _at_least(self, count: Count, point: int) -> Wire:
        if (count, point) not in self._steps:
            terms = [(weight, wire) for wire, weight in count.weights.items()]
            self._steps[count, point] = self._neurons.at_least(terms, point)
        return self._steps[count, point]

    def _product(self, ramp: Ramp) -> Wire:
        product = {wire: weight * ramp.slope > 0 for wire, weight in ramp.of.weights.items()}
        terms = [(1 if value else -1, wire) for wire, value in product.items()]
        wire = self._neurons.at_least(terms, sum(product.values()))
        if len(product) > 1 and wire > TRUE:
            self._products.record(wire, product)
        return wire

    def _in_binary(self, ramp: Ramp) -> Wires:
        """The digits of how far the count is past the ramp's foot, or 0 if it is not."""
        count, slope, offset = ramp
        sign, size = (1 if slope > 0 else -1), _size(slope)
        first = -offset // size + 1  # the first value of sign · count at which the ramp is above 0
        past = WeightedSum(tuple(sign * weight for weight in count.weights.values()), -first)
        width = max(past.highest, ~past.lowest).bit_length() + 1
        adder = Sum(past.weights, past.constant, width)
        *digits, is_short = adder.to_gates(self._builder, tuple(count.weights), shallow=False)
        is_past = self._builder.not_(is_short)
        digits = [self._builder.and_(is_past, x) for x in digits[: past.highest.bit_length()]]
        places = [({digit: size}, 1 << place) for place, digit in enumerate(digits)]
        return _added([({is_past: size * first + offset}, 1), *places])


def _value_at(ramps: _Ramps, point: int) -> Number:
    return sum([weight * ramp.at(point) for ramp, weight in ramps])


def _as_parity(ramps: _Ramps) -> tuple[Number, Number, Number] | None:
    """The same sum as slope · count + rise · (the count is odd) + constant, if it has a slope."""
    count = ramps[0][0].of
    if not 2 <= count.highest - count.lowest <= len(ramps) + 1:
        return None
    points = range(count.lowest, count.highest + 1)
    double = _value_at(ramps, points[2]) - _value_at(ramps, points[0])
    rests = {(point % 2, _value_at(ramps, point) - double // 2 * point) for point in points}
    if len(rests) > 2:
        return None
    (_, even), (_, odd) = sorted(rests)
    return (double // 2, odd - even, even) if double else None


def _size(number: Number) -> Number:
    return max(number, -number)


def _add(total: Wires, wires: Wires, scale: Number = 1) -> None:
    for wire, weight in wires.items():
        total[wire] = total.get(wire, 0) + scale * weight


def _added(sums: Iterable[tuple[Wires, Number]]) -> Wires:
    total: Wires = {}
    for wires, scale in sums:
        _add(total, wires, scale)
    return total
