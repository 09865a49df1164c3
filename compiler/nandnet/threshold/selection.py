"""Choosing one recipe for each item that is needed, so that the neurons are few.

A *cell* is an item in a layer, numbered layer by layer. Every cell counts its readers, and is paid
for while it has any. The first choice is by area flow, where a cell's cost is split among the
readers that it had in earlier rounds. Simulated annealing then changes one recipe at a time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nandnet.arrays import Indices
from nandnet.jit import compiled, kernel
from nandnet.threshold.menu import Menu

if TYPE_CHECKING:
    Ints, Floats = list[int], list[float]
else:
    Ints = Floats = Any

NEVER = 1 << 30
_MODULUS = 2**31 - 1
import os
P = lambda k, d: float(os.environ.get(k, d))
HOT, COLD, SOFT, FLOWS, EXP0, STAGES = P("HOT", .3), P("COLD", .08), P("SOFT", .3), int(P("FLOWS", 6)), P("EXP0", 2), int(P("STAGES", 20))


class _State(NamedTuple):
    first_recipe: Ints  # by item, and one more
    earliest: Ints  # by item: the first layer that can hold it
    latest: Ints  # by item: the last layer in which it can be of use
    first_pin: Ints  # by recipe, and one more
    price: Ints
    ready: Ints  # by recipe: the first layer that it works in
    reads: Ints  # by pin: the cell that it reads, from the start of the reader's layer
    readers: Ints  # by cell
    choice: Ints
    estimate: Floats  # what the cell would cost if it were needed
    sharers: Floats
    stack: Ints
    seed: Ints
    width: int  # cells in a layer
    given: int  # the cells before this one have no recipes


@dataclass(frozen=True, eq=False)
class Selection:
    menu: Menu
    depth: int
    """The last layer, or 0 if the menu is untimed."""
    cells: Indices
    """The cells that are in use, in order."""
    choices: Indices

    @property
    def cost(self) -> int:
        return int(self.menu.prices[self.choices].sum())


def _runner(function: Callable[..., Any], jit: bool) -> Callable[..., Any]:
    return compiled(function) if jit else function


def earliest_layers(menu: Menu, jit: bool) -> tuple[Indices, Indices]:
    """The first layer of each item, and the last but so many in which it is of use."""
    early, late = np.full((2, menu.item_count), NEVER, dtype=np.int32)
    early[: menu.source_count] = late[menu.roots] = 0
    _runner(_relax, jit)(menu.items, menu.delays, _offsets(menu.sizes), menu.reads, early, late)
    return early, late


def _relax(items: Ints, delays: Ints, first_pin: Ints, reads: Ints, early: Ints, late: Ints) -> None:
    changed = True
    while changed:
        changed = False
        for recipe in range(len(items)):
            layer = 0
            for pin in range(first_pin[recipe], first_pin[recipe + 1]):
                layer = max(layer, early[reads[pin]])
            if layer + delays[recipe] < early[items[recipe]]:
                early[items[recipe]], changed = layer + delays[recipe], True
        for recipe in range(len(items) - 1, -1, -1):
            for pin in range(first_pin[recipe], first_pin[recipe + 1]):
                if late[items[recipe]] + delays[recipe] < late[reads[pin]]:
                    late[reads[pin]], changed = late[items[recipe]] + delays[recipe], True


def _offsets(sizes: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)


def select(menu: Menu, depth: int, sweeps: int, jit: bool) -> Selection:
    """Choose for a network of so many layers, or with depth 0, from an untimed menu."""
    state = _new_state(menu, depth, jit)
    roots = np.unique(menu.roots) + depth * state.width
    roots = roots if jit else roots.tolist()
    for round_ in range(FLOWS):
        _runner(_cover_by_flow, jit)(state, roots, 1 / (round_ + 2))
    best = _selection(menu, depth, state)
    stages = min(sweeps, STAGES)
    for stage in range(stages):
        left = 1 - stage / max(1, stages - 1)
        temperature = (COLD + (HOT - COLD) * left) * (left > 0)
        _runner(_anneal, jit)(state, sweeps // stages, temperature, SOFT * left)
        best = min(_selection(menu, depth, state), best, key=lambda each: each.cost)
    return best


def _selection(menu: Menu, depth: int, state: _State) -> Selection:
    cells = np.flatnonzero(state.readers[state.given :]) + state.given
    return Selection(menu, depth, cells, np.asarray(state.choice)[cells])


def _new_state(menu: Menu, depth: int, jit: bool) -> _State:
    width = menu.item_count
    cells = width * (depth + 1)
    early, late = earliest_layers(menu, jit)
    timed = int(depth > 0)
    readers = np.zeros(cells, dtype=np.int32)
    readers[: menu.source_count] = NEVER
    integers = [
        _offsets(np.bincount(menu.items, minlength=width)),
        early * timed,
        (depth - late) * timed,
        _offsets(menu.sizes),
        menu.prices,
        (menu.largest(early[menu.reads]) + menu.delays) * timed,
        menu.reads - np.repeat(menu.delays, menu.sizes) * width * timed,
        readers,
        np.zeros(cells),
    ]
    arrays = [
        *(each.astype(np.int32) for each in integers),
        np.zeros(cells),
        np.full(cells, EXP0),
        np.zeros(cells + 1, dtype=np.int32),
        np.ones(1, dtype=np.int64),
    ]
    fields: list[Any] = arrays if jit else [each.tolist() for each in arrays]
    return _State._make([*fields, width, width if timed else menu.source_count])


def _cover_by_flow(state: _State, roots: Ints, trust: float) -> None:
    for cell in range(state.given, len(state.readers)):
        state.readers[cell] = 0
    _estimate_all(state, True)
    for root in roots:
        state.readers[root] += 1
        if state.readers[root] == 1:
            _take(state, root, state.choice[root], False, 0.0)
    for cell in range(state.given, len(state.readers)):
        state.sharers[cell] += trust * (max(1, state.readers[cell]) - state.sharers[cell])


def _anneal(state: _State, sweeps: int, temperature: float, softness: float) -> None:
    _estimate_all(state, False)
    for _ in range(sweeps):
        for cell in range(state.given, len(state.readers)):
            if state.readers[cell]:
                for _ in range(4):
                    _try_another(state, cell, temperature, softness)


@kernel
def _try_another(state: _State, cell: int, temperature: float, softness: float) -> None:
    layer, item = divmod(cell, state.width)
    first, old = state.first_recipe[item], state.choice[cell]
    new = first + int(_random(state) * (state.first_recipe[item + 1] - first))
    if new == old or state.ready[new] > layer:
        return
    if _quote(state, cell - item, new) > 5 + 10 * _random(state) ** 8:
        return
    change = _take(state, cell, new, True, softness) - _drop(state, cell, old, softness)
    if change > 1e-9 - temperature * math.log(_random(state)):
        _take(state, cell, old, False, softness)
        _drop(state, cell, new, softness)
    else:
        state.choice[cell] = new


@kernel
def _estimate_all(state: _State, shared: bool) -> None:
    for layer in range(len(state.readers) // state.width):
        # Twice, since a sum may read a neuron that comes later in its own layer.
        for item in range(state.width):
            cell = layer * state.width + item
            if cell >= state.given and state.earliest[item] <= layer <= state.latest[item]:
                cost = _choose(state, cell)
                state.estimate[cell] = cost / state.sharers[cell] if shared else cost


@kernel
def _choose(state: _State, cell: int) -> float:
    """The cost of the cell's cheapest recipe, which becomes its choice unless it is in use."""
    layer, item = divmod(cell, state.width)
    best, lowest = 0, math.inf
    for recipe in range(state.first_recipe[item], state.first_recipe[item + 1]):
        if state.ready[recipe] <= layer:
            cost = _quote(state, cell - item, recipe)
            if cost <= lowest:
                best, lowest = recipe, cost
    if not state.readers[cell]:
        state.choice[cell] = best
    return min(lowest, 1e30)


