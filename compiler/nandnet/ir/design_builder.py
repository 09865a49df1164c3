"""The way to make a design: a netlist's builder, with cells, buffers and forward references.

A forward reference lets a wire be read before it is driven. A cell that feeds itself is broken into
gates, so only a bit that depends on itself is a loop: `s = a + (s << 1)` is none.
"""

from collections.abc import Sequence

import numpy as np

from nandnet.ir.builder import NO_WIRE, Builder, Bus, Wire
from nandnet.ir.design import Cell, CellInstance, Design
from nandnet.ir.netlist import FALSE, TRUE
from nandnet.support.arrays import Indices
from nandnet.support.ordering import Definition, LoopError, in_order, loop_report, on_loops


class DesignBuilder(Builder):
    """`design` gives the result. Gates are folded and shared, but never through a buffer."""

    loop_hint = "to hold a value from one cycle to the next, use a module's `reg`"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._buffers: dict[Wire, Wire] = {}
        """The wire that each reads."""
        self._cells: dict[Wire, CellInstance] = {}
        """By their first output."""
        self._definitions: dict[Wire, Definition | None] = {}

    def cell(self, cell: Cell, inputs: Sequence[Wire]) -> Bus:
        """Add a cell, and return its outputs."""
        if max(inputs, default=FALSE) <= TRUE:
            return tuple(cell.evaluate(np.array([inputs], dtype=np.uint8))[0].tolist())
        outputs = self._sources(cell.output_bits)
        self._cells[outputs[0]] = CellInstance(cell, tuple(inputs), outputs)
        return outputs

    def name(self, name: str, wire: Wire) -> Wire:
        """A buffer with this name, for whatever reads the name to read."""
        buffer = len(self._wires)
        self._wires[~buffer], self._buffers[buffer] = buffer, wire
        self._names.setdefault(name, buffer)
        return buffer

    def forward(self) -> Wire:
        """A wire that can be read now, and must be given to `drive` later."""
        return self._sources(1)[0]

    def drive(self, reference: Wire, source: Wire, definition: Definition | None = None) -> None:
        self._buffers[reference] = source
        self._definitions[reference] = definition

    def expect(self, gates: int) -> None:
        super().expect(gates - len(self._buffers))

    def design(self) -> Design:
        if not self._cells and not self._buffers:
            return Design.of(self.finish())
        order = np.array(self._order()) if self._definitions else np.arange(len(self._wires))
        renumbered = np.full(len(order) + 1, NO_WIRE, dtype=np.int32)  # NO_WIRE indexes the last.
        renumbered[order] = np.arange(len(order))
        named = renumbered[list(self._names.values())].tolist()
        return Design(
            **self._interface().interface_fields(),
            operands=renumbered[self._operands()[order]],
            source_wires=renumbered[self._source_wires()],
            output_wires=renumbered[self._sink_wires()],
            names=dict(zip(self._names, named, strict=True)),
            cells=tuple(instance.renumbered(renumbered) for instance in self._cells.values()),
        )

    def _operands(self) -> Indices:
        operands = super()._operands()
        operands[list(self._buffers), 0] = list(self._buffers.values())
        return operands

    def _order(self) -> list[Wire]:
        """The wires, each after those that it depends on."""
        reads: dict[Wire, Bus] = dict(enumerate(map(tuple, self._operands().tolist())))
        for first, instance in self._cells.items():
            reads |= dict.fromkeys(instance.outputs, (first,)) | {first: instance.inputs}
        try:
            return list(in_order(reads))
        except LoopError as error:
            loop = error.args[0]
        if self._cells.keys().isdisjoint(loop):
            raise loop_report(loop, reads, self._definitions.get, self.loop_hint)
        for first in sorted(self._cells.keys() & on_loops(reads)):
            instance = self._cells.pop(first)
            gates = instance.cell.to_gates(self, instance.inputs, shallow=False)
            self._buffers.update(zip(instance.outputs, gates, strict=True))
        return self._order()
