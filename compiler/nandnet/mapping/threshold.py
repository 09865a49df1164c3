"""Threshold neurons, which do far more than NAND: the matches that the search chose, as weights.

Sums are multiplied out into their fanouts, and relays are left for the layout to place. Every
weight is doubled and the bias is odd, so that w·x + b is never nearer to 0 than 1.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Interface, Matrix, Netlist, Neurons, Options, Unfolded, matrix_of
from nandnet.layout import join_cells, layers_matter
from nandnet.logic.cells.counting import MAX_MAGNITUDE, Counting, most_total
from nandnet.logic.cells.sums import Comparison
from nandnet.logic.forms import Form, WholeCells
from nandnet.logic.graphs.aig import Literal
from nandnet.mapping.mapper import Mapped, Mapper, OverLimit
from nandnet.mapping.search.inequalities import (
    Inequality,
    Limits,
    copy_of,
    gather,
    multiplied_out,
    reduced,
)
from nandnet.mapping.search.match_search import MatchSearch
from nandnet.mapping.search.selection import Selection
from nandnet.mapping.search.two_layers import MAX_INPUTS, flat_functions, two_layers
from nandnet.support.arrays import Indices, Reals, offsets
from nandnet.support.errors import NandnetError
from nandnet.support.garbage_collection import no_cycle_collection


class ThresholdMapper(Mapper):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._limits = limits = _limits(options)
        self._search = MatchSearch(limits)
        # Counting in binary takes the fewest neurons, and in unary the fewest layers.
        self._counting = Counting(
            layers_matter(options), limits.fan_in, limits.weight, limits.total
        )
        self.whole_cells = WholeCells(self._counting)

    @no_cycle_collection()
    def map(self, form: Form) -> Mapped:
        if self.options.goal == "flat":
            return Mapped(_one_hidden_layer(form.gates, self._limits))
        # Gates among cells cannot see that each layer of theirs holds up the whole network.
        hurries = form.cells and layers_matter(self.options)
        options = replace(self.options, goal="depth") if hurries else self.options
        selection, roots = self._search.run(form, options)
        neurons = _assembled(selection, form.gates, roots)
        if not form.cells:
            return Mapped(neurons, unfolded=_unfolded(selection, form.gates, roots))
        joined = join_cells(neurons, *(cells := _comparison_neurons(form)), apart=False)
        if abs(joined.weights.data).max(initial=0) > 2 * self._limits.weight:
            joined = join_cells(neurons, *cells, apart=True)
        return Mapped(joined, counting=self._counting)


def _limits(options: Options) -> Limits:
    """Emitted weights are twice those of the inequalities."""
    if options.max_fan_in is not None and options.max_fan_in < 2:
        raise NandnetError(
            f"--max-fan-in cannot be {options.max_fan_in}: a gate needs two inputs",
            hint="use 2 or more",
        )
    if options.max_weight is not None and options.max_weight < 2:
        raise NandnetError(
            f"--max-weight cannot be {options.max_weight}: an input must be able to move w·x + b"
            " from -1 to 1",
            hint="use 2 or more",
        )
    weight = options.max_weight // 2 if options.max_weight else MAX_MAGNITUDE
    return Limits(options.max_fan_in or MAX_MAGNITUDE, weight, most_total(options.largest_sum))


def _assembled(selection: Selection, interface: Interface, wanted: Sequence[Literal]) -> Neurons:
    """The wanted literals are the table's roots, which are the outputs."""
    table = selection.table
    # Each slot's value, as a tight inequality over the sources and the neurons so far.
    values = {slot: copy_of(2 * slot + 2) for slot in range(table.source_count)}
    neurons: list[Inequality] = []
    for slot, number, fanins in selection.in_order():
        match = table.matches[number]
        reads = zip(fanins, match.literals, strict=True)
        operands = [values[fanin].negated_if(x & 1) for fanin, x in reads]
        value = multiplied_out(match.weights, operands, match.threshold)
        is_relay = match.weights == value.weights == (1,) and selection.depth
        if table.prices[number] and not is_relay:
            neurons.append(reduced(value))
            value = copy_of(2 * (table.source_count + len(neurons)))
        values[slot] = value
    roots = zip(selection.root_slots, wanted, strict=True)
    found = [values[root].literals[0] ^ (x & 1) for root, x in roots]
    return _as_neurons(interface, neurons, found)


