"""From a netlist to threshold neurons: gather recipes, choose among them, assemble the weights.

What suits NANDs need not suit neurons. A ripple carry, the worst adder for NAND layers, is the best
here. So several forms of the circuit are covered, alone and together, and the cheapest result wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from nandnet import progress
from nandnet.errors import NandnetError
from nandnet.lowering import Neurons, choose_layers, layered_size
from nandnet.lowering.layering import earliest_layers
from nandnet.netlist import Netlist
from nandnet.optimize import optimize
from nandnet.optimize.restructure import flattened, refactored, rewritten
from nandnet.options import Options
from nandnet.threshold.assembly import assemble
from nandnet.threshold.choices import Choices, as_written, merged
from nandnet.threshold.flat import Shortcuts, flatten, shortcuts
from nandnet.threshold.inequalities import MAX_MAGNITUDE, Limits
from nandnet.threshold.library import Breadth, Library
from nandnet.threshold.menu import Menu, menu_of
from nandnet.threshold.selection import Selection, earliest_only, least_depth, select


@dataclass(frozen=True)
class _Effort:
    nodes: int
    """What all attempts together may hold. The first is made whatever its size, but narrower."""
    breadth: Breadth
    sweeps: int


_NARROW = Breadth(leaves=4, cuts=4, sums=2, widened=2)
_USUAL = Breadth(leaves=6, cuts=10, sums=3, widened=6)
_EFFORTS = (
    _Effort(1_000, _USUAL, sweeps=8),
    _Effort(1_000, _USUAL, sweeps=24),
    _Effort(6_000, _USUAL, sweeps=80),
    _Effort(40_000, Breadth(leaves=6, cuts=20, sums=5, widened=10), sweeps=800),
)
_MOST_TIMED_PINS = 200_000_000
"""Pins times layers. Past it, relays are left out of the choice."""
_SPARE_LAYERS = 2
"""How many more layers are tried after the last that helped."""
_ESTIMATE_WORK = 300_000


def cover(forms: Iterator[Netlist], options: Options) -> Neurons:
    """The cheapest threshold neurons found for any of the equal `forms`."""
    limits, source = _limits(options), next(forms)
    if options.goal == "flat":
        return flatten(source.pruned(), limits)
    if options.opt:
        source = source.pruned()
    known = shortcuts(source, limits) if options.opt else {}
    candidates = (
        neurons
        for choices in _attempts(source, forms, options)
        for neurons in _covers(source, choices, known, limits, options)
    )
    return min(candidates, key=lambda neurons: _cost(neurons, options))


def _attempts(source: Netlist, others: Iterator[Netlist], options: Options) -> Iterator[Choices]:
    if not options.opt:
        yield as_written(source)
        return
    budget = _EFFORTS[options.opt].nodes
    small = optimize(iter([source]), Options(opt=1, layout="skip"))
    first = merged([source, small] if source.gate_count <= budget else [small])
    yield first
    budget -= len(first.nodes)
    if options.opt < 2 or budget < len(first.nodes):
        return
    restructured = refactored(rewritten(refactored(source)))
    forms = [source, restructured, flattened(restructured), *(each.pruned() for each in others)]
    for group in (forms, [restructured], [source]):
        if len((choices := merged(group)).nodes) <= budget:
            budget -= len(choices.nodes)
            yield choices


def _covers(
    source: Netlist, choices: Choices, known: Shortcuts, limits: Limits, options: Options
) -> Iterator[Neurons]:
    effort = _EFFORTS[options.opt]
    breadth = effort.breadth if len(choices.nodes) <= effort.nodes else _NARROW
    library = Library(choices.source_count, limits, breadth)
    wanted = library.add_circuit(choices)
    for output, recipe in known.items():
        library.add_recipe(wanted[output], recipe)
    with progress.task("choosing neurons"):
        menu = menu_of(library, wanted, relays=options.layout == "layered")
        for selection in _selections(menu, options):
            yield assemble(selection, source, wanted, list(source.names))


def _selections(menu: Menu, options: Options) -> Iterator[Selection]:
    sweeps = _EFFORTS[options.opt].sweeps
    if options.layout == "skip" and options.goal == "size":
        yield select(menu.untimed(), 0, sweeps)
    elif not options.opt or (depth := least_depth(menu)) * len(menu.reads) > _MOST_TIMED_PINS:
        # Named wires are wanted in no particular layer, which a timed menu cannot say.
        yield select(earliest_only(menu.untimed()), 0, sweeps)
        yield select(menu.untimed(), 0, sweeps)
    else:
        best, work = select(menu, depth, sweeps), depth * len(menu.reads)
        while options.goal == "size" and depth < best.depth + _SPARE_LAYERS:
            depth += 1
            if (work := work + depth * len(menu.reads)) > _MOST_TIMED_PINS // 4:
                break
            best = min(best, select(menu, depth, sweeps), key=lambda each: each.cost)
        yield best


def _cost(neurons: Neurons, options: Options) -> tuple[int, int]:
    size, depth = len(neurons.biases), int(earliest_layers(neurons).max())
    if options.layout == "layered":
        size = layered_size(neurons, choose_layers(neurons, _ESTIMATE_WORK))
    return (depth, size) if options.goal == "depth" else (size, depth)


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
    return Limits(options.max_fan_in or MAX_MAGNITUDE, weight)
