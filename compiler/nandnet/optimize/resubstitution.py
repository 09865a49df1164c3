"""One move: compute a node in another way, from what its window already holds.

The node, or its NOT, is either a wire that exists or the NAND of two terms. For `nand(x, y)` to
be the target, x and y must both be 1 on the target's off-set, and never both 1 on its on-set. So
the terms that cover the off-set are collected first: literals, and new NANDs and ANDs of two
literals. Then the cheapest pair that is disjoint on the on-set wins.
"""

from typing import NamedTuple

import numpy as np

from nandnet.optimize.prices import Prices, price, wire_of
from nandnet.optimize.window import MAX_SLOTS, WORDS, Window
from nandnet.optimize.wiring import (
    FAR,
    NONE,
    Wiring,
    add_nand,
    connect,
    disconnect,
    reader_levels,
    unlink,
)
from nandnet.support.jit import Ints, kernel
from nandnet.support.lehmer import random_below

MAX_TERMS = 64
_LITERAL, _NAND, _AND = 0, 1, 2
"""The forms of a term. Each is also the number of gates that the form adds."""


class Search(NamedTuple):
    form: Ints  # by term
    left: Ints  # literals
    right: Ints
    cost: Ints
    on_part: Ints  # the term's table on the on-set
    on_set: Ints
    off_set: Ints
    operands: Ints  # the literals that new terms may be made of
    operand_cost: Ints
    operand_off: Ints  # the first word of each one's table on the off-set


def new_search() -> Search:
    return Search._make(
        [
            *np.zeros((4, MAX_TERMS), dtype=np.int64),
            np.zeros(MAX_TERMS * WORDS, dtype=np.int64),
            *np.zeros((2, WORDS), dtype=np.int64),
            *np.zeros((3, 2 * MAX_SLOTS), dtype=np.int64),
        ]
    )


@kernel
def resubstitute(
    wiring: Wiring,
    window: Window,
    prices: Prices,
    search: Search,
    centre: int,
    size: int,
    words: int,
    budget: int,
    pull: int,
) -> int:
    """Replace the centre by something that costs at most `budget`. Returns its wire, or NONE.

    Each level by which the replacement is earlier counts as a saving of `pull`.
    """
    plain = reader_levels(wiring, 2 * centre, 2 * centre + 1)
    negated = reader_levels(wiring, 2 * centre + 1, NONE)
    new = _equal_wire(wiring, window, prices, centre, size, words, budget, plain, negated)
    flip = random_below(wiring.generator, 2)
    for _ in range(2):
        if new != NONE:
            break
        flip ^= 1
        first, last = negated if flip else plain
        first_negated, last_negated = plain if flip else negated
        level = _choose_level(wiring, centre, min(first - 1, first_negated - 2))
        cost = 1 + pull * (level - wiring.level[2 * centre])
        if last_negated:
            cost += 1 + wiring.relay_cost * (last_negated - first_negated)
            last = max(last, first_negated - 1)
        cost += wiring.relay_cost * (last - level - 1)
        if cost <= budget:
            for k in range(words):
                target = window.tables[window.slot[centre] * WORDS + k] ^ -flip
                search.on_set[k] = target & window.care[k]
                search.off_set[k] = ~target & window.care[k]
            new = _new_nand(
                wiring, window, prices, search, centre, size, words, budget - cost, level
            )
            new = new if new == NONE else new ^ flip
    if new != NONE:
        _replace(wiring, centre, new)
    return new


@kernel
def _choose_level(wiring: Wiring, centre: int, latest: int) -> int:
    if random_below(wiring.generator, 2):
        return latest
    return min(latest, wiring.level[2 * centre] + 1 - random_below(wiring.generator, 4))


