"""Cutting a design open, so that no pass or mapper can share, bypass or fold a wire.

At a cut point, what drives the wire becomes a sink, and what reads it reads a source.
`layout.cut_points` joins the two again after mapping. A design is cut at its kept wires, so that
forcing a wire's neuron equals forcing the wire in the source. For a mapper that takes cells whole,
it is also cut around each cell, which leaves an ordinary netlist between them.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace

import numpy as np

from nandnet.ir import (
    FALSE,
    NO_WIRE,
    TRUE,
    Builder,
    Cell,
    CellInstance,
    Design,
    Netlist,
    Options,
    bit_names,
)
from nandnet.logic.cells.synthesis import synthesise
from nandnet.support.arrays import Indices, Mask
from nandnet.support.errors import NandnetError, did_you_mean


def wires_to_keep(design: Design, options: Options) -> set[str]:
    """Named wires, and output bits that have no other name than their port's."""
    wires = {*_named_buffers(design), *bit_names(design.outputs)}
    asked = {name for word in options.keep for name in _bits_of(word, design, wires)}
    if options.goal == "flat":  # Each cut would add to its one hidden layer.
        return asked
    return asked | read_outputs(design) if options.opt else wires


def cut_at_wires(design: Design, kept: Set[str]) -> Design:
    names = sorted(kept & _named_buffers(design).keys(), key=design.names.__getitem__)
    if not names:
        return design
    buffers = np.array([design.names[name] for name in names])
    operands = design.operands.copy()
    operands[buffers] = NO_WIRE
    return replace(
        design,
        cuts=(tuple(names),),
        operands=operands,
        source_wires=np.concatenate([design.source_wires, buffers]),
        output_wires=np.concatenate([design.output_wires, design.operands[buffers, 0]]),
        names={},
    )


def named_outputs(design: Design) -> dict[str, int]:
    """The source's names for its output bits, each with the bit's number."""
    return {
        name: bit
        for bit, short in enumerate(bit_names(design.outputs))
        for name in (f"{design.name}.{short}", short)
        if name in design.names
    }


def read_outputs(design: Design) -> set[str]:
    """The names of the output bits that something in the source reads."""
    names = _named_buffers(design)
    drivers, cell_inputs = design.drivers(), [wire for each in design.cells for wire in each.inputs]
    reads = np.concatenate([design.reads_outside_cells(), drivers[cell_inputs]])
    fanout = np.bincount(reads, minlength=len(drivers))
    outputs = named_outputs(design).keys() & names.keys()
    return {name for name in outputs if fanout[names[name]] > 1}


def _named_buffers(design: Design) -> Mapping[str, int]:
    """Only a buffer tells what reads a name from what reads an equal wire."""
    return {} if design.netlist else design.names


def _bits_of(word: str, design: Design, wires: Set[str]) -> list[str]:
    """The names that a wire or a bus stands for. The top module's name may be left off."""
    spellings = word, f"{design.name}.{word}"
    bits = [name for name in wires for whole in spellings if _is_bit_of(name, whole)]
    if bits or any(_is_bit_of(name, word) for name in design.source_names):
        return bits
    buses = {name.removeprefix(f"{design.name}.").rsplit("[", 1)[0] for name in wires}
    raise NandnetError(f"there is no wire `{word}` to keep", hint=did_you_mean(word, sorted(buses)))


def _is_bit_of(name: str, whole: str) -> bool:
    return name == whole or (name.startswith(f"{whole}[") and "." not in name[len(whole) :])


@dataclass(frozen=True, eq=False)
class CutCell:
    """A cell, on the sources of the netlist around it. The first input bit is source 0."""

    cell: Cell
    inputs: Indices
    negated: Mask
    """Which inputs the cell reads the NOT of."""
    outputs: Indices


def cut_at_cells(design: Design) -> tuple[Netlist, list[CutCell]]:
    """The gates of a design with no buffers, and in order, the cells that an output needs.

    A cut point that a cell drives has the driver FALSE among the gates.
    """
    if not (instances := _needed_cells(design)):
        return synthesise(design), []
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
    return _gates(design, cuts), cells


def _gates(design: Design, cuts: Indices) -> Netlist:
    """Gates go on reading a gate that is cut: only cells read its source."""
    builder = Builder(design.name)
    sources = [*builder.sources_like(design), *builder.cut(("cell",) * len(cuts))]
    wires = [FALSE] * len(design.operands)
    for wire, source in zip([TRUE, *design.source_wires, *cuts], [TRUE, *sources], strict=True):
        wires[wire] = source
    for wire, (a, b) in enumerate(design.operands.tolist()):
        if a != NO_WIRE:
            wires[wire] = builder.nand(wires[a], wires[b])
    drivers = np.where(design.operands[cuts, 0] == NO_WIRE, FALSE, cuts)
    builder.sinks_like(
        design, (wires[x] for x in [*design.output_wires.tolist(), *drivers.tolist()])
    )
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
