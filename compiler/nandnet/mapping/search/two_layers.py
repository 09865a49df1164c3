"""One hidden layer, from each output's truth table.

A threshold function takes one hidden neuron. A symmetric function takes one for each count of true
inputs at which its value changes. Any other takes one for each product of a sum of products.
"""

from collections.abc import Iterable

from nandnet.ir import Netlist
from nandnet.logic.functions.covers import Cover, first_covers, shared_covers
from nandnet.logic.graphs.cuts import Cut, output_functions, output_supports
from nandnet.logic.truth_tables import symmetries
from nandnet.mapping.search.identification import as_neuron, by_counting
from nandnet.mapping.search.inequalities import Inequality, Limits, TwoLayers
from nandnet.support import progress
from nandnet.support.errors import NandnetError

MAX_INPUTS = 16
"""The most that an output may depend on. A sum of products can take 2^15 neurons at that."""
_MOST_IN_A_SHORTCUT = 200


def flat_functions(netlist: Netlist) -> dict[int, Cut]:
    """Every output's truth table, or an error if one is too wide for one hidden layer."""
    narrow = output_supports(netlist, MAX_INPUTS)
    if wide := [name for output, name in enumerate(netlist.sink_names) if output not in narrow]:
        raise NandnetError(
            f"`{wide[0]}` is wired to more than {MAX_INPUTS} inputs, the limit for --goal flat:"
            " one hidden layer can double in size with each",
            hint="use --neurons threshold --goal depth, which has no such limit",
        )
    return output_functions(netlist, MAX_INPUTS)


def shortcuts(netlist: Netlist, limits: Limits) -> dict[int, TwoLayers]:
    """Short flat matches for the outputs that have them, for a deeper network to choose from."""
    functions = output_functions(netlist, MAX_INPUTS)
    matches = two_layers(functions.values(), limits, _MOST_IN_A_SHORTCUT)
    return {output: matches[each] for output, each in functions.items() if each in matches}


def two_layers(functions: Iterable[Cut], limits: Limits, most: int) -> dict[Cut, TwoLayers]:
    """A match for each function that has one within the limits, and within `most` products."""
    matches: dict[Cut, TwoLayers] = {}
    choices: dict[Cut, list[Cover]] = {}
    distinct = dict.fromkeys(functions)
    with progress.task("flattening", len(distinct)) as advance:
        for function in distinct:
            if match := without_products(function, limits):
                matches[function] = match
            elif covers := first_covers(function, most):
                choices[function] = covers
            advance(1)
    for function, shared in zip(choices, shared_covers(list(choices.values())), strict=True):
        # Sharing can lengthen a product or a cover, and so pass a limit that a first cover keeps.
        for match in map(_any_product, [shared, *choices[function]]):
            if _fits(match, limits):
                matches[function] = match
                break
    return matches


def without_products(function: Cut, limits: Limits) -> TwoLayers | None:
    """The match of a threshold function or a symmetric one."""
    leaves, table = function
    if (neuron := as_neuron(table, len(leaves))) and limits.allow(neuron):
        return TwoLayers(((1, neuron),), 1).over(leaves)
    counts = (by_counting(table, signs) for signs in symmetries(table, len(leaves)))
    return next((match.over(leaves) for match in counts if _fits(match, limits)), None)


def _any_product(cover: Cover) -> TwoLayers:
    weight, threshold = (-1, 0) if cover.negated else (1, 1)
    products = [Inequality(tuple(sorted(p)), (1,) * len(p), len(p)) for p in cover.cubes]
    return TwoLayers(tuple((weight, product) for product in products), threshold, is_tight=False)


def _fits(match: TwoLayers, limits: Limits) -> bool:
    is_narrow = len(match.terms) <= min(limits.fan_in, limits.total)
    return is_narrow and all(limits.allow(neuron) for _, neuron in match.terms)
