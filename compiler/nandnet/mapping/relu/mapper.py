"""From a design to ReLU neurons, with a linear neuron for each output.

Gates are covered by the threshold mapper's search, at a ReLU's prices. Sums, comparisons and tables
are also taken whole, with only the gates around them covered, and the cheapest result wins.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from nandnet.ir import FALSE, TRUE, Bus, Cell, Design, Interface, Netlist, Options
from nandnet.logic.cells.cell_cuts import CutCell, CutDesign, cut_at_cells
from nandnet.logic.cells.counting import Counting, counted
from nandnet.logic.cells.sums import Comparison
from nandnet.logic.cells.tables import TableCell
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.graphs.cuts import Cut, Leaves
from nandnet.logic.truth_tables import rows_of
from nandnet.mapping import Neurons
from nandnet.mapping.cost import cheapest
from nandnet.mapping.relu import lookup
from nandnet.mapping.relu.folding import closed, folded
from nandnet.mapping.relu.matches import add_selection, repriced
from nandnet.mapping.relu.ramps import Fold, Ramps, as_neurons, unit_of
from nandnet.mapping.threshold.completion import completed
from nandnet.mapping.threshold.flat import flat_functions, without_products
from nandnet.mapping.threshold.inequalities import Limits
from nandnet.mapping.threshold.search import Optimizer, layers_matter, selections
from nandnet.support.arrays import Mask
from nandnet.support.garbage_collection import no_cycle_collection

_TABLE_INPUTS = range(4, 15)
"""The tables that are taken whole. Cuts find all there is in a smaller one."""
_MOST_FLAT_INPUTS = 10
"""For the fewest layers, a table of up to so many inputs takes one layer, and a larger one two."""


@no_cycle_collection()
def cover(
    design: Design,
    source: Netlist,
    others: Iterable[Netlist],
    options: Options,
    optimize: Optimizer,
) -> Neurons:
    """The cheapest neurons found, with limits that aim at `options.precision`."""
    mapper = _Mapper(options, optimize)
    candidates = mapper.candidates(design, source, others)
    if source.care and (simpler := completed(source)) is not source:
        candidates += mapper.candidates(Design.of(simpler), simpler, [])
    return cheapest(candidates, options)


def _is_whole(cell: Cell, inputs: Bus) -> bool:
    return isinstance(cell, TableCell) and len(inputs) in _TABLE_INPUTS and min(inputs) > TRUE


@dataclass(frozen=True)
class _Mapper:
    options: Options
    optimize: Optimizer

    @property
    def limits(self) -> Limits:
        """A ramp can be as large as its weights, and a reader multiplies it by a weight again."""
        weight = math.isqrt(largest := self.options.largest_sum) // 4
        return Limits(fan_in=largest // (2 * weight), weight=weight)

    @property
    def counting(self) -> Counting:
        return Counting(layers_matter(self.options), self.limits.fan_in, self.limits.weight)

    @property
    def relays(self) -> bool:
        return self.options.layout == "layered"

    def candidates(
        self, design: Design, source: Netlist, others: Iterable[Netlist]
    ) -> list[Neurons]:
        if self.options.goal == "flat":
            return [self.flat(source)]
        found = []
        if (
            design.cells
            and (cut := cut_at_cells(counted(design, self.counting, stays=_is_whole))).cells
        ):
            found = list(self.around_cells(cut))
            if cut.is_mostly_cells(source):
                return found
        return [*(self.finish(source, *each) for each in self.covers(source, others)), *found]

    def covers(
        self, gates: Netlist, others: Iterable[Netlist] = ()
    ) -> Iterator[tuple[Ramps, list[Literal]]]:
        """For each form of the gates, its neurons and the literals of its sinks."""
        prices = partial(repriced, relays=self.relays)
        found = selections(gates.pruned(), others, self.limits, self.options, self.optimize, prices)
        for selection, roots in found:
            ramps = Ramps(gates.source_count)
            yield ramps, add_selection(ramps, selection, roots, relays=self.relays)

    def around_cells(self, cut: CutDesign) -> Iterator[Neurons]:
        # The sinks that cells drive are set aside, or their relays would seem free to the gates.
        gates, wires = cut.gates, cut.gates.output_wires.copy()
        wires[np.concatenate([each.outputs for each in cut.cells]) - gates.source_count] = FALSE
        for ramps, sinks in self.covers(replace(gates, output_wires=wires)):
            for each in cut.cells:
                driven = zip(each.outputs.tolist(), self._cell(ramps, each), strict=True)
                for source, literal in driven:
                    sinks[source - gates.source_count] = literal
            neurons = self.finish(gates, ramps, sinks, cuts=gates.registers[-1].width)
            yield replace(neurons, counting=self.counting)

    def _cell(self, ramps: Ramps, cut: CutCell) -> list[Literal]:
        inputs: list[Literal] = (2 * cut.inputs + 2 + cut.negated).tolist()
        if isinstance(cut.cell, Comparison):
            terms = zip(cut.cell.weights, inputs, strict=True)
            return [ramps.compare(terms, 1 - cut.cell.constant, Fold.IF_LATE)]
        words = lookup.words_of(cut.cell, len(inputs))
        if self.options.goal == "depth" and len(inputs) <= _MOST_FLAT_INPUTS:
            return lookup.in_one_layer(ramps, words, inputs, Fold.IF_LATE)
        return lookup.in_fewest_neurons(ramps, words, inputs)

    def flat(self, netlist: Netlist) -> Neurons:
        """Comparisons for a threshold or a symmetric function, and cubes for any other."""
        ramps, functions = Ramps(netlist.source_count), flat_functions(netlist)
        literals: dict[Cut, Literal] = {}
        tables: dict[Leaves, list[Cut]] = defaultdict(list)
        for function in dict.fromkeys(functions.values()):
            if match := without_products(function, self.limits):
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
        return self.finish(netlist, ramps, [literals[functions[k]] for k in range(len(functions))])

    def finish(
        self, interface: Interface, ramps: Ramps, sinks: Sequence[Literal], cuts: int = 0
    ) -> Neurons:
        """Each sink gets a linear neuron. The last `cuts` of them lead to and from cells."""
        folds = [Fold.NEVER] * (len(sinks) - cuts) + [Fold.IF_LATE] * cuts
        ends = [ramps.linear([(1, x)], 0, fold) for x, fold in zip(sinks, folds, strict=True)]
        neurons, rows = as_neurons(interface, ramps.rows, [*map(unit_of, ends)]), ramps.rows
        if cuts:
            neurons, rows = closed(neurons, rows)
        marks = np.array([row.fold is not Fold.NEVER for row in rows]) / 2
        marks[neurons.output_units - neurons.source_count] = 0.5
        unfolded = replace(neurons, biases=neurons.biases + marks)
        neurons = folded(neurons, rows, relays=self.relays, largest=self.options.largest_sum)
        return replace(neurons, unfolded=unfolded)


def _cubes(tables: Iterable[Mask]) -> int:
    return sum(map(lookup.cube_count, tables))
