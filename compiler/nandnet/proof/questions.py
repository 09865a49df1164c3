"""A question is a design whose outputs are goals: can one of them ever be 1?

`verify` asks whether two outputs can differ or an assertion can fail, and `solve` whether the
outputs can be as wanted. `search` answers them all.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from nandnet.ir import FALSE, TRUE, Bus, Cell, Design, DesignBuilder, Port, Register, Wire, by_port
from nandnet.logic.cells.dont_cares import care_of
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.cells.tables import CubeTable
from nandnet.proof.clocked import outputs_on
from nandnet.proof.reference import evaluate, wire_values, with_checked_gates
from nandnet.recovery import NetworkCell
from nandnet.runtime import is_small
from nandnet.support.arrays import Bits


class QuestionBuilder(DesignBuilder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.place: Callable[[Cell, Bus], Sequence[Wire]] = cache(self.cell)
        """As `cell`, but equal cells on the same wires are made once."""

    def add(
        self, circuit: Design, inputs: Sequence[Wire], label: str
    ) -> tuple[list[Wire], list[Wire]]:
        """The circuit's outputs, and whether each matters. Its register `r` becomes `label.r`."""
        registers = [replace(each, name=f"{label}.{each.name}") for each in circuit.registers]
        sources = [*inputs, *chain.from_iterable(map(self.register, registers))]
        sinks, width = self.copy(circuit, sources), circuit.output_bits
        for register, bus in by_port(registers, iter(sinks[width:])):
            self.set_next(register, bus)
        care = care_of(circuit)
        matters = self.copy(care, sources)[:width] if care else [TRUE] * width
        if transitions := circuit.written.transitions:
            # Once a state table has given no next state, it says nothing of any later cycle.
            [is_known] = self.register(known := Register(f"{label} is known", initial=1))
            is_given = self.any(self.place(CubeTable(*transitions), tuple(sources)))
            self.set_next(known, [self.and_(is_known, is_given)])
            matters = [self.and_(is_known, each) for each in matters]
        return sinks[:width], matters

    def copy(self, circuit: Design, sources: Sequence[Wire]) -> list[Wire]:
        """The circuit's sinks, with its cells kept whole."""
        wires = wire_values(circuit, [FALSE, TRUE, *sources], self.nand, self.place)
        return [wires[wire] for wire in circuit.output_wires.tolist()]

    def asking(self, goals: Sequence[Wire]) -> Design:
        self.output(Port("goals", len(goals)), goals)
        return self.design()


def may_be_open(circuit: Design) -> bool:
    """Whether some output might not matter."""
    return bool(circuit.written.transitions or care_of(circuit))


def is_large_network(cell: Cell) -> bool:
    return isinstance(cell, NetworkCell) and not is_small(cell.network)


def run_trace(circuit: Design, trace: Bits) -> Bits:
    """(cycles, input bits) to (cycles, output bits), from the initial state."""
    if len(trace) > 1 and not any(is_large_network(each.cell) for each in circuit.cells):
        return outputs_on(
            synthesise(with_checked_gates(circuit) if circuit.cells else circuit), trace
        )
    rows, state = [], np.array(circuit.initial_state, dtype=np.uint8)
    for inputs in trace:
        sinks = evaluate(circuit, np.concatenate([inputs, state])[None])[0]
        outputs, state = np.split(sinks, [circuit.output_bits])
        rows.append(outputs)
    return np.array(rows)
