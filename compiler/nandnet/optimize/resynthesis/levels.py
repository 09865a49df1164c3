"""The levels of a simulated graph's gates: as early as they can be, or a network's layers."""

from nandnet.optimize.resynthesis.simulated_graph import (
    NEVER,
    SimulatedGraph,
    fanin0,
    fanin1,
    level,
)
from nandnet.support.jit import kernel


@kernel
def set_earliest_levels(graph: SimulatedGraph) -> None:
    for at in range(graph.first_gate - 1, graph.size):
        node = graph.order[at]
        a, b = level(graph, fanin0(graph, node)), level(graph, fanin1(graph, node))
        graph.levels[node] = 1 + max(a, b)


@kernel
def find_reads(graph: SimulatedGraph) -> None:
    """The first and last layer that reads each literal, without the pivot and what only it needs.

    The outputs are all read just above the last of them, so a layer that empties is gone for good.
    """
    for literal in range(2 * graph.capacity):
        graph.first_read[literal], graph.last_read[literal] = NEVER, 0
    top = 0
    for output in range(graph.output_count):
        top = max(top, level(graph, graph.outputs[output]) + 1)
    for output in range(graph.output_count):
        _note_read(graph, graph.outputs[output], top)
    for at in range(graph.first_gate - 1, graph.size):
        _note_fanins(graph, graph.order[at])
    for at in range(1, graph.cone_size):
        _note_fanins(graph, graph.cone[at])


@kernel
def _note_fanins(graph: SimulatedGraph, node: int) -> None:
    if graph.references[2 * node]:
        _note_read(graph, fanin0(graph, node), graph.levels[node])
        _note_read(graph, fanin1(graph, node), graph.levels[node])


@kernel
def _note_read(graph: SimulatedGraph, literal: int, layer: int) -> None:
    graph.first_read[literal] = min(graph.first_read[literal], layer)
    graph.last_read[literal] = max(graph.last_read[literal], layer)
