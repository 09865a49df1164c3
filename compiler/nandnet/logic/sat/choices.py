"""Several netlists of one circuit as one graph, in which a node has a choice of structures.

Wires that are proved equal become one node, so that a mapper can take each part of the circuit
from the netlist that suits it. Nodes and literals are numbered as in an AIG.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.logic.budget import Budget
from nandnet.logic.graphs.aig import Aig, Literal, mapped
from nandnet.logic.sat.sweeping import quick_sweep

Choice = tuple[Literal, Literal, int]
"""Two fanins, and 1 if the node is their NAND or 0 if it is their AND."""

_STEPS, _STEPS_PER_NODE = 100_000, 150


class ChoiceNode(NamedTuple):
    number: int
    choices: Sequence[Choice]
    fanout: int


@dataclass(frozen=True)
class ChoiceGraph:
    source_count: int
    nodes: list[ChoiceNode]
    """The gates, each after its fanins."""
    roots: list[Literal]
    """The outputs."""

    def halves(self) -> set[int]:
        """The nodes that are only one half of an XOR or a multiplexer."""
        fanins = {node.number: _fanins(node.choices[0]) for node in self.nodes if node.fanout == 1}
        pairs = [(a >> 1, b >> 1) for node in self.nodes for a, b, _ in node.choices]
        return {
            half
            for a, b in pairs
            if a != b and fanins.get(a, set()) & fanins.get(b, set())
            for half in (a, b)
        }


def as_written(netlist: Netlist) -> ChoiceGraph:
    """A node for each gate, with one choice."""
    fanouts = _fanouts(netlist)
    literals = [FALSE, TRUE, *range(2, 2 * netlist.wire_count - 2, 2)]
    nodes = [
        ChoiceNode(wire - 1, [(literals[a], literals[b], 1)], fanouts[wire])
        for wire, (a, b) in enumerate(netlist.operands.tolist(), netlist.first_gate)
    ]
    roots = netlist.output_wires.tolist()
    return ChoiceGraph(netlist.source_count, nodes, [literals[wire] for wire in roots])


def merged(netlists: Sequence[Netlist]) -> ChoiceGraph:
    """The netlists must be equal: their outputs are merged without a proof."""
    aig = Aig(netlists[0].source_count)
    copies = [(netlist, aig.include(netlist, aig.inputs)) for netlist in netlists]
    outputs = [[wires[wire] for wire in each.output_wires.tolist()] for each, wires in copies]
    images = _representatives(aig, outputs) if len(netlists) > 1 else range(0, 2 * len(aig), 2)
    fanouts: dict[int, int] = defaultdict(int)
    for netlist, wires in copies:
        for literal, fanout in zip(mapped(wires, images), _fanouts(netlist), strict=True):
            fanouts[literal >> 1] = max(fanouts[literal >> 1], fanout)
    choices: dict[int, dict[Choice, None]] = defaultdict(dict)
    for gate in aig.gates:
        node, negated = divmod(images[gate], 2)
        a, b = sorted(mapped([aig.fanin0[gate], aig.fanin1[gate]], images))
        if node >= aig.first_gate and node not in (a >> 1, b >> 1):
            choices[node][a, b, negated] = None
    nodes = [ChoiceNode(node, kept, fanouts[node]) for node, kept in _in_order(choices)]
    return ChoiceGraph(len(aig.inputs), nodes, mapped(outputs[0], images))


def _representatives(aig: Aig, outputs: list[list[Literal]]) -> list[Literal]:
    """For each node, the first literal that is known to equal it."""
    found = quick_sweep(aig, Budget(steps=_STEPS + _STEPS_PER_NODE * len(aig)))
    for equal in zip(*outputs, strict=True):
        earliest, *others = sorted(mapped(equal, found))
        for other in others:
            found[other >> 1] = earliest ^ (other & 1)
    for node, literal in enumerate(found):
        found[node] = found[literal >> 1] ^ (literal & 1)
    return found


def _in_order(choices: dict[int, dict[Choice, None]]) -> Iterator[tuple[int, list[Choice]]]:
    """Each node after its fanins. In a loop, the lowest goes first, with the choices it can."""
    waits_for = {
        node: {fanin >> 1 for a, b, _ in choices[node] for fanin in (a, b)} & choices.keys()
        for node in choices
    }
    fanouts = defaultdict(list)
    for node, fanins in waits_for.items():
        for fanin in fanins:
            fanouts[fanin].append(node)
    ready = [node for node, fanins in waits_for.items() if not fanins]
    for lowest in sorted(choices):
        while lowest in waits_for:
            node = ready.pop() if ready else lowest
            missing = waits_for.pop(node)
            yield node, [each for each in choices[node] if missing.isdisjoint(_fanins(each))]
            for fanout in filter(waits_for.__contains__, fanouts[node]):
                waits_for[fanout].remove(node)
                if not waits_for[fanout]:
                    ready.append(fanout)


def _fanins(choice: Choice) -> set[int]:
    return {choice[0] >> 1, choice[1] >> 1}


def _fanouts(netlist: Netlist) -> list[int]:
    """For each wire, how many gates and outputs read it or its NOT: at least one."""
    a, b = netlist.operands.T
    origin = np.arange(netlist.wire_count)
    origin[netlist.first_gate :][a == b] = a[a == b]
    read = np.concatenate([a[a != b], b[a != b], netlist.output_wires])
    counts: list[int] = np.bincount(origin[read], minlength=len(origin)).clip(1).tolist()
    return counts
