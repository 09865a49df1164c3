"""What code that breaks up a sum or rewrites gates tells the proof, which trusts none of it."""

from dataclasses import dataclass
from typing import NamedTuple

from nandnet.support.arrays import Indices


class FullAdder(NamedTuple):
    """The three input wires add up to `digit` + 2 · `carry`. They count 2^place in the sum."""

    place: int
    inputs: tuple[int, int, int]
    digit: int
    carry: int


@dataclass(frozen=True, eq=False)
class Division:
    """Wire k of the quotient tells whether the dividend reaches (k + 1) · divisor.

    The dividend is Σ weight · term / `over`. A term is a wire, or another division's remainder.
    """

    terms: tuple[tuple[int, "int | Division"], ...]
    over: int
    divisor: int
    quotient: tuple[int, ...]
    late: int = 0
    cases: tuple[tuple[int, int], ...] = ()
    """If there are any, wire k is `generate or (late and propagate)`, and these are those two: they
    tell the same as it, where the wire `late` is 0 and where it is 1."""


class NoRemainder(NamedTuple):
    """The division comes out even. Its dividend counts 2^place in the sum."""

    place: int
    division: Division


class TopDigit(NamedTuple):
    """A comparison, or its NOT, is the last of the `digits` of this sum of its inputs."""

    weights: tuple[int, ...]
    constant: int
    digits: tuple[int, ...]


Witness = FullAdder | NoRemainder | TopDigit

WINDOW, GATE, SAME = -1, -2, -3


@dataclass(frozen=True, eq=False)
class Rewrites:
    """Local changes to a netlist, whose wire k is node k. Literals are as in an AIG.

    WINDOW, leaves…  the claims that follow hold whatever values these literals have
    GATE, a, b       the next node is the NAND of two literals
    SAME, old, new   a claim that two literals are equal, so that the new can stand for the old
    """

    log: Indices


@dataclass(frozen=True, eq=False)
class Merges:
    """For each node of a netlist's AIG, the first that is claimed to equal it or its NOT."""

    representatives: Indices


@dataclass(frozen=True, eq=False)
class Matches:
    """For each wire of a netlist, the wire of the next that is claimed to equal it, or NO_WIRE."""

    wires: Indices


@dataclass(frozen=True)
class RebuiltSums:
    """The sums that a netlist's adder trees compute were built anew, as written sums are."""
