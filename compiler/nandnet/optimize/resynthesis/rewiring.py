"""Rewiring: simulated annealing in which a gate may be rebuilt from any other in the circuit.

The windowed annealer sees a few neighbours of a gate and some of its don't-cares. With few inputs,
whole truth tables fit in memory, so a move here sees every gate and every don't-care. A change
that keeps the cost moves don't-cares about, until some gate is needed in no row at all.

The pivot is rebuilt as a chain, `nand(x0, nand(x1, ... xn))`, with a NOT after any link. A NAND is
0 only where both operands are 1, so x0 must cover the rows in which the pivot is 0. The rest of
the chain must then be 1 in those rows, and 0 in the others where x0 is 1: the same problem again,
on fewer rows. The cheapest chain found is taken by Metropolis's rule.
"""

from dataclasses import dataclass

import numpy as np

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.logic.specification import Specification
from nandnet.optimize.resynthesis.row_sets import (
    RowSets,
    assign,
    cover,
    find_covers,
    intersect,
    meet,
    new_row_sets,
)
from nandnet.optimize.resynthesis.simulated_graph import (
    SimulatedGraph,
    add_nand,
    fanin0,
    fanin1,
    find_care_set,
    is_read,
    level,
    load,
    put_back_cone,
    reference,
    simulate,
    substitute,
    take_out_cone,
    unload,
    update_levels,
)
from nandnet.support.jit import Backend, Ints, ints, kernel, zeros
from nandnet.support.lehmer import acceptance_threshold, new_generator, random_below

_STAGES = 16
_LAST_TEMPERATURE = 0.15
_MOST_LINKS = 3
_LONG_CHAINS = 2
"""How many chains of more than one link a move tries."""
_OFF, _ON, _CARE = 0, 1, 2
"""The sets of rows in which the pivot is 0, is 1, and matters. Link k makes the set k + 2."""
_NONE = -1


@dataclass(frozen=True)
class Schedule:
    moves: int
    first_temperature: float
    pull: float
    """What it is worth, in gates, for a gate to be one level earlier."""


@dataclass(slots=True, kw_only=True)
class _Move:
    generator: Ints
    pull: float
    care: Ints
    pivot: int
    budget: float  # the cost of the best chain so far, or the most that is acceptable
    ties: int
    operands: Ints  # the chain in hand: one for each link, and a last one
    negated: Ints
    best_operands: Ints
    best_negated: Ints
    best_links: int


