"""The neurons of a step network as gates. Relays vanish.

Any weights will do: a float is a fraction, so each neuron is an inequality over whole numbers.

A compiled network often has no neuron for an XOR. Its readers add up (a OR b) - (a AND b)
themselves. Taken as unrelated inputs, such terms multiply the gates of a reader, and hide the XOR
from a prover. So operands that are neurons over the same few wires are tried on every value of
those wires, and if their weighted sum takes only two values, one wire stands for them all.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nandnet.ir import FALSE, TRUE, Builder, Bus, Netlist, Network, Wire
from nandnet.logic.cells.inequality import Inequalities
from nandnet.logic.cells.sums import Term
from nandnet.logic.truth_tables import Table, everywhere, split
from nandnet.mapping import NAND_BIAS, NAND_WEIGHT
from nandnet.support.arrays import Indices, Reals

_MOST_LEAVES = 6

_Shape = tuple[tuple[int, ...], int]
"""A neuron's weight for each leaf, and its threshold."""
_NAND_ROWS = ([NAND_WEIGHT, NAND_WEIGHT], [2 * NAND_WEIGHT])

AtLeast = Callable[[Iterable[Term], int], Wire]
"""Makes the wire that tells whether a sum of weight · wire reaches a threshold."""


@dataclass(frozen=True, eq=False)
class Logic:
    netlist: Netlist
    wires: Indices
    """The wire that equals each unit, or -1 where the netlist has no need of one."""
    highest_values: Callable[[], Reals] | None = None
    """Unless all units are steps: for each, a value that it is proved not to pass."""


def step_logic(network: Network) -> Logic:
    builder = Builder(network.name)
    sources = builder.sources_like(network)
    wires = rebuild_neurons(network, builder, sources, NeuronBuilder(builder).at_least)
    builder.sinks_like(network, wires[network.output_units].tolist())
    netlist, renumbered = builder.finish_with_wires()
    return Logic(netlist, renumbered[wires])


def rebuild_neurons(
    network: Network, builder: Builder, sources: Sequence[Wire], at_least: AtLeast
) -> Indices:
    """The builder's wire for each unit of a step network."""
    # Number the units that are not relays, and let every reader see through the relays.
    computes = np.concatenate([np.ones(network.source_count, dtype=np.bool_), ~network.relays])
    numbers = (np.cumsum(computes, dtype=np.int32) - 1)[network.origins()]
    gates = np.flatnonzero(~network.relays)
    rows = network.weights[gates]
    offsets, data = rows.indptr.tolist(), rows.data.tolist()
    read, wires = numbers[rows.indices].tolist(), list(sources)
    for start, stop, bias in zip(
        offsets, offsets[1:], network.biases[gates].tolist(), strict=False
    ):
        if bias == NAND_BIAS and data[start:stop] in _NAND_ROWS:
            wires.append(builder.nand(wires[read[start]], wires[read[stop - 1]]))
        else:
            *weights, whole_bias = _whole([*data[start:stop], bias])
            operands = map(wires.__getitem__, read[start:stop])
            wires.append(at_least(zip(weights, operands, strict=True), 1 - whole_bias))
    return np.array(wires, dtype=np.int32)[numbers]


def _whole(values: list[float]) -> list[int]:
    """Whole numbers in the same proportions."""
    if all(map(float.is_integer, values)):
        return list(map(int, values))
    fractions = [value.as_integer_ratio() for value in values]
    scale = max(denominator for _, denominator in fractions)  # all are powers of two
    return [top * (scale // bottom) for top, bottom in fractions]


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
