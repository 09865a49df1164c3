"""Between vectors, which users have, and packed words, which the gates work on.

A word holds the same bit of 64 vectors, so packing is the transposition of a matrix of bits. An
integer is read as a row of limbs, least significant first. A square of as many limbs as a limb
has bits is transposed by swapping its corner quarters, then the corners of each quarter, and so
on down. Each swap is a few array operations on all the squares at once.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.support.arrays import Bits, Mask, Words

WORD_BITS = 64

Integers = NDArray[Any]
"""Whole numbers of a NumPy type, or Python ints in an object array.

Those that are packed here are bit patterns, and so never negative: see `Port.patterns_of`.
"""
Limbs = NDArray[np.unsignedinteger[Any]]
"""(..., batch, limbs)."""


def word_count(batch: int) -> int:
    return -(-batch // WORD_BITS)


def pack_bits(bits: Bits) -> Words:
    """(..., batch, bits) to (..., bits, words). The spare vectors of the last word are zeros."""
    if bits.shape[-2] == 1:
        return bits.astype(np.uint64).swapaxes(-1, -2)
    return _pack(_limbs_of_bits(bits))[..., : bits.shape[-1], :]


def unpack_bits(words: Words, batch: int) -> Bits:
    """(..., bits, words) to (..., batch, bits)."""
    if batch == 1:
        return (words[..., :1] & 1).astype(np.uint8).swapaxes(-1, -2)
    return _bits_of_limbs(_unpack(words)[..., :batch, :], words.shape[-2])


def pack_integers(values: Integers, width: int) -> Words:
    """(batch,) to (width, words)."""
    if width == 1:
        row = _padded(values.astype(np.uint8)[None], 1, WORD_BITS * word_count(len(values)))
        return np.packbits(row, bitorder="little").view(np.uint64)[None]
    return _pack(_limbs_of_integers(values, width))[:width]


def unpack_integers(words: Words, batch: int) -> Integers:
    """(width, words) to (batch,)."""
    if len(words) == 1:
        return _bits_of_limbs(words, batch).ravel().astype(np.int64)
    return _integers_of_limbs(_unpack(words)[:batch], len(words))


def bits_of_integers(values: Integers, width: int) -> Bits:
    """(batch,) to (batch, width)."""
    return _bits_of_limbs(_limbs_of_integers(values, width), width)


def integers_of_bits(bits: Bits | Mask) -> Integers:
    """(batch, width) to (batch,)."""
    return _integers_of_limbs(_limbs_of_bits(bits), bits.shape[1])


def bits_of_int(number: int, width: int) -> Bits:
    """One number as (width,)."""
    data = np.frombuffer(number.to_bytes(width // 8 + 1, "little"), dtype=np.uint8)
    return np.unpackbits(data, count=width, bitorder="little")


def int_of_bits(bits: Bits | Mask | Sequence[int]) -> int:
    """(width,) as one number."""
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def ones_of(number: int) -> Iterator[int]:
    """The places of a number's ones, highest first."""
    while number:
        yield (place := number.bit_length() - 1)
        number ^= 1 << place


def signed_width(*values: int) -> int:
    """The bits that hold all these values in two's complement."""
    return 1 + max(max(value, ~value) for value in values).bit_length()


def integer_type(width: int, signed: bool = False) -> type:
    """Signed where there is room, since NumPy turns uint64 mixed with int64 into floats."""
    return np.int64 if width < 64 + signed else np.uint64 if width == 64 else object


def _limb_layout(width: int) -> tuple[int, int]:
    """The bytes in a limb and the limbs in a row, for a row of `width` bits."""
    size = next((size for size in (1, 2, 4) if width <= 8 * size), 8)
    return size, -(-width // (8 * size))


def _limbs_of_bits(bits: Bits | Mask) -> Limbs:
    *leading, batch, width = bits.shape
    size, count = _limb_layout(width)
    # One long row packs many times faster than many short ones.
    packed = np.packbits(_padded(bits, batch, 8 * size * count), bitorder="little")
    return packed.view(f"<u{size}").reshape(*leading, batch, count)


def _bits_of_limbs(limbs: Limbs, width: int) -> Bits:
    bits = np.unpackbits(limbs.ravel().view(np.uint8), bitorder="little")
    return bits.reshape(*limbs.shape[:-1], 8 * limbs.itemsize * limbs.shape[-1])[..., :width]


def _limbs_of_integers(values: Integers, width: int) -> Limbs:
    size, count = _limb_layout(width)
    if count == 1 or values.dtype != object:
        return _padded(values.astype(f"<u{size}")[:, None], len(values), count)
    data = b"".join([value.to_bytes(size * count, "little") for value in values.tolist()])
    return np.frombuffer(data, f"<u{size}").reshape(len(values), count)


def _integers_of_limbs(limbs: Limbs, width: int) -> Integers:
    if width <= 64:
        return limbs[:, 0].astype(integer_type(width))
    rows = limbs.ravel().view(f"V{limbs.itemsize * limbs.shape[1]}").tolist()
    return np.array([int.from_bytes(row, "little") for row in rows], dtype=object)


def _pack(limbs: Limbs) -> Words:
    *leading, batch, count = limbs.shape
    side, words = 8 * limbs.itemsize, word_count(batch)
    padded = _padded(limbs, WORD_BITS * words, count)
    squares = padded.reshape(prod(leading) * words * WORD_BITS // side, side, count).T.copy()
    _transpose(squares)
    return np.moveaxis(squares.view(np.uint64).reshape(count * side, *leading, words), 0, -2)


def _unpack(words: Words) -> Limbs:
    *leading, width, length = words.shape
    size, count = _limb_layout(width)
    rows = np.zeros((count * 8 * size, *leading, length), dtype=np.uint64)
    rows[:width] = np.moveaxis(words, -2, 0)
    squares = rows.reshape(count, 8 * size, prod(leading) * length).view(f"<u{size}")
    _transpose(squares)
    return squares.T.reshape(*leading, WORD_BITS * length, count)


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


def _padded(matrices: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    *leading, old_rows, old_columns = matrices.shape
    if (old_rows, old_columns) == (rows, columns):
        return matrices
    padded = np.zeros((*leading, rows, columns), dtype=matrices.dtype)
    padded[..., :old_rows, :old_columns] = matrices
    return padded
