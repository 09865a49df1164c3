"""From the don't-cares of a design's tables to its care set: where each output matters.

The design is built twice, as written and with its don't-cares flipped. An output matters where the
two agree, so `F & E` is free only where E is 1, and `F ^ F` nowhere. A don't-care that reaches
several outputs, or a register, is not flipped: those must all see one value, which a care set
cannot say. So whatever meets the care set is the source, with some value for each don't-care.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nandnet.ir import NO_WIRE, TRUE, Builder, Bus, Cell, Design, DesignBuilder, Netlist, Port, Wire
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.cells.tables import CubeTable, TableCell, entries

_NO_SINK, _SHARED = -1, -2


def dont_care_where(builder: DesignBuilder, condition: Wire, value: Wire) -> Wire:
    """`value`, which does not matter where `condition` is 1."""
    table = CubeTable(entries(["-1", "1-"], 2), entries(["1", "-"], 1))
    return builder.cell(table, [condition, value])[0]


def with_care(netlist: Netlist, design: Design) -> Netlist:
    """A netlist of the design, with the design's care set if it has don't-cares."""
    if (flipped := _flip_dont_cares(design)) is None:
        return netlist
    builder = Builder(design.name)
    sources = builder.sources_like(design)
    first, second = (builder.sinks_of(each, sources) for each in (netlist, synthesise(flipped)))
    agree = [builder.not_(builder.xor(a, b)) for a, b in zip(first, second, strict=True)]
    builder.sinks_like(design, agree[: design.output_bits] + [TRUE] * design.state_bits)
    return replace(netlist, care=builder.finish())


def care_of(design: Design) -> Netlist | None:
    """The design's care set. Its gates are made only if it has don't-cares."""
    return with_care(synthesise(design), design).care if _flip_dont_cares(design) else None


def care_set(netlist: Netlist) -> Netlist:
    """The netlist's `care` or, if it has no don't-cares, a netlist whose sinks are all 1."""
    ones = np.full_like(netlist.output_wires, TRUE)
    return netlist.care or replace(netlist, output_wires=ones).pruned()


def masked(netlist: Netlist, care: Netlist | None) -> Netlist:
    """The netlist with 0 for each don't-care. Two that are equal where it matters become equal."""
    if care is None:
        return netlist
    builder = Builder(netlist.name)
    sources = builder.input(Port("sources", netlist.source_count))
    sinks = [
        *map(builder.and_, builder.sinks_of(netlist, sources), builder.sinks_of(care, sources))
    ]
    builder.output(Port("sinks", len(sinks)), sinks)
    gates = builder.finish()
    return replace(
        netlist, operands=gates.operands, output_wires=gates.output_wires, names={}, care=None
    )


@dataclass(frozen=True, eq=False)
class _FlippedTable(Cell):
    """A table with the other value for each don't-care of the chosen outputs."""

    table: TableCell
    chosen: Sequence[bool]

    @property
    def output_bits(self) -> int:
        return self.table.output_bits

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        values = self.table.to_gates(builder, inputs, shallow=shallow)
        outputs = zip(values, self.table.dont_cares(builder, inputs), self.chosen, strict=True)
        return [builder.xor(value, free) if chosen else value for value, free, chosen in outputs]


def _flip_dont_cares(design: Design) -> Design | None:
    tables = {
        place: each.cell
        for place, each in enumerate(design.cells)
        if isinstance(each.cell, TableCell) and each.cell.has_dont_cares
    }
    if not tables:
        return None
    cells, reached = list(design.cells), _only_outputs(design)
    for place, table in tables.items():
        if any(chosen := [reached[wire] >= 0 for wire in cells[place].outputs]):
            cells[place] = replace(cells[place], cell=_FlippedTable(table, chosen))
    return None if tuple(cells) == design.cells else replace(design, cells=tuple(cells))


def _only_outputs(design: Design) -> list[int]:
    """For each wire, the one output bit that depends on it, or else _NO_SINK or _SHARED."""
    reads = design.operands.tolist()
    for instance in design.cells:
        for wire in instance.outputs:
            reads[wire] = instance.inputs
    reached = [_NO_SINK] * len(reads)

    def reach(wire: Wire, sink: int) -> None:
        if wire != NO_WIRE and sink not in (_NO_SINK, reached[wire]):
            reached[wire] = sink if reached[wire] == _NO_SINK else _SHARED

    for sink, wire in enumerate(design.output_wires.tolist()):
        reach(wire, sink if sink < design.output_bits else _SHARED)
    for wire in reversed(range(len(reads))):
        for operand in reads[wire]:
            reach(operand, reached[wire])
    return reached
