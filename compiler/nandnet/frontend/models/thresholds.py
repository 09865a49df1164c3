"""How near a step's sum comes to 0, and other weights for it, which fire on the same inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nandnet.ir import SIGMOID, Layer, Matrix
from nandnet.logic.functions.margins import margins
from nandnet.support.arrays import Mask, Reals, lowest_digits

WIDE_FAN_IN = 16
"""Up to this, a neuron keeps its own weights, which a picture can show."""
_LARGEST_MULTIPLE = 1 << 16
_PARTS = math.lcm(*range(1, 13))
"""A common factor may be the least weight over any divisor of this."""
_NOISE = 1e-14
"""What folding in float64 may move a number by, as a share of it."""
_FINEST_GRAIN = 2.0**-80
_MOST_COUNTS = 1 << 18


def clearances(weights: Matrix, biases: Reals, enough: Reals) -> Reals:
    """For each sum of bits, a distance that it keeps from 0. Past `enough`, any will do."""
    rows = np.split(weights.data, weights.indptr[1:-1])
    firsts: dict[tuple[bytes, float], int] = {}  # A convolution has few different neurons.
    keys = zip((row.tobytes() for row in rows), biases.tolist(), strict=True)
    alike = [firsts.setdefault(key, k) for k, key in enumerate(keys)]
    distinct, inverse = np.unique(np.array(alike, dtype=np.int64), return_inverse=True)
    factors, scaled = common_factors(weights[distinct])
    found = margins(scaled, biases[distinct] / factors) * factors
    for k in np.unique(inverse[(found[inverse] <= enough) & (enough > 0)]):
        found[k] = max(found[k], _by_counts(rows[distinct[k]], biases[distinct[k]]))
    return found[inverse]


def _by_counts(weights: Reals, bias: float) -> float:
    """If the weights have few sizes, as in the difference of two scaled scores of a binarised
    network, every count of each size is tried. The nearest count of the commonest is computed."""
    sizes, counts = np.unique(abs(weights), return_counts=True)
    sizes, counts = sizes[np.argsort(counts)], np.sort(counts)
    if not len(sizes) or math.prod((counts[:-1] + 1).tolist()) > _MOST_COUNTS:
        return 0.0
    sums = np.array([bias + weights.clip(max=0).sum()])
    for size, count in zip(sizes[:-1], counts[:-1], strict=True):
        sums = np.add.outer(sums, size * np.arange(count + 1)).ravel()
    sums += np.rint(-sums / sizes[-1]).clip(0, counts[-1]) * sizes[-1]
    return float(abs(sums).min() - _NOISE * (abs(weights).sum() + abs(bias)))


def common_factors(weights: Matrix) -> tuple[Reals, Matrix]:
    """Each row as a factor times whole numbers, if a part of its least weight is such a factor."""
    owners = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    least, grains = np.full(weights.shape[0], np.inf), np.full(weights.shape[0], _PARTS)
    np.minimum.at(least, owners, np.abs(weights.data))
    parts = weights.data / least[owners] * _PARTS
    fits = _is_nearly_whole(parts) & (abs(parts) <= _LARGEST_MULTIPLE * _PARTS)
    has_one = np.isfinite(least)
    has_one[owners[~fits]] = False
    whole = np.rint(np.where(fits, parts, 0)).astype(np.int64)
    np.gcd.at(grains, owners[is_finer := whole % _PARTS != 0], whole[is_finer])
    factors, whole = least / (_PARTS // grains), whole // grains[owners]
    data = np.where(has_one[owners], whole, weights.data)
    rows: Matrix = csr_array((data, weights.indices, weights.indptr), shape=weights.shape)
    return np.where(has_one, factors, 1.0), rows


def in_whole_numbers(weights: Matrix, biases: Reals, or_equal: bool) -> tuple[Mask, Matrix, Reals]:
    """Which wide steps on bits can have whole weights; all the weights then; their biases.

    This undoes the scale that batch normalisation puts on weights of ±1. The bias goes halfway
    between two sums, where no rounding can matter.
    """
    factors, scaled = common_factors(weights)
    fan_in = np.diff(weights.indptr)
    is_whole_already = has_whole_weights(weights) & (biases == np.rint(biases))
    rows = (fan_in > WIDE_FAN_IN) & has_whole_weights(scaled) & ~is_whole_already
    data = np.where(np.repeat(rows, fan_in), scaled.data, weights.data)
    exact = biases / factors
    exact = np.where(_is_nearly_whole(exact), np.rint(exact), exact)
    halfway = np.floor(exact) + 0.5 if or_equal else np.ceil(exact) - 0.5
    return rows, csr_array((data, weights.indices, weights.indptr), shape=weights.shape), halfway


def with_exact_ties(weights: Matrix, biases: Reals, levels: NDArray[Any]) -> tuple[Matrix, Reals]:
    """Whole numbers for each sum of bits that is 0 in its model, and only nearly so as it is.

    Each sum is a value less its level. The model rounds the value to the level's type, so that
    7 / 10 equals 0.7, while the folded weight 1 / 10 is rounded otherwise.
    """
    factors, scaled = common_factors(weights)
    whole = np.rint(biases / factors)
    nearest = biases - whole * factors
    rounds_to_level = (levels + nearest).astype(levels.dtype) == levels
    is_tie = rounds_to_level | (abs(nearest) <= _NOISE * (abs(biases) + abs(levels)))
    is_folded = abs(weights - weights.astype(np.float32)).sum(axis=1) > 0
    rows = is_tie & has_whole_weights(scaled) & (is_folded | (nearest != 0))
    data = np.where(np.repeat(rows, np.diff(weights.indptr)), scaled.data, weights.data)
    exact: Matrix = csr_array((data, weights.indices, weights.indptr), shape=weights.shape)
    return exact, np.where(rows, whole, biases)


def raised(weights: Matrix, biases: Reals, earlier: Sequence[Layer]) -> Reals:
    """Biases with which `> 0` means what `>= 0` did: up by half the grain of all the sums.

    `earlier` are the layers before, unless only bits are read.
    """
    grain = 1.0
    for layer in [*earlier, Layer(weights, biases)]:
        grain = min(grain * _grain(layer.weights.data), _grain(layer.biases))
        grain = max(grain * (layer.activation != SIGMOID.name), _FINEST_GRAIN)
    return biases + np.maximum(grain / 2, np.spacing(abs(biases)))


def has_whole_weights(weights: Matrix) -> Mask:
    fractions = csr_array((weights.data % 1, weights.indices, weights.indptr), shape=weights.shape)
    return np.asarray(fractions.sum(axis=1) == 0)


def has_rounded_weights(weights: Matrix) -> Mask:
    """Whether some weight has so many binary digits that folding may have rounded it."""
    digits = np.ldexp(np.frexp(weights.data)[0], 40)
    return ~has_whole_weights(csr_array((digits, weights.indices, weights.indptr), weights.shape))


def _is_nearly_whole(values: Reals) -> Mask:
    return abs(values - np.rint(values)) <= _NOISE * abs(values)


def _grain(values: Reals) -> float:
    """The largest power of 2, up to 1, of which all are multiples."""
    return float(lowest_digits(values).min(initial=1))
