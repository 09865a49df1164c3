"""Wide steps, most with small whole weights, as population counts on packed words.

A negative weight reads the NOT of its source, and each 1 in a weight's binary digits puts the
source in that digit's column. A column is counted by a chain of full adders, whose carries join
the next column. A constant is added so that the top column's digit tells whether the neuron fires.

Neurons that read the same sources share their count. Each takes its commonest weight times that
count, and adds only what the other weights differ by: with weights of ±1, under half the work.
Any other weight is a fraction, so its neuron is scaled to long whole numbers.

As gates, each weight would be nine NANDs to recover and compile. Here it is three numbers in a
list, which one small loop of machine code reads.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import TypeVar

import numpy as np

from nandnet.ir import Network, Values
from nandnet.runtime.matrices import Matrices
from nandnet.support.arrays import Indices, Mask, Reals, Words
from nandnet.support.chunks import in_chunks
from nandnet.support.packing import pack_bits, unpack_bits

_WIDE_FAN_IN, _FEWEST_WEIGHTS, _LARGEST_WEIGHT = 24, 5_000, 1 << 24
_NARROW_FAN_IN = 8
_CHUNK_VECTORS, _CHUNK_WORDS = 1 << 12, 1 << 10
_ZEROS, _ONES, _UNUSED, _FIRST_UNIT = range(4)
"""The first rows. Each unit then has a row, followed by its NOT, and the carries come last."""
_MOST_DIGITS = 32
_STAND_IN = 1 << 32
"""The adders of a neuron are listed once for all that have its weights, as in a convolution. The
units from this one on stand for the neuron, and then for its sources."""

_Chain = tuple[Indices, Indices, int]
"""The rows to add, a row for each carry, and the row for the sum's digit."""
_Units = TypeVar("_Units", int, Indices)


def suits_counters(network: Network) -> bool:
    """Whether most weights are in wide neurons, and small. Those that share a sum are quicker as
    gates."""
    data, fan_in = network.weights.data, np.diff(network.weights.indptr)
    if not network.has_only_steps or fan_in[fan_in >= _WIDE_FAN_IN].sum() < _FEWEST_WEIGHTS:
        return False
    fingerprints = np.asarray(network.weights @ np.random.default_rng(0).random(network.unit_count))
    distinct = fan_in[np.unique(fingerprints, return_index=True)[1]]
    are_small = _are_small(data[np.repeat(fan_in >= _WIDE_FAN_IN, fan_in)]).mean() > 0.75
    return bool(are_small and distinct[distinct >= _NARROW_FAN_IN].sum() > 0.75 * len(data))


