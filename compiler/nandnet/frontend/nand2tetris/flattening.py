"""A chip and all its parts, as one design.

Parts are opened down to the leaves: built-in chips, and large memories, which are built once and
copied. A leaf's outputs wait only for the inputs that they read, and its next state is built last,
so a path through a register is no loop. Each leaf's output is a named wire, which at -O0 keeps
every NAND that the learner wrote.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from nandnet.frontend.nand2tetris.library import Chip, Library
from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Design, DesignBuilder, Netlist, Port, Register
from nandnet.logic.cells.synthesis import synthesise
from nandnet.support.arrays import Mask
from nandnet.support.errors import counted, summarise
from nandnet.support.ordering import Definition, LoopError, in_order, loop_report

_LARGE_MEMORY = 256
"""Bits of state. A chip with more has no names for its wires, which would be millions."""
_CONSTANT_NAMES = {FALSE: "false", TRUE: "true"}

Net = tuple[str, int]
"""The path of a part, and a net within it."""


def read_hdl(path: Path) -> Design:
    library = Library(path.parent)
    chip = library.read(path)
    return replace(Flattener().design(chip), notes=notes_on(chip, library))


def notes_on(chip: Chip, library: Library) -> tuple[str, ...]:
    chips = [chip, *library.chips.values()]
    built_in = [x.name for x in chips if x.gates and x.name not in ("Nand", "DFF")]
    counting = f", counting those of the built-in {summarise(built_in)}" * bool(built_in)
    empty = [x.name for x in chips if not (x.gates or x.parts)]
    return (
        f"as written, `{chip.name}` has {counted(chip.nands, 'NAND')}{counting}",
        *(f"`{name}` has no parts yet, so its outputs are 0" for name in empty),
    )


@dataclass
class Leaf:
    gates: Netlist

    @cached_property
    def for_outputs(self) -> Netlist:
        return self._only(np.arange(self.gates.sink_count) < self.gates.output_bits)

    @cached_property
    def for_state(self) -> Netlist:
        return self._only(np.arange(self.gates.sink_count) >= self.gates.output_bits)

    @cached_property
    def read_inputs(self) -> list[int]:
        """The input bits on which the outputs depend."""
        wires = np.append(self.for_outputs.operands, self.for_outputs.output_wires) - FIRST_INPUT
        return [*map(int, np.unique(wires[(wires >= 0) & (wires < self.gates.input_bits)]))]

    def _only(self, is_wanted: Mask) -> Netlist:
        wires = np.where(is_wanted, self.gates.output_wires, FALSE)
        return replace(self.gates, output_wires=wires).pruned()


class Flattener:
    """It keeps the gates of each leaf that it has built."""

    def __init__(self) -> None:
        self._leaves: dict[Chip, Leaf] = {}

    def leaf(self, chip: Chip) -> Leaf:
        if chip not in self._leaves:
            self._leaves[chip] = Leaf(chip.gates or synthesise(self.design(chip)))
        return self._leaves[chip]

    def design(self, chip: Chip) -> Design:
        if chip.gates:
            return Design.of(replace(chip.gates, name=chip.name))
        return _Flat(self, chip).design()


class _Flat:
    def __init__(self, flattener: Flattener, top: Chip) -> None:
        self.flattener, self.top = flattener, top
        self.builder = DesignBuilder(top.name)
        self.reads: dict[Net, Sequence[Net]] = {}
        """A net passes on one other, but for a leaf's first output, which stands for the leaf."""
        self.leaves: dict[Net, tuple[Leaf, list[Net], list[Net], Register]] = {}
        self.definitions: dict[Net, Definition] = {}
        self.wires: dict[Net, int] = {}
        self.named: dict[str, int] = {}

    def design(self) -> Design:
        builder, top, wires = self.builder, self.top, self.wires
        if top.state_bits <= _LARGE_MEMORY:
            builder.expect(top.nands)
        for port in top.inputs:
            nets = [(top.name, net) for net in top.pins[port.name]]
            wires.update(zip(nets, builder.input(port), strict=True))
        self._open(top, top.name, {})
        states = {net: builder.register(x[3]) for net, x in self.leaves.items() if x[3].width}
        try:
            for net in in_order(self.reads):
                if net in self.leaves:
                    self._build_outputs(net, states.get(net, ()))
                elif net not in wires:
                    wires[net] = wires[self.reads[net][0]]
        except LoopError as error:
            hint = "feedback must pass through a DFF or a register"
            raise loop_report(error.args[0], self.reads, self.definitions.get, hint) from None
        for net, state in states.items():
            leaf, inputs, _, register = self.leaves[net]
            sinks = builder.sinks_of(leaf.for_state, [*(wires[x] for x in inputs), *state])
            builder.set_next(register, sinks[leaf.gates.output_bits :])
        for port in top.outputs:
            builder.output(port, [wires[top.name, net] for net in top.pins[port.name]])
        return builder.design()

    def _open(self, chip: Chip, path: str, outer_names: Mapping[int, str]) -> None:
        """A net takes its name from the outermost chip that has one for it."""
        self.wires |= {(path, FALSE): FALSE, (path, TRUE): TRUE}
        names = {
            net: f"{path}.{name}"
            for pin, nets in reversed(chip.pins.items())
            for net, name in zip(nets, Port(pin, len(nets)).bit_names, strict=True)
        } | dict(outer_names)
        totals, seen = Counter(part.chip for part in chip.parts), Counter[Chip]()
        for part in chip.parts:
            inner = part.chip
            place = f"{path}.{inner.name}" + f"[{seen[inner]}]" * (totals[inner] > 1)
            seen[inner] += 1
            inputs, outputs = ([(path, x) for x in nets] for nets in (part.inputs, part.outputs))
            for net in filter(names.__contains__, part.outputs):
                self.definitions[path, net] = Definition(names[net], part.locate)
            if inner.gates or inner.state_bits > _LARGE_MEMORY:
                self._add_leaf(self.flattener.leaf(inner), place, inputs, outputs)
                continue
            results = [net for port in inner.outputs for net in inner.pins[port.name]]
            self.reads |= {(place, k): [net] for k, net in enumerate(inputs, FIRST_INPUT)}
            self.reads |= {net: [(place, k)] for net, k in zip(outputs, results, strict=True)}
            pairs = zip(results, part.outputs, strict=True)
            self._open(inner, place, {k: names[net] for k, net in pairs if net in names})

    def _add_leaf(self, leaf: Leaf, path: str, inputs: list[Net], outputs: list[Net]) -> None:
        first = outputs[0] if outputs else (path, FIRST_INPUT)
        register = Register(path.removeprefix(f"{self.top.name}."), leaf.gates.state_bits)
        self.leaves[first] = leaf, inputs, outputs, register
        self.reads |= {net: [first] for net in outputs}
        self.reads[first] = [inputs[bit] for bit in leaf.read_inputs]

    def _build_outputs(self, first: Net, state: Sequence[int]) -> None:
        leaf, inputs, outputs, _ = self.leaves[first]
        sources = [FALSE] * len(inputs)
        for bit in leaf.read_inputs:
            wire = self.wires[inputs[bit]]
            sources[bit] = self._named(_CONSTANT_NAMES[wire], wire) if wire <= TRUE else wire
        sinks = self.builder.sinks_of(leaf.for_outputs, [*sources, *state])
        for net, wire in zip(outputs, sinks, strict=False):
            definition = self.definitions.get(net)
            self.wires[net] = self._named(definition.name, wire) if definition else wire

    def _named(self, name: str, wire: int) -> int:
        if self.top.state_bits > _LARGE_MEMORY:
            return wire
        if name not in self.named:
            self.named[name] = self.builder.name(name, wire)
        return self.named[name]
