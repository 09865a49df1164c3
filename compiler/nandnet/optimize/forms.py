"""The forms of a circuit that are worth mapping, the likeliest first.

Where a neuron is one gate, that is the optimised netlist. But what suits NANDs need not suit wider
neurons: a ripple carry, the worst adder for NAND layers, is the best for them. So they get several
netlists, alone and merged, and the design with its sums left whole.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import get_args

from nandnet.ir import TRUE, Bus, Cell, Design, Layout, Netlist, Options, RebuiltSums
from nandnet.layout import layers_matter
from nandnet.logic.cells.adder_trees import with_sums, with_tall_sums
from nandnet.logic.cells.counting import as_comparisons
from nandnet.logic.cells.cut_points import CutCell, cut_at_cells
from nandnet.logic.cells.synthesis import alternatives
from nandnet.logic.cells.tables import TableCell
from nandnet.logic.effort import (
    FEW_GATES,
    MAPPING_EFFORTS,
    MOST_GATES_BESIDE_CELLS,
    MOST_GATES_REBUILT,
)
from nandnet.logic.forms import Form, WholeCells
from nandnet.logic.graphs.passes import refactored, rewritten
from nandnet.logic.sat.choices import merged
from nandnet.optimize.completion import completed
from nandnet.optimize.optimizer import optimize
from nandnet.optimize.redundancy import without_redundancy
from nandnet.optimize.resynthesis import resynthesised

_REBUILT = (
    "an array of adders became a tree, so SAT alone cannot match an export of this network with"
    " its source; -O1 keeps the array"
)


def candidate_forms(
    design: Design, gates: Netlist, whole: WholeCells | None, options: Options
) -> Iterator[Iterator[Form]]:
    """Families of forms. `gates` are the design's, and `whole` is what the mapper takes whole."""
    if whole is None:
        for each in _for_nands(design, gates, options):
            yield iter([Form(each, steps=(*each.steps, each))])
        return
    written, is_mostly_cells = replace(gates.pruned(), care=None), False
    if gates.care:
        yield _with_choices(completed(gates).pruned(), [], options)
    if options.goal != "flat" and (summed := _with_cells(design, gates, options)).cells:
        around, cells = _with_whole_cells(summed, whole)
        if cells:
            # The gates cannot see that each layer of theirs holds up the whole network.
            hurried = replace(options, goal="depth") if layers_matter(options) else options
            forms = _with_choices(around, [], hurried, level=options.opt - 1)
            yield (replace(each, cells=cells, steps=()) for each in forms)
            is_mostly_cells = gates.gate_count > max(MOST_GATES_BESIDE_CELLS, 2 * around.gate_count)
    if not is_mostly_cells:
        yield _with_choices(written, alternatives(design), options)
    if not whole.table_inputs:
        for rebuilt in _rebuilt(design, gates, options):
            yield _with_choices(replace(rebuilt.pruned(), care=None), [], options)


def _for_nands(design: Design, gates: Netlist, options: Options) -> Iterator[Netlist]:
    if not options.opt:
        yield gates.pruned()
        return
    # A search with don't-cares must not end up worse than one without.
    is_small = gates.care and gates.gate_count <= FEW_GATES
    for start in [gates, replace(gates, care=None)] if is_small else [gates]:
        smallest, *larger = resynthesised(design, start, options)
        shallow = chain(alternatives(design), _with_shallow_sums(design, start, options))
        others = chain(larger, (without_redundancy(each, options) for each in shallow))
        yield optimize(without_redundancy(smallest, options), others, options).after(start)


def _with_shallow_sums(design: Design, gates: Netlist, options: Options) -> Iterator[Netlist]:
    """No small step leads from an array of adders to a tree of them."""
    if options.opt >= 2 and _may_hide_sums(design):
        for each in alternatives(with_tall_sums(gates)):
            yield replace(each, witness=RebuiltSums(), notes=(*each.notes, _REBUILT)).after(gates)


def _may_hide_sums(design: Design) -> bool:
    """A design of gates alone may. But a kept wire could be inside one."""
    return not (design.cells or design.cuts)


def _with_cells(design: Design, gates: Netlist, options: Options) -> Design:
    if not (options.opt and _may_hide_sums(design)):
        return design
    return with_sums(gates, only_tall=layers_matter(options))


def _with_whole_cells(design: Design, whole: WholeCells) -> tuple[Netlist, Sequence[CutCell]]:
    def stays(cell: Cell, inputs: Bus) -> bool:
        is_table = isinstance(cell, TableCell) and len(inputs) in whole.table_inputs
        return is_table and min(inputs) > TRUE

    return cut_at_cells(as_comparisons(design, whole.counting, stays))


def _rebuilt(design: Design, gates: Netlist, options: Options) -> Iterator[Netlist]:
    """The netlist that is made from the function, if it has don't-cares or is much smaller."""
    if gates.care or (options.goal != "flat" and gates.gate_count <= MOST_GATES_REBUILT):
        rebuilt = resynthesised(design, gates, Options(opt=options.opt, layout="skip"))[0]
        if rebuilt is not gates and (gates.care or rebuilt.gate_count < 0.8 * gates.gate_count):
            yield rebuilt


def _with_choices(
    gates: Netlist, others: Iterable[Netlist], options: Options, level: int = 2
) -> Iterator[Form]:
    """As many groups of equal netlists as the effort allows. `others` are equal to `gates`.

    One netlist in them is optimised for NANDs, at the given `level`.
    """
    if not options.opt or options.goal == "flat":
        yield Form(gates)
        return
    effort = MAPPING_EFFORTS[options.opt]
    small = optimize(gates, [], Options(opt=1, layout="skip"))
    if gates.gate_count <= effort.nodes:
        yield Form(gates, first := merged([gates, small]))
    else:
        yield Form(gates, first := merged([small]), steps=(gates, *small.steps, small))
    tried, nodes = [first], effort.further_nodes
    if nodes <= len(first.nodes):
        return
    if nodes < 2 * len(first.nodes):  # A long search would be wasted if its result did not fit.
        level = 1
    for group in _groups(gates, [each.pruned() for each in others], options, level):
        if len((choices := merged(group)).nodes) <= nodes and choices not in tried:
            tried.append(choices)
            nodes -= len(choices.nodes)
            yield Form(gates, choices)
        if 2 * nodes < len(first.nodes):
            return


def _groups(
    gates: Netlist, others: list[Netlist], options: Options, level: int
) -> Iterator[list[Netlist]]:
    """In a group, the first netlist's structure wins."""
    optimised = optimize(
        gates, others, Options(opt=level, layout=options.layout, goal=options.goal)
    )
    yield [optimised, gates]
    restructured = refactored(rewritten(refactored(gates)))
    yield [gates, restructured, *others]
    quick = (optimize(gates, others, Options(opt=1, layout=each)) for each in get_args(Layout))
    yield [gates, optimised, *quick, restructured]
