"""Which regions of a design are rebuilt from their functions, and the netlists that come of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nandnet.ir import TRUE, CellInstance, Design, Netlist, Options
from nandnet.logic.cells.synthesis import synthesise_with_cells
from nandnet.logic.cells.tables import TableCell
from nandnet.logic.effort import FEW_GATES, RebuildingEffort, rebuilding_effort
from nandnet.logic.functions.specification import Specification, TooLarge
from nandnet.optimize.resynthesis.narrow_regions import (
    MOST_LEAVES,
    CircuitAig,
    NarrowRegion,
    source_regions,
    table_regions,
)
from nandnet.optimize.resynthesis.restarts import best_of
from nandnet.optimize.resynthesis.starts import factored, starts
from nandnet.support import progress

_GATES_FOR_A_REGION = 200
"""Finding a region's starts takes as long as rewiring so many more gates."""
_GATES_PER_CHANGE = 200
"""Rebuilding that changes the size by less than one gate in so many is not worth its proof."""


def resynthesised(design: Design, source: Netlist, options: Options) -> list[Netlist]:
    """The design's netlist, and others that meet its care set.

    The first sets the optimiser's effort. It is the smallest, unless that would leave the relays of
    a larger source to the few moves that a small netlist gets.
    """
    cells = (instance.cell for instance in design.cells)
    entries = sum(cell.values.size for cell in cells if isinstance(cell, TableCell))
    if not (effort := rebuilding_effort(options.opt, source.gate_count, entries)):
        return [source]
    aig, regions = _regions(design, source)
    found = [source] if aig.netlist is source else [source, aig.netlist]
    regions = [region for region in regions if _is_worthwhile(region, effort)]
    if replacements := list(_rebuilt(aig, regions, effort, options)):
        replaced = aig.replaced(replacements)
        if (
            abs(replaced.gate_count - aig.netlist.gate_count)
            >= source.gate_count // _GATES_PER_CHANGE
        ):
            found.append(replaced)
    found.sort(key=lambda netlist: netlist.gate_count)
    is_now_small = found[0].gate_count <= FEW_GATES < source.gate_count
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


def _is_worthwhile(region: NarrowRegion, effort: RebuildingEffort) -> bool:
    if any(root.care != TRUE for root in region.roots):
        return bool(region.gates)
    return len(region.gates) >= effort.least_gates and len(region.leaves) <= effort.most_leaves


def _rebuilt(
    aig: CircuitAig, regions: Sequence[NarrowRegion], effort: RebuildingEffort, options: Options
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
            gates_left -= len(copies[specification][0].gates) + _GATES_FOR_A_REGION
    with progress.task("rebuilding from truth tables", total := sum(chosen.values())) as advance:
        for specification, size in chosen.items():
            written = aig.as_written(copies[specification][0])
            candidates = [written, *starts(specification, written.gate_count)]
            least = min(netlist.gate_count for netlist in candidates)
            is_well_written = written.gate_count == least
            if is_well_written and written.source_count > effort.most_leaves_if_well_written:
                advance(size)
                continue
            own = effort.for_region(options.opt, written.source_count, least, size / total)
            best = best_of(candidates, specification, own, options)
            assert specification.is_met_by(best)
            if best is not written:
                yield from ((region, best) for region in copies[specification])
            advance(size)
