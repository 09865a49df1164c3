"""A linear inequality over bits as gates: the logic of one threshold neuron.

A decision diagram, heaviest input first, is small and shallow for the weights that are usual.
Where it would be large, the weights are added up in binary and the sum compared, which costs
gates in proportion to the bits of the weights. Neither enumerates the inputs.
"""

from bisect import bisect_left, insort
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from nandnet.ir import FALSE, TRUE, Builder, Wire
from nandnet.logic.sums import Comparison

_Interval = tuple[int, int, int]
"""The least and greatest threshold that give one function, and that function's number."""


def at_least(builder: Builder, terms: Sequence[tuple[int, Wire]], threshold: int) -> Wire:
    """Whether the sum of weight · wire over `terms` reaches `threshold`."""
    threshold -= sum(weight for weight, _ in terms if weight < 0)
    terms = [(w, x) if w > 0 else (-w, builder.not_(x)) for w, x in terms if w]
    terms = sorted(terms, key=lambda term: term[0])[::-1]  # Of equal weights, the latest is on top.
    weights = tuple(weight for weight, _ in terms)
    if threshold <= 0 or threshold > sum(weights):
        return TRUE if threshold <= 0 else FALSE
    diagram = _diagram(weights, threshold)
    if diagram is None:
        inputs = tuple(wire for _, wire in terms)
        return Comparison(weights, 1 - threshold).to_gates(builder, inputs, shallow=False)[0]
    wires = [FALSE, TRUE]
    for index, without, with_ in diagram:
        # The function is monotone, so `without` implies `with_` and needs no select.
        wires.append(builder.or_(wires[without], builder.and_(terms[index][1], wires[with_])))
    return wires[-1]


@lru_cache(maxsize=1 << 12)
def _diagram(weights: tuple[int, ...], threshold: int) -> Sequence[tuple[int, int, int]] | None:
    """The reduced diagram's nodes as (input, low child, high child), or None if adding is cheaper.

    Children count from 2, after false and true. Each node remembers the whole interval of
    thresholds that it stands for, so equal functions are found before they are built.
    """
    most = 4 * sum(weight.bit_count() for weight in weights) + 16
    rest = [*accumulate(reversed(weights), initial=0)][::-1]
    far = 2 * rest[0] + 1
    known: list[list[_Interval]] = [[(-far, 0, TRUE), (total + 1, far, FALSE)] for total in rest]

    def find(index: int, needed: int) -> _Interval | None:
        node = known[index][bisect_left(known[index], (needed + 1,)) - 1]
        return node if needed <= node[1] else None

    nodes: list[tuple[int, int, int]] = []
    pending = [(0, threshold)]
    while pending:
        index, needed = pending[-1]
        weight = weights[index]
        low, high = find(index + 1, needed), find(index + 1, needed - weight)
        if low is None or high is None:
            pending.append((index + 1, needed if low is None else needed - weight))
            continue
        number = low[2]
        if low[2] != high[2]:
            number = len(nodes) + 2
            nodes.append((index, low[2], high[2]))
            if len(nodes) > most:
                return None
        insort(known[index], (max(low[0], high[0] + weight), min(low[1], high[1] + weight), number))
        pending.pop()
    return nodes
