"""Between vectors, which users have, and packed words, which the gates work on.

A word holds the same bit of 64 vectors, so packing is the transposition of a matrix of bits. An
integer is read as a row of limbs, least significant first. A square of as many limbs as a limb
has bits is transposed by swapping its corner quarters, then the corners of each quarter, and so
on down. Each swap is a few array operations on all the squares at once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.arrays import Bits, Words

WORD_BITS = 64

Integers = NDArray[Any]
"""Whole numbers that are not negative: of a NumPy type, or Python ints in an object array."""
Limbs = NDArray[np.unsignedinteger[Any]]
"""(batch, limbs)."""


def word_count(batch: int) -> int:
    return -(-batch // WORD_BITS)


def pack_bits(bits: Bits) -> Words:
    """(batch, bits) to (bits, words). The spare vectors of the last word are zeros."""
    return _pack(_limbs_of_bits(bits))[: bits.shape[1]]


def unpack_bits(words: Words, batch: int) -> Bits:
    """(bits, words) to (batch, bits)."""
    return _bits_of_limbs(_unpack(words)[:batch], len(words))


def pack_integers(values: Integers, width: int) -> Words:
    """(batch,) to (width, words)."""
    return _pack(_limbs_of_integers(values, width))[:width]


def unpack_integers(words: Words, batch: int) -> Integers:
    """(width, words) to (batch,)."""
    return _integers_of_limbs(_unpack(words)[:batch], len(words))


def bits_of_integers(values: Integers, width: int) -> Bits:
    """(batch,) to (batch, width)."""
    return _bits_of_limbs(_limbs_of_integers(values, width), width)


def integers_of_bits(bits: Bits) -> Integers:
    """(batch, width) to (batch,)."""
    return _integers_of_limbs(_limbs_of_bits(bits), bits.shape[1])


def integer_type(width: int) -> type:
    """Signed where there is room, since NumPy turns uint64 mixed with int64 into floats."""
    return np.int64 if width < 64 else np.uint64 if width == 64 else object


def _limb_layout(width: int) -> tuple[int, int]:
    """The bytes in a limb and the limbs in a row, for a row of `width` bits."""
    size = next((size for size in (1, 2, 4) if width <= 8 * size), 8)
    return size, -(-width // (8 * size))


def _limbs_of_bits(bits: Bits) -> Limbs:
    batch, width = bits.shape
    size, count = _limb_layout(width)
    # One long row packs many times faster than many short ones.
    padded = _padded(bits, (batch, 8 * size * count))
    return np.packbits(padded, bitorder="little").view(f"<u{size}").reshape(batch, count)


def _bits_of_limbs(limbs: Limbs, width: int) -> Bits:
    batch, count = limbs.shape
    bits = np.unpackbits(limbs.ravel().view(np.uint8), bitorder="little")
    return bits.reshape(batch, 8 * limbs.itemsize * count)[:, :width]


def _limbs_of_integers(values: Integers, width: int) -> Limbs:
    size, count = _limb_layout(width)
    if count == 1 or values.dtype != object:
        return _padded(values.astype(f"<u{size}")[:, None], (len(values), count))
    data = b"".join([value.to_bytes(size * count, "little") for value in values.tolist()])
    return np.frombuffer(data, f"<u{size}").reshape(len(values), count)


def _integers_of_limbs(limbs: Limbs, width: int) -> Integers:
    if width <= 64:
        return limbs[:, 0].astype(integer_type(width))
    rows = limbs.ravel().view(f"V{limbs.itemsize * limbs.shape[1]}").tolist()
    return np.array([int.from_bytes(row, "little") for row in rows], dtype=object)


def _pack(limbs: Limbs) -> Words:
    (batch, count), side = limbs.shape, 8 * limbs.itemsize
    words = word_count(batch)
    padded = _padded(limbs, (WORD_BITS * words, count))
    squares = padded.reshape(len(padded) // side, side, count).T.copy()
    _transpose(squares)
    return squares.view(np.uint64).reshape(count * side, words)


def _unpack(words: Words) -> Limbs:
    size, count = _limb_layout(len(words))
    squares = np.zeros((count * 8 * size, words.shape[1]), dtype=np.uint64)
    squares[: len(words)] = words
    squares = squares.reshape(count, 8 * size, words.shape[1]).view(f"<u{size}")
    _transpose(squares)
    return squares.T.reshape(WORD_BITS * words.shape[1], count)


def _transpose(squares: Limbs) -> None:
    """In place, for each i and k: bit b of `squares[i, a, k]` trades with bit a of `[i, b, k]`."""
    count, side, length = squares.shape
    for half in (side >> shift for shift in range(1, side.bit_length())):
        low_bits = (2**side - 1) // (2**half + 1)
        pairs = squares.reshape(count * side // (2 * half), 2, half * length)
        upper, lower = pairs[:, 0], pairs[:, 1]
        difference = upper >> half
        difference ^= lower
        difference &= low_bits
        lower ^= difference
        difference <<= half
        upper ^= difference


def _padded(matrix: NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    if matrix.shape == shape:
        return matrix
    padded = np.zeros(shape, dtype=matrix.dtype)
    padded[: matrix.shape[0], : matrix.shape[1]] = matrix
    return padded