class Counters(Matrices):
    def __init__(self, network: Network) -> None:
        from nandnet.runtime.native.adder_chains import AdderChains

        self._network = network  # Each chunk clears a row for every unit.
        self._chunk_vectors = _CHUNK_VECTORS * (1 + network.unit_count // _CHUNK_VECTORS)
        self._places = _places(network)
        self._adders = AdderChains(_lists(network, self._places))

    def evaluate_packed(self, words: Words, outputs: Words, threads: int) -> None:
        def run(part: slice) -> None:
            outputs[:, part] = self._packed_sinks(words[:, part])

        in_chunks(run, words.shape[1], _CHUNK_WORDS, threads, self._adders.tile_words)

    def _sinks(self, sources: Values) -> Values:
        return unpack_bits(self._packed_sinks(pack_bits(sources)), len(sources))

    def _packed_sinks(self, words: Words) -> Words:
        rows, sink_rows = self._adders.new_rows(), _row(self._places[self._network.output_units])
        rows[_ONES] = ~rows[_ZEROS]
        sources = rows[_FIRST_UNIT : _row(len(words))]
        sinks = np.empty((len(sink_rows), words.shape[1]), dtype=np.uint64)
        for start in range(0, words.shape[1], rows.shape[1]):
            tile = words[:, start : start + rows.shape[1]]
            count = tile.shape[1]
            sources[::2, :count], sources[1::2, :count] = tile, ~tile
            self._adders.run(rows)
            sinks[:, start : start + count] = rows[sink_rows, :count]
        return sinks


def _row(unit: _Units) -> _Units:
    return _FIRST_UNIT + 2 * unit


def _are_small(weights: Reals) -> Mask:
    return np.asarray((weights % 1 == 0) & (abs(weights) < _LARGEST_WEIGHT))


def _places(network: Network) -> Indices:
    """Each layer in the order of its first sources, so that a convolution's channels are close
    together in the cache."""
    places, matrix = np.arange(network.unit_count), network.weights
    firsts = matrix.indices.take(matrix.indptr[:-1], mode="clip")
    for start, stop in pairwise(network.layer_starts):
        own = firsts[start - network.source_count : stop - network.source_count]
        places[start + np.argsort(places[own], kind="stable")] = np.arange(start, stop)
    return places


def _lists(network: Network, places: Indices) -> Iterator[Indices]:
    """The digits of a shared count are units after the network's own."""
    from nandnet.runtime.native.adder_chains import listed

    matrix, first_digit = network.weights, network.unit_count
    first_carry = _row(first_digit + _MOST_DIGITS)
    sources = np.split(places[matrix.indices], matrix.indptr[1:-1])
    weights = np.split(matrix.data.astype(np.float64), matrix.indptr[1:-1])
    readers, known = defaultdict(list), {}
    for neuron in np.argsort(own := places[network.source_count :]):
        readers[sources[neuron].tobytes()].append(neuron)
    for neurons in readers.values():
        read = sources[neurons[0]]
        is_shared = len(neurons) > 1 and len(read) >= _WIDE_FAN_IN
        digits = first_digit + np.arange(len(read).bit_length() * is_shared)
        if is_shared:
            yield listed(
                _sum(_row(read), np.ones_like(read), 0, dict(enumerate(digits)), first_carry)
            )
        for neuron in neurons:
            bias = float(network.biases[neuron])
            if (key := (weights[neuron].tobytes(), bias, is_shared)) not in known:
                known[key] = listed(_neuron(weights[neuron], bias, len(digits), first_carry))
            rows = _row(np.concatenate([[own[neuron]], read, digits]))
            place, is_not = np.divmod(known[key] - _row(_STAND_IN), 2)
            yield np.where(place < 0, known[key], rows.take(place, mode="clip") + is_not)


def _neuron(given: Reals, bias: float, digits: int, first_carry: int) -> Iterator[_Chain]:
    """After its sources, it may read the `digits` of their count."""
    scale, weights = 1, given.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(np.int64)
    if not _are_small(given).all():
        fractions = [*map(Fraction, given.tolist())]
        scale = max(each.denominator for each in fractions)  # All are powers of two.
        weights = np.array([int(each * scale) for each in fractions], dtype=object)
    if digits:
        values, counts = np.unique(weights, return_counts=True)
        common = values[counts.argmax()] if counts.max() > len(weights) / 4 else 0
        weights = np.append(weights - common, common << np.arange(digits).astype(weights.dtype))
    factor = int(np.gcd.reduce(weights)) or 1
    sizes = abs(weights) // factor
    total = int(sizes.sum())
    needed = math.floor(-Fraction(bias) * scale) // factor + 1 + int(sizes[weights < 0].sum())
    top = total.bit_length()
    constant = (1 << top) - min(max(needed, 0), total + 1)
    rows = _row(_STAND_IN + 1 + np.arange(len(weights))) + (weights < 0)
    return _sum(rows, sizes, constant, {top: _STAND_IN}, first_carry)


def _sum(
    rows: Indices, sizes: Indices, constant: int, units: Mapping[int, int], first_carry: int
) -> Iterator[_Chain]:
    """Σ size · row + constant. `units` are to hold its digits, by column."""
    carries = np.zeros(0, dtype=np.int64)
    for column in range(max(units) + 1):
        ones = np.full(constant >> column & 1, _ONES)
        added = np.concatenate([carries, rows[sizes >> column & 1 == 1], ones])
        if len(added) < 2 and column not in units:  # It has no carry.
            carries = added[:0]
            continue
        added = np.append(added, np.full(max(3, len(added) | 1) - len(added), _ZEROS))
        # Each carry overwrites one of the column before, which has been read by then.
        carries = first_carry + np.arange(len(added) // 2)
        yield added, carries, _row(units[column]) if column in units else _UNUSED
    for row in map(_row, units.values()):
        yield np.array([row, _ONES, _ZEROS]), np.array([_UNUSED]), row + 1
