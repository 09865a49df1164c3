"""Keeping wires, so that forcing a wire's neuron equals forcing the wire in the source.

The design is cut at each kept wire, as it is at a register: what drives the wire becomes an output,
and what reads the wire reads an input. No pass or mapper can then share, bypass or fold the wire,
and none needs to know of it. `mapping.join` closes the cuts again, with a neuron for each.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace

import numpy as np

from nandnet.ir import NO_WIRE, Design, Interface, Options, Register, bit_names
from nandnet.support.errors import NandnetError, did_you_mean


@dataclass(frozen=True)
class KeptWires(Register):
    """The last register of a cut circuit. No bit's next value depends on it or on a later bit."""

    names: tuple[str, ...] = ()

    @property
    def bit_names(self) -> list[str]:
        return list(self.names)


def kept_names(circuit: Interface) -> tuple[str, ...]:
    last = circuit.registers[-1] if circuit.registers else None
    return last.names if isinstance(last, KeptWires) else ()


def wires_to_keep(design: Design, options: Options) -> set[str]:
    """Named wires, and output bits that have no other name than their port's."""
    wires = {*_named_buffers(design), *bit_names(design.outputs)}
    asked = {name for word in options.keep for name in _bits_of(word, design, wires)}
    if options.goal == "flat":  # Each cut would add to its one hidden layer.
        return asked
    return asked | read_outputs(design) if options.opt else wires


def cut(design: Design, kept: Set[str]) -> Design:
    names = sorted(kept & _named_buffers(design).keys(), key=design.names.__getitem__)
    if not names:
        return design
    buffers = np.array([design.names[name] for name in names])
    operands = design.operands.copy()
    operands[buffers] = NO_WIRE
    return replace(
        design,
        registers=(*design.registers, KeptWires("kept wires", len(names), names=tuple(names))),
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
