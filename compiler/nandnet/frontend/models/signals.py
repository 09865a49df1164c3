"""A tensor of a model, as an affine function of the input bits and the neurons made so far.

Matrix products, sums and batch normalisation only change that function, which is how they are
folded into the next neuron's weights. A signal also bounds how far the model's own float32
arithmetic can stray from it. That bound has a part that shrinks with the value, so that it is
small at a threshold, which is where it matters.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array, vstack

from nandnet.frontend.models.thresholds import has_whole_weights
from nandnet.ir import Matrix, widened
from nandnet.support.arrays import Indices, Mask, Reals

FLOAT32_EPSILON = float(np.finfo(np.float32).eps)
"""One rounding moves a number by at most half of this share of it."""
_FLOAT32_WHOLE = 2**24
"""float32 holds every whole number up to this."""
_VECTORS = ("offsets", "reach", "error", "relative_error", "is_whole")


@dataclass(frozen=True, eq=False, kw_only=True)
class Signal:
    """Its entries are in row-major order. A batch axis has the length 1."""

    shape: tuple[int, ...]
    weights: Matrix
    """Entries × units."""
    offsets: Reals
    reach: Reals
    """No entry is further from 0 than this."""
    error: Reals
    relative_error: Reals
    """float32 is within error + relative_error · |value| of each entry."""
    is_whole: Mask
    """Which entries are always whole numbers that float32 holds."""
    extreme: Extreme | None = None
    """The same entries, if they come from clipping or pooling."""

    @classmethod
    def of_units(cls, first: int, shape: tuple[int, ...]) -> Signal:
        """Units that hold bits, from `first` on."""
        count = math.prod(shape)
        return cls(
            shape=shape,
            weights=csr_array(eye_array(count, first + count, k=first)),
            offsets=np.zeros(count),
            reach=np.ones(count),
            error=np.zeros(count),
            relative_error=np.zeros(count),
            is_whole=np.ones(count, dtype=np.bool_),
        )

    @classmethod
    def of_constant(cls, values: ArrayLike) -> Signal:
        zeros = cls.of_units(0, np.shape(values)).scaled(0)
        return replace(zeros, weights=csr_array((zeros.size, 0))).shifted(values)

    @classmethod
    def joined(cls, parts: Sequence[Signal]) -> Signal:
        """All their entries in one row."""
        if len(parts) == 1:
            return replace(parts[0], shape=(parts[0].size,))
        units = max(part.weights.shape[1] for part in parts)
        return cls(
            shape=(sum(part.size for part in parts),),
            weights=csr_array(vstack([widened(part.weights, units) for part in parts])),
            extreme=None,
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _VECTORS},
        )

    @property
    def size(self) -> int:
        return len(self.offsets)

    @property
    def places(self) -> Indices:
        return np.arange(self.size).reshape(self.shape)

    @property
    def fan_in(self) -> Indices:
        return np.diff(self.weights.indptr)

    @property
    def worst_error(self) -> Reals:
        return self.error + self.relative_error * self.reach

    def range_on_bits(self) -> tuple[Reals, Reals]:
        """The lowest and the highest of each entry, if the units that it reads are bits."""
        middle: Reals = self.offsets + self.weights.sum(axis=1) / 2
        span: Reals = abs(self.weights).sum(axis=1)
        return middle - span / 2, middle + span / 2

    def picked(self, places: Indices) -> Signal:
        """The entries at `places`, in that array's shape."""
        rows = places.ravel()
        return Signal(
            shape=places.shape,
            weights=self.weights[rows],
            extreme=self.extreme and self.extreme.picked(rows),
            **{name: getattr(self, name)[rows] for name in _VECTORS},
        )

    def times(self, matrix: Matrix, shape: tuple[int, ...]) -> Signal:
        """matrix @ entries, added up in any order.

        A partial sum is between the totals of the negative and of the positive terms, so it is
        within (reach + |value|) / 2 of 0. Each term rounds it once.
        """
        sizes, weights = abs(matrix), csr_array(matrix @ self.weights)
        weights.eliminate_zeros()
        weights.sort_indices()  # Else SciPy sorts them later, under matrices that share them.
        reach = np.asarray(sizes @ self.reach)
        reads_whole = sizes @ np.where(self.is_whole, 0.0, 1.0) == 0
        is_whole = reads_whole & has_whole_weights(matrix) & (reach <= _FLOAT32_WHOLE)
        rounding = np.where(is_whole, 0, np.diff(matrix.indptr) + 3) * FLOAT32_EPSILON / 4
        return Signal(
            shape=shape,
            weights=weights,
            offsets=np.asarray(matrix @ self.offsets),
            reach=reach,
            error=sizes @ self.worst_error + rounding * reach,
            relative_error=rounding,
            is_whole=is_whole,
        )

    def scaled(self, factors: ArrayLike) -> Signal:
        """A factor may itself be rounded a few times, as that of batch normalisation is."""
        signal, values = self._broadcast(factors)
        rows = np.arange(signal.size + 1)
        diagonal: Matrix = csr_array((values, rows[:-1], rows), shape=(signal.size, signal.size))
        product = signal.times(diagonal, signal.shape)
        is_whole = product.is_whole | (values == 0)
        is_exact = is_whole | (np.frexp(abs(values))[0] == 0.5)
        return replace(
            product,
            error=signal.error * abs(values),
            relative_error=signal.relative_error + np.where(is_exact, 0, 3 * FLOAT32_EPSILON),
            is_whole=is_whole,
            extreme=signal.extreme and signal.extreme.scaled(values),
        )

    def shifted(self, amounts: ArrayLike) -> Signal:
        signal, values = self._broadcast(amounts)
        reach = signal.reach + np.abs(values)
        is_whole = signal.is_whole & (values % 1 == 0) & (reach <= _FLOAT32_WHOLE)
        rounding = np.where(is_whole | (values == 0), 0, FLOAT32_EPSILON)
        # A runtime may start a whole sum from its bias, and round that whenever the sum doubles.
        rounded = abs(values) + np.where(signal.is_whole, reach / 2, 0)
        return replace(
            signal,
            offsets=signal.offsets + values,
            reach=reach,
            error=signal.error + signal.relative_error * abs(values) + rounding * rounded,
            relative_error=signal.relative_error + rounding,
            is_whole=is_whole,
            extreme=signal.extreme and signal.extreme.shifted(values),
        )

    def two_valued(self, low: ArrayLike, high: ArrayLike) -> Signal:
        """Of bits: `high` where one is 1, and else `low`. Nothing is rounded to choose them."""
        values = self.scaled(np.subtract(high, low, dtype=np.float64)).shifted(low)
        reach = np.broadcast_to(np.maximum(np.abs(low), np.abs(high)), values.shape).ravel() * 1.0
        return replace(values, reach=reach, error=0 * reach)

    def plus(self, other: Signal) -> Signal:
        pairs = np.broadcast_arrays(self.places, self.size + other.places)
        return self.joined([self, other]).sums_at(np.stack(pairs, axis=-1))

    def summed(self, axes: Sequence[int]) -> Signal:
        return self.sums_at(along(self.places, axes))

    def sums_at(self, places: Indices, weights: ArrayLike = 1.0) -> Signal:
        """Σ weight · entry along the last axis of `places`. A negative place is left out."""
        places, data = np.broadcast_arrays(places, np.asarray(weights, dtype=np.float64))
        is_read, shape = (places >= 0) & (data != 0), places.shape[:-1]
        starts = np.append(0, np.cumsum(is_read.sum(axis=-1)))
        arrays = data[is_read], places[is_read], starts
        return self.times(csr_array(arrays, shape=(math.prod(shape), self.size)), shape)

    def _broadcast(self, constant: ArrayLike) -> tuple[Signal, Reals]:
        places, values = np.broadcast_arrays(self.places, np.asarray(constant, dtype=np.float64))
        return self if places.shape == self.shape else self.picked(places), values.ravel()


