"""Sums recovered from gates, so that a netlist's arithmetic can be counted as if it were written.

An adder is the parity of two or three wires, with their majority in some polarity as its carry.
Cuts find those by their truth tables, however the gates are arranged. A tree then grows from its
last adder towards the inputs, in two ways that both leave its outputs the digits of a sum:

- An adder whose digit and carry go only to the tree, one column apart, gives way to its inputs.
- An adder whose carry goes only to the tree's lowest column gives it one more digit, below.

A fast adder has the same carries, but makes them in another way. So first, a wire that is proved
equal to a missing carry is replaced by that.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from nandnet.ir import FALSE, TRUE, Builder, Bus, Design, DesignBuilder, FullAdder, Netlist, Wire
from nandnet.logic.adders import full_adder
from nandnet.logic.budget import Budget
from nandnet.logic.cells.sums import Sum
from nandnet.logic.effort import MOST_GATES_FOR_SUMS
from nandnet.logic.graphs.aig import Aig, Literal, mapped
from nandnet.logic.graphs.cuts import Leaves, priority_cuts, trivial_cut
from nandnet.logic.sat.sweeping import quick_sweep
from nandnet.logic.truth_tables import Table, everywhere, variables
from nandnet.support.garbage_collection import no_cycle_collection
from nandnet.support.ordering import LoopError, in_order

_MOST_CUTS = 8
_FEWEST_ADDERS, _FEWEST_DIGITS = 4, 3
"""The mappers' own cuts find all there is in a smaller tree."""
_TALL = 1.5
"""Adders for each digit."""
_MOST_LEFT = 0.75
"""The share of the gates that may lie outside the trees. With more, they would gain too little."""
_VECTORS, _STEPS = 1024, 1_000_000
_GATES_PER_GUESS = 1_000
"""Fewer hidden carries are not worth a sweep."""
_PARITIES = {(2, 0x6): 0, (2, 0x9): 1, (3, 0x96): 0, (3, 0x69): 1}
"""By the number of leaves and the table, 1 if it is the parity's NOT."""


def _carries() -> dict[tuple[int, Table], tuple[int, ...]]:
    """Which of three inputs to negate for each kind of carry. A half adder's third is false."""
    found = {}
    for count, signs in product((2, 3), product((0, 1), repeat=3)):
        inputs = zip((*variables(count), 0), signs, strict=False)
        a, b, c = (table ^ everywhere(count) * sign for table, sign in inputs)
        found[count, a & b | a & c | b & c] = signs
    return found


_CARRIES = _carries()


@dataclass(frozen=True)
class AdderTree(Sum):
    """A sum whose gates are the adders that it was found in, unless they are to be shallow.

    The proof checks those as any sum's, and can then match them with the source. All else here is
    in literals of the source's graph.
    """

    inputs: tuple[Literal, ...]
    adders: tuple[FullAdder, ...]
    digits: tuple[Literal, ...]

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        if shallow:
            return super().to_gates(builder, inputs, shallow=True)
        wires = _by_node(builder, zip(self.inputs, inputs, strict=True))
        for place, operands, *results in self.adders:
            a, b, c = (builder.literal(wires, each) for each in operands)
            wires |= _by_node(
                builder, zip(results, full_adder(builder, a, b, c, place), strict=True)
            )
        return [builder.literal(wires, each) for each in self.digits]


def _by_node(builder: Builder, wires: Iterable[tuple[Literal, Wire]]) -> dict[int, Wire]:
    return {x >> 1: builder.not_(wire) if x & 1 else wire for x, wire in wires} | {0: FALSE}


class _Parts(NamedTuple):
    """What could be the outputs of adders, by their inputs."""

    digits: dict[Leaves, list[Literal]]
    carries: dict[Leaves, dict[int, tuple[int, ...]]]
    """Nodes, each with the inputs that are negated for it."""


class _Adder(NamedTuple):
    inputs: tuple[Literal, Literal, Literal]
    digit: Literal
    carry: Literal
    """FALSE if nothing reads it."""

    def negated_if(self, negate: int) -> "_Adder":
        """The NOTs of the inputs add up to the NOTs of the outputs."""
        a, b, c = (each ^ negate for each in self.inputs)
        return _Adder((a, b, c), self.digit ^ negate, self.carry and self.carry ^ negate)


@dataclass(eq=False)
class _Tree:
    """Its columns are counted from the top, since it grows downwards."""

    digits: list[Literal]
    adders: list[tuple[int, _Adder]] = field(default_factory=list)
    top_constant: int = 0


