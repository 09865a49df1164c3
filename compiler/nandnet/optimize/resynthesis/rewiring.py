"""Rewiring: simulated annealing in which a gate may be rebuilt from any other in the circuit.

The windowed annealer sees a few neighbours of a gate and some of its don't-cares. With few inputs,
whole truth tables fit in memory, so a move here sees every gate and every don't-care. A change
that keeps the cost moves don't-cares about, until some gate is needed in no row at all.

A NAND is 0 only where both operands are 1, so to rebuild the pivot as `nand(x, rest)`, x must cover
the rows in which the pivot is 0. The rest must then be 1 in those rows, and 0 in the others where x
is 1: the same problem again, on fewer rows. The cheapest chain is taken by Metropolis's rule.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.logic.functions.specification import Specification
from nandnet.optimize.resynthesis.chains import MOST_LINKS, Chain, build, copy, cost, new_chain
from nandnet.optimize.resynthesis.row_sets import (
    RowSets,
    assign,
    divisor,
    find_divisors,
    intersect,
    meet,
    new_row_sets,
)
from nandnet.optimize.resynthesis.simulated_graph import (
    SimulatedGraph,
    fanin0,
    fanin1,
    find_care_set,
    find_reads,
    load,
    put_back_cone,
    reference,
    set_earliest_levels,
    simulate,
    substitute,
    take_out_cone,
    unload,
)
from nandnet.support.jit import Backend, Ints, ints, kernel
from nandnet.support.lehmer import acceptance_threshold, new_generator, random_below

_LONG_CHAINS = 2
"""How many chains of more than one link a move tries."""
_OFF, _ON, _CARE = 0, 1, 2
"""The sets of rows in which the pivot is 0, is 1, and matters. Then link k makes the set k + 2."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    moves: int
    temperature: float
    pull: float = 0.0
    """What it is worth, in gates, for a gate to be one level earlier."""
    counts_relays: bool = False


@dataclass(slots=True, kw_only=True)
class _Move:
    generator: Ints
    temperature: float = 0.0
    pivot: int = 0
    wanted_layer: int = 0
    budget: float = 0.0  # the cost of the best chain so far, or the most that is acceptable
    ties: int = 0  # how many chains have had that cost


def rewire(
    netlist: Netlist,
    specification: Specification,
    stages: Iterable[Stage],
    seed: int,
    backend: Backend,
) -> Netlist:
    """Another netlist that meets the specification, as this one does."""
    graph = load(netlist, specification)
    sets, move = new_row_sets(MOST_LINKS + 1, graph), _Move(generator=ints(new_generator(seed)))
    state = graph, sets, move, new_chain(), new_chain()
    graph, sets, move, chain, best = map(backend.data, state)
    for stage in stages:
        if stage.counts_relays and not graph.counts_relays:
            set_earliest_levels(graph)
        graph.pull, graph.counts_relays = stage.pull, int(stage.counts_relays)
        move.temperature = stage.temperature
        backend.run(_sweep, graph, sets, move, chain, best, stage.moves)
    return unload(graph, netlist)


def _sweep(
    graph: SimulatedGraph, sets: RowSets, move: _Move, chain: Chain, best: Chain, moves: int
) -> None:
    for at in range(graph.first_gate - 1, graph.size):
        simulate(graph, graph.order[at], 0)
    for _ in range(moves):
        pivot = move.pivot = graph.order[random_below(move.generator, graph.size)]
        if pivot < graph.first_gate or not graph.references[2 * pivot]:
            continue
        if graph.pull:
            set_earliest_levels(graph)
        take_out_cone(graph, pivot)
        _reference_fanins(graph, pivot, -1)
        _set_budget(graph, move, chain)
        _search(graph, sets, move, chain, best)
        if move.ties and best.links <= graph.free_count:
            substitute(graph, pivot, build(graph, best))
        else:
            _reference_fanins(graph, pivot, 1)
        put_back_cone(graph)


@kernel
def _reference_fanins(graph: SimulatedGraph, node: int, change: int) -> None:
    reference(graph, fanin0(graph, node), 0, change)
    reference(graph, fanin1(graph, node), 0, change)


@kernel
def _set_budget(graph: SimulatedGraph, move: _Move, chain: Chain) -> None:
    """The pivot's own cost, as a chain of one link, and whatever the temperature allows."""
    pivot, move.wanted_layer = move.pivot, graph.levels[move.pivot]
    if graph.counts_relays:
        find_reads(graph)
        move.wanted_layer += random_below(move.generator, 5) - 2
    chain.links, chain.negated[0], move.ties = 1, 0, 0
    chain.operands[0], chain.operands[1] = fanin0(graph, pivot), fanin1(graph, pivot)
    move.budget = cost(graph, chain, pivot, graph.levels[pivot])
    move.budget += acceptance_threshold(move.generator, move.temperature)


