"""How near to 0 each neuron's sum can come, over all patterns of bits on its sources.

The least positive sum is the margin on the firing side, and the greatest other sum gives the
margin on the resting side. They differ in a trained neuron, and the smaller one counts.

Whole weights need no search: every sum is the bias plus a multiple of their greatest common
divisor. For the rest, all neurons are searched together, heaviest weight first. A partial sum
leaves the search as soon as the remaining weights cannot carry it across 0.
"""

import numpy as np

from nandnet.ir import Matrix
from nandnet.support.arrays import Indices, Reals

MAX_PARTIAL_SUMS = 1 << 20
"""The search gives up when it holds this many more partial sums than it has neurons."""


def margins(weights: Matrix, biases: Reals) -> Reals:
    """For each neuron, a lower bound on |w·x + b|. It is 0 or less where none was proved."""
    bounds = _from_divisors(weights, biases)
    unsettled = np.flatnonzero(bounds == 0)
    rows, offsets = weights[unsettled], biases[unsettled]
    bounds[unsettled] = np.maximum(_from_search(rows, offsets), _from_nearest_whole(rows, offsets))
    magnitudes: Reals = abs(weights).sum(axis=1) + np.abs(biases)
    rounding: Reals = magnitudes * (np.diff(weights.indptr) + 2) * np.finfo(np.float64).eps
    return bounds - rounding


def _from_divisors(weights: Matrix, biases: Reals) -> Reals:
    """The distance from each bias to a multiple of its weights' divisor, or 0 if they have none."""
    whole = (weights.data == np.rint(weights.data)) & (np.abs(weights.data) < 2**53)
    wired = np.flatnonzero(np.diff(weights.indptr))
    starts = weights.indptr[wired]
    divisors = np.gcd.reduceat(np.abs(np.where(whole, weights.data, 0)).astype(np.int64), starts)
    usable = np.logical_and.reduceat(whole, starts) & (divisors > 0)
    neurons, divisors = wired[usable], divisors[usable]
    bounds = np.zeros(len(biases))
    bounds[neurons] = np.minimum(biases[neurons] % divisors, -biases[neurons] % divisors)
    return bounds


def _from_nearest_whole(weights: Matrix, biases: Reals) -> Reals:
    """Fine-tuning moves whole weights a little, and costs no more margin than it moves them."""
    whole = weights.rint()
    moved: Reals = abs(weights - whole).sum(axis=1)
    return _from_divisors(whole, biases) - moved


def _from_search(weights: Matrix, biases: Reals) -> Reals:
    count = len(biases)
    owners = np.repeat(np.arange(count), np.diff(weights.indptr))
    heaviest_first = weights.data[np.lexsort((-np.abs(weights.data), owners))]
    can_rise = np.bincount(owners, np.maximum(weights.data, 0), count)
    can_fall = np.bincount(owners, np.minimum(weights.data, 0), count)
    bounds = np.full(count, np.inf)
    # The open partial sums, each as the least and the greatest sum that it can still become.
    neurons, least, greatest = np.arange(count), biases + can_fall, biases + can_rise
    taken = 0
    while 0 < len(neurons) <= count + MAX_PARTIAL_SUMS:
        entries = weights.indptr[neurons] + taken
        undecided = (least < 0) & (greatest > 0) & (entries < weights.indptr[neurons + 1])
        np.minimum.at(bounds, neurons[~undecided], np.maximum(least, -greatest)[~undecided])
        neurons, least, greatest = neurons[undecided], least[undecided], greatest[undecided]
        weight = np.abs(heaviest_first[entries[undecided]])
        neurons, least, greatest = _distinct(
            np.concatenate([neurons, neurons]),
            np.concatenate([least + weight, least]),
            np.concatenate([greatest, greatest - weight]),
        )
        taken += 1
    np.minimum.at(bounds, neurons, np.maximum(least, -greatest))
    return bounds


def _distinct(neurons: Indices, least: Reals, greatest: Reals) -> tuple[Indices, Reals, Reals]:
    order = np.lexsort((least, neurons))
    repeats = (np.diff(neurons[order], prepend=-1) == 0) & (np.diff(least[order], prepend=0) == 0)
    kept = order[~repeats]
    return neurons[kept], least[kept], greatest[kept]