@kernel
def _equal_wire(
    wiring: Wiring,
    window: Window,
    prices: Prices,
    centre: int,
    size: int,
    words: int,
    budget: int,
    plain: tuple[int, int],
    negated: tuple[int, int],
) -> int:
    """A constant or a wire that equals the centre wherever that matters."""
    tables, care, row = window.tables, window.care, window.slot[centre] * WORDS
    for value in range(2):
        k = 0
        while k < words and not (tables[row + k] ^ -value) & care[k]:
            k += 1
        if k == words:
            return value
    best = NONE
    for literal in range(2 * size):
        k, other = 0, (literal >> 1) * WORDS
        while k < words and not (tables[row + k] ^ tables[other + k] ^ -(literal & 1)) & care[k]:
            k += 1
        if k == words and not window.downstream[literal >> 1]:
            cost = 0
            for flip in range(2):
                first, last = negated if flip else plain
                if last:
                    cost += price(wiring, window, prices, literal ^ flip, first, last)
            if cost <= budget:
                best, budget = wire_of(window, literal), cost
    return best


@kernel
def _new_nand(
    wiring: Wiring,
    window: Window,
    prices: Prices,
    search: Search,
    centre: int,
    size: int,
    words: int,
    budget: int,
    level: int,
) -> int:
    """Build the cheapest NAND of two terms at `level`, other than the centre as it is."""
    literals, operands = _literal_terms(wiring, window, prices, search, size, words, budget, level)
    count = _masked_not_terms(wiring, window, prices, search, literals, words, budget, level)
    count = _nand_terms(window, search, count, operands, words, budget)
    count = _and_terms(wiring, window, prices, search, literals, count, words, budget, level)
    old_a, old_b = wiring.source[4 * centre], wiring.source[4 * centre + 1]
    best_x = best_y = NONE
    ties = 0
    for x in range(count):
        for y in range(x):
            if search.on_part[x * WORDS] & search.on_part[y * WORDS]:
                continue
            cost, k = search.cost[x] + search.cost[y], 1
            if cost > budget:
                continue
            while k < words and not search.on_part[x * WORDS + k] & search.on_part[y * WORDS + k]:
                k += 1
            a, b = wire_of(window, search.left[x]), wire_of(window, search.left[y])
            if k < words or (x < literals and a + b == old_a + old_b and a * b == old_a * old_b):
                continue
            ties = ties + 1 if cost == budget else 1
            if random_below(wiring.generator, ties) == 0:
                best_x, best_y, budget = x, y, cost
    if best_x == NONE:
        return NONE
    a = _build_term(wiring, window, search, best_x, level)
    return add_nand(wiring, a, _build_term(wiring, window, search, best_y, level), level)


@kernel
def _literal_terms(
    wiring: Wiring,
    window: Window,
    prices: Prices,
    search: Search,
    size: int,
    words: int,
    budget: int,
    level: int,
) -> tuple[int, int]:
    """Sort the affordable literals into terms and operands, and count each."""
    terms = operands = 0
    slot = random_below(wiring.generator, size)
    for _ in range(size):
        slot = slot + 1 if slot + 1 < size else 0
        if window.downstream[slot] or wiring.level[2 * window.nodes[slot]] >= level:
            continue
        ones = zeros = 0
        for k in range(words):
            ones |= window.tables[slot * WORDS + k] & search.off_set[k]
            zeros |= ~window.tables[slot * WORDS + k] & search.off_set[k]
            if ones and zeros:
                break
        if not (ones and zeros):
            literal = 2 * slot + (not ones)
            cost = price(wiring, window, prices, literal, level, level)
            if cost <= budget and terms < MAX_TERMS // 2:
                terms = _add_term(window, search, terms, _LITERAL, literal, literal, cost, words)
        elif budget:
            for literal in range(2 * slot, 2 * slot + 2):
                cost = price(wiring, window, prices, literal, level - 1, level - 1)
                if cost < budget:
                    search.operands[operands], search.operand_cost[operands] = literal, cost
                    search.operand_off[operands] = _word(window, literal, 0) & search.off_set[0]
                    operands += 1
    return terms, operands


