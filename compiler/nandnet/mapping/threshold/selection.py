"""Choosing one recipe for each item that is needed, so that the neurons are few.

A *cell* is an item in a layer, numbered layer by layer. Every cell counts its readers, and is paid
for while it has any. The first choice is by area flow, where a cell's cost is split among the
readers that it had in earlier rounds. Simulated annealing then changes one recipe at a time.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nandnet.mapping.threshold.match_table import Menu
from nandnet.support.arrays import Indices
from nandnet.support.jit import Backend, Floats, Ints, kernel
from nandnet.support.lehmer import acceptance_threshold, new_generator, random_fraction

_FAR = 1 << 30
_WORTH_COMPILING = 5_000
"""Pins. Below this, Python has finished before numba is imported."""
_FLOW_ROUNDS = 4
_TEMPERATURES = (0.5, 0.42, 0.35, 0.29, 0.24, 0.19, 0.14, 0.0)
_TRIES_IN_A_SWEEP = 4
_DEAREST_QUOTE = 8
"""Neurons. A recipe that looks dearer is not tried, which spares walking down long chains."""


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
    sharers: Floats  # how many readers area flow expects the cell to have
    stack: Ints
    generator: Ints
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


def select(menu: Menu, depth: int, sweeps: int) -> Selection:
    """Choose for a network of so many layers, or with depth 0, from an untimed menu."""
    backend = _backend(menu)
    state = backend.data(_new_state(menu, depth))
    roots = backend.data(np.unique(menu.roots) + depth * state.width)
    for done in range(_FLOW_ROUNDS):
        backend.run(_cover_by_flow, state, roots, 1 / (done + 2))
    best = _selection(menu, depth, state)
    for temperature in _TEMPERATURES[-sweeps:]:
        backend.run(_anneal, state, max(1, sweeps // len(_TEMPERATURES)), temperature)
        best = min(_selection(menu, depth, state), best, key=lambda each: each.cost)
    return best


def least_depth(menu: Menu) -> int:
    return int(_distances(menu)[0][menu.roots].max(initial=1))


def earliest_only(menu: Menu) -> Menu:
    """The recipes that make their items as early as any can."""
    early, _ = _distances(menu)
    return menu.only(menu.largest(early[menu.reads]) + menu.delays <= early[menu.items])


def _backend(menu: Menu) -> Backend:
    return Backend(use_numba=len(menu.reads) > _WORTH_COMPILING)


def _distances(menu: Menu) -> tuple[Indices, Indices]:
    """For each item, the fewest layers from the sources to it, and from it to a root."""
    early, late = np.full((2, menu.item_count), _FAR, dtype=np.int32)
    early[: menu.source_count] = late[menu.roots] = 0
    arrays = menu.items, menu.delays, _offsets(menu.sizes), menu.reads, early, late
    backend = _backend(menu)
    fields = [backend.data(np.ascontiguousarray(array)) for array in arrays]
    backend.run(_relax, *fields)
    return np.asarray(fields[-2]), np.asarray(fields[-1])


def _relax(
    items: Ints, delays: Ints, first_pin: Ints, reads: Ints, early: Ints, late: Ints
) -> None:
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


def _selection(menu: Menu, depth: int, state: _State) -> Selection:
    cells = np.flatnonzero(state.readers[state.given :]) + state.given
    return Selection(menu, depth, cells, np.asarray(state.choice)[cells])


def _new_state(menu: Menu, depth: int) -> _State:
    width = menu.item_count
    cells = width * (depth + 1)
    early, late = _distances(menu)
    timed = int(depth > 0)
    readers = np.zeros(cells, dtype=np.int32)
    readers[: menu.source_count] = _FAR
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
    arrays: list[NDArray[Any]] = [
        *(each.astype(np.int32) for each in integers),
        np.zeros(cells),
        np.full(cells, 1.5),
        np.zeros(cells + 1, dtype=np.int32),
        new_generator(),
    ]
    return _State._make([*arrays, width, width if timed else menu.source_count])


def _cover_by_flow(state: _State, roots: Ints, trust: float) -> None:
    for cell in range(state.given, len(state.readers)):
        state.readers[cell] = 0
    _estimate_all(state, True)
    for root in roots:
        state.readers[root] += 1
        if state.readers[root] == 1:
            _take(state, root, state.choice[root], False)
    for cell in range(state.given, len(state.readers)):
        state.sharers[cell] += trust * (max(1, state.readers[cell]) - state.sharers[cell])


def _anneal(state: _State, sweeps: int, temperature: float) -> None:
    _estimate_all(state, False)
    for _ in range(sweeps):
        for cell in range(state.given, len(state.readers)):
            if state.readers[cell]:
                for _ in range(_TRIES_IN_A_SWEEP):
                    _try_another(state, cell, temperature)


@kernel
def _try_another(state: _State, cell: int, temperature: float) -> None:
    layer, item = divmod(cell, state.width)
    first, old = state.first_recipe[item], state.choice[cell]
    new = first + int(random_fraction(state.generator) * (state.first_recipe[item + 1] - first))
    if new == old or state.ready[new] > layer:
        return
    if _quote(state, cell - item, new) > _DEAREST_QUOTE:
        return
    change = _take(state, cell, new, True) - _drop(state, cell, old)
    if change > acceptance_threshold(state.generator, temperature):
        _take(state, cell, old, False)
        _drop(state, cell, new)
    else:
        state.choice[cell] = new


@kernel
def _estimate_all(state: _State, shared: bool) -> None:
    for layer in range(len(state.readers) // state.width):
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
    return min(lowest, 1e30)  # Unshared cones grow exponentially with depth.


@kernel
def _quote(state: _State, layer_start: int, recipe: int) -> float:
    cost = float(state.price[recipe])
    for pin in range(state.first_pin[recipe], state.first_pin[recipe + 1]):
        operand = layer_start + state.reads[pin]
        if not state.readers[operand]:
            cost += state.estimate[operand]
    return cost


@kernel
def _take(state: _State, cell: int, recipe: int, afresh: bool) -> int:
    """Count a recipe's reads, and those of the cells that it brings into use. Returns the cost."""
    cost, height = 0, 0
    while True:
        cost += state.price[recipe]
        for pin in range(state.first_pin[recipe], state.first_pin[recipe + 1]):
            operand = cell - cell % state.width + state.reads[pin]
            if not state.readers[operand]:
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
def _drop(state: _State, cell: int, recipe: int) -> int:
    """Undo `_take`. Returns the saving."""
    saving, height = 0, 0
    while True:
        saving += state.price[recipe]
        for pin in range(state.first_pin[recipe], state.first_pin[recipe + 1]):
            operand = cell - cell % state.width + state.reads[pin]
            state.readers[operand] -= 1
            if not state.readers[operand]:
                state.stack[height] = operand
                height += 1
        if not height:
            return saving
        height -= 1
        cell = state.stack[height]
        recipe = state.choice[cell]
