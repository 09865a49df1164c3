"""Gates in plain Python, which needs no warming up. A wire is an int with a bit for each vector."""

from functools import cached_property

import numpy as np

from nandnet.arrays import Indices, Words
from nandnet.netlist import Netlist

_WORDS_HELD = 1 << 24
_STRETCH = 1 << 14
_SECONDS_A_PASS, _SECONDS_A_WIRE, _SECONDS_A_WORD = 4e-6, 70e-9, 5e-9


class Interpreter:
    def __init__(self, netlist: Netlist, sinks: Indices) -> None:
        self._netlist, self._sinks = netlist, sinks
        self._size = netlist.wire_count + len(sinks)
        # A large netlist goes in stretches, and lets go of each wire after its last stretch.
        last = (np.arange(netlist.wire_count) - netlist.first_gate).clip(0) // _STRETCH
        np.maximum.at(last, netlist.operands, last[netlist.first_gate :, None])
        last[sinks] = count = netlist.gate_count // _STRETCH + 1
        self._by_last_stretch = np.argsort(last, kind="stable")
        self._dead_after = np.bincount(last, minlength=count).cumsum()[:count]
        made = netlist.first_gate + np.arange(1, count + 1) * _STRETCH
        alive = made.clip(max=netlist.wire_count) - np.append(0, self._dead_after[:-1])
        self._words_a_pass = max(1, _WORDS_HELD // (int(alive.max()) + len(sinks)))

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
        sinks = self._sinks.tolist()
        _, output_bits, words = outputs.shape
        true = (1 << 64 * words) - 1
        held = _ints(state)
        for cycle, rows in enumerate(inputs):
            wires = [0, true, *_ints(rows), *held]
            for left, right, dead in self._stretches:
                for wire in dead:
                    wires[wire] = 0
                for a, b in zip(left, right, strict=True):
                    wires.append(wires[a] & wires[b] ^ true)
            results = [wires[sink] for sink in sinks]
            outputs[cycle], held = _rows(results[:output_bits], words), results[output_bits:]
        state[:] = _rows(held, words)

    @cached_property
    def _stretches(self) -> list[list[list[int]]]:
        """Each stretch's left operands, its right ones, and the wires that died just before it."""
        ends = [0, 0, *self._dead_after.tolist()]
        return [
            [
                *self._netlist.operands[start : start + _STRETCH].T.tolist(),
                self._by_last_stretch[ends[k] : ends[k + 1]].tolist(),
            ]
            for k, start in enumerate(range(0, self._netlist.gate_count, _STRETCH))
        ]


def _ints(rows: Words) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def _rows(ints: list[int], words: int) -> Words:
    data = b"".join([value.to_bytes(8 * words, "little") for value in ints])
    return np.frombuffer(data, dtype=np.uint64).reshape(len(ints), words)