@kernel
def _masked_not_terms(
    wiring: Wiring,
    window: Window,
    prices: Prices,
    search: Search,
    literals: int,
    words: int,
    budget: int,
    level: int,
) -> int:
    """Beside x, `nand(x, b)` does for `~b`. It costs the same, and may be shared, as in an XOR.

    It is offered only now and then, because where it is not shared it hides other savings.
    """
    count = literals
    for i in range(0 if random_below(wiring.generator, 6) else literals):
        if search.left[i] & 1 and search.cost[i]:
            b = search.left[i] - 1
            cost_b = 1 + price(wiring, window, prices, b, level - 1, level - 1)
            for j in range(literals if cost_b <= budget else 0):
                x = search.left[j]
                if (
                    not search.on_part[i * WORDS] & search.on_part[j * WORDS]
                    and price(wiring, window, prices, x, level - 1, level - 1) < FAR
                    and count < literals + 8
                ):
                    count = _add_term(window, search, count, _NAND, x, b, cost_b, words)
    return count


@kernel
def _nand_terms(
    window: Window, search: Search, count: int, operands: int, words: int, budget: int
) -> int:
    """Add the NANDs of two operands that are never both 1 on the off-set."""
    for i in range(operands):
        a, off_a = search.operands[i], search.operand_off[i]
        for j in range(i):
            if off_a & search.operand_off[j]:
                continue
            b, cost = search.operands[j], 1 + search.operand_cost[i] + search.operand_cost[j]
            if cost > budget or a ^ b == 1:
                continue
            k = useful = 0
            while k < words and not _word(window, a, k) & _word(window, b, k) & search.off_set[k]:
                useful |= _word(window, a, k) & _word(window, b, k) & search.on_set[k]
                k += 1
            if k == words and useful:
                count = _add_term(window, search, count, _NAND, a, b, cost, words)
                if count == MAX_TERMS - 8:
                    return count
    return count


@kernel
def _and_terms(
    wiring: Wiring,
    window: Window,
    prices: Prices,
    search: Search,
    literals: int,
    count: int,
    words: int,
    budget: int,
    level: int,
) -> int:
    """Add the ANDs of two literal terms."""
    for i in range(literals if budget >= _AND else 0):
        a = search.left[i]
        cost_a = _AND + price(wiring, window, prices, a, level - 2, level - 2)
        for j in range(i if cost_a <= budget else 0):
            b = search.left[j]
            cost = cost_a + price(wiring, window, prices, b, level - 2, level - 2)
            if cost <= budget:
                count = _add_term(window, search, count, _AND, a, b, cost, words)
                if count == MAX_TERMS:
                    return count
    return count


@kernel
def _word(window: Window, literal: int, k: int) -> int:
    return window.tables[(literal >> 1) * WORDS + k] ^ -(literal & 1)


@kernel
def _add_term(
    window: Window, search: Search, count: int, form: int, a: int, b: int, cost: int, words: int
) -> int:
    search.form[count], search.cost[count] = form, cost
    search.left[count], search.right[count] = a, b
    for k in range(words):
        both = _word(window, a, k) & _word(window, b, k)
        search.on_part[count * WORDS + k] = (~both if form == _NAND else both) & search.on_set[k]
    return count + 1


@kernel
def _build_term(wiring: Wiring, window: Window, search: Search, term: int, level: int) -> int:
    a, b = wire_of(window, search.left[term]), wire_of(window, search.right[term])
    form = search.form[term]
    return a if form == _LITERAL else add_nand(wiring, a, b, level - form) + (form == _AND)


@kernel
def _replace(wiring: Wiring, centre: int, new: int) -> None:
    """Move the readers of the centre and of its NOT. The last to go takes the centre with it."""
    for flip in range(2):
        old = 2 * centre + flip
        pin = wiring.first_pin[old]
        while pin != NONE:
            following = wiring.next_pin[pin]
            if pin >> 2 != centre:
                unlink(wiring, pin)
                connect(wiring, pin, new ^ flip)
            pin = following
    # Hold the centre by its NOT's pin, whether or not there was a NOT, and let go.
    holder = 4 * centre + 2
    if wiring.source[holder] == NONE:
        connect(wiring, holder, 2 * centre)
    disconnect(wiring, holder)
