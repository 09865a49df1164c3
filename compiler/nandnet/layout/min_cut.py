"""Minimum cuts in one graph whose capacities keep changing, by the push-relabel method.

Each node has an *excess* of flow to be rid of, or if that is negative, room for so much. Excess is
pushed downhill, where a node's height is at most its distance from a node with room. When no more
can get there, the nodes that the excess still reaches are one side of a minimum cut.
"""

import sys
from dataclasses import dataclass

import numpy as np

from nandnet.support.arrays import Indices, Mask, offsets
from nandnet.support.jit import Backend, Ints, ints, kernel, zeros

UNBOUNDED = 1 << 30
_WORTH_COMPILING, _WORTH_IMPORTING = 2_500, 8_000
"""Edges. Python takes about 0.1 s and 0.5 s for so many, and numba takes 0.5 s to load."""


@dataclass(slots=True, kw_only=True)
class _Residual:
    """What the kernels work on. Each edge is two arcs, one in each direction."""

    node_count: int
    # By node:
    first_arc: Ints  # one more entry, where the last node's arcs end
    excess: Ints
    height: Ints
    queue: Ints
    # By arc:
    head: Ints
    reverse: Ints
    capacity: Ints


class FlowGraph:
    def __init__(self, node_count: int, tails: Indices, heads: Indices) -> None:
        most_in_python = _WORTH_COMPILING if "numba" in sys.modules else _WORTH_IMPORTING
        self._backend = Backend(use_numba=len(tails) > most_in_python)
        starts, ends = np.concatenate([tails, heads]), np.concatenate([heads, tails])
        order = np.argsort(starts, kind="stable")
        arcs = np.empty(len(order), dtype=np.int32)
        arcs[order] = np.arange(len(order))
        self._forward, self._backward = np.split(arcs, 2)
        self._first_arc = ints(offsets(np.bincount(starts, minlength=node_count)))
        self._head = ints(ends[order])
        self._reverse = ints(np.roll(arcs, len(tails))[order])

    def cut(self, excess: Indices, forward: Indices, backward: Indices) -> tuple[Mask, Indices]:
        """The least side of a minimum cut, and the flow along each edge that proves it.

        `forward` and `backward` are each edge's capacities in the two directions.
        """
        capacity = np.empty(len(self._head), dtype=np.int64)
        capacity[self._forward], capacity[self._backward] = forward, backward
        residual = _Residual(
            node_count=len(excess),
            first_arc=self._first_arc,
            excess=ints(excess.copy()),
            height=zeros(len(excess)),
            queue=zeros(len(excess)),
            head=self._head,
            reverse=self._reverse,
            capacity=ints(capacity),
        )
        residual = self._backend.data(residual)
        self._backend.run(_push_relabel, residual)
        left = np.asarray(residual.capacity, dtype=np.int64)[self._forward]
        return np.asarray(residual.height) < UNBOUNDED, forward - left


def _push_relabel(graph: _Residual) -> None:
    """Afterwards, the nodes with a bounded height are those that the excess reaches."""
    can_move = True
    while can_move:
        _measure_heights(graph, -1)
        can_move = _push_for_a_while(graph)
    _measure_heights(graph, 1)


@kernel
def _measure_heights(graph: _Residual, sign: int) -> None:
    """By a breadth-first search: the distance from an excess, or with sign -1, to room."""
    done = queued = 0
    for node in range(graph.node_count):
        graph.height[node] = UNBOUNDED
        if graph.excess[node] * sign > 0:
            graph.height[node], graph.queue[queued] = 0, node
            queued += 1
    while done < queued:
        node = graph.queue[done]
        done += 1
        for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
            other = graph.head[arc]
            is_new = graph.height[other] == UNBOUNDED
            if is_new and graph.capacity[arc if sign > 0 else graph.reverse[arc]]:
                graph.height[other], graph.queue[queued] = graph.height[node] + 1, other
                queued += 1


@kernel
def _push_for_a_while(graph: _Residual) -> bool:
    """Visit the nodes with an excess in turn, until heights are stale. False if none can move."""
    size, done, queued = graph.node_count, 0, 0
    for node in range(size):
        if graph.excess[node] > 0 and graph.height[node] < UNBOUNDED:
            graph.queue[queued] = node
            queued += 1
    scanned = 0
    while done < queued and scanned <= graph.first_arc[size]:
        node = graph.queue[done % size]
        done += 1
        scanned += 1 + graph.first_arc[node + 1] - graph.first_arc[node]
        queued = _discharge(graph, node, queued)
    return queued > 0


@kernel
def _discharge(graph: _Residual, node: int, queued: int) -> int:
    """Push a node's excess downhill, and raise it if some is left. Returns the queue's new end."""
    size, lowest = graph.node_count, UNBOUNDED
    for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
        if not graph.capacity[arc]:
            continue
        other = graph.head[arc]
        if graph.height[other] >= graph.height[node]:
            lowest = min(lowest, graph.height[other])
            continue
        amount = min(graph.excess[node], graph.capacity[arc])
        graph.capacity[arc] -= amount
        graph.capacity[graph.reverse[arc]] += amount
        graph.excess[node] -= amount
        graph.excess[other] += amount
        if 0 < graph.excess[other] <= amount:
            graph.queue[queued % size] = other
            queued += 1
        if not graph.excess[node]:
            return queued
    graph.height[node] = min(lowest + 1, UNBOUNDED)
    if lowest < UNBOUNDED:
        graph.queue[queued % size] = node
        queued += 1
    return queued
