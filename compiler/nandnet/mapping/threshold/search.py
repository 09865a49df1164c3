"""The search for a cover: gather matches for several forms of a netlist, and choose among them.

What suits NANDs need not suit neurons. A ripple carry, the worst adder for NAND layers, is the best
here. So several forms of the circuit are covered, alone and together. The ReLU mapper runs the same
search, with prices of its own.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from nandnet.ir import Netlist, Options
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.graphs.restructure import refactored, rewritten
from nandnet.logic.sat.choices import ChoiceGraph, as_written, merged
from nandnet.mapping.match_table import MatchTable
from nandnet.mapping.selection import Selection, select
from nandnet.mapping.threshold.flat import shortcuts
from nandnet.mapping.threshold.inequalities import Limits
from nandnet.mapping.threshold.matcher import Breadth, Matcher
from nandnet.mapping.threshold.tabulation import tabulate
from nandnet.support import progress

Optimizer = Callable[[Netlist, Iterable[Netlist], Options], Netlist]


@dataclass(frozen=True)
class _MappingEffort:
    nodes: int
    """What all attempts together may hold. A first one that is larger gets narrow cuts."""
    breadth: Breadth
    sweeps: int


_USUAL = Breadth(leaves=6, cuts=10, sums=3, shapes=12, widened=6)
_EFFORTS = (
    _MappingEffort(1_000, _USUAL, sweeps=8),
    _MappingEffort(1_000, _USUAL, sweeps=24),
    _MappingEffort(7_000, _USUAL, sweeps=80),
    _MappingEffort(40_000, Breadth(leaves=6, cuts=20, sums=5, shapes=12, widened=10), sweeps=800),
)
_NARROW = Breadth(leaves=4, cuts=4, sums=2, shapes=2, widened=2)
_FEW_NODES = 100
"""So few settle soon, and are annealed in plain Python."""
_MOST_TIMED_PINS = 200_000_000
"""Pins times layers. Past it, relays are left out of the choice."""
_SPARE_LAYERS = 2
"""How many more layers are tried after the last that helped."""


def selections(
    source: Netlist,
    others: Iterable[Netlist],
    limits: Limits,
    options: Options,
    optimize: Optimizer,
    repriced: Callable[[MatchTable], MatchTable] = lambda table: table,
) -> Iterator[tuple[Selection, list[Literal]]]:
    """The matches chosen for each form, and the literals of the outputs."""
    known = shortcuts(source, limits) if options.opt else {}
    for graph in _attempts(source, others, options, optimize):
        effort = _effort(options.opt, len(graph.nodes))
        matcher = Matcher(graph.source_count, limits, effort.breadth)
        roots = matcher.add_circuit(graph)
        for output, match in known.items():
            matcher.add_match(roots[output], match)
        with progress.task("choosing neurons"):
            table = repriced(tabulate(matcher, roots, relays=options.layout == "layered"))
            del matcher  # It takes far more memory than the table.
            selection = _selection(table, effort.sweeps, options)
        yield selection, roots


def layers_matter(options: Options) -> bool:
    return options.layout == "layered" or options.goal == "depth"


def _attempts(
    source: Netlist, others: Iterable[Netlist], options: Options, optimize: Optimizer
) -> Iterator[ChoiceGraph]:
    if not options.opt:
        yield as_written(source)
        return
    budget = _EFFORTS[options.opt].nodes
    small = optimize(source, [], Options(opt=1, layout="skip"))
    yield (first := merged([source, small] if source.gate_count <= budget else [small]))
    budget -= len(first.nodes)
    if options.opt < 2 or budget < len(first.nodes):
        return
    for group in _groups(source, [each.pruned() for each in others], options, optimize):
        if len((graph := merged(group)).nodes) <= budget:
            budget -= len(graph.nodes)
            yield graph
        if 2 * budget < len(first.nodes):
            return


def _groups(
    source: Netlist, others: list[Netlist], options: Options, optimize: Optimizer
) -> Iterator[list[Netlist]]:
    """Forms to cover together, the likeliest first. In a group, the first form's structure wins."""
    restructured = refactored(rewritten(refactored(source)))
    yield [source, restructured, *others]
    for_nands = Options(opt=options.opt, layout=options.layout, goal=options.goal)
    yield [optimize(source, others, for_nands), source]
    yield [restructured]
    yield [source]


def _effort(level: int, nodes: int) -> _MappingEffort:
    effort = _EFFORTS[level]
    if nodes <= _FEW_NODES:
        return replace(effort, sweeps=effort.sweeps // 4)
    if nodes <= effort.nodes:
        return effort
    return replace(effort, breadth=_NARROW, sweeps=max(8, effort.sweeps * effort.nodes // nodes))


def _selection(table: MatchTable, sweeps: int, options: Options) -> Selection:
    if not layers_matter(options):
        return select(table.untimed(), 0, sweeps)
    # Kept wires are wanted in no particular layer, which a timed table cannot say.
    if not options.opt or (depth := table.least_depth) * len(table.fanins) > _MOST_TIMED_PINS:
        return select(table.untimed().fastest(), 0, sweeps)
    if options.goal == "depth":
        return select(table, depth, sweeps)
    return _at_best_depth(table, depth, sweeps)


def _at_best_depth(table: MatchTable, depth: int, sweeps: int) -> Selection:
    """A layer more than the least can save more neurons than its relays cost."""
    best, work = select(table, depth, sweeps), depth * len(table.fanins)
    while depth < best.depth + _SPARE_LAYERS:
        depth += 1
        if (work := work + depth * len(table.fanins)) > _MOST_TIMED_PINS // 4:
            break
        best = min(best, select(table, depth, sweeps), key=lambda each: each.area)
    return best
