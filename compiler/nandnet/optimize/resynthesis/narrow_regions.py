"""Finding the regions of a circuit that have few enough inputs for truth tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nandnet.ir import NO_WIRE, CellInstance, Wire
from nandnet.logic.graphs.aig import Literal
from nandnet.optimize.resynthesis.regions import CircuitAig, NarrowRegion, Root

MOST_LEAVES = 16
_GROUPS_TRIED = 64
_LEAST_OWN_SHARE = 0.6
"""Of a region's gates. The others would stay for another region's sake, whatever replaces it."""

_Support = frozenset[int]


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
