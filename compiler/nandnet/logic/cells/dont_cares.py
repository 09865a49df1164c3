"""From the don't-cares of a design's tables to its care set: where each output matters.

The design is built twice, as written and with its don't-cares flipped. An output matters where the
two agree, so `F & E` is free only where E is 1, and `F ^ F` nowhere. A don't-care that reaches
several outputs, or a register, is not flipped: those must all see one value, which a care set
cannot say. So whatever meets the care set is the source, with some value for each don't-care.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from nandnet.ir import (
    NO_WIRE,
    TRUE,
    Builder,
    Bus,
    CellInstance,
    Design,
    DesignBuilder,
    Netlist,
    Port,
    Wire,
)
from nandnet.logic.cells.synthesis import include, synthesise
from nandnet.logic.cells.tables import CubeTable, TableCell, entries

_NO_SINK, _SHARED = -1, -2


def dont_care_where(builder: DesignBuilder, condition: Wire, value: Wire) -> Wire:
    """`value`, which does not matter where `condition` is 1."""
    table = CubeTable(entries(["-1", "1-"], 2), entries(["1", "-"], 1))
    return builder.cell(table, [condition, value])[0]


def with_care(netlist: Netlist, design: Design) -> Netlist:
    """A netlist of the design, with the design's care set if it has don't-cares."""
    care = care_of(design)
    return replace(netlist, care=synthesise(care)) if care else netlist


def care_of(design: Design) -> Design | None:
    """A design whose sinks are 1 where the given one's matter, unless they always do."""
    if design.netlist:
        return Design.of(care) if (care := design.netlist.care) else None
    tables = [x for x in design.cells if isinstance(x.cell, TableCell) and x.cell.has_dont_cares]
    reached = _only_outputs(design) if tables else []
    flipped = {wire for each in tables for wire in each.outputs if reached[wire] >= 0}
    if not flipped:
        return None
    builder, design = DesignBuilder(design.name), replace(design, names={})
    sources, place = builder.sources_like(design), cache(builder.cell)

    def with_flips(instance: CellInstance, inputs: Bus) -> Sequence[Wire]:
        values = place(cell := instance.cell, inputs)
        if not isinstance(cell, TableCell) or flipped.isdisjoint(instance.outputs):
            return values
        outputs = zip(instance.outputs, values, cell.dont_cares(builder, inputs), strict=True)
        return [builder.xor(value, free) if x in flipped else value for x, value, free in outputs]

    first = include(design, builder, sources, lambda each, inputs: place(each.cell, inputs))
    second = include(design, builder, sources, with_flips)
    outputs = design.output_wires[: design.output_bits].tolist()
    agree = [builder.not_(builder.xor(first[wire], second[wire])) for wire in outputs]
    builder.sinks_like(design, agree + [TRUE] * (design.sink_count - len(agree)))
    return builder.design()


def care_set(netlist: Netlist) -> Netlist:
    """The netlist's `care` or, if it has no don't-cares, a netlist whose sinks are all 1."""
    ones = np.full_like(netlist.output_wires, TRUE)
    return netlist.care or replace(netlist, output_wires=ones).pruned()


def specified(netlist: Netlist) -> Netlist | None:
    """As `care`, but a state table's next state matters only where a row gives it."""
    if not netlist.written.transitions:
        return netlist.care
    builder = Builder(netlist.name)
    sources = tuple(builder.sources_like(netlist))
    outputs = builder.sinks_of(care_set(netlist), sources)[: netlist.output_bits]
    given = CubeTable(*netlist.written.transitions).to_gates(builder, sources, shallow=False)
    builder.sinks_like(netlist, [*outputs, *given])
    return builder.finish()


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
