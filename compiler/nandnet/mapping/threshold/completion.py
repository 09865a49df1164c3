"""Values for a netlist's don't-cares that suit threshold neurons.

An output becomes a single neuron if some weights part its ones from its zeros. The others become
sums of products that share their cubes. The result is a netlist with no don't-cares.
"""

from collections.abc import Iterator

import numpy as np

from nandnet.ir import FALSE, TRUE, Builder, Netlist, Wire
from nandnet.logic.cells.dont_cares import care_set
from nandnet.logic.cells.inequality import Inequalities
from nandnet.logic.functions.covers import Cover, first_covers, shared_covers
from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.functions.two_level import SumsOfProducts
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.graphs.cuts import Cut, cone_functions, output_supports
from nandnet.logic.truth_tables import Table, every_row, rows_of
from nandnet.mapping.threshold.flat import MAX_INPUTS
from nandnet.support.arrays import Indices

_MOST_WEIGHTS = 10
_MOST_CUBES = 2_000


def completed(netlist: Netlist) -> Netlist:
    """An output that is too wide for a truth table keeps its written values."""
    builder = Builder(netlist.name)
    sources = builder.sources_like(netlist)
    wires, nodes = builder.include(netlist, sources), [FALSE, *sources]
    sinks = [wires[wire] for wire in netlist.output_wires.tolist()]
    choices: dict[int, list[Cover]] = {}
    for output, function, free in _open_outputs(netlist):
        wanted = PartialFunction(function.table & ~free, (~function).table & ~free)
        leaves = [nodes[leaf] for leaf in function.leaves]
        if (wire := _as_one_neuron(builder, wanted, leaves)) is not None:
            sinks[output] = wire
        elif covers := first_covers(function, _MOST_CUBES, free):
            choices[output] = covers
    sums = SumsOfProducts(builder, nodes)
    for output, cover in zip(choices, shared_covers(list(choices.values())), strict=True):
        sinks[output] = sums.build(cover.cubes, not cover.negated)
    builder.sinks_like(netlist, sinks)
    return builder.finish()


def _open_outputs(netlist: Netlist) -> Iterator[tuple[int, Cut, Table]]:
    """Each narrow output that has don't-cares, with its function and its free rows."""
    aig, care = Aig(netlist.source_count), care_set(netlist)
    values, matters = (aig.include(each, aig.inputs) for each in (netlist, care))
    supports = output_supports(netlist, MAX_INPUTS)
    for output, support in output_supports(care, MAX_INPUTS).items():
        if output not in supports or len(supports[output] | support) > MAX_INPUTS:
            continue
        roots = [values[netlist.output_wires[output]], matters[care.output_wires[output]]]
        function, rows_that_matter = cone_functions(aig, roots, aig.cone(roots))
        if free := (~rows_that_matter).table:
            yield output, function, free


def _as_one_neuron(builder: Builder, wanted: PartialFunction, leaves: list[Wire]) -> Wire | None:
    if not (wanted.on and wanted.off):
        return TRUE if wanted.on else FALSE
    count = len(leaves)
    if count > _MOST_WEIGHTS or any(_is_binate(wanted, count, k) for k in range(count)):
        return None
    if (found := _least_weights(*(every_row(count)[rows_of(t, count)] for t in wanted))) is None:
        return None
    *weights, threshold = found
    terms = {wire: weight for wire, weight in zip(leaves, weights, strict=True) if weight}
    return Inequalities(builder).at_least(terms, threshold)


def _is_binate(wanted: PartialFunction, count: int, variable: int) -> bool:
    low, high = wanted.cofactors(count, variable)
    return bool(low.off & high.on and low.on & high.off)


def _least_weights(true_rows: Indices, false_rows: Indices) -> list[int] | None:
    """The weights and then the threshold. Each weight is a positive part less a negative one."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    count = true_rows.shape[1]
    above, below = (np.c_[rows, -rows, -np.ones(len(rows))] for rows in (true_rows, false_rows))
    found = milp(
        np.r_[np.ones(2 * count), 0],
        constraints=[LinearConstraint(above, lb=0), LinearConstraint(below, ub=-1)],
        integrality=[1] * (2 * count + 1),
        bounds=Bounds(np.r_[np.zeros(2 * count), -np.inf]),
        options={"node_limit": 200},
    ).x
    if found is None:
        return None
    whole = np.rint(found).astype(np.int64)
    exact = (above @ whole).min() >= 0 > (below @ whole).max()
    return [*(whole[:count] - whole[count:-1]).tolist(), int(whole[-1])] if exact else None
