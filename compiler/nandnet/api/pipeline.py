"""The compiler's stages in a straight line. Start reading here.

Design ─synthesise▶ Netlist ─optimise▶ forms ─map▶ Neurons ─lay out▶ Network ─prove▶
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from nandnet.ir import Design, Network, Options
from nandnet.layout import cost_of, earliest_layers, join, lay_out
from nandnet.logic.cells.cut_points import cut_at_wires, wires_to_keep
from nandnet.logic.cells.dont_cares import with_care
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.forms import Form
from nandnet.mapping import Mapped, Mapper, OverLimit, mapper_for
from nandnet.mapping.relu.sanitizer import sanitized
from nandnet.optimize import candidate_forms
from nandnet.proof import UnprovedStep, certify
from nandnet.recovery import check_precision
from nandnet.support import progress
from nandnet.support.errors import NandnetError


def build(design: Design, options: Options) -> Network:
    """A front end has read the design: see `nandnet.frontend`."""
    return _with_sigmoids(design, options) if options.sigmoid else _proved_network(design, options)


def _proved_network(design: Design, options: Options) -> Network:
    mapper = mapper_for(options)

    with progress.task("making gates"):
        kept = wires_to_keep(design, options)
        opened = cut_at_wires(design, kept)  # A kept wire is a sink and a source until `join`.
        gates = with_care(synthesise(opened), opened)
        if options.keep or not options.opt:  # These ask for the source's own values.
            gates = replace(gates, care=None)

    def proved(form: Form, mapped: Mapped) -> Network | UnprovedStep:
        with progress.task("choosing layers"):
            neurons = join(mapped.neurons, options.layout, kept)
            network = lay_out(sanitized(neurons) if options.sanitize else neurons, options.layout)
        with progress.task("proving the weights"):
            return certify(network, design, form.steps, mapped)

    candidates = candidate_forms(opened, gates, mapper.whole_cells, options)
    network = proved(*_cheapest(mapper, candidates, options))
    while isinstance(network, UnprovedStep):  # Such a step of the optimiser is not taken.
        network = proved(network.before, mapper.map(network.before))
    check_precision(network, options)
    return network


def _cheapest(
    mapper: Mapper, families: Iterable[Iterator[Form]], options: Options
) -> tuple[Form, Mapped]:
    """Each family's first form is mapped, and then the rest of those that can still win."""
    firsts, refusals = [], []
    for family in families:
        form = next(family)
        try:
            mapped = mapper.map(form)
        except OverLimit as refusal:
            refusals.append(refusal)
            continue
        if mapper.whole_cells and earliest_layers(mapped.neurons).max() <= 1:
            return form, mapped  # A neuron for each output and no other cannot be beaten.
        firsts.append((form, mapped, family))
    if not firsts:
        raise refusals[0]

    # To count relays takes a layering, so nothing is costed twice, or without a rival.
    cost = cache(lambda mapped: cost_of(mapped.neurons, options))
    found = []
    for form, mapped, family in firsts:
        found.append((form, mapped))
        rivals = [other for _, other, _ in firsts if other is not mapped]
        if all(cost(mapped).is_near(cost(rival)) for rival in rivals):
            found += [(each, mapper.map(each)) for each in family]
    return min(found, key=lambda each: cost(each[1])) if len(found) > 1 else found[0]


def _with_sigmoids(design: Design, options: Options) -> Network:
    """A gain multiplies the weights, so sigmoids may need steps with a tighter bound."""
    from nandnet.learning import to_sigmoid

    bound = options.max_weight
    while True:
        steps = _proved_network(design, options)
        network = to_sigmoid(steps, gain=options.gain, tolerance=options.tolerance)
        largest = abs(network.weights.data).max(initial=0)
        if not (bound and network.gain and largest > bound):
            return network
        if largest <= 2 * network.gain:
            raise NandnetError(
                f"--max-weight {bound} cannot be met: --sigmoid multiplies the weights by a gain of"
                f" {network.gain:g}, which makes the smallest ±{largest:g}",
                hint="raise --max-weight, or lower the gain with --tolerance or --gain",
            )
        options = replace(options, max_weight=max(2, int(bound // network.gain)))