@no_cycle_collection()
def with_sums(gates: Netlist, *, only_tall: bool, hidden_carries: bool = True) -> Design:
    """An equal design, in which each tree of adders is a cell, unless they are too little of it.

    Where layers matter, the gates of one row of adders map better, so ask for `only_tall` trees.
    Finding `hidden_carries` takes a SAT sweep.
    """
    if gates.gate_count > MOST_GATES_FOR_SUMS:
        return Design.of(gates)
    aig = Aig(gates.source_count)
    literals = aig.include(gates, aig.inputs)
    aig, roots = aig.extract([literals[wire] for wire in gates.output_wires.tolist()])
    parts = _parts(aig)
    if hidden_carries and (carries := _hidden_carries(aig, parts)):
        aig, roots = _replaced(aig, roots, carries)
        parts = _parts(aig)
    sinks = set(roots)
    cells = [
        _cell(each, sinks)
        for each in _trees(*_adders(aig, roots, parts))
        if len(each.digits) >= _FEWEST_DIGITS
        and len(each.adders) >= max(_FEWEST_ADDERS, only_tall * _TALL * len(each.digits))
    ]
    digits = {x >> 1 for each in cells for x in each.digits}
    around = aig.cone([*roots, *(x for each in cells for x in each.inputs)], leaves=digits)
    if not cells or len(around) > _MOST_LEFT * len(aig.cone(roots)):
        return Design.of(gates)
    builder = DesignBuilder(gates.name)
    wires = dict(enumerate([FALSE, *builder.sources_like(gates)]))
    wires |= {node: builder.forward() for node in sorted(digits)}
    for gate in around:
        a, b = builder.literal(wires, aig.fanin0[gate]), builder.literal(wires, aig.fanin1[gate])
        wires[gate] = builder.and_(a, b)
    for each in cells:  # The builder takes apart any that feeds itself.
        outputs = builder.cell(each, [builder.literal(wires, x) for x in each.inputs])
        for digit, wire in zip(each.digits, outputs, strict=True):
            builder.drive(wires[digit >> 1], builder.not_(wire) if digit & 1 else wire)
    builder.sinks_like(gates, (builder.literal(wires, each) for each in roots))
    return builder.design()


def with_tall_sums(gates: Netlist) -> Design:
    """As `with_sums`, but quicker: it finds nothing unless some tree shows without the sweep."""
    found = with_sums(gates, only_tall=True, hidden_carries=False)
    return with_sums(gates, only_tall=True) if found.cells else found


def _parts(aig: Aig) -> _Parts:
    cuts = [[trivial_cut(node)] for node in range(len(aig))]
    parts = _Parts(defaultdict(list), defaultdict(dict))
    for gate in aig.gates:
        a, b = (
            [~each for each in cuts[x >> 1]] if x & 1 else cuts[x >> 1]
            for x in (aig.fanin0[gate], aig.fanin1[gate])
        )
        cuts[gate] += priority_cuts([(a, b, 0)], 3, lambda found: sorted(found)[:_MOST_CUTS])
        for leaves, table in cuts[gate]:
            if (key := (len(leaves), table)) in _PARITIES:
                parts.digits[leaves].append(2 * gate + _PARITIES[key])
            elif key in _CARRIES:
                parts.carries[leaves][gate] = _CARRIES[key]
    return parts


def _hidden_carries(aig: Aig, parts: _Parts) -> dict[int, Literal]:
    """For each gate that is a carry though no cut shows it, an equal that is added to the graph."""
    generator, ones = random.Random(0), (1 << _VECTORS) - 1
    values = [0, ones]  # By literal.
    for node in range(1, len(aig)):
        a, b = values[aig.fanin0[node]], values[aig.fanin1[node]]
        values += (x := a & b if node in aig.gates else generator.getrandbits(_VECTORS), x ^ ones)
    loose = set(aig.gates)  # A full adder that the cuts show is left as it is.
    for leaves in parts.digits.keys() & parts.carries.keys():
        if len(leaves) == 3:
            outputs = [*parts.digits[leaves], *(2 * node for node in parts.carries[leaves])]
            loose.difference_update(aig.cone(outputs, leaves))
    alike = Counter(values[2 * node + k] for node in loose for k in (0, 1))
    guesses = []
    for leaves in sorted(parts.digits, key=len):
        shown = {
            values[2 * x + k]
            for x in loose.intersection(parts.carries.get(leaves, ()))
            for k in (0, 1)
        }
        for signs in product((0,), (0, 1), (0, 1)):
            a, b, c = _inputs(leaves, signs)
            x = values[a] & values[b] | values[c] & (values[a] | values[b])
            if alike[x] > (x in shown) and x not in (0, ones, values[a], values[b], values[c]):
                both, either = aig.and_(a, b), aig.and_(a ^ 1, b ^ 1) ^ 1
                guesses.append(either if c == TRUE else aig.and_(both ^ 1, aig.and_(either, c) ^ 1))
    if len(guesses) * _GATES_PER_GUESS < len(aig):
        return {}
    equals = quick_sweep(aig, Budget(steps=_STEPS))
    best = {equals[x >> 1] >> 1: x & ~1 ^ equals[x >> 1] & 1 for x in guesses}
    found = ((node, equals[node]) for node in loose)
    return {
        node: best[x >> 1] ^ x & 1 for node, x in found if best.get(x >> 1, 2 * node) >> 1 != node
    }


