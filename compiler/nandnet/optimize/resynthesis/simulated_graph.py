"""A netlist that holds the whole truth table of every gate, for the rewiring kernels.

Node n has the literal 2n, which is an input or a NAND, and 2n + 1, its NOT. Node 0 is the constant.
Either kind of gate exists, and costs, only while it is referenced. Each node has `words` words of
`tables`, and as many again, further on, for its values when the pivot is flipped.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nandnet.ir import FALSE, TRUE, Builder, Netlist
from nandnet.logic.functions.specification import Specification
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.truth_tables import rows_of, variables
from nandnet.support.arrays import Words
from nandnet.support.jit import Ints, ints, kernel, zeros
from nandnet.support.lehmer import shuffled
from nandnet.support.packing import pack_bits

NEVER = 1 << 20
"""Above every layer and every cost."""


@dataclass(slots=True, kw_only=True)
class SimulatedGraph:
    # The gates
    fanins: Ints  # two literals for each node
    outputs: Ints  # literals
    output_count: int
    references: Ints  # by literal
    first_gate: int  # node numbers
    capacity: int
    free_nodes: Ints  # a stack
    free_count: int
    pending: Ints  # scratch for `reference`: literals, each followed by its reader's layer
    # Their order
    order: Ints  # the inputs, then the gates in topological order
    size: int
    cone: Ints  # the pivot and its transitive fanout, while they are out of `order`
    cone_size: int = 0
    in_cone: Ints  # by node
    # Their truth tables
    tables: Ints
    words: int
    flipped: int  # where the second tables start
    output_care: Ints  # a table for each output
    pivot_care: Ints
    # Their levels: as early as they can be, or a network's layers
    levels: Ints  # by node
    pull: float = 0.0  # the cost of a level, to a gate that is as early as it can be
    counts_relays: int = 0  # whether the levels are layers instead
    first_read: Ints  # layers, by literal
    last_read: Ints


def load(netlist: Netlist, specification: Specification) -> SimulatedGraph:
    aig = Aig(netlist.source_count)
    literals = np.array(aig.include(netlist, aig.inputs))
    used, capacity = len(aig), len(aig) * 5 // 4 + 32
    fanins = np.zeros((capacity, 2), dtype=np.int64)
    fanins[:used] = np.transpose([aig.fanin0, aig.fanin1])
    fanins ^= fanins >= 2 * aig.first_gate  # A NAND is the NOT of the AIG's gate.
    literals ^= literals >= 2 * aig.first_gate
    inputs, care = np.split(_rows_that_matter(specification), [netlist.source_count])
    tables = np.zeros((2 * capacity, inputs.shape[1]), dtype=np.int64)
    tables[1 : aig.first_gate] = inputs.view(np.int64)
    references = np.zeros(2 * capacity)
    references[TRUE] = references[: 2 * aig.first_gate : 2] = 1
    graph = SimulatedGraph(
        fanins=ints(fanins.ravel()),
        outputs=ints(literals[netlist.output_wires]),
        output_count=len(netlist.output_wires),
        references=ints(references),
        first_gate=aig.first_gate,
        capacity=capacity,
        free_nodes=ints(np.roll(np.arange(capacity), -used)),
        free_count=capacity - used,
        pending=zeros(4 * capacity),
        order=ints(np.arange(1, capacity + 1)),
        size=used - 1,
        cone=zeros(capacity),
        in_cone=zeros(capacity),
        tables=ints(tables.ravel()),
        words=inputs.shape[1],
        flipped=tables.size // 2,
        output_care=ints(care.view(np.int64).ravel()),
        pivot_care=zeros(inputs.shape[1]),
        levels=zeros(capacity),
        first_read=zeros(2 * capacity),
        last_read=zeros(2 * capacity),
    )
    for literal in graph.outputs:
        reference(graph, literal, 0, 1)
    return graph


def _rows_that_matter(specification: Specification) -> Words:
    """The inputs, then each output's care set. Shuffled, so that any word is a fair sample."""
    count = specification.input_count
    tables = [*variables(count), *(on | off for on, off in specification.outputs)]
    rows = np.transpose([rows_of(table, count) for table in tables])
    rows = rows[shuffled(len(rows))]
    return pack_bits(rows[rows[:, count:].any(axis=1)].view(np.uint8))


def unload(graph: SimulatedGraph, like: Netlist) -> Netlist:
    builder = Builder(like.name)
    built = dict(enumerate([FALSE, *builder.sources_like(like)]))
    wire = partial(builder.literal, built)
    for node in map(int, graph.order[graph.first_gate - 1 : graph.size]):
        if graph.references[2 * node]:
            built[node] = builder.nand(wire(fanin0(graph, node)), wire(fanin1(graph, node)))
    builder.sinks_like(like, map(wire, graph.outputs))
    return builder.finish()


@kernel
def fanin0(graph: SimulatedGraph, node: int) -> int:
    return graph.fanins[2 * node]


@kernel
def fanin1(graph: SimulatedGraph, node: int) -> int:
    return graph.fanins[2 * node + 1]


@kernel
def word(graph: SimulatedGraph, literal: int, k: int) -> int:
    return graph.tables[(literal >> 1) * graph.words + k] ^ -(literal & 1)


@kernel
def level(graph: SimulatedGraph, literal: int) -> int:
    return graph.levels[literal >> 1] + (literal & 1)


