"""Gates in plain Python, which needs no warming up. A wire is an int with a bit for each vector.

Gates run in stretches, and a wire is let go after the last stretch that reads it. So memory follows
the wires that are alive at once, not the size of the netlist.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from nandnet.ir import Netlist
from nandnet.support.arrays import Indices, Words

_WORDS_HELD = 1 << 24
_STRETCH = 1 << 14
_SECONDS_A_PASS, _SECONDS_A_WIRE, _SECONDS_A_WORD = 4e-6, 70e-9, 5e-9


class Interpreter:
    def __init__(self, netlist: Netlist, sinks: Indices) -> None:
        self._netlist, self._sinks = netlist, sinks.tolist()
        self._size = netlist.wire_count + len(sinks)
        self._released = _releases(netlist, sinks)
        held = _most_alive(netlist, self._released) + len(sinks)
        self._words_a_pass = max(1, _WORDS_HELD // held)

    def seconds(self, cycles: int, words: int) -> float:
        """About how long `run` would take."""
        passes = -(-words // self._words_a_pass)
        a_pass = _SECONDS_A_PASS + self._size * _SECONDS_A_WIRE
        return cycles * (passes * a_pass + words * self._size * _SECONDS_A_WORD)

    def run(self, inputs: Words, state: Words, outputs: Words) -> None:
        for start in range(0, state.shape[1], self._words_a_pass):
            part = np.s_[..., start : start + self._words_a_pass]
            self._run_pass(inputs[part], state[part], outputs[part])

    def workspace(self) -> tuple[Words, Words, Callable[[], None]]:
        sources = np.zeros((self._netlist.source_count, 1), dtype=np.uint64)
        sinks = np.zeros((len(self._sinks), 1), dtype=np.uint64)
        return sources, sinks, partial(self._run_pass, sources[None], sinks[:0], sinks[None])

    def _run_pass(self, inputs: Words, state: Words, outputs: Words) -> None:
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
            results = [wires[sink] for sink in self._sinks]
            outputs[cycle], held = _rows(results[:output_bits], words), results[output_bits:]
        state[:] = _rows(held, words)

    @cached_property
    def _stretches(self) -> list[tuple[list[int], list[int], list[int]]]:
        """Each stretch's left operands, its right ones, and the wires to let go before it."""
        stretches = []
        for number, start in enumerate(range(0, self._netlist.gate_count, _STRETCH)):
            left, right = self._netlist.operands[start : start + _STRETCH].T.tolist()
            stretches.append((left, right, np.flatnonzero(self._released == number).tolist()))
        return stretches


def _releases(netlist: Netlist, sinks: Indices) -> Indices:
    """For each wire, the first stretch that has no more need of it. For a sink, none does."""
    gates = (np.arange(netlist.wire_count) - netlist.first_gate).clip(0)
    released: Indices = 1 + gates // _STRETCH
    np.maximum.at(released, netlist.operands, released[netlist.first_gate :, None])
    released[sinks] = _stretch_count(netlist)
    return released


def _most_alive(netlist: Netlist, released: Indices) -> int:
    """The most wires that are held at the end of any stretch."""
    count = _stretch_count(netlist)
    made = netlist.first_gate + np.minimum(np.arange(1, count + 1) * _STRETCH, netlist.gate_count)
    return int((made - np.bincount(released, minlength=count).cumsum()[:count]).max())


def _stretch_count(netlist: Netlist) -> int:
    return netlist.gate_count // _STRETCH + 1


def _ints(rows: Words) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def _rows(ints: list[int], words: int) -> Words:
    data = b"".join([value.to_bytes(8 * words, "little") for value in ints])
    return np.frombuffer(data, dtype=np.uint64).reshape(len(ints), words)
