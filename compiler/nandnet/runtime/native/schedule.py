"""The operations of a netlist's XAG, in an order that keeps most values in registers.

Going depth first from each sink computes a value just before it is needed. But a value with two
uses, such as the half sum of a full adder, would then wait long for the second. So an operation
that is the last use of a value jumps the queue as soon as it can run: it frees as much as it takes.
"""

from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.logic.graphs.xag import XOR, Operation, to_xag
from nandnet.support.arrays import Indices


@dataclass(frozen=True)
class Schedule:
    """A value is a node of the XAG: a constant, a source, or the result of an operation."""

    operations: list[Operation]
    first_result: int
    sinks: list[int]
    """The values to hand back. All are results, and no two are the same."""
    order: list[int]
    """The results that the sinks need, each after its operands."""


def schedule(netlist: Netlist, sinks: Indices) -> Schedule:
    xag, first = to_xag(netlist), netlist.first_gate
    operations = xag.operations
    results: dict[int, None] = {}
    for sink in sinks.tolist():
        value, negated = divmod(xag.literals[sink], 2)
        if negated or value in results or value < first:  # It needs a NOT or a copy of its own.
            operations.append((XOR, TRUE if negated else FALSE, value))
            value = len(operations) - 1
        results[value] = None
    given = [True] * first + [False] * (len(operations) - first)
    queue = _depth_first(operations, list(results), given.copy())
    return Schedule(operations, first, list(results), _last_uses_first(operations, queue, given))


def _depth_first(operations: list[Operation], sinks: list[int], done: list[bool]) -> list[int]:
    ordered, pending = [], sinks[::-1]
    while pending:
        value = pending[-1]
        _, early, late = operations[value]
        if done[value]:
            pending.pop()
        elif not done[late]:
            pending.append(late)
        elif not done[early]:
            pending.append(early)
        else:
            done[value] = True
            ordered.append(value)
    return ordered


def _last_uses_first(operations: list[Operation], queue: list[int], done: list[bool]) -> list[int]:
    # When a value has one fanout left, the sum of the fanouts that are left is that one.
    fanouts_left, fanout_sum = [0] * len(operations), [0] * len(operations)
    for value in queue:
        for operand in operations[value][1:]:
            fanouts_left[operand] += 1
            fanout_sum[operand] += value

    ordered, pending = [], queue[::-1]
    while pending:
        value = pending.pop()
        _, a, b = operations[value]
        if done[value] or not (done[a] and done[b]):
            continue
        done[value] = True
        ordered.append(value)
        for operand in a, b:
            fanouts_left[operand] -= 1
            fanout_sum[operand] -= value
        for alive in a, b, value:
            if fanouts_left[alive] == 1:
                pending.append(fanout_sum[alive])
    return ordered
