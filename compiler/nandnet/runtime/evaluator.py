"""Every way to run a network: the shapes that come in, and the choice of what runs them."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nandnet.ir import GateLimitError, Network, Values, forward
from nandnet.runtime import arguments
from nandnet.runtime.arguments import IntRows
from nandnet.runtime.counters import Counters, suits_counters
from nandnet.runtime.gates import Gates, suits_gates
from nandnet.runtime.matrices import Matrices
from nandnet.support.arrays import Words, frozen
from nandnet.support.chunks import PROCESSORS
from nandnet.support.errors import NandnetError


class Evaluator:
    """It keeps what it has compiled, and any number of threads may use it at once."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.initial_state: Values = frozen(np.array([network.initial_state], network.value_type))

    def call(self, named: Mapping[str, Any]) -> dict[str, Any]:
        """Outputs by name: numbers from numbers, and arrays from arrays, which broadcast."""
        network = self._combinational()
        if (outputs := self.advance_ints(named, self.initial_state.copy())) is not None:
            return outputs
        columns, shape = arguments.input_columns(network, named)
        batch = math.prod(shape)
        if batch > 1 and isinstance(self._backend, Gates):
            results = self._backend.call(columns, batch, _thread_count(None))
        else:
            rows = self.evaluate(arguments.rows_of_columns(network, columns, batch))
            results = arguments.output_values(network, rows)
        shaped = {name: each.reshape(shape + each.shape[1:]) for name, each in results.items()}
        return {name: each if each.ndim else each.item() for name, each in shaped.items()}

    def evaluate(self, bits: ArrayLike, threads: int | None = None) -> Values:
        rows = arguments.shaped(bits, ["batch"], self._combinational().inputs)
        outputs: Values = self.simulate(rows[None], threads)[0]
        return outputs

    def evaluate_packed(
        self, words: Words, out: Words | None = None, threads: int | None = None
    ) -> Words:
        network = self._combinational()
        if not network.is_logic:
            raise NandnetError(
                "this network computes real numbers, which do not pack into words",
                hint="use net.evaluate, or for a sigmoid circuit net.to_step()",
            )
        words = arguments.checked_words(words, network.input_bits)
        outputs = arguments.output_words(out, network.output_bits, words)
        self._backend.evaluate_packed(words, outputs, _thread_count(threads))
        return outputs

    def activations(self, bits: ArrayLike) -> list[Values]:
        """A clocked network takes the input bits and then the state bits."""
        network = self.network
        rows = arguments.shaped(bits, ["batch"], network.inputs + network.registers)
        if network.gives_bits:  # What a ReLU network does between the bits is worth seeing.
            return list(forward.activations(network, arguments.reals(rows, "the inputs")))
        return list(forward.activations(network, arguments.checked_rows(network, rows)))

    def simulate(self, bits: ArrayLike, threads: int | None = None) -> Values:
        rows = arguments.shaped(bits, ["cycles", "batch"], self.network.inputs)
        return self._backend.simulate(rows, self.initial_state, _thread_count(threads))

    def advance(self, rows: Values, state: Values) -> Values:
        """One run: (cycles, input bits) to (cycles, output bits), moving `state` on in place."""
        return self._backend.advance(rows, state)

    def advance_ints(self, named: Mapping[str, Any], state: Values) -> dict[str, int] | None:
        """One cycle by the short way, if the network is logic and all values are fitting ints."""
        inputs, outputs = self._int_rows
        if not self.network.is_logic or (row := inputs.row(named)) is None:
            return None
        return outputs.values(self._backend.advance(row, state))

    def __reduce__(self) -> tuple[type, tuple[Network]]:
        """Machine code cannot be copied, and is made again on demand."""
        return Evaluator, (self.network,)

    def _combinational(self) -> Network:
        if self.network.registers:
            raise NandnetError(
                f"`{self.network.name}` has registers,"
                " so its outputs depend on time as well as on inputs",
                hint="use net.simulate(bits), or net.stepper() to go a cycle at a time",
            )
        return self.network

    @cached_property
    def _int_rows(self) -> tuple[IntRows, IntRows]:
        return IntRows(self.network.inputs), IntRows(self.network.outputs)

    @cached_property
    def _backend(self) -> Gates | Matrices:
        if suits_counters(self.network):
            return Counters(self.network)
        if suits_gates(self.network):
            with suppress(GateLimitError):  # A wide neuron can stand for thousands of gates.
                return Gates(self.network)
        return Matrices(self.network)


def is_small(network: Network) -> bool:
    """Whether it is best handled as its gates."""
    return suits_gates(network) and not suits_counters(network)


def _thread_count(threads: int | None) -> int:
    if threads is None:
        return PROCESSORS
    return arguments.checked_count(threads, "threads", least=1)
