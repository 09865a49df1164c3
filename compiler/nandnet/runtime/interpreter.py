"""Gates in plain Python, which needs no warming up. A wire is an int with a bit for each vector."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nandnet.arrays import Indices, Words
from nandnet.netlist import Netlist

_WORDS_HELD = 1 << 22
_SECONDS_A_GATE, _SECONDS_A_WORD = 70e-9, 5e-9


@dataclass(frozen=True, eq=False)
class Interpreter:
    netlist: Netlist
    sinks: Indices

    def seconds(self, cycles: int, words: int) -> float:
        """About how long `run` would take."""
        passes = -(-words // self._words_a_pass)
        wires = self.netlist.wire_count + len(self.sinks)
        return cycles * wires * (passes * _SECONDS_A_GATE + words * _SECONDS_A_WORD)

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

    @property
    def _words_a_pass(self) -> int:
        return max(1, _WORDS_HELD // self.netlist.wire_count)

    @cached_property
    def _lists(self) -> list[list[int]]:
        return [*self.netlist.operands.T.tolist(), self.sinks.tolist()]


def _ints(rows: Words) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def _rows(ints: list[int], words: int) -> Words:
    data = b"".join([value.to_bytes(8 * words, "little") for value in ints])
    return np.frombuffer(data, dtype=np.uint64).reshape(len(ints), words)
