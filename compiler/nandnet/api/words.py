"""To and from the packed words that `evaluate_packed` takes."""

import numpy as np
from numpy.typing import ArrayLike

from nandnet.api.keywords import checks_keywords
from nandnet.runtime import checked_bits
from nandnet.support import packing
from nandnet.support.arrays import Bits, Words
from nandnet.support.errors import NandnetError


@checks_keywords()
def pack_bits(bits: ArrayLike) -> Words:
    """(batch, bits) to (bits, words). Bit j of word k belongs to vector 64 k + j."""
    rows = np.asarray(bits)
    if rows.ndim != 2:
        raise NandnetError(f"expected an array of shape (batch, bits), and got {rows.shape}")
    return packing.pack_bits(checked_bits(rows))


@checks_keywords()
def unpack_bits(words: Words, batch: int) -> Bits:
    """The first `batch` vectors of (bits, words), as (batch, bits)."""
    words = np.asarray(words)
    if words.dtype != np.uint64 or words.ndim != 2 or not 0 <= batch <= 64 * words.shape[1]:
        raise NandnetError(f"expected a uint64 array of shape (bits, words) with {batch} vectors")
    return packing.unpack_bits(words, batch)
