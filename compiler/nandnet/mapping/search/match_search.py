"""From a form of a circuit to the matches that are to become its neurons.

The threshold and the ReLU mappers run the same search, each with its own limits and prices.
"""

from collections.abc import Callable
from functools import cache, partial

from nandnet.ir import Options
from nandnet.layout import layers_matter
from nandnet.logic.effort import mapping_effort
from nandnet.logic.forms import Form
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.sat.choices import as_written
from nandnet.mapping.search.inequalities import Limits
from nandnet.mapping.search.match_table import MatchTable, tabulate
from nandnet.mapping.search.matcher import Matcher
from nandnet.mapping.search.selection import Selection, select
from nandnet.mapping.search.two_layers import shortcuts
from nandnet.support import progress

_MOST_TIMED_PINS = 200_000_000
"""Pins times layers. Past it, relays are left out of the choice."""
_SPARE_LAYERS, _WORSE = 2, 1.02
"""How many more layers are tried after the last that helped, unless one is so much worse."""


class MatchSearch:
    def __init__(
        self, limits: Limits, repriced: Callable[[MatchTable], MatchTable] = lambda x: x
    ) -> None:
        self._limits, self._repriced = limits, repriced
        self._shortcuts = cache(partial(shortcuts, limits=limits))  # Forms share their gates.

    def run(self, form: Form, options: Options) -> tuple[Selection, list[Literal]]:
        """The matches that are chosen, and the literals of the sinks."""
        graph = form.choices or as_written(form.gates)
        effort = mapping_effort(options.opt, len(graph.nodes))
        matcher = Matcher(graph.source_count, self._limits, effort.breadth)
        roots = matcher.add_circuit(graph)
        for output, match in self._shortcuts(form.gates).items() if options.opt else ():
            matcher.add_match(roots[output], match)
        with progress.task("choosing neurons"):
            table = self._repriced(tabulate(matcher, roots, relays=options.layout == "layered"))
            del matcher  # It takes far more memory than the table.
            return _selection(table, effort.sweeps, options), roots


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
        if (deeper := select(table, depth, sweeps)).area > _WORSE * best.area:
            break
        best = min(best, deeper, key=lambda each: each.area)
    return best
