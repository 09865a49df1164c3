"""Gates in plain Python, which needs no warming up. A wire is an int with a bit for each vector."""

from functools import cached_property

import numpy as np

from nandnet.arrays import Indices, Words
from nandnet.netlist import Netlist

_WORDS_HELD = 1 << 22
_SECONDS_A_PASS, _SECONDS_A_WIRE, _SECONDS_A_WORD = 4e-6, 70e-9, 5e-9


class Interpreter:
    def __init__(self, netlist: Netlist, sinks: Indices) -> None:
        self._netlist, self._sinks = netlist, sinks
        self._size = netlist.wire_count + len(sinks)
        self._words_a_pass = max(1, _WORDS_HELD // self._size)

    def seconds(self, cycles: int, words: int) -> float:
        """About how long `run` would take."""
        passes = -(-words // self._words_a_pass)
        a_pass = _SECONDS_A_PASS + self._size * _SECONDS_A_WIRE
        return cycles * (passes * a_pass + words * self._size * _SECONDS_A_WORD)

    def run(self, inputs: Words, state: Words, outputs: Words) -> None:
        for start in range(0, state.shape[1], self._words_a_pass):
            part = np.s_[..., start : start + self._words_a_pass]
            self._run_pass(inputs[part], state[part], outputs[part])

    def _run_pass(self, inputs: Words, state: Words, outputs: Words) -> None:
        left, right, sinks = self._lists
        _, output_bits, words = outputs.shape
        true = (1 << 64 * words) - 1
        held = _ints(state)
        for cycle, rows in enumerate(inputs):
            wires = [0, true, *_ints(rows), *held]
            for a, b in zip(left, right, strict=True):
                wires.append(wires[a] & wires[b] ^ true)
            results = [wires[sink] for sink in sinks]
            outputs[cycle], held = _rows(results[:output_bits], words), results[output_bits:]
        state[:] = _rows(held, words)

    @cached_property
    def _lists(self) -> list[list[int]]:
        return [*self._netlist.operands.T.tolist(), self._sinks.tolist()]


def _ints(rows: Words) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def _rows(ints: list[int], words: int) -> Words:
    data = b"".join([value.to_bytes(8 * words, "little") for value in ints])
    return np.frombuffer(data, dtype=np.uint64).reshape(len(ints), words)
