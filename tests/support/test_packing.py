import random

import numpy as np
import pytest

import nandnet
from nandnet.support.packing import pack_bits, pack_integers, unpack_bits, unpack_integers

BATCHES = [0, 1, 2, 64, 131]


def packed(numbers, width):
    """The definition: bit j of word k of row i is bit i of number 64 k + j."""
    groups = [numbers[start : start + 64] for start in range(0, len(numbers), 64)]
    return [
        [sum((number >> bit & 1) << j for j, number in enumerate(group)) for group in groups]
        for bit in range(width)
    ]


@pytest.mark.parametrize("width", [0, 1, 3, 8, 9, 17, 32, 33, 64, 65, 200])
def test_bits_pack_and_unpack(width):
    for batch in BATCHES:
        source = random.Random(batch)
        numbers = [source.getrandbits(width) for _ in range(batch)]
        bits = np.uint8([[n >> bit & 1 for bit in range(width)] for n in numbers])
        bits = bits.reshape(batch, width)
        words = pack_bits(bits)
        assert words.tolist() == packed(numbers, width)
        assert np.array_equal(unpack_bits(words, batch), bits)


@pytest.mark.parametrize("width", [1, 3, 8, 9, 17, 32, 33, 63, 64, 65, 200])
def test_integers_pack_and_unpack(width):
    for batch in BATCHES:
        source = random.Random(batch)
        numbers = [source.getrandbits(width) for _ in range(batch)]
        words = pack_integers(np.array(numbers, dtype=object), width)
        assert words.tolist() == packed(numbers, width)
        assert unpack_integers(words, batch).tolist() == numbers


def test_machine_integers_fill_a_wider_port_with_zeros():
    assert pack_integers(np.int8([5, 127]), 70).tolist() == packed([5, 127], 70)


def test_each_cycle_is_packed_by_itself():
    bits = np.random.default_rng(0).integers(0, 2, (3, 70, 11), dtype=np.uint8)
    words = pack_bits(bits)
    assert words.tolist() == [pack_bits(cycle).tolist() for cycle in bits]
    assert np.array_equal(unpack_bits(words, 70), bits)


def test_users_pack_only_bits_and_unpack_only_what_is_there():
    words = nandnet.pack_bits([[1, 0], [1, 1], [0, 1]])
    assert words.tolist() == [[0b011], [0b110]]
    assert nandnet.unpack_bits(words, 2).tolist() == [[1, 0], [1, 1]]
    with pytest.raises(nandnet.NandnetError, match="0 or 1"):
        nandnet.pack_bits([[2, 0]])
    with pytest.raises(nandnet.NandnetError, match="65 vectors"):
        nandnet.unpack_bits(words, 65)
