"""A netlist with a level for each gate: the form in which the annealer splits and joins circuits.

Node n has the literal 2n, which is a source or a NAND, and 2n + 1, its NOT, which is a gate only if
something reads it. Node 0 is the constant. Every literal's level is above those of its fanins. So a
rewiring that respects levels makes no loop, and where the levels are a network's layers, the relays
can be counted.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Builder, Netlist
from nandnet.support.arrays import Indices
from nandnet.support.jit import Backend, Ints, ints, zeros

NONE = -1
INFINITY = 1 << 30
"""Above every level and every cost."""


@dataclass(frozen=True, eq=False)
class LevelledNetlist:
    fanins: Indices
    """(gates, 2): the literals that each NAND reads. The NANDs are the last nodes."""
    levels: Indices
    """By node."""
    outputs: Indices
    output_levels: Indices
    ids: Indices
    """By node: its number in the log of moves."""

    @classmethod
    def of(cls, netlist: Netlist, levels: Indices, output_levels: Indices) -> Self:
        """From a netlist with no double negations, and a level for each of its wires."""
        a, b = netlist.operands.T
        is_node = np.concatenate([np.ones(netlist.first_gate, dtype=np.bool_), a != b])
        is_node[TRUE] = False
        literals = 2 * (np.cumsum(is_node) - 1)
        literals[~is_node] = literals[np.concatenate([[FALSE], a[a == b]])] + 1
        fanins = literals[netlist.operands[a != b]]
        outputs = literals[netlist.output_wires]
        return cls(fanins, levels[is_node], outputs, output_levels, np.flatnonzero(is_node))

    def to_netlist(self, like: Netlist) -> Netlist:
        """The gates must be in order."""
        builder = Builder(like.name)
        built = [FALSE, *builder.sources_like(like)]
        wire = partial(builder.literal, built)
        for a, b in zip(*self.fanins.T.tolist(), strict=True):
            built.append(builder.nand(wire(a), wire(b)))
        builder.sinks_like(like, map(wire, self.outputs.tolist()))
        return builder.finish()

    @property
    def first_gate(self) -> int:
        return len(self.levels) - len(self.fanins)

    def reads(self) -> tuple[Indices, Indices]:
        """The literal and the level of each read by a NAND, and then by an output."""
        literals = np.concatenate([self.fanins.ravel(), self.outputs])
        return literals, np.concatenate(
            [self.levels[self.first_gate :].repeat(2), self.output_levels]
        )

    def lifetimes(self) -> tuple[Indices, Indices]:
        """By literal: its level, and that of its last read or 0. A NOT is as late as can be."""
        literals, levels = self.reads()
        first_read, last_read = np.full((2, 2 * len(self.levels)), [[INFINITY], [0]])
        np.minimum.at(first_read, literals, levels)
        np.maximum.at(last_read, literals, levels)
        level = np.where(last_read > 0, first_read - 1, 0)
        level[::2], level[TRUE] = self.levels, 0
        last_read[::2] = np.maximum(last_read[::2], level[1::2])
        return level, last_read

    def neuron_count(self, relay_cost: int) -> int:
        level, last_read = (each[FIRST_INPUT:] for each in self.lifetimes())
        gates = len(self.fanins) + np.count_nonzero(last_read[1::2])
        return int(gates + relay_cost * (last_read - level - 1)[last_read > 0].sum())

    def in_order(self, backend: Backend) -> Self:
        """Only the gates that the outputs need, depth first, which keeps neighbours together."""
        first, count = self.first_gate, len(self.levels)
        arrays = ints(self.fanins.ravel()), ints(self.outputs), zeros(count), zeros(count)
        fanins, outputs, numbers, path = map(backend.data, arrays)
        backend.run(_number_depth_first, fanins, outputs, first, numbers, path)
        numbers = np.concatenate([np.arange(first), numbers[first:]]).astype(np.int64)
        nodes, literals = np.arange(numbers.max() + 1), literals_of(numbers)
        nodes[numbers[numbers > 0]] = np.flatnonzero(numbers)
        fanins, outputs = literals[self.fanins[nodes[first:] - first]], literals[self.outputs]
        return type(self)(fanins, self.levels[nodes], outputs, self.output_levels, self.ids[nodes])


def literals_of(nodes: Indices) -> Indices:
    """Each node's literal and its NOT, in turn."""
    return np.stack([2 * nodes, 2 * nodes + 1], axis=1).ravel()


def _number_depth_first(fanins: Ints, outputs: Ints, first: int, numbers: Ints, path: Ints) -> None:
    """Give each gate that is reached a new number, after those of its fanins."""
    following = first
    for output in outputs:
        path[0], height = output >> 1, 1
        while height:
            node = path[height - 1]
            height -= 1
            if node < first or numbers[node]:
                continue
            a, b = fanins[2 * (node - first)] >> 1, fanins[2 * (node - first) + 1] >> 1
            waiting = a if a >= first and not numbers[a] else b
            if waiting >= first and not numbers[waiting]:
                path[height + 1] = waiting
                height += 2
            else:
                numbers[node] = following
                following += 1
