"""The optimiser's netlists, each proved equal to the one before, with its witness if it has one.

The netlists are still cut open at the kept wires. Joining them is a stage of the compile, so it is
checked too: with the joined wires' values at its cut points, a netlist must give those values back.
Where each cut point depends only on earlier ones, no other values do that.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

import numpy as np

from nandnet.ir import NO_WIRE, Bands, Matches, Merges, Netlist, RebuiltSums, Rewrites
from nandnet.layout import closed_gates
from nandnet.logic.budget import UNLIMITED, Budget
from nandnet.logic.cells.adder_trees import with_tall_sums
from nandnet.logic.cells.sums import Sum
from nandnet.logic.graphs.aig import Aig
from nandnet.proof.miters import Miter, miter_of, proved_equal
from nandnet.proof.reference import reference_gates
from nandnet.proof.rewrites import rewritten_by
from nandnet.proof.satisfy import Impossible
from nandnet.support.arrays import Indices

_PORTS = attrgetter("inputs", "outputs", "registers", "cuts")


def proved_steps(source: Netlist, steps: Sequence[Netlist]) -> int:
    """How many of the steps, from the first, are proved to equal the source when joined."""
    if source.care and steps[0].cuts:  # Only a joined netlist has the source's don't-cares.
        steps = [*map(closed_gates, steps)]
    if not _is_cut_from(source, steps[0]):
        return 0
    pairs = enumerate(pairwise(steps), 1)
    return next(
        (k for k, (a, b) in pairs if not _follows(replace(a, care=source.care), b)), len(steps)
    )


def joined(opened: Netlist) -> Netlist | None:
    """The netlist with its last cut joined, if that is confirmed."""
    if not (points := opened.cut_points):
        return opened
    closed = closed_gates(opened)
    aig = Aig(closed.source_count)
    wires = aig.include(closed, aig.inputs)
    values = [wires[closed.names[name]] for name in points]
    again = aig.sinks_of(opened, [*aig.inputs, *values])
    wanted = [*(wires[wire] for wire in closed.output_wires.tolist()), *values]
    outcome = Miter(aig, aig.miter(again, wanted)).solve(UNLIMITED)
    return closed if isinstance(outcome, Impossible) else None


def with_plain_sums(gates: Netlist, budget: Budget) -> Netlist | None:
    """A netlist that is proved equal, with the gates of a written sum for each tree of adders."""
    found = with_tall_sums(gates)
    if not (found.cells and proved_equal(gates, reference_gates(found), budget)):
        return None
    plain = tuple(
        replace(each, cell=Sum(cell.weights, cell.constant, cell.width))
        if isinstance(cell := each.cell, Sum)
        else each
        for each in found.cells
    )
    return replace(reference_gates(replace(found, cells=plain)), care=gates.care)


def _follows(before: Netlist, after: Netlist) -> bool:
    match after.witness:
        case Rewrites() as rewrites:
            before = rewritten_by(before, rewrites) or before
        case Merges(representatives) if _PORTS(before) == _PORTS(after):
            return _confirmed(miter_of(before, after)[0], representatives)
        case Matches(wires) if _PORTS(before) == _PORTS(after):
            return _confirmed(*_with_matches(before, after, wires))
        case RebuiltSums():
            before = with_plain_sums(before, UNLIMITED) or before
        case Bands(opened, result):
            if _is_cut_from(before, opened) and _equal(replace(opened, care=None), result):
                before = replace(joined(result) or before, care=before.care)
    return _equal(before, after)


def _with_matches(before: Netlist, after: Netlist, wires: Indices) -> tuple[Miter, Indices]:
    """The miter, and for each of its nodes the first that is claimed to equal it."""
    miter, of_before, of_after = miter_of(before, after)
    claimed = np.flatnonzero(wires != NO_WIRE)
    old, new = np.take(of_before, claimed) >> 1, np.take(of_after, wires[claimed]) >> 1
    representatives = np.arange(len(miter.aig))
    np.minimum.at(representatives, np.maximum(old, new), np.minimum(old, new))
    return miter, representatives


def _confirmed(miter: Miter, representatives: Indices) -> bool:
    return isinstance(miter.with_claims(representatives).solve(UNLIMITED), Impossible)


def _equal(a: Netlist, b: Netlist) -> bool:
    """A miter pairs wires by their places, so the ports must agree. It takes `a`'s don't-cares."""
    return _PORTS(a) == _PORTS(b) and proved_equal(a, b, UNLIMITED)


def _is_cut_from(whole: Netlist, opened: Netlist) -> bool:
    """Whether the second netlist is the first, cut open at points that depend on no later one."""
    if opened.cuts == whole.cuts:
        return _equal(whole, opened)
    count = len(opened.cut_points)
    latest = [-1] * (opened.first_gate - count) + [*range(count)]
    for a, b in zip(*opened.operands.T.tolist(), strict=True):
        latest.append(max(latest[a], latest[b]))
    drivers = enumerate(opened.output_wires[-count:].tolist())
    closed = all(latest[wire] < point for point, wire in drivers) and joined(opened)
    return bool(closed and _equal(whole, closed))
