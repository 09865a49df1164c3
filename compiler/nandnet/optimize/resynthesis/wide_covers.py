"""Outputs that are written as sums of products, however many inputs they have, are factored."""

from dataclasses import replace

from nandnet.ir import Builder, Netlist
from nandnet.logic.functions.factoring import SignedCover, factor
from nandnet.logic.functions.two_level import Cube
from nandnet.logic.graphs.aig import Aig, Literal


def factored(netlist: Netlist) -> Netlist:
    """Other outputs stay as they are. May raise `TooLarge`."""
    aig = Aig(netlist.source_count)
    literals = aig.include(netlist, aig.inputs)
    found = enumerate(_cover(aig, literals[wire]) for wire in netlist.output_wires)
    covers = {sink: cover for sink, cover in found if cover}
    builder = Builder(netlist.name)
    sources = builder.sources_like(netlist)
    sinks = dict(enumerate(builder.sinks_of(netlist, sources)))
    sinks.update(zip(covers, factor(builder, sources, list(covers.values())), strict=True))
    builder.sinks_like(netlist, sinks.values())
    return replace(builder.finish(), care=netlist.care)


def _cover(aig: Aig, root: Literal) -> SignedCover | None:
    """A gate is the AND of some literals, and so the NOT of the OR of their complements."""
    if root >> 1 not in aig.gates:
        return None
    cubes = []
    for term in _conjuncts(aig, root & ~1):
        if (literals := _conjuncts(aig, term ^ 1))[-1] not in range(2 * aig.first_gate):
            return None
        cubes.append(Cube(literal - aig.inputs.start for literal in literals))
    return SignedCover(cubes, negated=not root & 1)


def _conjuncts(aig: Aig, root: Literal) -> list[Literal]:
    """The inputs and negated gates whose AND is the literal, in order."""
    seen, pending, conjuncts = {root}, [root], []
    while pending:
        literal = pending.pop()
        if literal & 1 or literal >> 1 < aig.first_gate:
            conjuncts.append(literal)
        else:
            pending += sorted({aig.fanin0[literal >> 1], aig.fanin1[literal >> 1]} - seen)
            seen.update(pending[-2:])
    return sorted(conjuncts)
