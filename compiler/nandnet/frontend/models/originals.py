"""A model as its own framework runs it. That alone says what the model computes."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.ir import Network
from nandnet.support import progress
from nandnet.support.arrays import Bits, Reals
from nandnet.support.errors import NandnetError

Tensors = Mapping[str, NDArray[Any]]


class Unreadable(NandnetError):
    """The model's structure gives no network, or a wrong one. It may still be run."""


@dataclass(frozen=True, kw_only=True)
class Original:
    runtime: str
    call: Callable[[Reals], Tensors]
    """From (batch, input values) to each output by name. It raises only NandnetError."""
    input_sizes: Mapping[str, int]
    levels: tuple[float, float]
    argmax: bool
    batch: int = 1024
    """The most inputs for one call."""
    output_levels: tuple[float, float] = (0, 1)
    """What a network's output bits stand for."""
    digits: int = 0
    """If the output is a whole number, such as a class, its width in bits."""
    is_exact: bool = False
    """Whether it is known that its rounding changes none of the network's bits."""

    def tensors(self, rows: Bits) -> Tensors:
        return self.call(np.take(self.levels, rows))

    def numbers(self, rows: Bits, *, alone: bool) -> Reals:
        """(batch, input bits) to (batch, outputs). The function is that of one input `alone`.

        A batch is quicker, but only right for a model that keeps the inputs in it apart.
        """
        size, parts = 1 if alone else self.batch, []
        with progress.task(f"running {self.runtime}", len(rows)) as advance:
            for start in range(0, len(rows), size):
                block = rows[start : start + size]
                parts.append(self._numbers(block))
                advance(len(block))
        if len({part.shape[1] for part in parts}) > 1:
            raise NandnetError("the size of this model's output depends on its input")
        numbers = np.concatenate(parts)
        return numbers.argmax(axis=1)[:, None] if self.argmax and numbers.shape[1] > 1 else numbers

    def encoded(self, numbers: Reals) -> Reals:
        """As a network's outputs."""
        if self.digits:
            return (numbers[:, :1].astype(np.int64) >> np.arange(self.digits) & 1) * 1.0
        low, high = self.output_levels
        return (numbers - low) / (high - low)

    def outputs(self, rows: Bits, *, alone: bool = True) -> Reals:
        return self.encoded(self.numbers(rows, alone=alone))

    def _numbers(self, block: Bits) -> Reals:
        if len(block) == 1:
            return np.concatenate([*self.tensors(block).values()], axis=None, dtype=float)[None]
        with suppress(NandnetError):
            tensors = self.tensors(block).values()
            if all(each.shape[:1] == (len(block),) for each in tensors):
                return np.hstack([each.reshape(len(block), -1) for each in tensors], dtype=float)
        return np.concatenate([self._numbers(row[None]) for row in block])


class Imported(Network):
    """A network that was read from a model."""

    original: Original | None = None
    """It is no field, so an edited or saved copy has none."""
