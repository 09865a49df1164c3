"""ReLU neurons for a form of a circuit, with a linear neuron for each sink.

Gates go through the search for matches, at a ReLU's prices. Comparisons and tables are taken whole.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

import numpy as np

from nandnet.ir import Interface, Netlist, Options, Unfolded
from nandnet.layout import layers_matter
from nandnet.logic.cells.counting import Counting
from nandnet.logic.cells.cut_points import CutCell
from nandnet.logic.cells.sums import Comparison
from nandnet.logic.forms import Form, WholeCells
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.graphs.cuts import Cut, Leaves
from nandnet.logic.truth_tables import rows_of
from nandnet.mapping.mapper import Mapped, Mapper
from nandnet.mapping.relu import lookup
from nandnet.mapping.relu.folds import closed, folded
from nandnet.mapping.relu.matches import add_selection, repriced
from nandnet.mapping.relu.ramps import Fold, Ramps, as_neurons, unit_of
from nandnet.mapping.search.inequalities import Limits
from nandnet.mapping.search.match_search import MatchSearch
from nandnet.mapping.search.two_layers import flat_functions, without_products
from nandnet.support.arrays import Mask
from nandnet.support.garbage_collection import no_cycle_collection

_TABLE_INPUTS = range(4, 15)
"""The tables that are taken whole. Cuts find all there is in a smaller one."""
_MOST_FLAT_INPUTS = 10
"""For the fewest layers, a table of up to so many inputs takes one layer, and a larger one two."""


class ReluMapper(Mapper):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        # A ramp can be as large as its weights, and a reader multiplies it by a weight again.
        weight = math.isqrt(options.largest_sum) // 4
        self._limits = Limits(fan_in=options.largest_sum // (2 * weight), weight=weight)
        self._relays = options.layout == "layered"
        self._search = MatchSearch(self._limits, partial(repriced, relays=self._relays))
        self._counting = Counting(layers_matter(options), self._limits.fan_in, weight)
        self.whole_cells = WholeCells(self._counting, _TABLE_INPUTS)

    @no_cycle_collection()
    def map(self, form: Form) -> Mapped:
        gates, ramps = form.gates, Ramps(form.gates.source_count)
        if self.options.goal == "flat":
            sinks = self._flat(ramps, gates)
        else:
            selection, roots = self._search.run(form, self.options)
            sinks = add_selection(ramps, selection, roots, relays=self._relays)
        for each in form.cells:
            for source, literal in zip(each.outputs.tolist(), self._cell(ramps, each), strict=True):
                sinks[source - gates.source_count] = literal
        return self._finished(gates, ramps, sinks, cuts=len(gates.cut_points) if form.cells else 0)

    def _cell(self, ramps: Ramps, cut: CutCell) -> list[Literal]:
        inputs: list[Literal] = (2 * cut.inputs + 2 + cut.negated).tolist()
        if isinstance(cut.cell, Comparison):
            terms = zip(cut.cell.weights, inputs, strict=True)
            return [ramps.compare(terms, 1 - cut.cell.constant, Fold.IF_LATE)]
        words = lookup.words_of(cut.cell, len(inputs))
        if self.options.goal == "depth" and len(inputs) <= _MOST_FLAT_INPUTS:
            return lookup.in_one_layer(ramps, words, inputs, Fold.IF_LATE)
        return lookup.in_fewest_neurons(ramps, words, inputs)

    def _flat(self, ramps: Ramps, netlist: Netlist) -> list[Literal]:
        """Comparisons for a threshold or a symmetric function, and cubes for any other."""
        functions = flat_functions(netlist)
        literals: dict[Cut, Literal] = {}
        tables: dict[Leaves, list[Cut]] = defaultdict(list)
        for function in dict.fromkeys(functions.values()):
            if match := without_products(function, self._limits):
                terms = [
                    (weight, ramps.compare(each.terms(), each.threshold, Fold.ALWAYS))
                    for weight, each in match.terms
                ]
                literals[function] = ramps.linear(terms, 1 - match.threshold, Fold.ALWAYS)
            else:
                tables[function.leaves].append(function)
        for leaves, group in tables.items():
            words = np.column_stack([rows_of(each.table, len(leaves)) for each in group])
            apart = min([words], np.hsplit(words, len(group)), key=_cubes)
            address = [2 * leaf for leaf in leaves]
            found = [lookup.in_one_layer(ramps, each, address, Fold.ALWAYS) for each in apart]
            literals.update(zip(group, chain.from_iterable(found), strict=True))
        return [literals[functions[k]] for k in range(len(functions))]

    def _finished(
        self, interface: Interface, ramps: Ramps, sinks: Sequence[Literal], cuts: int
    ) -> Mapped:
        """Each sink gets a linear neuron. The last `cuts` of them lead to and from cells."""
        folds = [Fold.NEVER] * (len(sinks) - cuts) + [Fold.IF_LATE] * cuts
        ends = [ramps.linear([(1, x)], 0, fold) for x, fold in zip(sinks, folds, strict=True)]
        neurons, rows = as_neurons(interface, ramps.rows, [*map(unit_of, ends)]), ramps.rows
        if cuts:
            neurons, rows = closed(neurons, rows)
        is_sum = np.array([row.fold is not Fold.NEVER for row in rows])
        is_sum[neurons.output_units - neurons.source_count] = True
        return Mapped(
            folded(neurons, rows, relays=self._relays, largest=self.options.largest_sum),
            counting=self._counting if cuts else None,
            unfolded=Unfolded(**vars(neurons), is_sum=is_sum),
        )


def _cubes(tables: Iterable[Mask]) -> int:
    return sum(map(lookup.cube_count, tables))