@dataclass(frozen=True, eq=False)
class Extreme:
    """Entries that are each the highest or the lowest of some terms, clipped to a range.

    Such an entry passes a threshold if any term does, or if all do. So a step that follows needs
    only steps, and none of the ReLUs that clipping and pooling otherwise take.
    """

    terms: Signal
    """(entries, terms of each)."""
    is_highest: Mask
    low: Reals
    high: Reals

    def picked(self, rows: Indices) -> Extreme:
        terms = self.terms.picked(self.terms.places[rows])
        return Extreme(terms, self.is_highest[rows], self.low[rows], self.high[rows])

    def scaled(self, factors: Reals) -> Extreme:
        low, high = np.sort([self.low * factors, self.high * factors], axis=0)
        return Extreme(
            self.terms.scaled(factors[:, None]), self.is_highest ^ (factors < 0), low, high
        )

    def shifted(self, amounts: Reals) -> Extreme:
        terms = self.terms.shifted(amounts[:, None])
        return Extreme(terms, self.is_highest, self.low + amounts, self.high + amounts)


def along(places: Indices, axes: Sequence[int]) -> Indices:
    """With these axes as one, which comes last."""
    places = np.moveaxis(places, axes, range(-len(axes), 0))
    return places.reshape(*places.shape[: places.ndim - len(axes)], -1)
