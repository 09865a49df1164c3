"""The regions of a circuit that have few enough inputs for truth tables: finding them, what each
computes, and the circuit with other gates in their place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nandnet.ir import FALSE, NO_WIRE, TRUE, Builder, Bus, CellInstance, Netlist, Wire
from nandnet.logic.functions.specification import (
    PartialFunction,
    Specification,
    netlist_of,
    output_tables,
)
from nandnet.logic.graphs.aig import Aig, Literal

MOST_LEAVES = 16
_GROUPS_TRIED = 64
_LEAST_OWN_SHARE = 0.6
"""Of a region's gates. The others would stay for another region's sake, whatever replaces it."""

_Support = frozenset[int]


class Root(NamedTuple):
    """A wire that is read from outside its region."""

    literal: Literal
    care: Literal = TRUE
    """Where its value matters. Only a sink may have don't-cares."""


@dataclass(frozen=True)
class NarrowRegion:
    leaves: tuple[Literal, ...]
    """In a table's own order and senses, so that its copies all have one specification."""
    roots: tuple[Root, ...]
    gates: Sequence[int]
    """Those of the care sets too."""


class CircuitAig(Aig):
    """A netlist and then its care set, as one graph."""

    def __init__(self, netlist: Netlist) -> None:
        super().__init__(netlist.source_count)
        self.netlist = netlist
        self.literals = self.include(netlist, self.inputs)
        self.own_gates = self.gates
        self.sinks = [Root(self.literals[wire]) for wire in netlist.output_wires]
        if care := netlist.care:
            literals = self.include(care, self.inputs)
            pairs = zip(self.sinks, care.output_wires, strict=True)
            self.sinks = [Root(sink.literal, literals[wire]) for sink, wire in pairs]

    def fanins(self, gate: int) -> tuple[int, int]:
        return self.fanin0[gate] >> 1, self.fanin1[gate] >> 1

    def region(self, roots: Iterable[Root], boundary: Sequence[Literal] = ()) -> NarrowRegion:
        """The cones of the roots, down to the sources or to the boundary."""
        roots, known = tuple(dict.fromkeys(roots)), {leaf >> 1: leaf for leaf in boundary}
        literals = [literal for root in roots for literal in root]
        gates = self.cone(literals, known)
        nodes = {literal >> 1 for literal in literals}.union(*map(self.fanins, gates))
        leaves = [leaf for node, leaf in known.items() if node in nodes]
        leaves += [2 * node for node in sorted(nodes - {0, *gates, *known})]
        return NarrowRegion(tuple(leaves), roots, gates)

    def specification(self, region: NarrowRegion) -> Specification:
        tables = output_tables(
            self._cones(region, [each for root in region.roots for each in root])
        )
        pairs = zip(tables[::2], tables[1::2], strict=True)
        outputs = (PartialFunction(care & table, care & ~table) for table, care in pairs)
        return Specification(len(region.leaves), tuple(outputs))

    def as_written(self, region: NarrowRegion) -> Netlist:
        return self._cones(region, [root.literal for root in region.roots])

    def replaced(self, replacements: Iterable[tuple[NarrowRegion, Netlist]]) -> Netlist:
        """The whole netlist. Each region's new gates are built as soon as its last leaf is."""
        builder, after = Builder(self.netlist.name), defaultdict(list)
        for region, netlist in replacements:
            after[max(region.leaves) >> 1].append((region, netlist))
        built = dict(enumerate([FALSE, *builder.sources_like(self.netlist)]))
        wires: dict[Root, Wire] = {}
        for node in range(self.own_gates.stop):
            if node not in built:
                built[node] = self._to_nands(builder, node, built)
            for region, netlist in after.get(node, ()):
                inputs = [builder.literal(built, leaf) for leaf in region.leaves]
                outputs = builder.sinks_of(netlist, inputs)
                for root, wire in zip(region.roots, outputs, strict=True):
                    wires[root] = wire
                    if root.care == TRUE and root.literal >> 1 > node:
                        built[root.literal >> 1] = builder.not_(wire) if root.literal & 1 else wire
        sinks = (wires.get(sink, builder.literal(built, sink.literal)) for sink in self.sinks)
        builder.sinks_like(self.netlist, sinks)
        return builder.finish()

    def _cones(self, region: NarrowRegion, literals: Sequence[Literal]) -> Netlist:
        def build(builder: Builder, inputs: Bus) -> Iterator[Wire]:
            built = {0: FALSE}
            for leaf, wire in zip(region.leaves, inputs, strict=True):
                built[leaf >> 1] = builder.not_(wire) if leaf & 1 else wire
            for gate in region.gates:
                built[gate] = self._to_nands(builder, gate, built)
            return (builder.literal(built, literal) for literal in literals)

        return netlist_of(len(region.leaves), build)

    def _to_nands(self, builder: Builder, gate: int, built: Mapping[int, Wire]) -> Wire:
        a, b = builder.literal(built, self.fanin0[gate]), builder.literal(built, self.fanin1[gate])
        return builder.and_(a, b)


