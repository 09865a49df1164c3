"""Names for the array types that the parts hand to each other."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Reals = NDArray[np.float64]
Bits = NDArray[np.uint8]
"""One bit a byte, as (batch, bits)."""
Words = NDArray[np.uint64]
"""Packed bits, as (bits, words): bit j of word k belongs to vector 64 k + j."""

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    """The same array, read-only, so that nothing derived from it can go stale."""
    array.flags.writeable = False
    return array


def offsets(counts: Indices) -> Indices:
    """Where each of these runs starts, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)


def follow(parents: Indices) -> Indices:
    """The root that each item leads to, in a forest whose roots are their own parents."""
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def lowest_digits(values: Reals) -> Reals:
    """The value of the lowest binary digit that is set in each, or infinity for 0."""
    fractions, exponents = np.frexp(values)
    digits = np.ldexp(fractions, 53).astype(np.int64)
    return np.where(values == 0, np.inf, np.ldexp(digits & -digits, exponents - 53))
