"""Every way to run a network: the shapes that come in, and the choice of gates or matrices."""

import math
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nandnet.arrays import Words, frozen
from nandnet.errors import NandnetError
from nandnet.network import Model, Values, forward, is_logic
from nandnet.runtime import values
from nandnet.runtime.gates import Gates, suits_gates
from nandnet.runtime.matrices import Matrices

_PROCESSORS = os.cpu_count() or 1


class Evaluator:
    """It keeps what it has compiled, and any number of threads may use it at once."""

    def __init__(self, model: Model) -> None:
        self.model = model
        kind = np.uint8 if is_logic(model) else np.float64
        self.initial_state: Values = frozen(np.array([model.initial_state], dtype=kind))

    def call(self, named: Mapping[str, Any]) -> dict[str, Any]:
        """Outputs by name: numbers from numbers, and arrays from arrays, which broadcast."""
        model = self._combinational()
        if (row := values.row_of_ints(model, named)) is not None:
            return values.ints_of_row(model.outputs, self.advance(row, self.initial_state.copy()))
        columns, shape = values.input_columns(model, named)
        batch = math.prod(shape)
        columns = [np.broadcast_to(column, shape).reshape(batch) for column in columns]
        if batch > 1 and isinstance(self._backend, Gates):
            results = self._backend.call(columns, batch, _thread_count(None))
        else:
            rows = self.evaluate(values.rows_of_columns(model, columns, batch))
            results = list(values.columns_of_rows(model.outputs, rows).values())
        return {
            port.name: result.reshape(shape) if shape else result.item()
            for port, result in zip(model.outputs, results, strict=True)
        }

    def evaluate(self, bits: ArrayLike, threads: int | None = None) -> Values:
        rows = values.shaped(bits, ["batch"], self._combinational().inputs)
        outputs: Values = self.simulate(rows[None], threads)[0]
        return outputs

    def evaluate_packed(self, words: Words, threads: int | None = None) -> Words:
        model = self._combinational()
        if not is_logic(model):
            raise NandnetError(
                "this network computes real numbers, which do not pack into words",
                hint="use net.evaluate" + ("" if model.linear_output else ", or net.to_step()"),
            )
        words = values.checked_words(words, model.input_bits)
        return self._backend.evaluate_packed(words, _thread_count(threads))

    def activations(self, bits: ArrayLike) -> list[Values]:
        """A clocked network takes the input bits and then the state bits."""
        model = self.model
        rows = values.shaped(bits, ["batch"], model.inputs + model.registers)
        return list(forward.activations(model, values.checked_rows(model, rows)))

    def simulate(self, bits: ArrayLike, threads: int | None = None) -> Values:
        rows = values.shaped(bits, ["cycles", "batch"], self.model.inputs)
        return self._backend.simulate(rows, self.initial_state, _thread_count(threads))

    def advance(self, rows: Values, state: Values) -> Values:
        """One run: (cycles, input bits) to (cycles, output bits), moving `state` on in place."""
        return self._backend.advance(rows, state)

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        """Machine code cannot be copied, and is made again on demand."""
        return Evaluator, (self.model,)

    def _combinational(self) -> Model:
        if self.model.registers:
            raise NandnetError(
                f"`{self.model.name}` has registers,"
                " so its outputs depend on time as well as on inputs",
                hint="use net.simulate(bits), or net.stepper() to go a cycle at a time",
            )
        return self.model

    @cached_property
    def _backend(self) -> Gates | Matrices:
        return Gates(self.model) if suits_gates(self.model) else Matrices(self.model)


def _thread_count(threads: int | None) -> int:
    if threads is None:
        return _PROCESSORS
    return values.checked_count(threads, "threads", least=1)
