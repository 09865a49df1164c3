"""The gates between a design's cells, for a mapper that takes the cells whole.

The design is cut as it is for a kept wire, at each cell's outputs and at each gate that a cell
reads. That leaves an ordinary netlist to cover, and cells that read nothing but its sources.
"""

from dataclasses import dataclass

import numpy as np

from nandnet.ir import FALSE, NO_WIRE, TRUE, Builder, Cell, CellInstance, Design, Netlist
from nandnet.logic.cells.keeping import KeptWires
from nandnet.logic.cells.synthesis import synthesise
from nandnet.support.arrays import Indices, Mask

_FEW_GATES = 7_000


@dataclass(frozen=True, eq=False)
class CutCell:
    """A cell, on the sources of the netlist around it. The first input bit is source 0."""

    cell: Cell
    inputs: Indices
    negated: Mask
    """Which inputs the cell reads the NOT of."""
    outputs: Indices


@dataclass(frozen=True, eq=False)
class CutDesign:
    gates: Netlist
    """Its last register is the cuts. One that a cell drives has the next value 0, for now."""
    cells: list[CutCell]
    """Those that an output needs, each after those that it depends on."""

    def is_mostly_cells(self, whole: Netlist) -> bool:
        """Whether `whole` is so large, and so much of it cells, that a cover by gates is futile."""
        return whole.gate_count > max(_FEW_GATES, 2 * self.gates.gate_count)


def cut_at_cells(design: Design) -> CutDesign:
    """The design must have no buffers."""
    instances = _needed_cells(design)
    if not instances:
        return CutDesign(synthesise(design), [])
    a, b = design.operands.T
    origins = np.where((a == b) & (a != NO_WIRE), a, np.arange(len(a)))
    is_cut = np.zeros(len(a), dtype=np.bool_)
    for instance in instances:
        is_cut[origins[list(instance.inputs)]] = is_cut[list(instance.outputs)] = True
    is_cut[design.source_wires] = False
    cuts = np.flatnonzero(is_cut)
    sources = np.zeros(len(a), dtype=np.int32)
    sources[np.r_[design.source_wires, cuts]] = np.arange(design.source_count + len(cuts))
    cells = []
    for instance in instances:
        read, outputs = origins[inputs := list(instance.inputs)], list(instance.outputs)
        cells.append(CutCell(instance.cell, sources[read], read != inputs, sources[outputs]))
    return CutDesign(_gates(design, cuts), cells)


def _gates(design: Design, cuts: Indices) -> Netlist:
    """Gates go on reading a gate that is cut: only cells read its source."""
    builder = Builder(design.name)
    register = KeptWires("cells", len(cuts), names=("cell",) * len(cuts))
    sources = builder.sources_like(design) + list(builder.register(register))
    wires = [FALSE] * len(design.operands)
    for wire, source in zip([TRUE, *design.source_wires, *cuts], [TRUE, *sources], strict=True):
        wires[wire] = source
    for wire, (a, b) in enumerate(design.operands.tolist()):
        if a != NO_WIRE:
            wires[wire] = builder.nand(wires[a], wires[b])
    builder.sinks_like(design, (wires[wire] for wire in design.output_wires.tolist()))
    drivers = np.where(design.operands[cuts, 0] == NO_WIRE, FALSE, cuts)
    builder.set_next(register, [wires[wire] for wire in drivers.tolist()])
    return builder.finish()


def _needed_cells(design: Design) -> list[CellInstance]:
    cells = {instance.outputs[0]: instance for instance in design.cells}
    needed, found = set(design.output_wires.tolist()), []
    for wire, operands in reversed(list(enumerate(design.operands.tolist()))):
        if (instance := cells.get(wire)) and not needed.isdisjoint(instance.outputs):
            found.append(instance)
            needed.update(instance.inputs)
        elif wire in needed:
            needed.update(operands)
    return found[::-1]
