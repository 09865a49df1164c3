"""One move: compute the pivot in another way, from the divisors in its window.

The target, which is the pivot or its NOT, is either a divisor or the NAND of two terms. For
`nand(x, y)` to be the target, x and y must both be 1 on its off-set, and never both 1 on its
on-set. So the terms that cover the off-set are collected first: unate divisors, and new NANDs and
ANDs of two divisors. Then the cheapest pair that is disjoint on the on-set wins.

Most pairs fail, and one word tells: each set has a sample of 64 of its rows, however few of the
window's rows it holds. Only a pair that passes on the samples is tried on every row.
"""

from dataclasses import dataclass

from nandnet.optimize.levelled_netlist import INFINITY, NONE
from nandnet.optimize.mffc import Mffc, cost_of, literal_of
from nandnet.optimize.nand_graph import (
    NEURON,
    NandGraph,
    add_nand,
    fanin0,
    fanin1,
    fanout_levels,
)
from nandnet.optimize.window import MOST_SLOTS, WORDS, Window
from nandnet.support.jit import Ints, kernel, zeros
from nandnet.support.lehmer import random_below

_MOST_TERMS = 64
_NOISE = NEURON // 2
"""Pairs that differ by less are drawn. Else the costs of reading would always pick the same."""
_DIVISOR, _NAND, _AND = 0, 1, 2
"""The forms of a term. Each is also the number of gates that the form adds."""


@dataclass(slots=True, kw_only=True)
class Terms:
    form: Ints  # by term
    left: Ints  # divisors
    right: Ints
    cost: Ints
    on_part: Ints  # the term's table on the on-set
    on_word: Ints  # and its values on that set's sample
    binate: Ints  # the divisors that are no terms themselves
    binate_cost: Ints
    binate_on: Ints  # their values on the two samples
    binate_off: Ints
    on_set: Ints
    off_set: Ints
    on_sample: Ints  # rows of the set, no two at the same place in their words
    off_sample: Ints
    on_places: int = 0  # those places
    off_places: int = 0
    count: int = 0
    unate_count: int = 0  # the first terms, which are divisors
    binate_count: int = 0
    level: int = 0  # of the NAND that will read two terms
    budget: int = 0  # for those two


def new_terms() -> Terms:
    return Terms(
        form=zeros(_MOST_TERMS),
        left=zeros(_MOST_TERMS),
        right=zeros(_MOST_TERMS),
        cost=zeros(_MOST_TERMS),
        on_part=zeros(_MOST_TERMS * WORDS),
        on_word=zeros(_MOST_TERMS),
        binate=zeros(2 * MOST_SLOTS),
        binate_cost=zeros(2 * MOST_SLOTS),
        binate_on=zeros(2 * MOST_SLOTS),
        binate_off=zeros(2 * MOST_SLOTS),
        on_set=zeros(WORDS),
        off_set=zeros(WORDS),
        on_sample=zeros(WORDS),
        off_sample=zeros(WORDS),
    )


@kernel
def resubstitute(
    graph: NandGraph, window: Window, mffc: Mffc, terms: Terms, budget: int, level_cost: int
) -> int:
    """A literal that can replace the pivot and costs at most `budget`, with its gates, or NONE.

    Each level by which the replacement is later than the pivot adds `level_cost`.
    """
    pivot = 2 * window.pivot
    spans = fanout_levels(graph, pivot, pivot + 1), fanout_levels(graph, pivot + 1, NONE)
    new = _equal_divisor(graph, window, mffc, budget, spans)
    negated = random_below(graph.generator, 2)
    for _ in range(2):
        if new != NONE:
            break
        negated ^= 1
        (first, last), (first_of_not, last_of_not) = spans[negated], spans[negated ^ 1]
        level = min(first - 1, first_of_not - 2)
        if (level_cost or graph.relay_cost) and random_below(graph.generator, 2):
            level = min(level, graph.level[pivot] + 1 - random_below(graph.generator, 4))
        cost = NEURON + level_cost * (level - graph.level[pivot])
        if last_of_not:
            cost += graph.not_cost + graph.relay_cost * (last_of_not - first_of_not)
            last = max(last, first_of_not - 1)
        cost += graph.relay_cost * (last - level - 1)
        if cost <= budget:
            terms.level, terms.budget = level, budget - cost
            _collect_terms(graph, window, mffc, terms, negated)
            new = _cheapest_nand(graph, window, terms)
            new = new if new == NONE else new ^ negated
    return new


