"""The design: a circuit as its source said it, before anything is merged or broken into gates.

Sums, comparisons and tables stay whole, as cells. The logic around them is NAND gates in arrays,
with no object for each. A wire that the source names is a buffer, so the design knows which gates
read that name and which only read an equal wire.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from nandnet.ir.builder import NO_WIRE, Builder, Bus, Wire
from nandnet.ir.netlist import FALSE, FIRST_INPUT, Netlist
from nandnet.ir.ports import Interface
from nandnet.ir.written import Written
from nandnet.support.arrays import Bits, Indices, follow


class Cell(ABC):
    """A function from bits to bits that is kept whole. The kinds of cell are in `logic`."""

    @property
    @abstractmethod
    def output_bits(self) -> int: ...

    @abstractmethod
    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        """Build the function from NANDs: few gates, or if `shallow`, few levels."""

    def evaluate(self, vectors: Bits) -> Bits:
        """(batch, inputs) to (batch, outputs). By default, the gates define the function."""
        builder = Builder("constants")
        rows = [self.to_gates(builder, tuple(row), shallow=False) for row in vectors.tolist()]
        return np.array(rows, dtype=np.uint8)

    @property
    def has_shallow_form(self) -> bool:
        """Whether `shallow` makes enough difference to be worth trying."""
        return False


@dataclass(frozen=True)
class CellInstance:
    """A cell, and the wires that it reads and drives."""

    cell: Cell
    inputs: Bus
    outputs: Bus

    def renumbered(self, wires: Indices) -> Self:
        inputs, outputs = (tuple(wires[list(bus)].tolist()) for bus in (self.inputs, self.outputs))
        return replace(self, inputs=inputs, outputs=outputs)


@dataclass(frozen=True, eq=False, kw_only=True)
class Design(Interface):
    """Wires 0 and 1 are the constants, and every wire comes after those that it depends on."""

    operands: Indices
    """(wires, 2). A NAND reads two wires, and a buffer one, followed by NO_WIRE. A constant, a
    source and a cell's output read none."""
    source_wires: Indices
    """The wire of each input bit, then of each bit of the state."""
    output_wires: Indices
    """The wire of each output bit, then of each bit of the next state."""
    names: Mapping[str, Wire]
    """The source's names for its wires, the best first."""
    cells: tuple[CellInstance, ...] = ()
    netlist: Netlist | None = None
    """The netlist that the design was made from, if any, which needs no synthesis."""
    written: Written = field(default_factory=Written)
    working: Netlist | None = None
    """If the source has a chain of `=`, an output for each step, which is 1 where it is false."""
    read_assertions: "Callable[[], Assertions] | None" = None
    """If the source has assertions or assumptions, which are no part of the circuit."""

    @classmethod
    def of(cls, netlist: Netlist) -> Self:
        no_operands = np.full((netlist.first_gate, 2), NO_WIRE, dtype=np.int32)
        return cls(
            **netlist.interface_fields(),
            operands=np.concatenate([no_operands, netlist.operands]),
            source_wires=np.arange(FIRST_INPUT, netlist.first_gate),
            output_wires=netlist.output_wires,
            names=netlist.names,
            netlist=netlist,
        )

    def drivers(self) -> Indices:
        """For each wire, the one that it passes on through buffers that have no name, or itself."""
        passes_on = (self.operands[:, 0] != NO_WIRE) & (self.operands[:, 1] == NO_WIRE)
        passes_on[list(self.names.values())] = False
        return follow(np.where(passes_on, self.operands[:, 0], np.arange(len(passes_on))))

    def with_cells(self, cells: Sequence[CellInstance]) -> Self:
        """With other cells on the same wires, less those that nothing reads, which give 0."""
        drivers, operands = self.drivers(), self.operands.copy()
        inputs = drivers[[wire for each in cells for wire in each.inputs]]
        is_read = np.zeros(len(drivers), dtype=np.bool_)
        is_read[inputs] = is_read[self.reads_outside_cells()] = True
        needed = tuple(each for each in cells if is_read[list(each.outputs)].any())
        operands[[wire for each in cells for wire in each.outputs], 0] = FALSE
        operands[[wire for each in needed for wire in each.outputs], 0] = NO_WIRE
        return replace(self, operands=operands, cells=needed)

    def reads_outside_cells(self) -> Indices:
        """The driver of each sink, and of each operand of a gate or a named buffer."""
        drivers = self.drivers()
        operands = self.operands[drivers == np.arange(len(drivers))].ravel()
        return drivers.take(np.concatenate([operands[operands != NO_WIRE], self.output_wires]))


@dataclass(frozen=True)
class Check:
    """An assertion or an assumption."""

    label: str
    is_assumption: bool
    obstacle: str = ""
    """Why it cannot be taken, if so."""


@dataclass(frozen=True)
class Assertions:
    design: Design
    """Its last output bits are one for each check, which is 0 only where that fails."""
    checks: tuple[Check, ...]
    synthesised: Design | None = None
    """The circuit itself, if `design` was read as a simulator reads it, and so may differ."""


ASSERTIONS_LEFT_OUT = (
    "assertions and assumptions are no part of the circuit: `nandnet verify` checks them,"
    " given their source alone"
)
