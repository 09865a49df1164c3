"""Netlists made from a function alone. Each method finds a kind of structure that others miss."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from nandnet.ir import Builder, Bus, Netlist, Wire
from nandnet.logic.functions.diagrams import Expansion, diagram, sifted
from nandnet.logic.functions.factoring import SignedCover, factor
from nandnet.logic.functions.specification import (
    PartialFunction,
    Specification,
    TooLarge,
    netlist_of,
)
from nandnet.logic.functions.symmetry import Group, counts, over_counts, symmetric_groups
from nandnet.logic.functions.two_level import Cube, irredundant
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.truth_tables import everywhere

_MOST_CUBES = 1_500
_SIFTING_STEPS_PER_GATE, _MOST_SIFTING_STEPS = 20_000, 40_000_000


def starts(specification: Specification, gates: int) -> list[Netlist]:
    """Netlists that meet the specification. A method gives up if it is far from beating `gates`."""
    found: list[Netlist] = []
    for method in (_by_counting, _by_factoring, _by_diagrams):
        with suppress(TooLarge):
            found += method(specification, gates)
    return found


def _by_counting(specification: Specification, gates: int) -> Iterator[Netlist]:
    """Full adders count the symmetric inputs, which leaves a function of fewer bits."""
    groups = symmetric_groups(specification)
    if len(groups) < specification.input_count:
        rests = starts(over_counts(specification, groups), gates)
        for rest in sorted(rests, key=lambda netlist: netlist.gate_count)[:1]:
            yield netlist_of(specification.input_count, partial(_after_counts, groups, rest))


def _after_counts(groups: list[Group], rest: Netlist, builder: Builder, inputs: Bus) -> list[Wire]:
    return builder.sinks_of(rest, counts(builder, inputs, groups))


def _by_factoring(specification: Specification, gates: int) -> Iterator[Netlist]:
    """Each output's shorter cover, and then all in one sense, since those share more."""
    count, most = specification.input_count, min(gates + 16, _MOST_CUBES)
    plain, shorter = [], []
    for function in specification.outputs:
        plain.append(_cover(function, count, most, negated=False))
        pair = plain[-1], _cover(~function, count, most, negated=True)
        shorter.append(min(pair, key=lambda cover: len(cover.cubes)))
        if (most := most - len(shorter[-1].cubes)) < 0:
            raise TooLarge
    yield netlist_of(count, partial(factor, covers=shorter))
    if plain != shorter and all(len(cover.cubes) <= most for cover in plain):
        yield netlist_of(count, partial(factor, covers=plain))


def _cover(function: PartialFunction, count: int, most: int, negated: bool) -> SignedCover:
    """An irredundant cover, which is cut off once it has more than `most` cubes."""
    cubes = irredundant(function.on, function.off ^ everywhere(count), tuple(range(count)))
    return SignedCover(list(islice(cubes, most + 1)), negated)


def _by_diagrams(specification: Specification, gates: int) -> Iterator[Netlist]:
    """One of multiplexers, and one that may have XORs too."""
    count = specification.input_count
    steps = min(_SIFTING_STEPS_PER_GATE * gates, _MOST_SIFTING_STEPS)
    tables = [function.on for function in specification.outputs]
    natural = tuple((variable, Expansion.SHANNON) for variable in reversed(range(count)))
    order = sifted(tables, natural, [Expansion.SHANNON], steps)
    yield netlist_of(count, partial(diagram, tables=tables, order=order))
    davio = tuple((variable, Expansion.POSITIVE_DAVIO) for variable, _ in order)
    order = sifted(tables, davio, list(Expansion), steps)
    if any(expansion is not Expansion.SHANNON for _, expansion in order):
        yield netlist_of(count, partial(diagram, tables=tables, order=order))


def factored(netlist: Netlist) -> Netlist:
    """Outputs that are written as sums of products are factored, however many inputs they have.

    Other outputs stay as they are. May raise `TooLarge`.
    """
    aig = Aig(netlist.source_count)
    literals = aig.include(netlist, aig.inputs)
    found = enumerate(_written_cover(aig, literals[wire]) for wire in netlist.output_wires)
    covers = {sink: cover for sink, cover in found if cover}
    builder = Builder(netlist.name)
    sources = builder.sources_like(netlist)
    sinks = dict(enumerate(builder.sinks_of(netlist, sources)))
    sinks.update(zip(covers, factor(builder, sources, list(covers.values())), strict=True))
    builder.sinks_like(netlist, sinks.values())
    return replace(builder.finish(), care=netlist.care)


def _written_cover(aig: Aig, root: Literal) -> SignedCover | None:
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
