"""Gates for threshold neurons that see when several operands add up to one bit.

A compiled network often has no neuron for an XOR. Its readers add up (a OR b) - (a AND b)
themselves. Taken as unrelated inputs, such terms multiply the gates of a reader, and hide the XOR
from a prover. So operands that are neurons over the same few wires are tried on every value of
those wires, and if their weighted sum takes only two values, one wire stands for them all.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from nandnet.ir import FALSE, TRUE, Builder, Bus, Wire
from nandnet.logic.cells.inequality import Inequalities
from nandnet.logic.truth_tables import Table, everywhere, split

_MOST_LEAVES = 6

_Shape = tuple[tuple[int, ...], int]
"""A neuron's weight for each leaf, and its threshold."""


class NeuronBuilder:
    def __init__(self, builder: Builder) -> None:
        self._builder, self._inequalities = builder, Inequalities(builder)
        self._small: dict[Wire, tuple[Bus, _Shape]] = {}
        self._opposite: dict[Wire, Wire] = {}

    def at_least(self, terms: Iterable[tuple[int, Wire]], threshold: int) -> Wire:
        """Whether the sum of weight · wire over `terms` reaches `threshold`."""
        weights: dict[Wire, int] = defaultdict(int)
        for weight, wire in terms:
            if wire in self._opposite:
                weight, wire, threshold = -weight, self._opposite[wire], threshold - weight
            weights[wire] += weight
        for leaves, group in self._groups(weights).items():
            threshold -= self._fold(weights, leaves, group)
        weights = {wire: weight for wire, weight in weights.items() if weight}
        result, leaves = self._inequalities.at_least(weights, threshold), tuple(sorted(weights))
        if len(leaves) == 1 and result not in (FALSE, TRUE, *leaves):
            self._opposite[result] = leaves[0]
        elif 1 < len(leaves) <= _MOST_LEAVES and result not in leaves:
            shape = tuple(weights[leaf] for leaf in leaves), threshold
            self._small.setdefault(result, (leaves, shape))
        return result

    def _groups(self, operands: Iterable[Wire]) -> dict[Bus, list[Wire]]:
        """The operands that are small neurons, by the wires that those read."""
        groups = defaultdict(list)
        for wire in filter(self._small.__contains__, operands):
            groups[self._small[wire][0]].append(wire)
        return groups

    def _fold(self, weights: dict[Wire, int], leaves: Bus, group: list[Wire]) -> int:
        """Put one wire in the place of a group, if one will do. Returns the constant left over."""
        neurons = tuple((weights[wire], self._small[wire][1]) for wire in group)
        direct = tuple(weights.get(leaf, 0) for leaf in leaves)
        if any(direct) and (found := _one_bit(neurons, direct)):
            group = [*group, *leaves]
        elif len(group) < 2 or not (found := _one_bit(neurons, (0,) * len(leaves))):
            return 0
        constant, weight, table = found
        weights.update(dict.fromkeys(group, 0))
        weights[_from_table(self._builder, table, leaves)] += weight
        return constant


@lru_cache(maxsize=1 << 14)
def _one_bit(
    neurons: tuple[tuple[int, _Shape], ...], direct: tuple[int, ...]
) -> tuple[int, int, Table] | None:
    """A sum of neurons and of their leaves as constant + weight · bit, with the bit's table."""
    totals = _totals(direct)
    for weight, (own, threshold) in neurons:
        totals = [t + weight * (x >= threshold) for t, x in zip(totals, _totals(own), strict=True)]
    constant = totals[0]
    steps = {total - constant for total in totals} - {0}
    if len(steps) != 1:
        return None
    return constant, steps.pop(), sum((t != constant) << row for row, t in enumerate(totals))


def _totals(weights: Sequence[int]) -> list[int]:
    """The weighted sum in each row of a truth table."""
    totals = [0]
    for weight in weights:
        totals += [total + weight for total in totals]
    return totals


def _from_table(builder: Builder, table: Table, leaves: Bus) -> Wire:
    if not leaves:
        return TRUE if table else FALSE
    (low, high), rest = split(table, len(leaves)), leaves[:-1]
    without = _from_table(builder, low, rest)
    if low ^ high == everywhere(len(rest)):
        return builder.xor(leaves[-1], without)
    return builder.mux(leaves[-1], _from_table(builder, high, rest), without)