def table_regions(aig: CircuitAig, tables: Sequence[CellInstance]) -> list[NarrowRegion]:
    """One for each table, wherever it is, or for all the tables that read the same wires."""

    def literals(wires: Iterable[Wire]) -> list[Literal]:
        return [aig.literals[wire] for wire in wires if wire != NO_WIRE]

    roots: defaultdict[tuple[Literal, ...], list[Root]] = defaultdict(list)
    for table in tables:
        leaves = tuple(literals(table.inputs))
        last = max(leaves, default=0) | 1
        roots[leaves] += [Root(each) for each in literals(table.outputs) if each > last]
    regions = map(aig.region, roots.values(), roots)
    return [region for region in regions if len(region.leaves) <= MOST_LEAVES]


def source_regions(aig: CircuitAig) -> list[NarrowRegion]:
    """The logic nearest the sources, grouped by what it reads. With few sources, that is all."""
    supports, roots = _supports(aig), defaultdict(list)
    for root in _narrow_roots(aig, supports):
        roots[supports[root.literal >> 1] | supports[root.care >> 1]].append(root)
    members = ([root for each in group for root in roots[each]] for group in _groups(aig, roots))
    regions = list(map(aig.region, members))
    users = Counter(gate for region in regions for gate in region.gates)
    return [
        region
        for region in regions
        if sum(users[gate] == 1 for gate in region.gates) >= _LEAST_OWN_SHARE * len(region.gates)
    ]


def _supports(aig: CircuitAig) -> dict[int, _Support]:
    """The sources under each node that has few enough."""
    supports = {0: _Support()} | {literal >> 1: _Support([literal >> 1]) for literal in aig.inputs}
    for gate in aig.gates:
        a, b = map(supports.get, aig.fanins(gate))
        if a and b and len(both := a if a >= b else a | b) <= MOST_LEAVES:
            supports[gate] = both
    return supports


def _narrow_roots(aig: CircuitAig, supports: Mapping[int, _Support]) -> Iterator[Root]:
    """The sinks with a small support, and the gates with one that feed a gate without."""
    for sink in aig.sinks:
        if (support := supports.get(sink.literal >> 1)) is not None:
            care = supports.get(sink.care >> 1)
            fits = care is not None and len(support | care) <= MOST_LEAVES
            yield sink if fits else Root(sink.literal)
    read = (node for gate in aig.own_gates if gate not in supports for node in aig.fanins(gate))
    yield from (Root(2 * node + 1) for node in read if node in supports and node in aig.gates)


def _groups(aig: CircuitAig, supports: Iterable[_Support]) -> list[list[_Support]]:
    """Each support joins a group that has room and, in a wide circuit, has half of it already.

    A group's supports all have the same last kept wire, since reading a later one may close a loop.
    """
    last_unkept = len(aig.inputs) - len(aig.netlist.cut_points)
    least_overlap = 0.5 if len(aig.inputs) > MOST_LEAVES else 0
    by_last_kept: defaultdict[int, list[tuple[set[int], list[_Support]]]] = defaultdict(list)
    for support in sorted(supports, key=len, reverse=True):
        groups = by_last_kept[max([last_unkept, *support])]
        for leaves, group in groups[-_GROUPS_TRIED:]:
            has_room = len(leaves | support) <= MOST_LEAVES
            if has_room and len(leaves & support) >= least_overlap * len(support):
                leaves |= support
                group.append(support)
                break
        else:
            groups.append((set(support), [support]))
    return [group for groups in by_last_kept.values() for _, group in groups]
