"""Input vectors to simulate, packed 64 to a word."""

from collections.abc import Iterator

import numpy as np

from nandnet.support.arrays import Bits, Words
from nandnet.support.packing import word_count

ONES = np.uint64(2**64 - 1)
_LOW_INPUTS = np.array(
    [sum(1 << lane for lane in range(64) if lane >> bit & 1) for bit in range(6)], dtype=np.uint64
)


def every_vector(inputs: int, block: int) -> Iterator[Words]:
    """All vectors in counting order, `block` words at a time. Fewer than 64 repeat in one word."""
    total = word_count(2**inputs)
    for start in range(0, total, block):
        numbers = np.arange(start, min(start + block, total), dtype=np.uint64)
        words = np.empty((inputs, len(numbers)), dtype=np.uint64)
        for bit in range(inputs):
            words[bit] = _LOW_INPUTS[bit] if bit < 6 else (numbers >> (bit - 6) & 1) * ONES
        yield words


def random_vectors(random: np.random.Generator, inputs: int, words: int) -> Words:
    """Half are fair coin tosses. The rest lean to 0 or to 1, which wakes wide ANDs and ORs."""

    def toss() -> Words:
        return random.integers(0, ONES, (inputs, words), dtype=np.uint64, endpoint=True)

    vectors = toss()
    for fair_lanes in (32, 40, 48, 56, 60):
        vectors &= toss() | np.uint64(2**fair_lanes - 1)
    vectors ^= _LOW_INPUTS[0]
    return vectors


def neighbours(random: np.random.Generator, vector: Bits, inputs: list[int]) -> Words:
    """One word: the vector itself, and 63 copies that each have one of `inputs` flipped."""
    word = vector * ONES
    flipped = random.permutation(inputs)[:63].astype(np.intp)
    word[flipped] ^= np.uint64(2) << np.arange(len(flipped), dtype=np.uint64)
    return word[:, None]


def first_hit(hits: Words, words: Words) -> Bits | None:
    """The first vector of `words` for which some row of `hits` is 1."""
    anywhere = np.bitwise_or.reduce(hits, axis=0)
    if not anywhere.any():
        return None
    column = np.flatnonzero(anywhere)[0]
    lanes = int(anywhere[column])
    lane = (lanes & -lanes).bit_length() - 1
    return (words[..., column] >> lane & 1).astype(np.uint8)
