"""The inputs on which to try a network: all of them if that is cheap, and else telling ones.

Random inputs seldom come near a neuron's threshold, where a wrong reading shows. So between an
input that fires a neuron and one that does not, bisection finds two that differ in a single bit.
"""

import numpy as np

from nandnet.ir import SIGMOID, Network, forward
from nandnet.support.arrays import Bits, Indices, Mask

MAX_TABLE_BITS = 20
_MOST_PRODUCTS = 1 << 32
"""Weights times inputs, to run every input: some seconds."""
_PASS_PRODUCTS, _PASS_ROWS = 1 << 25, (16, 1024)
"""The size of one forward pass over samples."""


def can_run_every_input(network: Network, bits: int | None = None) -> bool:
    """Or every value of so many `bits`."""
    bits = network.source_count if bits is None else bits
    return can_run(network, 1 << bits)


def can_run(network: Network, inputs: int) -> bool:
    return inputs <= 1 << MAX_TABLE_BITS and network.weights.nnz * inputs <= _MOST_PRODUCTS


def every_input(bits: int) -> Bits:
    numbers = np.arange(1 << bits, dtype="<u4")[:, None].view(np.uint8)
    return np.unpackbits(numbers, axis=1, count=bits, bitorder="little")


def telling_inputs(network: Network) -> Bits:
    """(samples, sources). They are the same each time."""
    random, width = np.random.default_rng(0), network.source_count
    count = int(np.clip(_PASS_PRODUCTS // (network.weights.nnz + width + 1), *_PASS_ROWS))
    neurons = np.sort(random.permutation(np.flatnonzero(~network.relays))[:count])
    densities = np.append(np.linspace(0, 1, count // 2), np.full(count // 2, 0.5))
    rows = random.random((len(densities), width)) < densities[:, None]
    # A neuron that reads inputs gets its highest and its lowest sum, however rare those are.
    direct = network.weights[neurons][:, :width]
    signs = direct[np.diff(direct.indptr) > 0].toarray()
    rest = random.random(signs.shape) < 0.5
    rows = np.vstack([rows, *(np.where(signs, way * signs > 0, rest) for way in (1, -1))])
    return np.vstack([rows, *_across_thresholds(network, neurons, rows, random)]).view(np.uint8)


def _across_thresholds(
    network: Network, neurons: Indices, rows: Mask, random: np.random.Generator
) -> tuple[Mask, Mask]:
    """For each neuron that some of the rows fire and some do not, a neighbour on each side."""
    fires = _fires(network, neurons, rows)
    varies = fires.any(axis=0) & ~fires.all(axis=0)
    fires, neurons = fires[:, varies], neurons[varies]
    draws = random.random(fires.shape)
    on, off = (rows[(draws + side).argmax(axis=0)] for side in (fires, ~fires))
    while ((apart := on != off).sum(axis=1) > 1).any():
        middle = on ^ (apart & (apart.cumsum(axis=1) % 2 == 0))
        is_on = _fires(network, neurons, middle).diagonal()[:, None]
        on, off = np.where(is_on, middle, on), np.where(is_on, off, middle)
    return on, off


def _fires(network: Network, neurons: Indices, rows: Mask) -> Mask:
    """(rows, neurons): whether the sum is above 0."""
    starts = network.layer_starts - network.source_count
    by_layer = np.split(neurons, np.searchsorted(neurons, starts[1:-1]))
    layers = zip(forward.activations(network, rows), network.layer_activations, strict=True)
    found = (
        values[:, chosen - start] > 0.5 * (activation == SIGMOID)
        for (values, activation), chosen, start in zip(layers, by_layer, starts, strict=False)
    )
    return np.hstack([rows[:, :0], *found])
