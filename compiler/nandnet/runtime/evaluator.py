"""Every way to run a network: the checks on what comes in, and the choice of how to compute it.

A step network runs as the logic that its weights stand for, on packed words. A sigmoid network
runs by the plain forward pass.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nandnet.arrays import Words
from nandnet.errors import NandnetError
from nandnet.lowering import recover_logic
from nandnet.network import Model, forward
from nandnet.network.forward import Values
from nandnet.ports import bit_ranges
from nandnet.runtime import packing, values
from nandnet.runtime.chunks import in_chunks, thread_count
from nandnet.runtime.engine import Engine

_FORWARD_VALUES = 1 << 23
_CHUNK = 1 << 15


class Evaluator:
    def __init__(self, model: Model) -> None:
        self.model = model

    def call(self, named: Mapping[str, Any]) -> dict[str, Any]:
        model = self._combinational()
        columns, shape = values.input_columns(model, named)
        batch = math.prod(shape)
        columns = [np.broadcast_to(column, shape).reshape(batch) for column in columns]
        rows = self.evaluate(values.rows_of_columns(model, columns, batch))
        results = values.columns_of_rows(model.outputs, rows)
        return {name: r.reshape(shape) if shape else r.item() for name, r in results.items()}

    def evaluate(self, bits: ArrayLike, threads: int | None = None) -> Values:
        rows = values.shaped(bits, ["batch"], self._combinational().inputs)
        return self.simulate(rows[None], threads)[0]

    def evaluate_packed(self, words: Words, threads: int | None = None) -> Words:
        model = self._combinational()
        words = values.checked_words(words, model.input_bits)
        count = words.shape[1]
        outputs = np.empty((model.output_bits, count), dtype=np.uint64)
        self._engine.runner(1, count).run(words[None], outputs[:0], outputs[None])
        return outputs

    def activations(self, bits: ArrayLike) -> list[Values]:
        model = self.model
        rows = values.shaped(bits, ["batch"], model.inputs + model.registers)
        return list(forward.activations(model, values.checked_rows(model, rows)))

    def simulate(self, bits: ArrayLike, threads: int | None = None) -> Values:
        rows = values.shaped(bits, ["cycles", "batch"], self.model.inputs)
        return self.advance(rows, self.initial_state(rows.shape[1]), threads)

    def initial_state(self, batch: int) -> Values:
        kind = np.uint8 if values.is_logic(self.model) else np.float64
        return np.tile(np.array(self.model.initial_state, dtype=kind), (batch, 1))

    def advance(self, rows: Values, state: Values, threads: int | None = None) -> Values:
        model = self.model
        cycles, batch, _ = rows.shape
        rows = values.checked_rows(model, rows)
        outputs = np.empty((cycles, batch, model.output_bits), dtype=state.dtype)
        if not values.is_logic(model):
            for cycle in range(cycles):
                sinks = forward.outputs(model, np.hstack([rows[cycle], state]))
                outputs[cycle], state[:] = np.hsplit(sinks, [model.output_bits])
            return outputs
        count = packing.word_count(batch)
        runner, held = self._engine.runner(cycles, count), packing.pack_bits(state)
        words = np.empty((1, model.output_bits, count), dtype=np.uint64)
        for cycle in range(cycles):
            runner.run(packing.pack_bits(rows[cycle])[None], held, words)
            outputs[cycle] = packing.unpack_bits(words[0], batch)
        state[:] = packing.unpack_bits(held, batch)
        return outputs

    def _combinational(self) -> Model:
        if self.model.registers:
            raise NandnetError(
                f"`{self.model.name}` has registers, so its outputs depend on time as well as on"
                " inputs",
                hint="use net.simulate(bits), or net.stepper() to go a cycle at a time",
            )
        return self.model

    @cached_property
    def _engine(self) -> Engine:
        netlist = recover_logic(self.model).netlist
        return Engine(netlist, netlist.output_wires)
