"""The cells of arithmetic. Every `+`, `-`, `*`, count and `<` is a weighted sum of bits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd

import numpy as np

from nandnet.ir import FALSE, TRUE, Builder, Bus, Cell, DesignBuilder, TopDigit, Wire
from nandnet.logic.adders import add_columns
from nandnet.support.arrays import Bits
from nandnet.support.packing import Integers, bits_of_integers, ones_of, signed_width

Term = tuple[int, Wire]
"""A weight and the bit that it multiplies."""

_SHORT_CARRY_CHAIN = 3
"""Up to this many columns, a prefix tree is no shallower than a ripple."""


@dataclass(frozen=True)
class WeightedSum:
    """Σ weights[i] · input i + constant, as an exact whole number."""

    weights: tuple[int, ...]
    constant: int

    @property
    def lowest(self) -> int:
        return self.constant + sum(weight for weight in self.weights if weight < 0)

    @property
    def highest(self) -> int:
        return self.constant + sum(weight for weight in self.weights if weight > 0)

    def values(self, vectors: Bits) -> Integers:
        """As Python's own whole numbers."""
        fits = sum(map(abs, self.weights)) < 1 << 63
        totals = vectors @ np.array(self.weights, dtype=np.int64 if fits else object)
        return np.asarray(totals.astype(object) + self.constant)

    def columns(self, builder: Builder, inputs: Bus, width: int) -> list[list[Wire]]:
        """Bits that add up to this sum modulo 2^width, when those in column k count 2^k."""
        columns: list[list[Wire]] = [[] for _ in range(width)]
        constant, mask = self.constant, (1 << width) - 1
        for weight, wire in zip(self.weights, inputs, strict=True):
            added, subtracted = _signed_digits(weight)
            for place in ones_of(added & mask):
                columns[place].append(wire)
            for place in ones_of(subtracted & mask):  # -bit = ~bit - 1
                columns[place].append(builder.not_(wire))
            constant -= subtracted
        for place in ones_of(constant & mask):
            columns[place].append(TRUE)
        return columns


@dataclass(frozen=True)
class Sum(WeightedSum, Cell):
    """The sum's low `width` bits, in two's complement."""

    width: int

    @property
    def output_bits(self) -> int:
        return self.width

    @property
    def has_shallow_form(self) -> bool:
        return self.width > _SHORT_CARRY_CHAIN

    def evaluate(self, vectors: Bits) -> Bits:
        return bits_of_integers(self.values(vectors) % (1 << self.width), self.width)

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        return add_columns(builder, self.columns(builder, inputs, self.width), shallow=shallow)

    def top_digit(self, builder: Builder, digits: Sequence[Wire]) -> Wire:
        """The last of this sum's digits, where it stands for a comparison."""
        builder.note(TopDigit(self.weights, self.constant, tuple(digits)))
        return digits[-1]


@dataclass(frozen=True)
class Comparison(WeightedSum, Cell):
    """Whether the sum is above 0: a threshold neuron, whose bias is the constant."""

    @property
    def output_bits(self) -> int:
        return 1

    @property
    def has_shallow_form(self) -> bool:
        return self._width > _SHORT_CARRY_CHAIN

    def evaluate(self, vectors: Bits) -> Bits:
        return (self.values(vectors) > 0).astype(np.uint8)[:, None]

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        if self.lowest % 2 == 0 == self.highest % 2:  # The opposite test needs no carry in.
            opposite = Comparison(tuple(-weight for weight in self.weights), 1 - self.constant)
            return [builder.not_(*opposite.to_gates(builder, inputs, shallow=shallow))]
        total = self.as_top_bit()
        columns = total.columns(builder, inputs, total.width)
        return [
            total.top_digit(builder, add_columns(builder, columns, shallow=shallow, top_only=True))
        ]

    def in_lowest_terms(self) -> "Comparison":
        common = gcd(*self.weights) or 1
        return Comparison(tuple(w // common for w in self.weights), -(-self.constant // common))

    def as_top_bit(self) -> Sum:
        """sum - 1 + 2^top, whose top bit is 0 just where sum - 1 is negative."""
        return Sum(self.weights, self.constant - 1 + (1 << self._width - 1), self._width)

    @property
    def _width(self) -> int:
        return signed_width(self.lowest - 1, self.highest - 1)


def add(builder: DesignBuilder, terms: Iterable[Term], constant: int, width: int) -> Bus:
    """The low `width` bits, in two's complement, of Σ weight · bit + constant."""
    total, inputs = _collect(terms, constant)
    is_signed = total.lowest < 0
    needed = signed_width(total.lowest, total.highest) - (not is_signed)
    if not (live := min(width, needed)):
        return (FALSE,) * width
    bits = builder.cell(Sum(total.weights, total.constant, live), inputs)
    return bits + (bits[-1] if is_signed else FALSE,) * (width - live)


def is_positive(builder: DesignBuilder, terms: Iterable[Term], constant: int) -> Wire:
    """Whether Σ weight · bit + constant > 0."""
    total, inputs = _collect(terms, constant)
    if total.lowest > 0 or total.highest <= 0:
        return TRUE if total.lowest > 0 else FALSE
    return builder.cell(Comparison(total.weights, total.constant), inputs)[0]


def _collect(terms: Iterable[Term], constant: int) -> tuple[WeightedSum, Bus]:
    """One weight, which is not 0, for each wire that is not a constant."""
    weights: Counter[Wire] = Counter()
    for weight, wire in terms:
        weights[wire] += weight
    inputs = tuple(wire for wire, weight in weights.items() if weight and wire > TRUE)
    return WeightedSum(tuple(weights[wire] for wire in inputs), constant + weights[TRUE]), inputs


def _signed_digits(weight: int) -> tuple[int, int]:
    """The weight as a difference with few ones: 5 is 5 - 0, but 15 is 16 - 1."""
    if weight < 0:
        return _signed_digits(-weight)[::-1]
    half = weight >> 1
    digits = half ^ (weight + half)  # The places of the non-adjacent form's digits.
    if digits.bit_count() < weight.bit_count():
        return digits & (weight + half), digits & half
    return weight, 0