@kernel
def _quote(state: _State, layer_start: int, recipe: int) -> float:
    cost = float(state.price[recipe])
    for pin in range(state.first_pin[recipe], state.first_pin[recipe + 1]):
        operand = layer_start + state.reads[pin]
        if not state.readers[operand]:
            cost += state.estimate[operand]
    return cost


@kernel
def _take(state: _State, cell: int, recipe: int, afresh: bool, softness: float) -> float:
    """Count a recipe's reads, and those of the cells that it brings into use. Returns the cost."""
    cost, height = 0.0, 0
    while True:
        cost += state.price[recipe]
        for pin in range(state.first_pin[recipe], state.first_pin[recipe + 1]):
            operand = cell - cell % state.width + state.reads[pin]
            if state.readers[operand]:
                cost += softness / state.readers[operand]
            else:
                if afresh:
                    _choose(state, operand)
                state.stack[height] = operand
                height += 1
            state.readers[operand] += 1
        if not height:
            return cost
        height -= 1
        cell = state.stack[height]
        recipe = state.choice[cell]


@kernel
def _drop(state: _State, cell: int, recipe: int, softness: float) -> float:
    """Undo `_take`. Returns the saving."""
    saving, height = 0.0, 0
    while True:
        saving += state.price[recipe]
        for pin in range(state.first_pin[recipe], state.first_pin[recipe + 1]):
            operand = cell - cell % state.width + state.reads[pin]
            state.readers[operand] -= 1
            if state.readers[operand]:
                saving += softness / state.readers[operand]
            else:
                state.stack[height] = operand
                height += 1
        if not height:
            return saving
        height -= 1
        cell = state.stack[height]
        recipe = state.choice[cell]


@kernel
def _random(state: _State) -> float:
    """Between 0 and 1, by Lehmer's generator, which gives the same in plain Python."""
    state.seed[0] = state.seed[0] * 48271 % _MODULUS
    return state.seed[0] / _MODULUS
