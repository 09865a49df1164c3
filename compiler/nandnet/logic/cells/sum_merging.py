"""Merging a sum into the sums that read it, so that they share one row of carries.

A front end merges exact sums. One that is cut to a word's width, as in `(a + b)[31:0] + c`, can be
merged too where its reader is no wider, since the bits that it loses would be lost anyway.
"""

from collections import Counter
from functools import reduce

from nandnet.ir import CellInstance, Design, Wire
from nandnet.logic.cells.sums import Sum

_MOST_TERMS = 2_000
"""Each merge copies them, so a very long chain is merged in pieces."""
_MOST_REPEATED_ROWS = 4
"""A sum with several readers is added up again in each. That is worth it for a few rows."""


def merged_sums(design: Design) -> list[CellInstance]:
    """The cells in order. A sum that was merged into all its readers is left with none."""
    drivers = design.drivers()
    instances = [each.renumbered(drivers) for each in design.cells]
    readers = Counter(wire for each in instances for wire in each.inputs)
    needed = {wire for each in instances if not isinstance(each.cell, Sum) for wire in each.inputs}
    needed.update(design.reads_outside_cells().tolist())
    mergeable: dict[Wire, CellInstance] = {}
    merged = []
    for instance in sorted(instances, key=lambda each: each.outputs):
        if isinstance(instance.cell, Sum):
            inner = [mergeable[wire] for wire in instance.inputs if wire in mergeable]
            instance = reduce(_merged, inner, instance)
            first, terms = instance.outputs[0], len(instance.inputs)
            repeated_rows = (readers[first] - 1) * terms / len(instance.outputs)
            is_small = terms <= _MOST_TERMS and repeated_rows <= _MOST_REPEATED_ROWS
            if is_small and needed.isdisjoint(instance.outputs):
                mergeable[first] = instance
        merged.append(instance)
    return merged


def _merged(outer: CellInstance, inner: CellInstance) -> CellInstance:
    """The outer sum with the inner one's terms in the place of its digits, if that is the same."""
    total, part = outer.cell, inner.cell
    assert isinstance(total, Sum)
    assert isinstance(part, Sum)
    weights: Counter[Wire] = Counter()
    for wire, weight in zip(outer.inputs, total.weights, strict=True):
        weights[wire] += weight
    scale, modulus = weights[inner.outputs[0]], 1 << total.width
    left_over = [weights.pop(wire, 0) - (scale << k) for k, wire in enumerate(inner.outputs)]
    if not 0 <= part.lowest <= part.highest < 1 << part.width:
        left_over.append(scale << part.width)  # What the inner sum loses is a multiple of this.
    if scale.bit_count() != 1 or any(weight % modulus for weight in left_over):
        return outer
    for wire, weight in zip(inner.inputs, part.weights, strict=True):
        weights[wire] += scale * weight
    cell = Sum(tuple(weights.values()), total.constant + scale * part.constant, total.width)
    return CellInstance(cell, tuple(weights), outer.outputs)