@kernel
def _search(graph: SimulatedGraph, sets: RowSets, move: _Move, chain: Chain, best: Chain) -> None:
    """Offer the constants and literals that would do, every single link, and some longer chains."""
    find_care_set(graph, move.pivot)
    assign(graph, sets, _CARE, graph.pivot_care)
    for value in (_OFF, _ON):
        intersect(graph, sets, _CARE, 2 * move.pivot + 1 - value, value)
        if not sets.sizes[value]:
            best.links, best.operands[0], move.ties = 0, FALSE if value else TRUE, 1
            return
        find_divisors(graph, sets, value, move.generator)
    for index in range(sets.divisor_counts[_ON]):
        chain.links, chain.operands[0] = 0, divisor(sets, _ON, index)
        if not meet(graph, sets, _OFF, chain.operands[0], chain.operands[0]):
            _offer(graph, move, chain, best)
    for attempt in range(1 + _LONG_CHAINS if move.budget >= 2 else 1):
        off, on, chain.links = _OFF, _ON, 1
        if attempt == 0:
            _offer_last_links(graph, sets, move, chain, best, off, on)
        while attempt and chain.links < MOST_LINKS:
            off, on = _extend(graph, sets, move, chain, off, on)
            if off == on:
                break
            _offer_last_links(graph, sets, move, chain, best, off, on)


@kernel
def _extend(
    graph: SimulatedGraph, sets: RowSets, move: _Move, chain: Chain, off: int, on: int
) -> tuple[int, int]:
    """Give the last link a random operand, often a fanin of the pivot's, and start another link.

    Returns the sets in which the new link must be 0 and 1, or one set twice at a dead end.
    """
    link = chain.links - 1
    keeps_fanin = link == 0 and random_below(move.generator, 2) == 0
    chain.negated[link] = 0 if keeps_fanin else random_below(move.generator, 2)
    if chain.negated[link]:
        off, on = on, off
    if keeps_fanin:
        operand = graph.fanins[2 * move.pivot + random_below(move.generator, 2)]
    elif sets.divisor_counts[off]:
        operand = divisor(sets, off, random_below(move.generator, sets.divisor_counts[off]))
    else:
        return off, off
    chain.links, chain.operands[link] = link + 2, operand
    if not _may_be_affordable(graph, move, chain, 0):
        return off, off
    intersect(graph, sets, on, operand, link + 2)
    if not sets.sizes[link + 2]:
        return off, off
    find_divisors(graph, sets, link + 2, move.generator)
    return link + 2, off


@kernel
def _offer_last_links(
    graph: SimulatedGraph, sets: RowSets, move: _Move, chain: Chain, best: Chain, off: int, on: int
) -> None:
    """Each is two divisors of one set of rows that do not meet in the other."""
    link = chain.links - 1
    for negated in range(2):
        for i in range(sets.divisor_counts[off] * _may_be_affordable(graph, move, chain, negated)):
            a = chain.operands[link] = divisor(sets, off, i)
            for j in range(i):
                b = chain.operands[link + 1] = divisor(sets, off, j)
                if not meet(graph, sets, on, a, b) and not _is_as_before(graph, move, link, a, b):
                    _offer(graph, move, chain, best)
        off, on = on, off


@kernel
def _may_be_affordable(graph: SimulatedGraph, move: _Move, chain: Chain, negated: int) -> bool:
    """Give the last link this sense, and price the chain as if that link's operands were free."""
    link = chain.links - 1
    chain.negated[link], chain.operands[link], chain.operands[link + 1] = negated, FALSE, FALSE
    return cost(graph, chain, move.pivot, move.wanted_layer) <= move.budget


@kernel
def _is_as_before(graph: SimulatedGraph, move: _Move, link: int, a: int, b: int) -> bool:
    """Whether a last link only repeats the pivot, in its layer, or lower down one of its fanins."""
    if link == 0:
        return move.wanted_layer == graph.levels[move.pivot] and _reads(graph, move.pivot, a, b)
    x, y = fanin0(graph, move.pivot) >> 1, fanin1(graph, move.pivot) >> 1
    return _reads(graph, x, a, b) or _reads(graph, y, a, b)


@kernel
def _reads(graph: SimulatedGraph, node: int, a: int, b: int) -> bool:
    x, y = fanin0(graph, node), fanin1(graph, node)
    return (x == a and y == b) or (x == b and y == a)


@kernel
def _offer(graph: SimulatedGraph, move: _Move, chain: Chain, best: Chain) -> None:
    """Keep the chain if it is the cheapest so far. Equal ones have equal chances."""
    price = cost(graph, chain, move.pivot, move.wanted_layer)
    if price <= move.budget:
        move.ties = move.ties + 1 if price == move.budget else 1
        move.budget = price
        if random_below(move.generator, move.ties) == 0:
            copy(chain, best)
