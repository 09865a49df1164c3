"""Values for a netlist's don't-cares that suit threshold neurons.

An output becomes a single neuron if some weights part its ones from its zeros. The others become
sums of products that share their cubes. The result is a netlist with no don't-cares.
"""

from collections.abc import Iterator

from nandnet.ir import FALSE, Builder, Netlist, Wire
from nandnet.logic.cells.dont_cares import care_set
from nandnet.logic.cells.inequality import Inequalities
from nandnet.logic.functions.covers import Cover, first_covers, shared_covers
from nandnet.logic.functions.separation import least_weights
from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.functions.two_level import SumsOfProducts
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.graphs.cuts import Cut, cone_functions, output_supports
from nandnet.logic.truth_tables import Table

_MOST_INPUTS, _MOST_WEIGHTS = 16, 10
_MOST_CUBES = 2_000


def completed(netlist: Netlist) -> Netlist:
    """An output that is too wide for a truth table keeps its written values."""
    builder = Builder(netlist.name)
    sources = builder.sources_like(netlist)
    sinks, nodes = builder.sinks_of(netlist, sources), [FALSE, *sources]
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
    supports = output_supports(netlist, _MOST_INPUTS)
    for output, support in output_supports(care, _MOST_INPUTS).items():
        if output not in supports or len(supports[output] | support) > _MOST_INPUTS:
            continue
        roots = [values[netlist.output_wires[output]], matters[care.output_wires[output]]]
        function, rows_that_matter = cone_functions(aig, roots, aig.cone(roots))
        if free := (~rows_that_matter).table:
            yield output, function, free


def _as_one_neuron(builder: Builder, wanted: PartialFunction, leaves: list[Wire]) -> Wire | None:
    if len(leaves) > _MOST_WEIGHTS and wanted.on and wanted.off:
        return None
    if not (found := least_weights(wanted, len(leaves))):
        return None
    terms = {wire: weight for wire, weight in zip(leaves, found[0], strict=True) if weight}
    return Inequalities(builder).at_least(terms, 1 - found[1])
