"""Which regions of a design are rebuilt from their functions, and with how much effort.

A table says nothing about structure, so it gets the most. Other logic gets less, and only where
there is much of it on few inputs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from nandnet.ir import TRUE, CellInstance, Design, Netlist, Options
from nandnet.logic.cells.synthesis import synthesise_with_cells
from nandnet.logic.cells.tables import TableCell
from nandnet.logic.effort import MAX_GATES_WITHOUT_JIT
from nandnet.logic.functions.specification import Specification, TooLarge
from nandnet.optimize.resynthesis.narrow_regions import MOST_LEAVES, source_regions, table_regions
from nandnet.optimize.resynthesis.regions import CircuitAig, NarrowRegion
from nandnet.optimize.resynthesis.restarts import Allowance, best_of
from nandnet.optimize.resynthesis.starts import starts
from nandnet.optimize.resynthesis.wide_covers import factored
from nandnet.support import progress
from nandnet.support.jit import Backend


@dataclass(frozen=True, kw_only=True)
class _Effort:
    most_gates: int = 8_000
    """In all the different regions that are taken, each of which counts 200 more."""
    least_gates: int = 2
    """AND gates in a region, unless it has don't-cares."""
    most_leaves: int = MOST_LEAVES
    most_leaves_if_well_written: int = MOST_LEAVES
    """That is, if no start is smaller than the region as it stands."""
    steps_per_gate: float
    in_all: Allowance


def _allowed(steps: float, moves_per_gate: int, most_starts: int, jit: bool = True) -> Allowance:
    return Allowance(steps, moves_per_gate, most_starts, Backend(use_numba=jit))


_IN_PYTHON = _allowed(3e6, 100, 2, jit=False)
_FOR_TABLES = {
    2: _Effort(steps_per_gate=40e6, in_all=_allowed(16e9, 2_000, 4)),
    3: _Effort(steps_per_gate=200e6, in_all=_allowed(60e9, 10_000, 8), most_gates=16_000),
}
_FOR_GATES = {
    2: _Effort(
        steps_per_gate=4e6,
        in_all=_allowed(4e9, 1_000, 2),
        most_gates=2_500,
        least_gates=120,
        most_leaves_if_well_written=12,
    ),
    3: _Effort(steps_per_gate=40e6, in_all=_allowed(20e9, 8_000, 4), least_gates=40),
}
_FOR_FEW_GATES = _Effort(
    steps_per_gate=1e6, in_all=_IN_PYTHON, most_leaves=6, most_leaves_if_well_written=0
)
_TINY_INPUTS, _TINY_GATES = 4, 30
"""A function within either is not worth the wait for numba."""
_MOST_GATES, _GATES_PER_ENTRY = 20_000, 20
"""A larger circuit is searched for regions only if its tables have enough entries to matter."""


def resynthesised(design: Design, source: Netlist, options: Options) -> list[Netlist]:
    """The design's netlist, and others that meet its care set.

    The first sets the optimiser's effort. It is the smallest, unless that would leave the relays of
    a larger source to the few moves of plain Python.
    """
    cells = (instance.cell for instance in design.cells)
    entries = sum(cell.values.size for cell in cells if isinstance(cell, TableCell))
    if options.opt < 2 or source.gate_count > _MOST_GATES + _GATES_PER_ENTRY * entries:
        return [source]
    effort = (_FOR_TABLES if entries else _FOR_GATES)[options.opt]
    if options.opt == 2 and not entries and source.gate_count <= MAX_GATES_WITHOUT_JIT:
        effort = _FOR_FEW_GATES
    aig, regions = _regions(design, source)
    found = [source] if aig.netlist is source else [source, aig.netlist]
    regions = [region for region in regions if _is_worthwhile(region, effort)]
    if replacements := list(_rebuilt(aig, regions, effort, options)):
        found.append(aig.replaced(replacements))
    found.sort(key=lambda netlist: netlist.gate_count)
    is_now_small = found[0].gate_count <= MAX_GATES_WITHOUT_JIT < source.gate_count
    return found[::-1] if is_now_small and options.layout == "layered" else found


def _regions(design: Design, source: Netlist) -> tuple[CircuitAig, list[NarrowRegion]]:
    """A wide circuit's regions are its narrow tables. If it has none, it is factored first."""
    aig = CircuitAig(source)
    if source.source_count > MOST_LEAVES:
        if any(map(_is_narrow_table, design.cells)):
            tables = list(filter(_is_narrow_table, synthesise_with_cells(design)[1]))
            return aig, table_regions(aig, tables)
        with suppress(TooLarge):
            if len((smaller := CircuitAig(factored(source))).own_gates) < 0.9 * len(aig.own_gates):
                aig = smaller
    return aig, source_regions(aig)


def _is_narrow_table(instance: CellInstance) -> bool:
    return isinstance(instance.cell, TableCell) and 2 < len(instance.inputs) <= MOST_LEAVES


def _is_worthwhile(region: NarrowRegion, effort: _Effort) -> bool:
    if any(root.care != TRUE for root in region.roots):
        return bool(region.gates)
    return len(region.gates) >= effort.least_gates and len(region.leaves) <= effort.most_leaves


def _rebuilt(
    aig: CircuitAig, regions: Sequence[NarrowRegion], effort: _Effort, options: Options
) -> Iterator[tuple[NarrowRegion, Netlist]]:
    """The largest regions, each with a better netlist. Regions of one function share the work."""
    copies: defaultdict[Specification, list[NarrowRegion]] = defaultdict(list)
    for region in regions:
        copies[aig.specification(region)].append(region)
    sizes = Counter({each: sum(len(region.gates) for region in copies[each]) for each in copies})
    chosen, gates_left = {}, effort.most_gates
    for specification, size in sizes.most_common():
        if gates_left > 0:
            chosen[specification] = size
            gates_left -= len(copies[specification][0].gates) + 200
    with progress.task("rebuilding from truth tables", total := sum(chosen.values())) as advance:
        for specification, size in chosen.items():
            written = aig.as_written(copies[specification][0])
            candidates = [written, *starts(specification, written.gate_count)]
            least = min(netlist.gate_count for netlist in candidates)
            is_well_written = written.gate_count == least
            if is_well_written and written.source_count > effort.most_leaves_if_well_written:
                continue
            allowance = _allowance(specification, least, effort, size / total, options)
            best = best_of(candidates, specification, allowance, options)
            assert specification.is_met_by(best)
            if best is not written:
                yield from ((region, best) for region in copies[specification])
            advance(size)


def _allowance(
    specification: Specification, gates: int, effort: _Effort, share: float, options: Options
) -> Allowance:
    is_tiny = specification.input_count <= _TINY_INPUTS or gates <= _TINY_GATES
    if is_tiny and options.opt < 3:
        return _IN_PYTHON
    steps = min(effort.in_all.steps * share, effort.steps_per_gate * gates)
    return replace(effort.in_all, steps=steps)
