"""A bus or an array in the circuit, with the sign and the range that keep arithmetic exact."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from nandnet.ir import FALSE, TRUE

Slots = Sequence[int]
"""Bits by their numbers in a module, least significant first. 0 and 1 are the constants."""
Terms = Sequence[tuple[int, "Bits"]]
"""Words to add, each after its weight."""


class Bounds(NamedTuple):
    """The least and the greatest that a value can be."""

    low: int
    high: int

    @classmethod
    def around(cls, values: Iterable[int]) -> Bounds:
        ordered = sorted(values)
        return cls(ordered[0], ordered[-1])

    @classmethod
    def of_bus(cls, width: int, *, signed: bool = False) -> Bounds:
        low = -1 << width - 1 if signed else 0
        return cls(low, low + (1 << width) - 1)

    def width(self, *, signed: bool = False) -> int:
        """The fewest bits that hold each value, a negative one in two's complement."""
        return max(1, *((~x).bit_length() + 1 if x < 0 else x.bit_length() + signed for x in self))


@dataclass(frozen=True, eq=False, slots=True)
class Bits:
    """A bus, or an array laid out flat. `element` is the shape of what one index picks.

    `signed` and `known` describe the number on a bus, or on each word of an array. `terms`, if
    there are any, add up to that number.
    """

    slots: Slots
    element: tuple[int, ...] = ()
    signed: bool = False
    known: Bounds | None = None
    terms: Terms = ()

    @classmethod
    def of(cls, number: int) -> Bits:
        known = Bounds(number, number)
        return cls(constant(number, known.width()), signed=number < 0, known=known)

    @property
    def stride(self) -> int:
        return prod(self.element)

    @property
    def count(self) -> int:
        return len(self.slots) // self.stride

    @property
    def is_constant(self) -> bool:
        return all(slot <= TRUE for slot in self.slots)

    @property
    def bounds(self) -> Bounds:
        if self.known:
            return self.known
        slots = self.slots if self.signed else significant(self.slots)
        return Bounds.of_bus(len(slots), signed=self.signed)

    def weighted_slots(self) -> Iterator[tuple[int, int]]:
        """What each bit that can be 1 adds to the number, and its slot."""
        sign = len(self.slots) - 1 if self.signed else None
        for place, slot in enumerate(self.slots):
            if slot != FALSE:
                yield (-1 if place == sign else 1) << place, slot

    def part(self, slots: Slots, element: tuple[int, ...]) -> Bits:
        """An array's words keep their sign and range. A bus's bits are only bits."""
        return Bits(slots, element, self.signed, self.known) if self.element else Bits(slots)

    def resized(self, width: int) -> Slots:
        """The low bits of the number, which is filled out with its sign."""
        if width <= len(self.slots):
            return self.slots[:width]
        fill = self.slots[-1] if self.signed else FALSE
        return (*self.slots, *[fill] * (width - len(self.slots)))

    def holding(self, known: Bounds, width: int, *, signed: bool = False) -> Bits:
        """The same number on another bus, given that it lies within `known`."""
        return Bits(self.resized(width), signed=signed, known=known)


def constant(value: int, width: int) -> Slots:
    return tuple(value >> place & 1 for place in range(width))


def extend(slots: Slots, width: int) -> Slots:
    """The bits, filled with zeros up to `width`."""
    return Bits(slots).resized(width)


def significant(slots: Slots) -> Slots:
    """The bits below those that are zero whatever the inputs."""
    width = len(slots)
    while width > 1 and slots[width - 1] == FALSE:
        width -= 1
    return slots[:width]


def aligned(words: Sequence[Bits]) -> list[Bits]:
    """The same numbers, equally wide, and all signed if one is."""
    signed = any(each.signed for each in words)
    width = max(len(each.slots) + (signed and not each.signed) for each in words)
    return [each.holding(each.bounds, width, signed=signed) for each in words]
