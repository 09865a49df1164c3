"""The netlist: two-input NAND gates in topological order, held in arrays.

A wire is an int. Wires 0 and 1 are the constants, then come the input bits, the state bits and
the gates. NOT is a NAND with both inputs on one wire. No gate reads a constant.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from nandnet.ir.ports import Interface
from nandnet.ir.witnesses import Matches, Merges, RebuiltSums, Rewrites
from nandnet.ir.written import Written
from nandnet.support.arrays import Indices, Mask, frozen

FALSE, TRUE, FIRST_INPUT = 0, 1, 2


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Netlist(Interface):
    operands: Indices
    """(gates, 2): the wires that each gate reads."""
    output_wires: Indices
    """The wire of each output bit, then of each bit of the next state."""
    names: Mapping[str, int] = field(default_factory=dict)
    """The source's names for its wires. Of several names for one wire, the first is the best."""
    care: "Netlist | None" = None
    """Where there are don't-cares, a netlist with the same ports whose sinks are 1 where these
    matter. The next state always does."""
    steps: "tuple[Netlist, ...]" = ()
    """The netlists that this one was made from, earliest first, for a proof to go through."""
    witness: "Rewrites | Merges | Matches | RebuiltSums | Bands | None" = None
    """How it was made from the last of those."""

    written = Written()
    """It is no field, so an edited copy has none."""

    def __post_init__(self) -> None:
        frozen(self.operands)
        frozen(self.output_wires)
        own_wires = np.arange(self.first_gate, self.wire_count)[:, None]
        assert ((self.operands >= FIRST_INPUT) & (self.operands < own_wires)).all()
        assert ((self.output_wires >= 0) & (self.output_wires < self.wire_count)).all()
        assert len(self.output_wires) == self.sink_count

    @property
    def first_gate(self) -> int:
        return FIRST_INPUT + self.source_count

    @property
    def gate_count(self) -> int:
        return len(self.operands)

    @property
    def wire_count(self) -> int:
        return self.first_gate + self.gate_count

    def levels(self) -> Indices:
        """For each wire, the number of gates on the longest path to it."""
        levels = [0] * self.first_gate
        for a, b in zip(*self.operands.T.tolist(), strict=True):
            levels.append(1 + (levels[a] if levels[a] > levels[b] else levels[b]))
        return np.array(levels)

    @property
    def depth(self) -> int:
        return int(self.levels()[self.output_wires].max(initial=0))

    def after(self, earlier: "Netlist") -> Self:
        """This netlist as a step from an earlier one, which it is meant to equal."""
        steps = {id(each.operands): each for each in (*earlier.steps, earlier, *self.steps)}
        return replace(self, steps=tuple(steps.values()))

    def pruned(self) -> Self:
        """Only the gates that an output needs, and no names."""
        needed = cone(self.first_gate, self.operands, self.output_wires)
        renumbered = np.cumsum(needed, dtype=np.int32) - 1
        return replace(
            self,
            operands=renumbered[self.operands[needed[self.first_gate :]]],
            output_wires=renumbered[self.output_wires],
            names={},
        )

    def __repr__(self) -> str:
        return f"<Netlist {self.name}: {self.gate_count:,} NAND gates>"

    def __str__(self) -> str:
        wires = ["0", "1", *self.source_names, *(f"n{gate}" for gate in range(self.gate_count))]
        gates = zip(wires[self.first_gate :], self.operands.tolist(), strict=True)
        sinks = zip(self.sink_names, self.output_wires.tolist(), strict=True)
        return "\n".join(
            [f"{gate} = nand({wires[a]}, {wires[b]})" for gate, (a, b) in gates]
            + [f"{name} = {wires[wire]}" for name, wire in sinks]
        )


class Bands(NamedTuple):
    """The witness of a pass that was run on a netlist cut open: what it was given, and gave."""

    before: Netlist
    after: Netlist


def cone(first_gate: int, operands: Indices, roots: Indices) -> Mask:
    """Which wires `roots` depend on. Constants and inputs always count."""
    needed = np.arange(first_gate + len(operands)) < first_gate
    needed[roots] = True
    marks = bytearray(needed)
    left, right = operands.T.tolist()
    for gate in reversed(range(len(operands))):
        if marks[first_gate + gate]:
            marks[left[gate]] = marks[right[gate]] = 1
    return np.frombuffer(marks, dtype=np.bool_)
