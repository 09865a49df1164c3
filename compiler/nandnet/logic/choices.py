"""Several forms of one circuit as one graph, in which a node has a choice of structures.

Wires that are proved equal become one node, so that a cover can take each part of the circuit
from the form that suits it. A reference to a node is twice its number, plus one for its NOT.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.logic.aig import Aig, mapped
from nandnet.logic.budget import Budget
from nandnet.logic.sweeping import quick_sweep

Way = tuple[int, int, int]
"""Two references, and 1 if the node is their NAND or 0 if it is their AND."""

_STEPS_PER_NODE = 150


class Node(NamedTuple):
    number: int
    ways: Sequence[Way]
    readers: int
    is_named: bool = False


@dataclass(frozen=True)
class Choices:
    """Node 0 is false, and the sources follow it."""

    source_count: int
    nodes: list[Node]
    """The other nodes, each after those that it reads."""
    wanted: list[int]
    """The outputs, and then the named wires."""

    def halves(self) -> set[int]:
        """The nodes that are only one half of an XOR or a multiplexer."""
        operands = {
            node.number: {node.ways[0][0] >> 1, node.ways[0][1] >> 1}
            for node in self.nodes
            if node.readers == 1
        }
        pairs = [(a >> 1, b >> 1) for node in self.nodes for a, b, _ in node.ways]
        return {
            half
            for a, b in pairs
            if a != b and operands.get(a, set()) & operands.get(b, set())
            for half in (a, b)
        }


def as_written(netlist: Netlist) -> Choices:
    """A node for each gate, with no choice."""
    named, readers = set(netlist.names.values()), _readers(netlist)
    references = [FALSE, TRUE, *range(2, 2 * netlist.wire_count - 2, 2)]
    nodes = [
        Node(wire - 1, [(references[a], references[b], 1)], readers[wire], wire in named)
        for wire, (a, b) in enumerate(netlist.operands.tolist(), netlist.first_gate)
    ]
    wanted = [*netlist.output_wires.tolist(), *netlist.names.values()]
    return Choices(netlist.source_count, nodes, [references[wire] for wire in wanted])


def merged(forms: Sequence[Netlist]) -> Choices:
    aig = Aig(forms[0].source_count)
    copies = [aig.include(form, aig.inputs, Budget()) for form in forms]
    outputs = [
        [wires[wire] for wire in form.output_wires.tolist()]
        for form, wires in zip(forms, copies, strict=True)
    ]
    leaders = _leaders(aig, outputs) if len(forms) > 1 else range(0, 2 * len(aig), 2)
    readers: dict[int, int] = defaultdict(int)
    for form, wires in zip(forms, copies, strict=True):
        for reference, count in zip(mapped(wires, leaders), _readers(form), strict=True):
            readers[reference >> 1] = max(readers[reference >> 1], count)
    ways: dict[int, dict[Way, None]] = defaultdict(dict)
    for gate in range(aig.first_gate, len(aig)):
        node, negated = divmod(leaders[gate], 2)
        a, b = sorted(mapped([aig.left[gate], aig.right[gate]], leaders))
        if node >= aig.first_gate and node not in (a >> 1, b >> 1):
            ways[node][a, b, negated] = None
    nodes = [Node(number, kept, readers[number]) for number, kept in _in_order(ways)]
    return Choices(len(aig.inputs), nodes, mapped(outputs[0], leaders))


def _leaders(aig: Aig, outputs: list[list[int]]) -> list[int]:
    """For each node, a reference to the first that is known to equal it."""
    sweep = quick_sweep(aig, _STEPS_PER_NODE * len(aig) + 100_000)
    leaders = list(range(0, 2 * len(aig), 2))
    first: dict[int, int] = {}
    for node, image in enumerate(sweep.images):
        leaders[node] = first.setdefault(image >> 1, 2 * node + (image & 1)) ^ (image & 1)
    for equal in zip(*outputs, strict=True):  # The forms' outputs need no proof.
        leader, *others = sorted(mapped(equal, leaders))
        for other in others:
            leaders[other >> 1] = leader ^ (other & 1)
    for node, leader in enumerate(leaders):
        leaders[node] = leaders[leader >> 1] ^ (leader & 1)
    return leaders


def _in_order(ways: dict[int, dict[Way, None]]) -> Iterator[tuple[int, list[Way]]]:
    """Each node once its operands are done. Where ways form a loop, the lowest node goes first."""
    waits = {node: {x >> 1 for way in ways[node] for x in way[:2]} & ways.keys() for node in ways}
    waiting = defaultdict(list)
    for node, operands in waits.items():
        for operand in operands:
            waiting[operand].append(node)
    unblocked = [node for node, operands in waits.items() if not operands]
    for lowest in sorted(ways):
        while lowest in waits:
            node = unblocked.pop() if unblocked else lowest
            missing = waits.pop(node)
            usable = [way for way in ways[node] if missing.isdisjoint((way[0] >> 1, way[1] >> 1))]
            yield node, usable
            for reader in filter(waits.__contains__, waiting[node]):
                waits[reader].remove(node)
                if not waits[reader]:
                    unblocked.append(reader)


def _readers(netlist: Netlist) -> list[int]:
    """For each wire, how many gates and outputs read it or its NOT: at least one."""
    a, b = netlist.operands.T
    origin = np.arange(netlist.wire_count)
    origin[netlist.first_gate :][a == b] = a[a == b]
    read = np.concatenate([a[a != b], b[a != b], netlist.output_wires])
    counts: list[int] = np.bincount(origin[read], minlength=len(origin)).clip(1).tolist()
    return counts
