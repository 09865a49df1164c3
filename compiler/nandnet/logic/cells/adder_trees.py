"""Sums recovered from gates, so that a netlist's arithmetic can be counted as if it were written.

An adder is the parity of two or three wires, with their majority in some polarity as its carry.
Cuts find those by their truth tables, however the gates are arranged. A tree then grows from its
last adder towards the inputs, in two ways that both leave its outputs the digits of a sum:

- An adder whose digit and carry go only to the tree, one column apart, gives way to its inputs.
- An adder whose carry goes only to the tree's lowest column gives it one more digit, below.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from nandnet.ir import FALSE, TRUE, Builder, Bus, Design, DesignBuilder, FullAdder, Netlist, Wire
from nandnet.logic.adders import full_adder
from nandnet.logic.cells.sums import Sum
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.graphs.cuts import Cut, Leaves, priority_cuts, trivial_cut
from nandnet.logic.truth_tables import Table, everywhere, variables
from nandnet.support.garbage_collection import no_cycle_collection

_MOST_CUTS = 8
_FEWEST_ADDERS, _FEWEST_DIGITS = 4, 3
"""The mappers' own cuts find all there is in a smaller tree."""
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
    """A sum whose gates are the adders that it was found in. The proof checks those as any sum's,
    and can then match them with the source. All else here is in literals of the source's graph."""

    inputs: tuple[Literal, ...]
    adders: tuple[FullAdder, ...]
    digits: tuple[Literal, ...]

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        wires = _by_node(builder, zip(self.inputs, inputs, strict=True))
        for place, operands, *results in self.adders:
            a, b, c = (builder.literal(wires, each) for each in operands)
            wires |= _by_node(
                builder, zip(results, full_adder(builder, a, b, c, place), strict=True)
            )
        return [builder.literal(wires, each) for each in self.digits]


def _by_node(builder: Builder, wires: Iterable[tuple[Literal, Wire]]) -> dict[int, Wire]:
    return {x >> 1: builder.not_(wire) if x & 1 else wire for x, wire in wires} | {0: FALSE}


class _Adder(NamedTuple):
    inputs: tuple[Literal, ...]
    digit: Literal
    carry: Literal
    """FALSE if nothing reads it."""

    def negated_if(self, negate: int) -> "_Adder":
        """The NOTs of the inputs add up to the NOTs of the outputs."""
        inputs = tuple(each ^ negate for each in self.inputs)
        return _Adder(inputs, self.digit ^ negate, self.carry and self.carry ^ negate)


@dataclass(eq=False)
class _Tree:
    """Its columns are counted from the top, since it grows downwards."""

    digits: list[Literal]
    adders: list[tuple[int, _Adder]] = field(default_factory=list)
    top_constant: int = 0


@no_cycle_collection()
def with_sums(gates: Netlist) -> Design:
    """An equal design, without names or don't-cares, in which each tree of adders is one cell."""
    aig = Aig(gates.source_count)
    literals = aig.include(gates, aig.inputs)
    aig, roots = aig.extract([literals[wire] for wire in gates.output_wires.tolist()])
    trees = _trees(*_adders(aig, roots))
    cells = [
        _cell(each)
        for each in trees
        if len(each.adders) >= _FEWEST_ADDERS and len(each.digits) >= _FEWEST_DIGITS
    ]
    builder = DesignBuilder(gates.name)
    wires = dict(enumerate([FALSE, *builder.sources_like(gates)]))
    digits = {x >> 1: builder.forward() for each in cells for x in each.digits}
    wires |= digits
    for gate in aig.cone([*roots, *(x for each in cells for x in each.inputs)], leaves=digits):
        a, b = builder.literal(wires, aig.fanin0[gate]), builder.literal(wires, aig.fanin1[gate])
        wires[gate] = builder.and_(a, b)
    for each in cells:  # The builder takes apart any that feeds itself.
        outputs = builder.cell(each, [builder.literal(wires, x) for x in each.inputs])
        for digit, wire in zip(each.digits, outputs, strict=True):
            builder.drive(digits[digit >> 1], builder.not_(wire) if digit & 1 else wire)
    builder.sinks_like(gates, (builder.literal(wires, each) for each in roots))
    return builder.design()


def _small_cuts(aig: Aig) -> list[list[Cut]]:
    """For each node, cuts of up to three leaves."""
    cuts = [[trivial_cut(node)] for node in range(len(aig))]
    for gate in aig.gates:
        a, b = (
            [~each for each in cuts[x >> 1]] if x & 1 else cuts[x >> 1]
            for x in (aig.fanin0[gate], aig.fanin1[gate])
        )
        cuts[gate] += priority_cuts([(a, b, 0)], 3, lambda found: sorted(found)[:_MOST_CUTS])
    return cuts


def _adders(aig: Aig, roots: Sequence[Literal]) -> tuple[list[_Adder], Counter[int]]:
    """The adders that the roots need, and each node's readers, with an adder counted as one."""
    cuts = _small_cuts(aig)
    digits: dict[Leaves, Literal] = {}
    carries: dict[Leaves, dict[int, tuple[int, ...]]] = defaultdict(dict)
    for gate in aig.gates:
        for leaves, table in cuts[gate]:
            if (key := (len(leaves), table)) in _PARITIES:
                digits.setdefault(leaves, 2 * gate + _PARITIES[key])
            elif key in _CARRIES:
                carries[leaves][gate] = _CARRIES[key]
    inputs_of = {
        node: leaves
        for leaves in sorted(digits, key=len)  # Full adders win over the halves in them.
        if len(leaves) == 2 or leaves in carries
        for node in (digits[leaves] >> 1, *carries.get(leaves, ()))
    }
    readers, parts = Counter(each >> 1 for each in roots), defaultdict(list)
    for gate in filter(readers.get, reversed(aig.gates)):
        readers.update(leaves := inputs_of.get(gate) or cuts[gate][1].leaves)
        parts[leaves].append(gate)
    adders = []
    for leaves, digit in digits.items():
        if digit >> 1 in parts[leaves] and digit >> 1 in inputs_of:
            carry = next((each for each in parts[leaves] if each in carries[leaves]), 0)
            signs = carries[leaves].get(carry, (0, 0, 0))
            inputs = tuple(2 * x + sign for x, sign in zip((*leaves, 0), signs, strict=False))
            adders.append(_Adder(inputs, digit ^ sum(signs) & 1, 2 * carry))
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


def _cell(tree: _Tree) -> AdderTree:
    top = len(tree.digits) - 1
    adders = [FullAdder(top - column, *each) for column, each in reversed(tree.adders)]
    made = {x >> 1 for each in adders for x in (each.digit, each.carry) if x}
    terms = [
        (1 << each.place, x) for each in adders for x in each.inputs if x and x >> 1 not in made
    ]
    weights, inputs = zip(*terms, strict=True)
    return AdderTree(
        weights, tree.top_constant << top, top + 1, inputs, tuple(adders), tuple(tree.digits[::-1])
    )