@kernel
def is_read(graph: SimulatedGraph, literal: int) -> bool:
    """By anything but its own NOT."""
    return graph.references[literal] > (not literal & 1 and graph.references[literal + 1] > 0)


@kernel
def reference(graph: SimulatedGraph, literal: int, layer: int, change: int) -> int:
    """Add a reader, or with -1 take one away. Returns the neurons that come or go with it."""
    height, neurons = _push(graph, 0, literal, layer), 0
    while height:
        height -= 2
        literal, layer = graph.pending[height], graph.pending[height + 1]
        graph.references[literal] += change
        if graph.counts_relays and literal > TRUE:
            neurons += _relays(graph, literal, layer)
        if graph.references[literal] == (change > 0):
            neurons += 1
            if literal & 1:
                height = _push(graph, height, literal - 1, layer - 1)
            else:
                height = _push(graph, height, fanin0(graph, literal >> 1), level(graph, literal))
                height = _push(graph, height, fanin1(graph, literal >> 1), level(graph, literal))
    return neurons


@kernel
def _push(graph: SimulatedGraph, height: int, literal: int, layer: int) -> int:
    graph.pending[height], graph.pending[height + 1] = literal, layer
    return height + 2


@kernel
def _relays(graph: SimulatedGraph, literal: int, layer: int) -> int:
    """What one more reader adds. A NOT lies just below its first reader."""
    first_not, last_not = graph.first_read[literal | 1], graph.last_read[literal | 1]
    has_not = first_not != NEVER
    if literal & 1:
        return has_not * max(0, layer - last_not, first_not - layer)
    reach = max(graph.last_read[literal], has_not * (first_not - 1), level(graph, literal) + 1)
    return max(0, layer - reach)


@kernel
def simulate(graph: SimulatedGraph, node: int, flipped: int) -> None:
    """Compute a node's table or, given `graph.flipped`, its second one."""
    a, b, words = fanin0(graph, node), fanin1(graph, node), graph.words
    row = node * words + flipped
    row_a = (a >> 1) * words + flipped * graph.in_cone[a >> 1]
    row_b = (b >> 1) * words + flipped * graph.in_cone[b >> 1]
    tables, not_a, not_b = graph.tables, -(a & 1), -(b & 1)
    for k in range(words):
        tables[row + k] = ~((tables[row_a + k] ^ not_a) & (tables[row_b + k] ^ not_b))


@kernel
def take_out_cone(graph: SimulatedGraph, pivot: int) -> None:
    """Leave in `order` only what the pivot may read. Unreferenced nodes are freed on the way."""
    size = cone_size = 0
    for at in range(graph.size):
        node = graph.order[at]
        if not graph.references[2 * node]:
            graph.free_nodes[graph.free_count] = node
            graph.free_count += 1
            continue
        inside = graph.in_cone[fanin0(graph, node) >> 1] | graph.in_cone[fanin1(graph, node) >> 1]
        graph.in_cone[node] = inside = inside | (node == pivot)
        graph.order[size] = graph.cone[cone_size] = node
        size, cone_size = size + 1 - inside, cone_size + inside
    graph.size, graph.cone_size = size, cone_size


@kernel
def put_back_cone(graph: SimulatedGraph) -> None:
    for at in range(graph.cone_size):
        graph.order[graph.size + at] = graph.cone[at]
    graph.size += graph.cone_size


@kernel
def add_nand(graph: SimulatedGraph, a: int, b: int, layer: int) -> int:
    graph.free_count -= 1
    node = graph.order[graph.size] = graph.free_nodes[graph.free_count]
    graph.size += 1
    graph.fanins[2 * node], graph.fanins[2 * node + 1] = a, b
    graph.levels[node] = layer
    simulate(graph, node, 0)
    return 2 * node


@kernel
def substitute(graph: SimulatedGraph, pivot: int, new: int) -> None:
    """Move the fanout of a pivot, whose fanins are dereferenced, to another literal."""
    for at in range(1, graph.cone_size):
        for pin in range(2 * graph.cone[at], 2 * graph.cone[at] + 2):
            _redirect(graph, graph.fanins, pin, pivot, new)
    for output in range(graph.output_count):
        _redirect(graph, graph.outputs, output, pivot, new)
    graph.references[2 * pivot] = graph.references[2 * pivot + 1] = 0
    differs = 0
    for k in range(graph.words):
        differs |= word(graph, 2 * pivot, k) ^ word(graph, new, k)
    for at in range(1, graph.cone_size if differs else 0):
        simulate(graph, graph.cone[at], 0)


@kernel
def _redirect(graph: SimulatedGraph, literals: Ints, at: int, pivot: int, new: int) -> None:
    if literals[at] >> 1 == pivot:
        literals[at] = new ^ (literals[at] & 1)
        reference(graph, literals[at], 0, 1)


@kernel
def find_care_set(graph: SimulatedGraph, pivot: int) -> None:
    """The rows in which flipping the pivot changes an output that matters."""
    tables, care, words, flipped = graph.tables, graph.pivot_care, graph.words, graph.flipped
    for k in range(words):
        tables[flipped + pivot * words + k], care[k] = ~tables[pivot * words + k], 0
    for at in range(1, graph.cone_size):
        simulate(graph, graph.cone[at], flipped)
    for output in range(graph.output_count):
        node = graph.outputs[output] >> 1
        row, own = node * words, output * words
        for k in range(words * graph.in_cone[node]):
            care[k] |= (tables[row + k] ^ tables[flipped + row + k]) & graph.output_care[own + k]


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