def _unfolded(selection: Selection, interface: Interface, wanted: Sequence[Literal]) -> Unfolded:
    """The same choice with nothing multiplied out, so with a row for each sum too."""
    table = selection.table
    literals = {slot: 2 * slot + 2 for slot in range(table.source_count)}
    rows: list[Inequality] = []
    sums: set[int] = set()
    for slot, number, fanins in selection.in_order():
        match, is_neuron = table.matches[number], table.prices[number]
        read = [literals[fanin] ^ (x & 1) for fanin, x in zip(fanins, match.literals, strict=True)]
        if match.weights == (1,) and not (is_neuron and read[0] >> 1 in sums):
            literals[slot] = read[0]
            continue
        rows.append(gather(zip(match.weights, read, strict=True), match.threshold))
        literals[slot] = 2 * (table.source_count + len(rows))
        if not is_neuron:
            sums.add(literals[slot] >> 1)
    # With a copy of each output at the end, `_as_neurons` emits each row once, and in order.
    roots = zip(selection.root_slots, wanted, strict=True)
    rows += [copy_of(literals[root] ^ (x & 1)) for root, x in roots]
    signals = table.source_count + 1 + np.arange(len(rows))
    neurons = _as_neurons(interface, rows, (2 * signals[len(rows) - len(wanted) :]).tolist())
    is_sum = np.isin(signals, list(sums))
    neurons.weights.data[is_sum.repeat(np.diff(neurons.weights.indptr))] /= 2
    neurons.biases[is_sum] = (neurons.biases[is_sum] + 1) / 2
    return Unfolded(**vars(neurons), is_sum=is_sum)


def _as_neurons(
    interface: Interface, neurons: Sequence[Inequality], outputs: Sequence[Literal]
) -> Neurons:
    """Signal k + 1 is unit k. A neuron is emitted as its own NOT where that is what is wanted."""
    sources = interface.source_count
    wanted = set(outputs)
    units = {2 * unit + 2: unit for unit in range(sources)}
    rows: list[Inequality] = []

    def emit(literal: Literal, neuron: Inequality) -> None:
        units[literal] = sources + len(rows)
        rows.append(neuron)

    def on_units(neuron: Inequality) -> Inequality:
        terms = [
            (w, 2 * units[x] + 2 if x in units else 2 * units[x ^ 1] + 3) for w, x in neuron.terms()
        ]
        return gather(terms, neuron.threshold)

    for signal, neuron in enumerate(map(on_units, neurons), sources + 1):
        # A neuron that nothing asks for takes the sense in which more of its weight is positive.
        against = sum(w if x & 1 else -w for w, x in neuron.terms()) > 0
        for literal in sorted(wanted & {2 * signal, 2 * signal + 1}) or [2 * signal + against]:
            emit(literal, neuron.negated_if(literal & 1))
    for literal in sorted(wanted - units.keys()):
        emit(literal, copy_of(literal))

    terms = ([((x >> 1) - 1, -2 * w if x & 1 else 2 * w) for w, x in row.terms()] for row in rows)
    biases = [1.0 + 2 * (sum(w for w, x in row.terms() if x & 1) - row.threshold) for row in rows]
    return Neurons(
        interface,
        matrix_of(terms, sources + len(rows)),
        np.array(biases),
        np.array([units[literal] for literal in outputs], dtype=np.int64),
    )


def _comparison_neurons(form: Form) -> tuple[Indices, Matrix, Reals]:
    """The source that each stands for, its weights on the sources, and its bias."""
    comparisons = [each.cell for each in form.cells if isinstance(each.cell, Comparison)]
    assert len(comparisons) == len(form.cells)
    weights = 2.0 * np.concatenate([each.weights for each in comparisons])
    negated = np.concatenate([each.negated for each in form.cells])
    columns = np.concatenate([each.inputs for each in form.cells])
    starts = offsets(np.array([len(each.weights) for each in comparisons]))
    shape = len(comparisons), form.gates.source_count
    rows = csr_array((np.where(negated, -weights, weights), columns, starts), shape=shape)
    biases = np.array([2.0 * each.constant - 1 for each in comparisons])
    biases += np.add.reduceat(weights * negated, starts[:-1])  # w · ~x = w - w · x
    return np.concatenate([each.outputs for each in form.cells]), rows, biases


def _one_hidden_layer(netlist: Netlist, limits: Limits) -> Neurons:
    functions = flat_functions(netlist)
    matches = two_layers(functions.values(), limits, most=1 << MAX_INPUTS - 1)
    first = netlist.first_gate - 1
    hidden: dict[Inequality, int] = {}

    def literal(term: Inequality) -> int:
        negate = int(~term in hidden)
        return 2 * hidden.setdefault(term.negated_if(negate), first + len(hidden)) + negate

    last = {}
    for output, name in enumerate(netlist.sink_names):
        if (match := matches.get(functions[output])) is None:
            raise OverLimit(
                f"with one hidden layer, `{name}` needs a neuron with more than"
                f" {min(limits.fan_in, limits.total):,} inputs",
                hint="raise --max-fan-in or --precision, or use --neurons threshold --goal depth",
            )
        last[output] = gather([(w, literal(term)) for w, term in match.terms], match.threshold)
    outputs = [2 * (first + len(hidden) + output) for output in last]
    return _as_neurons(netlist, [*hidden, *last.values()], outputs)
