"""One hidden layer, from each output's truth table.

A threshold function takes one hidden neuron. A symmetric function takes one for each count of true
inputs at which its value changes. Any other takes one for each product of a sum of products.
"""

from collections.abc import Iterable, Sequence

from nandnet.ir import FIRST_INPUT, Netlist
from nandnet.logic.covers import Cover, first_covers, shared_covers
from nandnet.logic.cuts import Cut, without_unused
from nandnet.logic.truth_tables import Table, everywhere, variables
from nandnet.mapping import Neurons
from nandnet.mapping.threshold.assembly import to_neurons
from nandnet.mapping.threshold.identification import as_neuron, by_counting, symmetries
from nandnet.mapping.threshold.inequalities import Inequality, Limits, TwoLayers, gather
from nandnet.support import progress
from nandnet.support.errors import NandnetError

MAX_INPUTS = 16
"""The most that an output may depend on. A sum of products can take 2^15 neurons at that."""
_MOST_IN_A_SHORTCUT = 200

Shortcuts = dict[int, TwoLayers]
"""By output."""


def flatten(netlist: Netlist, limits: Limits) -> Neurons:
    supports = _output_supports(netlist)
    if None in supports:
        raise NandnetError(
            f"`{netlist.sink_names[supports.index(None)]}` is wired to more than {MAX_INPUTS}"
            " inputs, the limit for --goal flat: one hidden layer can double in size with each",
            hint="use --neurons threshold --goal depth, which has no such limit",
        )
    functions = _output_functions(netlist, supports)
    recipes = _two_layers(functions.values(), limits, most=1 << MAX_INPUTS - 1)
    first = netlist.first_gate - 1
    hidden: dict[Inequality, int] = {}

    def literal(term: Inequality) -> int:
        negate = int(~term in hidden)
        return 2 * hidden.setdefault(term.negated_if(negate), first + len(hidden)) + negate

    last = {}
    for output, name in enumerate(netlist.sink_names):
        if (recipe := recipes.get(functions[output])) is None:
            raise NandnetError(
                f"with one hidden layer, `{name}` needs a neuron with more than"
                f" {limits.fan_in:,} inputs",
                hint="raise --max-fan-in, or use --neurons threshold --goal depth",
            )
        last[output] = gather([(w, literal(term)) for w, term in recipe.terms], recipe.threshold)
    outputs = [2 * (first + len(hidden) + output) for output in last]
    return to_neurons(netlist, [*hidden, *last.values()], outputs, {})


def shortcuts(netlist: Netlist, limits: Limits) -> Shortcuts:
    """Short flat recipes for the outputs that have them, for a deeper network to choose from."""
    functions = _output_functions(netlist, _output_supports(netlist))
    recipes = _two_layers(functions.values(), limits, _MOST_IN_A_SHORTCUT)
    return {output: recipes[each] for output, each in functions.items() if each in recipes}


def _output_supports(netlist: Netlist) -> list[frozenset[int] | None]:
    """The source wires that each output is wired to, or None where they are too many."""
    supports: list[frozenset[int] | None] = [frozenset()] * FIRST_INPUT
    supports += [frozenset([wire]) for wire in range(FIRST_INPUT, netlist.first_gate)]
    for a, b in netlist.operands.tolist():
        left, right = supports[a], supports[b]
        both = left and right and (left if left >= right else left | right)
        supports.append(both if both and len(both) <= MAX_INPUTS else None)
    return [supports[wire] for wire in netlist.output_wires.tolist()]


def _output_functions(
    netlist: Netlist, supports: Sequence[frozenset[int] | None]
) -> dict[int, Cut]:
    """Each output that has a support, as a function of the sources that it really depends on."""
    groups: dict[frozenset[int], list[int]] = {}
    for output, support in enumerate(supports):
        if support is not None:
            groups.setdefault(support, []).append(output)
    operands = dict(enumerate(netlist.operands.tolist(), netlist.first_gate)) if groups else {}
    functions = {}
    for support, outputs in groups.items():
        sources, wires = sorted(support), netlist.output_wires[outputs].tolist()
        for output, table in zip(outputs, _tables(operands, sources, wires), strict=True):
            table, places = without_unused(table, len(sources))
            functions[output] = Cut(tuple(sources[place] - 1 for place in places), table)
    return functions


def _tables(operands: dict[int, list[int]], sources: list[int], wires: list[int]) -> list[Table]:
    reads_left: dict[int, int] = {}
    pending = wires.copy()
    while pending:
        wire = pending.pop()
        pending += () if wire in reads_left else operands.get(wire, ())
        reads_left[wire] = reads_left.get(wire, 0) + 1
    true = everywhere(len(sources))
    tables = dict(zip([0, 1, *sources], [0, true, *variables(len(sources))], strict=True))
    for gate in sorted(reads_left.keys() - tables.keys()):
        a, b = operands[gate]
        tables[gate] = tables[a] & tables[b] ^ true
        for wire in (a, b):
            reads_left[wire] -= 1
            if not reads_left[wire]:
                del tables[wire]
    return [tables[wire] for wire in wires]


def _two_layers(functions: Iterable[Cut], limits: Limits, most: int) -> dict[Cut, TwoLayers]:
    """A recipe for each function that has one within the limits, and within `most` products."""
    recipes: dict[Cut, TwoLayers] = {}
    choices: dict[Cut, list[Cover]] = {}
    distinct = dict.fromkeys(functions)
    with progress.task("flattening", len(distinct)) as advance:
        for function in distinct:
            if recipe := _without_products(function, limits):
                recipes[function] = recipe
            elif covers := first_covers(function, most):
                choices[function] = covers
            advance(1)
    for function, shared in zip(choices, shared_covers(list(choices.values())), strict=True):
        # Sharing can lengthen a product or a cover, and so pass a limit that a first cover keeps.
        for recipe in map(_any_product, [shared, *choices[function]]):
            if _fits(recipe, limits):
                recipes[function] = recipe
                break
    return recipes


def _without_products(function: Cut, limits: Limits) -> TwoLayers | None:
    """The recipe of a threshold function or a symmetric one."""
    leaves, table = function
    if (neuron := as_neuron(table, len(leaves))) and limits.allow(neuron):
        return TwoLayers(((1, neuron),), 1).over(leaves)
    counts = (by_counting(table, literals) for literals in symmetries(table, len(leaves)))
    return next((recipe.over(leaves) for recipe in counts if _fits(recipe, limits)), None)


def _any_product(cover: Cover) -> TwoLayers:
    weight, threshold = (-1, 0) if cover.negated else (1, 1)
    products = [Inequality(tuple(sorted(p)), (1,) * len(p), len(p)) for p in cover.products]
    return TwoLayers(tuple((weight, product) for product in products), threshold, is_tight=False)


def _fits(recipe: TwoLayers, limits: Limits) -> bool:
    return len(recipe.terms) <= limits.fan_in and all(limits.allow(n) for _, n in recipe.terms)