def rewire(
    netlist: Netlist, specification: Specification, schedule: Schedule, seed: int, backend: Backend
) -> Netlist:
    """Another netlist that meets the specification, as this one does."""
    graph = load(netlist, specification)
    move = _Move(
        generator=ints(new_generator(seed)),
        pull=schedule.pull,
        care=zeros(graph.words),
        pivot=0,
        budget=0.0,
        ties=0,
        operands=zeros(_MOST_LINKS + 1),
        negated=zeros(_MOST_LINKS),
        best_operands=zeros(_MOST_LINKS + 1),
        best_negated=zeros(_MOST_LINKS),
        best_links=0,
    )
    graph, sets, move = map(backend.data, (graph, new_row_sets(_MOST_LINKS + 1, graph), move))
    for temperature in np.linspace(schedule.first_temperature, _LAST_TEMPERATURE, _STAGES).tolist():
        backend.run(_sweep, graph, sets, move, schedule.moves // _STAGES, temperature)
    return unload(graph, netlist)


def _sweep(
    graph: SimulatedGraph, sets: RowSets, move: _Move, moves: int, temperature: float
) -> None:
    for at in range(graph.first_gate - 1, graph.size):
        simulate(graph, graph.order[at], 0)
    for _ in range(moves):
        move.pivot = graph.order[random_below(move.generator, graph.size)]
        if move.pivot >= graph.first_gate and graph.references[2 * move.pivot]:
            if move.pull:
                update_levels(graph)
            take_out_cone(graph, move.pivot)
            move.budget = acceptance_threshold(move.generator, temperature)
            _rebuild_pivot(graph, sets, move)
            put_back_cone(graph)


@kernel
def _rebuild_pivot(graph: SimulatedGraph, sets: RowSets, move: _Move) -> None:
    pivot = move.pivot
    a, b, has_not = fanin0(graph, pivot), fanin1(graph, pivot), is_read(graph, 2 * pivot + 1)
    move.budget += 1 + has_not + reference(graph, a, -1) + reference(graph, b, -1)
    move.budget += move.pull * level(graph, 2 * pivot + has_not)
    move.best_links, move.ties = _NONE, 0
    _search(graph, sets, move)
    if move.best_links == _NONE or move.best_links > graph.free_count:
        reference(graph, a, 1)
        reference(graph, b, 1)
        return
    new = move.best_operands[move.best_links]
    for link in range(move.best_links - 1, -1, -1):
        new = add_nand(graph, move.best_operands[link], new) ^ move.best_negated[link]
    substitute(graph, pivot, new)


@kernel
def _search(graph: SimulatedGraph, sets: RowSets, move: _Move) -> None:
    find_care_set(graph, move.pivot, move.care)
    assign(graph, sets, _CARE, move.care)
    for value in range(2):
        intersect(graph, sets, _CARE, 2 * move.pivot + 1 - value, value)
        if not sets.sizes[value]:
            move.best_links, move.best_operands[0] = 0, FALSE if value else TRUE
            return
        find_covers(graph, sets, value, move.generator)
    for index in range(sets.cover_counts[_ON]):
        literal = move.operands[0] = cover(sets, _ON, index)
        if not meet(graph, sets, _OFF, literal, literal):
            _offer(graph, move, 0)
    _end_chain(graph, sets, move, 0, _OFF, _ON)
    for _ in range(_LONG_CHAINS if move.budget >= 2 else 0):
        _try_long_chain(graph, sets, move)


@kernel
def _try_long_chain(graph: SimulatedGraph, sets: RowSets, move: _Move) -> None:
    """Choose each link at random, and look for an end after each. Often a fanin is kept."""
    off, on = _OFF, _ON
    for link in range(_MOST_LINKS - 1):
        if link == 0 and random_below(move.generator, 2):
            move.negated[0] = 0
            move.operands[0] = graph.fanins[2 * move.pivot + random_below(move.generator, 2)]
        else:
            move.negated[link] = random_below(move.generator, 2)
            off, on = (on, off) if move.negated[link] else (off, on)
            if not sets.cover_counts[off]:
                return
            index = random_below(move.generator, sets.cover_counts[off])
            move.operands[link] = cover(sets, off, index)
        move.operands[link + 1] = TRUE
        if _cost(graph, move, link + 1) + 1 > move.budget:
            return
        intersect(graph, sets, on, move.operands[link], link + 2)
        off, on = link + 2, off
        if not sets.sizes[off]:
            return
        find_covers(graph, sets, off, move.generator)
        _end_chain(graph, sets, move, link + 1, off, on)


@kernel
def _end_chain(
    graph: SimulatedGraph, sets: RowSets, move: _Move, link: int, off: int, on: int
) -> None:
    """Offer each last link: two covers of one set of rows that do not meet in the other."""
    for negated in range(2):
        move.negated[link] = negated
        move.operands[link] = move.operands[link + 1] = TRUE
        affordable = _cost(graph, move, link + 1) <= move.budget
        for i in range(sets.cover_counts[off] if affordable else 0):
            a = move.operands[link] = cover(sets, off, i)
            for j in range(i):
                b = move.operands[link + 1] = cover(sets, off, j)
                if not meet(graph, sets, on, a, b) and not _is_as_before(graph, move, link, a, b):
                    _offer(graph, move, link + 1)
        off, on = on, off


@kernel
def _is_as_before(graph: SimulatedGraph, move: _Move, link: int, a: int, b: int) -> bool:
    """Whether a last link only repeats the pivot or, further down, one of its fanins."""
    for pin in range(2 * move.pivot, 2 * move.pivot + 2):
        node = graph.fanins[pin] >> 1 if link else move.pivot
        x, y = fanin0(graph, node), fanin1(graph, node)
        if min(x, y) == min(a, b) and max(x, y) == max(a, b):
            return True
    return False


@kernel
def _offer(graph: SimulatedGraph, move: _Move, links: int) -> None:
    """Keep the chain in hand if it is the cheapest so far. Equal ones have equal chances."""
    cost = _cost(graph, move, links)
    if cost <= move.budget:
        move.ties = move.ties + 1 if cost == move.budget else 1
        if random_below(move.generator, move.ties) == 0:
            move.budget, move.best_links = cost, links
            for link in range(links):
                move.best_operands[link], move.best_negated[link] = (
                    move.operands[link],
                    move.negated[link],
                )
            move.best_operands[links] = move.operands[links]


@kernel
def _cost(graph: SimulatedGraph, move: _Move, links: int) -> float:
    """The chain's gates, those that stay only for its sake, and the pull on its level."""
    height = latest = 0
    for link in range(links):
        needs_not = (
            is_read(graph, 2 * move.pivot + 1 - move.negated[0])
            if link == 0
            else move.negated[link] > 0
        )
        height += 1 + needs_not
        latest = max(latest, height + level(graph, move.operands[link]))
    latest = max(latest, height + level(graph, move.operands[links]))
    kept = _reference_operands(graph, move, links, 1)
    _reference_operands(graph, move, links, -1)
    return height + kept + move.pull * latest


@kernel
def _reference_operands(graph: SimulatedGraph, move: _Move, links: int, change: int) -> int:
    gates = 0
    if links == 0:  # The pivot's own fanout reads the literal, or its NOT, or both.
        for negated in range(2):
            if is_read(graph, 2 * move.pivot + negated):
                gates += reference(graph, move.operands[0] ^ negated, change)
        return gates
    for link in range(links + 1):
        gates += reference(graph, move.operands[link], change)
    return gates