@kernel
def _equal_divisor(
    graph: NandGraph, window: Window, mffc: Mffc, budget: int, spans: tuple[tuple[int, int], ...]
) -> int:
    """A constant or a literal that equals the pivot on its care set.

    `spans` holds the first and last levels at which the pivot is read, and then its NOT.
    """
    tables, care, words = window.tables, window.care, window.words
    row = window.slot[window.pivot] * WORDS
    for value in range(2):
        k = 0
        while k < words and not (tables[row + k] ^ -value) & care[k]:
            k += 1
        if k == words:
            return value
    best = NONE
    for divisor in range(2 * window.size):
        k, other = 0, (divisor >> 1) * WORDS
        while k < words and not (tables[row + k] ^ tables[other + k] ^ -(divisor & 1)) & care[k]:
            k += 1
        if k == words and not window.in_fanout[divisor >> 1]:
            cost = 0
            for negated in range(2):
                first, last = spans[negated]
                if last:
                    cost += cost_of(graph, window, mffc, divisor ^ negated, first, last)
            if cost <= budget:
                best, budget = literal_of(window, divisor), cost
    return best


@kernel
def _collect_terms(
    graph: NandGraph, window: Window, mffc: Mffc, terms: Terms, negated: int
) -> None:
    _find_sets(window, terms, 2 * window.slot[window.pivot] + negated)
    terms.count = terms.binate_count = 0
    _sort_divisors(graph, window, mffc, terms)
    terms.unate_count = terms.count
    if not random_below(graph.generator, 6):
        _add_masked_nots(graph, window, mffc, terms)
    _add_nands(window, terms)
    if terms.budget >= NEURON + graph.not_cost:
        _add_ands(graph, window, mffc, terms)


@kernel
def _find_sets(window: Window, terms: Terms, target: int) -> None:
    on_places = off_places = 0
    for k in range(window.words):
        on = _word(window, target, k) & window.care[k]
        off = on ^ window.care[k]
        terms.on_set[k], terms.on_sample[k] = on, on & ~on_places
        terms.off_set[k], terms.off_sample[k] = off, off & ~off_places
        on_places, off_places = on_places | on, off_places | off
    terms.on_places, terms.off_places = on_places, off_places


@kernel
def _sort_divisors(graph: NandGraph, window: Window, mffc: Mffc, terms: Terms) -> None:
    """Of the affordable divisors, the unate ones are terms, and the binate ones may make terms."""
    size, level, budget = window.size, terms.level, terms.budget
    slot = random_below(graph.generator, size)
    for _ in range(size):
        slot = slot + 1 if slot + 1 < size else 0
        if window.in_fanout[slot] or graph.level[2 * window.nodes[slot]] >= level:
            continue
        row, on, off = slot * WORDS, 0, 0
        for k in range(window.words):
            on |= window.tables[row + k] & terms.on_sample[k]
            off |= window.tables[row + k] & terms.off_sample[k]
        has_one, has_zero = off, off ^ terms.off_places
        for k in range(0 if has_one and has_zero else window.words):
            has_one |= window.tables[row + k] & terms.off_set[k]
            has_zero |= ~window.tables[row + k] & terms.off_set[k]
        if not (has_one and has_zero):
            divisor = 2 * slot + (not has_one)
            cost = cost_of(graph, window, mffc, divisor, level, level)
            if cost <= budget and terms.count < _MOST_TERMS // 2:
                _add_term(window, terms, _DIVISOR, divisor, divisor, cost)
        elif budget >= NEURON:
            for divisor in range(2 * slot, 2 * slot + 2):
                cost = cost_of(graph, window, mffc, divisor, level - 1, level - 1)
                if on and NEURON + cost <= budget:
                    at = terms.binate_count
                    terms.binate[at], terms.binate_cost[at] = divisor, cost
                    terms.binate_on[at], terms.binate_off[at] = on, off
                    terms.binate_count += 1
                on, off = on ^ terms.on_places, off ^ terms.off_places


@kernel
def _add_masked_nots(graph: NandGraph, window: Window, mffc: Mffc, terms: Terms) -> None:
    """Beside x, `nand(x, b)` does for `~b`. It costs the same, and may be shared, as in an XOR.

    It is offered only now and then, because where it is not shared it hides other savings.
    """
    level = terms.level - _NAND
    for i in range(terms.unate_count):
        if terms.left[i] & 1 and terms.cost[i] >= graph.not_cost:
            b = terms.left[i] - 1
            cost = NEURON + cost_of(graph, window, mffc, b, level, level)
            for j in range(terms.unate_count if cost <= terms.budget else 0):
                x = terms.left[j]
                if (
                    not terms.on_word[i] & terms.on_word[j]
                    and cost_of(graph, window, mffc, x, level, level) < INFINITY
                    and terms.count < terms.unate_count + 8
                ):
                    _add_term(window, terms, _NAND, x, b, cost)


