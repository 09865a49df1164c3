"""Which regions of a design are rebuilt from their functions, and with how much effort.

A table says nothing about structure, so it gets the most. Other logic gets less, and only where
there is much of it on few inputs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from nandnet.ir import TRUE, CellInstance, Design, Netlist, Options
from nandnet.logic.specification import Specification, TooLarge
from nandnet.logic.synthesis import synthesise_with_cells
from nandnet.logic.tables import TableCell
from nandnet.optimize.effort import MAX_GATES_WITHOUT_JIT
from nandnet.optimize.resynthesis.narrow_regions import MOST_LEAVES, source_regions, table_regions
from nandnet.optimize.resynthesis.regions import CircuitAig, Region
from nandnet.optimize.resynthesis.restarts import Allowance, best_of
from nandnet.optimize.resynthesis.starts import starts
from nandnet.optimize.resynthesis.wide_covers import factored
from nandnet.support import progress
from nandnet.support.jit import Backend


@dataclass(frozen=True)
class _Effort:
    most_regions: int
    least_gates: int
    """AND gates in a region, unless it has don't-cares."""
    most_leaves: int
    steps: float
    """For all regions together: see `Allowance`."""
    steps_per_gate: float
    moves_per_gate: int
    most_starts: int


_FOR_TABLES = {
    2: _Effort(32, 2, MOST_LEAVES, 16e9, 40e6, moves_per_gate=2_000, most_starts=4),
    3: _Effort(64, 2, MOST_LEAVES, 60e9, 400e6, moves_per_gate=16_000, most_starts=8),
}
_FOR_GATES = {
    2: _Effort(8, 120, MOST_LEAVES, 4e9, 4e6, moves_per_gate=1_000, most_starts=2),
    3: _Effort(32, 40, MOST_LEAVES, 20e9, 40e6, moves_per_gate=8_000, most_starts=4),
}
_FOR_FEW_GATES = _Effort(8, 2, 6, steps=0, steps_per_gate=0, moves_per_gate=0, most_starts=0)
_IN_PYTHON = Allowance(2_000_000, 20, most_starts=1, backend=Backend(use_numba=False))
_TINY_INPUTS, _TINY_GATES = 4, 30
"""A function within either is not worth the wait for numba."""
_MOST_GATES, _GATES_PER_ENTRY = 20_000, 20
"""A larger circuit is searched for regions only if its tables have enough entries to matter."""


def resynthesised(design: Design, source: Netlist, options: Options) -> list[Netlist]:
    """The design's netlist, and others that meet its care set, smallest first."""
    entries = sum(
        each.cell.values.size for each in design.cells if isinstance(each.cell, TableCell)
    )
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
    return sorted(found, key=lambda netlist: netlist.gate_count)


def _regions(design: Design, source: Netlist) -> tuple[CircuitAig, list[Region]]:
    """A wide circuit's regions are its narrow tables. If it has none, it is factored first."""
    aig = CircuitAig(source)
    if source.source_count > MOST_LEAVES:
        if any(map(_is_narrow_table, design.cells)):
            tables = list(filter(_is_narrow_table, synthesise_with_cells(design)[1]))
            return aig, table_regions(aig, tables)
        with suppress(TooLarge):
            if (smaller := factored(source)).gate_count < 0.9 * source.gate_count:
                aig = CircuitAig(smaller)
    return aig, source_regions(aig)


def _is_narrow_table(instance: CellInstance) -> bool:
    return isinstance(instance.cell, TableCell) and 2 < len(instance.inputs) <= MOST_LEAVES


def _is_worthwhile(region: Region, effort: _Effort) -> bool:
    if any(root.care != TRUE for root in region.roots):
        return bool(region.gates)
    return len(region.gates) >= effort.least_gates and len(region.leaves) <= effort.most_leaves


def _rebuilt(
    aig: CircuitAig, regions: Sequence[Region], effort: _Effort, options: Options
) -> Iterator[tuple[Region, Netlist]]:
    """The largest regions, each with a better netlist. Regions of one function share the work."""
    copies: defaultdict[Specification, list[Region]] = defaultdict(list)
    for region in regions:
        copies[aig.specification(region)].append(region)
    sizes = Counter({each: sum(len(region.gates) for region in copies[each]) for each in copies})
    chosen = dict(sizes.most_common(effort.most_regions))
    with progress.task("rebuilding from truth tables", total := sum(chosen.values())) as advance:
        for specification, size in chosen.items():
            written = aig.as_written(copies[specification][0])
            candidates = [written, *starts(specification, written.gate_count)]
            allowance = _allowance(candidates, effort, size / total, options)
            best = best_of(candidates, specification, allowance, options)
            assert specification.is_met_by(best)
            if best is not written:
                yield from ((region, best) for region in copies[specification])
            advance(size)


def _allowance(
    candidates: Sequence[Netlist], effort: _Effort, share: float, options: Options
) -> Allowance:
    gates = min(netlist.gate_count for netlist in candidates)
    is_tiny = candidates[0].source_count <= _TINY_INPUTS or gates <= _TINY_GATES
    if effort is _FOR_FEW_GATES or (is_tiny and options.opt < 3):
        return _IN_PYTHON
    steps = int(min(effort.steps * share, effort.steps_per_gate * gates))
    return Allowance(steps, effort.moves_per_gate, effort.most_starts, Backend(use_numba=True))
