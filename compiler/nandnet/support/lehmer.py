"""Random numbers for kernels, by Lehmer's generator.

It needs no more than 64 bits, so plain Python and compiled code draw the same numbers. Its state
is an array of one number, which each draw changes in place.
"""

import math

import numpy as np

from nandnet.support.arrays import Indices
from nandnet.support.jit import Ints, kernel

_MODULUS, _MULTIPLIER = 2**31 - 1, 48271
"""Those of C++'s `minstd_rand`."""
_SCATTER = 2654435761
"""Knuth's multiplier for hashing: a prime near 2^32 over the golden ratio."""


def new_generator(seed: int = 0) -> Indices:
    return np.array([1 + seed * _SCATTER % (_MODULUS - 1)], dtype=np.int64)


def shuffled(count: int) -> Indices:
    """The numbers below `count` in a fixed, scattered order."""
    return np.argsort(np.arange(count) ** 2 * _SCATTER % 1_000_003, kind="stable")


@kernel
def random_below(generator: Ints, limit: int) -> int:
    return _next(generator) * limit >> 31


@kernel
def random_fraction(generator: Ints) -> float:
    """Between 0 and 1, and neither of them."""
    return _next(generator) / _MODULUS


@kernel
def acceptance_threshold(generator: Ints, temperature: float) -> float:
    """How much worse an annealing move may make things and be taken, by Metropolis's rule."""
    return -temperature * math.log(random_fraction(generator))


@kernel
def _next(generator: Ints) -> int:
    generator[0] = generator[0] * _MULTIPLIER % _MODULUS
    return generator[0]