def _replaced(
    aig: Aig, roots: Sequence[Literal], equals: dict[int, Literal]
) -> tuple[Aig, list[Literal]]:
    """The graph with equals in the place of some gates, or without them if they make a loop."""
    fanins = {
        gate: (equals[gate], TRUE) if gate in equals else (aig.fanin0[gate], aig.fanin1[gate])
        for gate in aig.gates
    }
    new, images = Aig(len(aig.inputs)), {node: 2 * node for node in range(aig.first_gate)}
    try:
        reads = {gate: [x >> 1 for x in pair if x >> 1 in fanins] for gate, pair in fanins.items()}
        for gate in in_order(reads):
            images[gate] = new.and_(*mapped(fanins[gate], images))
    except LoopError:
        return aig.extract(roots)
    return new.extract(mapped(roots, images))


def _inputs(leaves: Leaves, signs: Sequence[int]) -> tuple[Literal, Literal, Literal]:
    a, b, c = (2 * node + sign for node, sign in zip((*leaves, 0), signs, strict=False))
    return a, b, c


def _adders(aig: Aig, roots: Sequence[Literal], parts: _Parts) -> tuple[list[_Adder], Counter[int]]:
    """The adders that the roots need, and each node's readers, with an adder counted as one."""
    digits, carries = parts
    inputs_of = {
        node: leaves
        for leaves in sorted(digits, key=len)  # Full adders win over the halves in them.
        if len(leaves) == 2 or leaves in carries
        for node in (*(x >> 1 for x in digits[leaves]), *carries.get(leaves, ()))
    }
    readers, needed = Counter(each >> 1 for each in roots), defaultdict(list)
    for gate in filter(readers.get, reversed(aig.gates)):
        leaves = inputs_of.get(gate) or (aig.fanin0[gate] >> 1, aig.fanin1[gate] >> 1)
        readers.update(leaves)
        needed[leaves].append(gate)
    adders = []
    for leaves, equals in digits.items():
        if digit := next((x for x in equals if x >> 1 in needed[leaves]), FALSE):
            carry = next((each for each in needed[leaves] if each in carries[leaves]), 0)
            signs = carries[leaves].get(carry, (0, 0, 0))
            adders.append(_Adder(_inputs(leaves, signs), digit ^ sum(signs) & 1, 2 * carry))
            readers.subtract(leaves if carry else ())
    return adders, readers


def _trees(adders: list[_Adder], readers: Counter[int]) -> list[_Tree]:
    trees: list[_Tree] = []
    only_use: dict[int, tuple[_Tree, int, Literal]] = {}
    """For a node that one adder alone reads: the tree, the column, and the literal it reads."""
    for adder in sorted(adders, key=lambda each: max(each.inputs), reverse=True):
        tree, column, wanted = only_use.get(adder.digit >> 1, (None, 0, FALSE))
        above, carry_column, carry = only_use.get(adder.carry >> 1, (None, 0, FALSE))
        fitted = adder.negated_if((adder.digit ^ wanted) & 1)
        is_next = above is tree and carry_column == column - 1
        if tree and is_next and (fitted.carry == carry or column == 1):
            tree.top_constant ^= fitted.carry != carry  # In the top column, NOT adds 1.
        elif tree and not column and not adder.carry:
            pass
        elif above and carry_column == len(above.digits) - 1:
            tree, column, fitted = above, carry_column + 1, adder.negated_if(adder.carry ^ carry)
            tree.digits.append(fitted.digit)
        else:
            trees.append(tree := _Tree([adder.carry, adder.digit][not adder.carry :]))
            column, fitted = len(tree.digits) - 1, adder
        tree.adders.append((column, fitted))
        only_use |= {
            x >> 1: (tree, column, x) for x in fitted.inputs if x > TRUE and readers[x >> 1] == 1
        }
    return trees


def _cell(tree: _Tree, sinks: set[Literal]) -> AdderTree:
    """Of the sum and its NOT, the one that has fewer constant ones and negated sinks."""
    constants = Counter(x for _, each in tree.adders for x in each.inputs if x <= TRUE)
    against = sum((x ^ 1 in sinks) - (x in sinks) for x in tree.digits)
    negate, top = against + constants[TRUE] > constants[FALSE], len(tree.digits) - 1
    adders = [FullAdder(top - column, *x.negated_if(negate)) for column, x in reversed(tree.adders)]
    digits = tuple(each ^ negate for each in reversed(tree.digits))
    inner = {x >> 1 for each in adders for x in (each.digit, each.carry) if x}
    inner -= {x >> 1 for x in digits}  # A digit that the tree reads again is one of its terms.
    terms = [
        (1 << each.place, x) for each in adders for x in each.inputs if x and x >> 1 not in inner
    ]
    weights, inputs = zip(*terms, strict=True)
    return AdderTree(weights, tree.top_constant << top, top + 1, inputs, tuple(adders), digits)
