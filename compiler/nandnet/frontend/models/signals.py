"""A tensor of a model, as an affine function of the input bits and the neurons made so far.

Matrix products, sums and batch normalisation only change that function, which is how they are
folded into the next neuron's weights. A signal also bounds how far the model's own float32
arithmetic can stray from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array, vstack

from nandnet.frontend.models.thresholds import has_whole_weights
from nandnet.ir import Matrix, widened
from nandnet.support.arrays import Indices, Mask, Reals

FLOAT32_EPSILON = float(np.finfo(np.float32).eps)
_FLOAT32_WHOLE = 2**24
"""float32 holds every whole number up to this."""
_VECTORS = ("offsets", "reach", "error", "is_whole")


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
    """How far from each entry float32 may be."""
    is_whole: Mask
    """Which entries are always whole numbers that float32 holds."""

    @classmethod
    def of_units(cls, first: int, shape: tuple[int, ...]) -> Self:
        """Units that hold bits, from `first` on."""
        count = int(np.prod(shape))
        return cls(
            shape=shape,
            weights=csr_array(eye_array(count, first + count, k=first)),
            offsets=np.zeros(count),
            reach=np.ones(count),
            error=np.zeros(count),
            is_whole=np.ones(count, dtype=np.bool_),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All their entries in one row."""
        units = max(part.weights.shape[1] for part in parts)
        return cls(
            shape=(sum(part.size for part in parts),),
            weights=csr_array(vstack([widened(part.weights, units) for part in parts])),
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _VECTORS},
        )

    @property
    def size(self) -> int:
        return len(self.offsets)

    @property
    def places(self) -> Indices:
        return np.arange(self.size).reshape(self.shape)

    def range_on_bits(self) -> tuple[Reals, Reals]:
        """The lowest and the highest of each entry, if the units that it reads are bits."""
        middle: Reals = self.offsets + self.weights.sum(axis=1) / 2
        span: Reals = abs(self.weights).sum(axis=1)
        return middle - span / 2, middle + span / 2

    def picked(self, places: Indices) -> Self:
        """The entries at `places`, in that array's shape."""
        rows = places.ravel()
        vectors = {name: getattr(self, name)[rows] for name in _VECTORS}
        return replace(self, shape=places.shape, weights=self.weights[rows], **vectors)

    def times(self, matrix: Matrix, shape: tuple[int, ...]) -> Self:
        """matrix @ entries."""
        sizes, weights = abs(matrix), csr_array(matrix @ self.weights)
        weights.eliminate_zeros()
        weights.sort_indices()  # Else SciPy sorts them later, under matrices that share them.
        reach = np.asarray(sizes @ self.reach)
        reads_whole = sizes @ np.where(self.is_whole, 0.0, 1.0) == 0
        is_whole = reads_whole & has_whole_weights(matrix) & (reach <= _FLOAT32_WHOLE)
        roundings = np.where(is_whole, 0, np.diff(matrix.indptr) + 1)
        return replace(
            self,
            shape=shape,
            weights=weights,
            offsets=np.asarray(matrix @ self.offsets),
            reach=reach,
            error=sizes @ self.error + roundings * FLOAT32_EPSILON * reach,
            is_whole=is_whole,
        )

    def scaled(self, factors: ArrayLike) -> Self:
        signal, values = self._broadcast(factors)
        rows = np.arange(signal.size + 1)
        diagonal: Matrix = csr_array((values, rows[:-1], rows), shape=(signal.size, signal.size))
        return signal.times(diagonal, signal.shape)

    def shifted(self, amounts: ArrayLike) -> Self:
        signal, values = self._broadcast(amounts)
        reach = signal.reach + np.abs(values)
        is_whole = signal.is_whole & (values % 1 == 0) & (reach <= _FLOAT32_WHOLE)
        # A runtime may start a sum from its bias, and round it again whenever the sum doubles.
        rounding = np.where(is_whole | (values == 0), 0, 2 * FLOAT32_EPSILON * reach)
        offsets, error = signal.offsets + values, signal.error + rounding
        return replace(signal, offsets=offsets, reach=reach, error=error, is_whole=is_whole)

    def plus(self, other: Self) -> Self:
        pairs = np.broadcast_arrays(self.places, self.size + other.places)
        return self.joined([self, other]).picked(np.stack(pairs)).summed([0])

    def summed(self, axes: Sequence[int]) -> Self:
        places = np.moveaxis(self.places, axes, range(-len(axes), 0))
        shape = places.shape[: places.ndim - len(axes)]
        count, terms = int(np.prod(shape)), int(np.prod(places.shape[len(shape) :]))
        arrays = np.ones(self.size), places.ravel(), np.arange(count + 1) * terms
        return self.times(csr_array(arrays, shape=(count, self.size)), shape)

    def _broadcast(self, constant: ArrayLike) -> tuple[Self, Reals]:
        places, values = np.broadcast_arrays(self.places, np.asarray(constant, dtype=np.float64))
        return self if places.shape == self.shape else self.picked(places), values.ravel()
