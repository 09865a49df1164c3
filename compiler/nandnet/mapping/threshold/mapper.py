"""From a design to threshold neurons: gather matches, choose among them, assemble the weights.

Several forms of the circuit are covered, and the cheapest result wins. One of them takes sums and
comparisons whole, and covers only the gates around them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from nandnet.ir import Design, Netlist, Options
from nandnet.logic.cells.cell_cuts import cut_at_cells
from nandnet.logic.cells.counting import MAX_MAGNITUDE, Counting, counted, most_total
from nandnet.mapping import Neurons, earliest_layers, join_cells
from nandnet.mapping.cost import cheapest
from nandnet.mapping.threshold.assembly import assemble
from nandnet.mapping.threshold.comparisons import comparison_neurons
from nandnet.mapping.threshold.completion import completed
from nandnet.mapping.threshold.flat import flatten
from nandnet.mapping.threshold.inequalities import Limits
from nandnet.mapping.threshold.search import Optimizer, layers_matter, selections
from nandnet.support.errors import NandnetError
from nandnet.support.garbage_collection import no_cycle_collection

_MOST_GATES_REBUILT = 30_000
"""For more, a second cover takes too long."""


def cover(
    design: Design,
    source: Netlist,
    others: Iterable[Netlist],
    options: Options,
    optimize: Optimizer,
) -> Neurons:
    """The cheapest threshold neurons found for a design, or its netlists `source` and `others`."""
    limits = _limits(options)
    source = replace(source.pruned(), care=None)
    if options.goal == "flat":
        return flatten(source, limits)
    with no_cycle_collection():
        candidates, is_mostly_sums, counting = [], False, counting_for(options)
        if design.cells and (cut := cut_at_cells(counted(design, counting))).cells:
            cells = comparison_neurons(cut)
            # The gates cannot see that each layer of theirs holds up the whole network.
            hurried = replace(options, goal="depth") if layers_matter(options) else options
            around = _covers(cut.gates, [], limits, hurried, optimize)
            joined = (replace(join_cells(neurons, *cells), counting=counting) for neurons in around)
            candidates = [neurons for neurons in joined if _keeps_to(limits, neurons)]
            is_mostly_sums = cut.is_mostly_cells(source)
        if not any(is_mostly_sums or _is_one_layer(neurons) for neurons in candidates):
            candidates[:0] = _covers(source, others, limits, options, optimize)
        return cheapest(candidates, options)


def with_rebuilt_forms(
    written: Neurons,
    source: Netlist,
    rebuild: Callable[[], Sequence[Netlist]],
    options: Options,
    optimize: Optimizer,
) -> Neurons:
    """The cheapest cover: as written, as rebuilt from the function, or with don't-cares to suit."""
    forms, candidates = [], [written]
    if source.care:
        forms = [completed(source), rebuild()[0]]
    elif options.goal != "flat" and source.gate_count <= _MOST_GATES_REBUILT:
        forms = [each for each in rebuild()[:1] if each.gate_count < 0.8 * source.gate_count]
    for each in forms:
        # Only some values for the don't-cares may keep a flat network within its limits.
        with suppress(NandnetError):
            if each is not source:
                candidates.append(cover(Design.of(each), each, [], options, optimize))
    return cheapest(candidates, options)


def counting_for(options: Options) -> Counting:
    """Counting in binary takes the fewest neurons, and in unary the fewest layers."""
    limits = _limits(options)
    return Counting(layers_matter(options), limits.fan_in, limits.weight, limits.total)


def _keeps_to(limits: Limits, neurons: Neurons) -> bool:
    """A cell's weights add up where its inputs turn out to be equal."""
    return bool(abs(neurons.weights.data).max(initial=0) <= 2 * limits.weight)


def _covers(
    source: Netlist,
    others: Iterable[Netlist],
    limits: Limits,
    options: Options,
    optimize: Optimizer,
) -> Iterator[Neurons]:
    for selection, roots in selections(source, others, limits, options, optimize):
        yield (neurons := assemble(selection, source, roots))
        if _is_one_layer(neurons):
            return


def _is_one_layer(neurons: Neurons) -> bool:
    """Nothing beats that, since it has a neuron for each output and no other."""
    return bool(earliest_layers(neurons).max() <= 1)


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
