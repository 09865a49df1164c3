"""A logic network, run as the gates that its weights stand for.

Vectors are checked, packed, run and unpacked a chunk at a time, while the chunk is in the cache.
"""

import threading

import numpy as np

from nandnet.ir import Network, Values, bit_ranges
from nandnet.recovery import recover_logic
from nandnet.runtime.arguments import Columns, checked_rows
from nandnet.runtime.engine import Engine, Runner
from nandnet.support.arrays import Bits, Words
from nandnet.support.chunks import in_chunks
from nandnet.support.packing import (
    WORD_BITS,
    Integers,
    integer_type,
    pack_bits,
    pack_integers,
    unpack_bits,
    unpack_integers,
    word_count,
)

_CHUNK_BITS = 1 << 23
_CHUNK_INTEGERS = 1 << 16
_CHUNK_MULTIPLE = 1 << 11
_CHUNK_GATE_CYCLES = 1 << 28
_WIDE_FAN_IN, _MOST_WEIGHT_BITS = 8, 50_000
_LOWEST_BIT = np.array(1, dtype=np.uint8)


def suits_gates(network: Network) -> bool:
    """Not if wide neurons have long weights, as after training: each bit would become an adder."""
    if network.gives_bits:
        return True
    wide = np.flatnonzero(np.diff(network.weights.indptr) > _WIDE_FAN_IN)
    mantissas = network.weights[wide].data.astype(np.float64).view(np.uint64) & (2**52 - 1)
    return network.is_logic and int(np.bitwise_count(mantissas).sum()) <= _MOST_WEIGHT_BITS


class Gates:
    def __init__(self, network: Network) -> None:
        netlist = recover_logic(network).netlist
        self._network, self._engine = network, Engine(netlist, netlist.output_wires)
        self._input_bits, self._output_bits = network.input_bits, network.output_bits
        self._chunk_vectors = _CHUNK_BITS // (network.input_bits + network.output_bits + 1)
        self._chunk_cycles = _CHUNK_GATE_CYCLES // netlist.wire_count
        self._per_thread = threading.local()

    def evaluate_packed(self, words: Words, outputs: Words, threads: int) -> None:
        self._engine.evaluate(words, threads, outputs)

    def call(self, columns: Columns, batch: int, threads: int) -> dict[str, Integers]:
        """Integers go straight to words and back, and are never spread out to a byte a bit."""
        network = self._network
        runner, threads = self._engine.plan(1, word_count(batch), threads)
        results: Columns = [np.empty(batch, integer_type(port.width)) for port in network.outputs]

        def run(part: slice) -> None:
            count = part.stop - part.start
            inputs = np.empty((self._input_bits, word_count(count)), dtype=np.uint64)
            outputs = np.empty((self._output_bits, word_count(count)), dtype=np.uint64)
            for bits, column in zip(bit_ranges(network.inputs).values(), columns, strict=True):
                inputs[bits.start : bits.stop] = pack_integers(column[part], len(bits))
            runner.run(inputs[None], outputs[:0], outputs[None])
            for bits, result in zip(bit_ranges(network.outputs).values(), results, strict=True):
                result[part] = unpack_integers(outputs[bits.start : bits.stop], count)

        in_chunks(run, batch, _CHUNK_INTEGERS, threads, _CHUNK_MULTIPLE)
        pairs = zip(network.outputs, results, strict=True)
        return {port.name: port.values_of(patterns) for port, patterns in pairs}

    def simulate(self, rows: Values, start: Values, threads: int) -> Bits:
        cycles, batch, _ = rows.shape
        runner, threads = self._engine.plan(cycles, word_count(batch), threads)
        outputs = np.empty((cycles, batch, self._output_bits), dtype=np.uint8)

        def run(part: slice) -> None:
            self._run(runner, rows[:, part], start, outputs[:, part])

        in_chunks(run, batch, self._chunk_vectors, threads, _CHUNK_MULTIPLE)
        return outputs

    def advance(self, rows: Values, state: Values) -> Bits:
        runner, _ = self._engine.plan(len(rows), words=1, threads=1)
        if len(rows) == 1:
            return self._one_cycle(runner).run(rows, state)
        outputs = np.empty((len(rows), 1, self._output_bits), dtype=np.uint8)
        state[:] = unpack_bits(self._run(runner, rows[:, None], state, outputs), batch=1)
        return outputs[:, 0]

    def _one_cycle(self, runner: Runner) -> "_OneCycle":
        cycle: _OneCycle | None = getattr(self._per_thread, "cycle", None)
        if cycle is None or cycle.runner is not runner:
            cycle = self._per_thread.cycle = _OneCycle(self._network, runner)
        return cycle

    def _run(self, runner: Runner, rows: Values, start: Values, outputs: Bits) -> Words:
        """Fill `outputs`, and return the state at the end."""
        cycles, batch, output_bits = outputs.shape
        words = word_count(batch)
        state = np.repeat(start.T * np.uint64(2**64 - 1), words, axis=1)

        def run(part: slice) -> None:
            inputs = pack_bits(checked_rows(self._network, rows[part]))
            results = np.empty((len(inputs), output_bits, words), dtype=np.uint64)
            runner.run(inputs, state, results)
            outputs[part] = unpack_bits(results, batch)

        in_chunks(run, cycles, min(self._chunk_vectors // (WORD_BITS * words), self._chunk_cycles))
        return state


class _OneCycle:
    """A workspace that is kept from call to call, since for one vector setting up costs the most.

    The vector is the lowest bit of each row. The other bits mean nothing.
    """

    def __init__(self, network: Network, runner: Runner) -> None:
        self.runner, self._output_bits = runner, network.output_bits
        sources, sinks, self._compute = runner.workspace()
        self._inputs, self._state = np.hsplit(_low_bytes(sources), [network.input_bits])
        self._sinks = _low_bytes(sinks)

    def run(self, row: Values, state: Values) -> Bits:
        self._inputs[...], self._state[...] = row, state
        self._compute()
        sinks: Bits = self._sinks.copy()
        sinks &= _LOWEST_BIT
        state[...] = sinks[:, self._output_bits :]
        return sinks[:, : self._output_bits]


def _low_bytes(rows: Words) -> Bits:
    """A (1, rows) view."""
    return rows.view(np.uint8)[None, :, 0]
