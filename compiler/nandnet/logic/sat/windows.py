"""Whether two nodes are equal, asked of a window: the gates nearest below them.

The window's leaves may take any values, so "equal" holds for the whole graph, while "different"
holds only if every leaf is an input. Until then the window is made larger, and asked again.

It grows breadth first, but waits some turns at a leaf into which another node was merged. The two
circuits agree at such a leaf, so what lies below it seldom matters. It does not wait if the leaf
is tied to what the window holds, as each carry of a chain is: such leaves are not independent.
"""

from dataclasses import dataclass

from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cdcl import (
    NONE,
    SATISFIABLE,
    UNDECIDED,
    Cdcl,
    add_clause,
    assign,
    reset,
    solve,
)
from nandnet.support.arrays import Indices
from nandnet.support.jit import Ints, ints, kernel, zeros

_FIRST_SIZE, _GROWTH = 12, 3
_TURNS = 24


@dataclass(slots=True, kw_only=True)
class PairWindow:
    fanin0: Ints  # by node of the graph
    fanin1: Ints
    is_shared: Ints  # whether another node was merged into it
    sample: Ints  # its values in a word of vectors, which make good first guesses
    variable: Ints  # its number in the window and in the solver, if `nodes` agrees
    nodes: Ints  # by variable
    turns: Ints  # how long it has yet to wait as a leaf, or NONE once its fanins are in
    leaves: Ints  # a circular queue of the variables that are gates and leaves
    first_gate: int
    most_size: int
    work_per_pair: int
    size: int = 0
    head: int = 0
    tail: int = 0


def new_pair_window(aig: Aig, sample: Indices, most_size: int, work_per_pair: int) -> PairWindow:
    room = most_size + 2  # The last gate that is taken in may bring two leaves.
    return PairWindow(
        fanin0=ints(aig.fanin0),
        fanin1=ints(aig.fanin1),
        is_shared=zeros(len(aig)),
        sample=ints(sample),
        variable=zeros(len(aig)),
        nodes=zeros(room),
        turns=zeros(room),
        leaves=zeros(room),
        first_gate=aig.first_gate,
        most_size=most_size,
        work_per_pair=work_per_pair,
    )


@kernel
def can_differ(window: PairWindow, solver: Cdcl, a: int, b: int, lane: int, work: int) -> int:
    """The solver's answer, for literals of two nodes. Its guesses are a lane of the sample."""
    window.size = window.head = window.tail = 0
    x, y, size = _literal(window, a), _literal(window, b), _FIRST_SIZE
    most_work = solver.work + work
    while True:
        _grow(window, min(size, window.most_size))
        _load(window, solver, lane)
        add_clause(solver, x, y, NONE)
        add_clause(solver, x ^ 1, y ^ 1, NONE)
        answer = solve(solver, most_work)
        if answer != SATISFIABLE or window.head == window.tail:
            return answer
        if size >= window.most_size or solver.work > most_work:
            return UNDECIDED
        size *= _GROWTH


@kernel
def _holds(window: PairWindow, node: int) -> bool:
    return window.variable[node] < window.size and window.nodes[window.variable[node]] == node


@kernel
def _is_tied(window: PairWindow, node: int) -> bool:
    """Whether the window holds the node, or both of its fanins."""
    a, b = window.fanin0[node] >> 1, window.fanin1[node] >> 1
    return _holds(window, node) or (
        node >= window.first_gate and _holds(window, a) and _holds(window, b)
    )


@kernel
def _literal(window: PairWindow, literal: int) -> int:
    """The solver's literal for one of the graph's, whose node becomes a leaf if it is new."""
    node = literal >> 1
    if not _holds(window, node):
        new = window.variable[node] = window.size
        window.nodes[new], window.turns[new] = node, _TURNS * window.is_shared[node] * (new > 1)
        window.size += 1
        if node >= window.first_gate:
            _enqueue(window, new)
    return 2 * window.variable[node] + (literal & 1)


@kernel
def _enqueue(window: PairWindow, variable: int) -> None:
    window.leaves[window.tail] = variable
    window.tail = window.tail + 1 if window.tail <= window.most_size else 0


@kernel
def _grow(window: PairWindow, size: int) -> None:
    while window.size < size and window.head != window.tail:
        leaf = window.leaves[window.head]
        window.head = window.head + 1 if window.head <= window.most_size else 0
        a, b = window.fanin0[window.nodes[leaf]], window.fanin1[window.nodes[leaf]]
        if window.turns[leaf] and not (_is_tied(window, a >> 1) or _is_tied(window, b >> 1)):
            window.turns[leaf] -= 1
            _enqueue(window, leaf)
        else:
            window.turns[leaf] = NONE
            _literal(window, a)
            _literal(window, b)


@kernel
def _load(window: PairWindow, solver: Cdcl, lane: int) -> None:
    reset(solver, window.size)
    for variable in range(window.size):
        node, gate = window.nodes[variable], 2 * variable
        solver.phase[variable] = window.sample[node] >> lane & 1
        if node == 0:
            assign(solver, gate ^ 1, NONE)
        elif window.turns[variable] == NONE:
            a, b = _literal(window, window.fanin0[node]), _literal(window, window.fanin1[node])
            add_clause(solver, gate ^ 1, a, NONE)
            add_clause(solver, gate ^ 1, b, NONE)
            add_clause(solver, gate, a ^ 1, b ^ 1)
