"""Cuts: a few nodes that another is a function of, with that function's truth table."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nandnet.ir import Netlist
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.truth_tables import (
    Table,
    everywhere,
    expanded,
    variables,
    without_unused,
)

Leaves = tuple[int, ...]
"""Nodes, in order. Leaf k is the table's variable k."""


class Cut(NamedTuple):
    leaves: Leaves
    table: Table

    def __invert__(self) -> "Cut":
        return Cut(self.leaves, self.table ^ everywhere(len(self.leaves)))

    def minimal(self) -> "Cut":
        """Without the leaves that make no difference."""
        table, used = without_unused(self.table, len(self.leaves))
        if len(used) == len(self.leaves):
            return self
        return Cut(tuple(self.leaves[k] for k in used), table)


def trivial_cut(node: int) -> Cut:
    return Cut((node,), 0b10)


def priority_cuts(
    choices: Sequence[tuple[Sequence[Cut], Sequence[Cut], int]],
    most_leaves: int,
    choose: Callable[[list[Leaves]], list[Leaves]],
) -> Iterator[Cut]:
    """A node's cuts, from its fanins' cuts in each of its choices, which is an AND or a NAND.

    A fanin's first cut is its trivial one. The node keeps the pairs of those, and the others that
    `choose` picks.
    """
    pairs: dict[Leaves, tuple[Cut, Cut, int]] = {}
    for left, right, negated in choices:
        for a in left:
            joined_with = set(a.leaves).union
            for b in right:
                if len(union := joined_with(b.leaves)) <= most_leaves:
                    pairs.setdefault(tuple(sorted(union)), (a, b, negated))
    own = [tuple(sorted({*left[0].leaves, *right[0].leaves})) for left, right, _ in choices]
    for leaves in own + choose([leaves for leaves in pairs if leaves not in own]):
        a, b, negated = pairs[leaves]
        count, place = len(leaves), leaves.index
        table = expanded(a.table, tuple(map(place, a.leaves)), count)
        table &= expanded(b.table, tuple(map(place, b.leaves)), count)
        yield Cut(leaves, table ^ everywhere(count) if negated else table).minimal()


def cone_functions(aig: Aig, roots: Sequence[Literal], gates: Sequence[int]) -> list[Cut]:
    """Each root as a function of the nodes that feed `gates`, which are in topological order."""
    # A table can take kilobytes, so each is dropped after the last gate that reads it.
    last_use = {}
    for gate in gates:
        last_use[aig.fanin0[gate] >> 1] = last_use[aig.fanin1[gate] >> 1] = gate
    last_use |= {root >> 1: len(aig) for root in roots}
    leaves = tuple(sorted(last_use.keys() - {0, *gates}))
    tables = dict(zip(leaves, variables(len(leaves)), strict=True)) | {0: 0}
    ones = everywhere(len(leaves))
    for gate in gates:
        a, b = aig.fanin0[gate], aig.fanin1[gate]
        x = tables.pop(a >> 1) if last_use[a >> 1] == gate else tables[a >> 1]
        y = tables.pop(b >> 1) if last_use[b >> 1] == gate else tables[b >> 1]
        tables[gate] = (x ^ ones if a & 1 else x) & (y ^ ones if b & 1 else y)
    return [Cut(leaves, tables[root >> 1] ^ ones * (root & 1)) for root in roots]


def output_supports(netlist: Netlist, most: int) -> dict[int, frozenset[int]]:
    """For each output that is wired to no more than `most` sources, their nodes."""
    supports: list[frozenset[int] | None] = [frozenset(), frozenset()]
    supports += [frozenset([1 + source]) for source in range(netlist.source_count)]
    for a, b in netlist.operands.tolist():
        left, right = supports[a], supports[b]
        both = left and right and (left if left >= right else left | right)
        supports.append(both if both and len(both) <= most else None)
    found = (supports[wire] for wire in netlist.output_wires.tolist())
    return {output: support for output, support in enumerate(found) if support is not None}


def output_functions(netlist: Netlist, most: int) -> dict[int, Cut]:
    """The outputs of `output_supports`, each over the sources that it really depends on."""
    groups = defaultdict(list)
    for output, support in output_supports(netlist, most).items():
        groups[support].append(output)
    aig = Aig(netlist.source_count)
    literals = aig.include(netlist, aig.inputs) if groups else []
    functions: dict[int, Cut] = {}
    for outputs in groups.values():
        roots = [literals[wire] for wire in netlist.output_wires[outputs]]
        cuts = cone_functions(aig, roots, aig.cone(roots))
        functions.update(zip(outputs, map(Cut.minimal, cuts), strict=True))
    return functions
