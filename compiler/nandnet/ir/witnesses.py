"""What code that breaks up a sum tells the proof. `proof.arithmetic` checks it, and trusts none."""

from dataclasses import dataclass
from typing import NamedTuple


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
