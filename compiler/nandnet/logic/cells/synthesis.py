"""From a design to a NAND netlist: each cell becomes gates, and equal gates become one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from nandnet.ir import FALSE, NO_WIRE, TRUE, Builder, Bus, CellInstance, Design, Netlist, Wire
from nandnet.support.garbage_collection import no_cycle_collection

CellBuilder = Callable[[CellInstance, Bus], Sequence[Wire]]
"""Gives the wires for a cell's outputs, from those for its inputs."""


def synthesise(design: Design, *, shallow: bool = False) -> Netlist:
    """The netlist as written, where carries ripple, or the shallow one, with prefix trees."""
    return design.netlist or synthesise_with_cells(design, shallow=shallow)[0]


def alternatives(design: Design) -> Iterator[Netlist]:
    """The netlists, other than the one as written, that are worth optimising from."""
    if any(instance.cell.has_shallow_form for instance in design.cells):
        yield synthesise(design, shallow=True)


@no_cycle_collection()
def synthesise_with_cells(
    design: Design, *, shallow: bool = False
) -> tuple[Netlist, list[CellInstance]]:
    """The netlist, and each cell on the netlist's wires: NO_WIRE for one that nothing needs."""
    builder = Builder(design.name)
    wires = rebuild(design, builder, lambda x, bus: x.cell.to_gates(builder, bus, shallow=shallow))
    netlist, renumbered = builder.finish_with_wires()
    in_netlist = renumbered[wires]
    names = dict(zip(design.names, in_netlist[list(design.names.values())].tolist(), strict=True))
    cells = [instance.renumbered(in_netlist) for instance in design.cells]
    return replace(netlist, names=names), cells


def rebuild(design: Design, builder: Builder, outputs_of: CellBuilder) -> list[Wire]:
    """Copy a design, whose cells `outputs_of` builds. Returns the copy of each of its wires."""
    wires = include(design, builder, builder.sources_like(design), outputs_of)
    builder.sinks_like(design, (wires[wire] for wire in design.output_wires.tolist()))
    return wires


def include(
    design: Design,
    builder: Builder,
    sources: Sequence[Wire],
    outputs_of: CellBuilder,
) -> list[Wire]:
    """As `rebuild`, but fed from `sources`, and without the ports."""
    labels = {wire: name for name, wire in design.names.items()}
    cells = {instance.outputs[0]: instance for instance in design.cells}
    driven = dict(zip(design.source_wires.tolist(), sources, strict=True))
    driven |= {FALSE: FALSE, TRUE: TRUE}
    wires: list[Wire] = []
    for wire, (a, b) in enumerate(zip(*design.operands.T.tolist(), strict=True)):
        if b != NO_WIRE:
            built = builder.nand(wires[a], wires[b])
        elif a != NO_WIRE:
            built = wires[a]
        else:
            if instance := cells.get(wire):
                inputs = tuple(wires[each] for each in instance.inputs)
                driven.update(zip(instance.outputs, outputs_of(instance, inputs), strict=True))
            built = driven[wire]
        wires.append(builder.name(labels[wire], built) if wire in labels else built)
    return wires
