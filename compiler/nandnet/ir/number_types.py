"""The types of number that a network's sums can be exact in."""

from dataclasses import dataclass
from typing import Literal

Precision = Literal["float32", "float16", "bfloat16", "int8"]


@dataclass(frozen=True)
class NumberType:
    """It holds every multiple of a power of two, from `finest` up, as far as `whole` times it."""

    whole: int
    """Every whole number up to this size is held."""
    finest: float
    """Subnormal numbers are left out, since hardware may flush them to 0."""
    largest: float


NUMBER_TYPES = {
    # One digit is left spare, since the bounds themselves are worked out in float64.
    "float64": NumberType(whole=2**52, finest=2.0**-1022, largest=2.0**1023),
    "float32": NumberType(whole=2**24, finest=2.0**-126, largest=2.0**127),
    "float16": NumberType(whole=2**11, finest=2.0**-14, largest=2.0**15),
    "bfloat16": NumberType(whole=2**8, finest=2.0**-126, largest=2.0**127),
    "int8": NumberType(whole=127, finest=1, largest=127),
}