@kernel
def _add_nands(window: Window, terms: Terms) -> None:
    """The NANDs of two binate divisors that meet in the on-set's sample, and not in the off-set."""
    for i in range(terms.binate_count):
        a, on, off = terms.binate[i], terms.binate_on[i], terms.binate_off[i]
        has_partner = False
        for j in range(i):  # With no branch, this loop runs on vectors.
            has_partner |= (on & terms.binate_on[j] != 0) & (off & terms.binate_off[j] == 0)
        for j in range(i if has_partner else 0):
            if off & terms.binate_off[j] or not on & terms.binate_on[j]:
                continue
            b, cost = terms.binate[j], NEURON + terms.binate_cost[i] + terms.binate_cost[j]
            if cost > terms.budget:
                continue
            both = 0
            for k in range(window.words):
                both |= _word(window, a, k) & _word(window, b, k) & terms.off_set[k]
            if not both:
                _add_term(window, terms, _NAND, a, b, cost)
                if terms.count == _MOST_TERMS - 8:
                    return


@kernel
def _add_ands(graph: NandGraph, window: Window, mffc: Mffc, terms: Terms) -> None:
    """The ANDs of two unate divisors."""
    level = terms.level - _AND
    for i in range(terms.unate_count):
        a = terms.left[i]
        cost_a = NEURON + graph.not_cost + cost_of(graph, window, mffc, a, level, level)
        for j in range(i if cost_a <= terms.budget else 0):
            b = terms.left[j]
            cost = cost_a + cost_of(graph, window, mffc, b, level, level)
            if cost <= terms.budget:
                _add_term(window, terms, _AND, a, b, cost)
                if terms.count == _MOST_TERMS:
                    return


@kernel
def _add_term(window: Window, terms: Terms, form: int, a: int, b: int, cost: int) -> None:
    at = terms.count
    terms.form[at], terms.left[at], terms.right[at], terms.cost[at] = form, a, b, cost
    on_word = 0
    for k in range(window.words):
        value = _word(window, a, k) & _word(window, b, k) ^ -int(form == _NAND)
        terms.on_part[at * WORDS + k] = value & terms.on_set[k]
        on_word |= value & terms.on_sample[k]
    terms.on_word[at], terms.count = on_word, at + 1


@kernel
def _cheapest_nand(graph: NandGraph, window: Window, terms: Terms) -> int:
    """Build the cheapest NAND of two terms, other than the pivot as it is."""
    old_a, old_b = fanin0(graph, window.pivot), fanin1(graph, window.pivot)
    on_part, words = terms.on_part, window.words
    best_x = best_y = NONE
    least = INFINITY
    for x in range(terms.count):
        for y in range(x):
            if terms.on_word[x] & terms.on_word[y]:
                continue
            cost, k = terms.cost[x] + terms.cost[y], 0
            if cost > terms.budget or cost >= least:
                continue
            while k < words and not on_part[x * WORDS + k] & on_part[y * WORDS + k]:
                k += 1
            a, b = literal_of(window, terms.left[x]), literal_of(window, terms.left[y])
            same_fanins = (a == old_a and b == old_b) or (a == old_b and b == old_a)
            if k < words or (x < terms.unate_count and same_fanins):
                continue
            cost += random_below(graph.generator, _NOISE)
            if cost < least:
                best_x, best_y, least = x, y, cost
    if best_x == NONE:
        return NONE
    a = _build_term(graph, window, terms, best_x)
    return add_nand(graph, a, _build_term(graph, window, terms, best_y), terms.level)


@kernel
def _build_term(graph: NandGraph, window: Window, terms: Terms, term: int) -> int:
    a, b = literal_of(window, terms.left[term]), literal_of(window, terms.right[term])
    form = terms.form[term]
    return a if form == _DIVISOR else add_nand(graph, a, b, terms.level - form) + (form == _AND)


@kernel
def _word(window: Window, divisor: int, k: int) -> int:
    return window.tables[(divisor >> 1) * WORDS + k] ^ -(divisor & 1)
