"""Sets of rows of a simulated graph's truth tables, and each set's divisors.

A divisor is a literal that is 1 throughout the set.
Most sets are sparse, so a set lists only its words that are not 0, each with its place in a table.
Sets are numbered. Set s starts at `s * graph.words`, and its divisors at `s * MOST_DIVISORS`.
"""

from dataclasses import dataclass

from nandnet.optimize.resynthesis.simulated_graph import SimulatedGraph, word
from nandnet.support.jit import Ints, kernel, zeros
from nandnet.support.lehmer import random_below

MOST_DIVISORS = 32
_FILTER_WORDS = 8
"""So many words are tried on all literals together, which takes no branches and leaves few."""


@dataclass(slots=True, kw_only=True)
class RowSets:
    sizes: Ints  # in words
    places: Ints
    words: Ints
    divisor_counts: Ints
    divisors: Ints
    candidates: Ints  # scratch for `find_divisors`


def new_row_sets(count: int, graph: SimulatedGraph) -> RowSets:
    return RowSets(
        sizes=zeros(count),
        places=zeros(count * graph.words),
        words=zeros(count * graph.words),
        divisor_counts=zeros(count),
        divisors=zeros(count * MOST_DIVISORS),
        candidates=zeros(len(graph.order)),
    )


@kernel
def divisor(sets: RowSets, rows: int, index: int) -> int:
    return sets.divisors[rows * MOST_DIVISORS + index]


@kernel
def assign(graph: SimulatedGraph, sets: RowSets, rows: int, table: Ints) -> None:
    at = first = rows * graph.words
    for k in range(graph.words):
        sets.places[at], sets.words[at] = k, table[k]
        at += table[k] != 0
    sets.sizes[rows] = at - first


@kernel
def intersect(graph: SimulatedGraph, sets: RowSets, rows: int, literal: int, result: int) -> None:
    """Make `result` those of the rows in which the literal is 1."""
    at = first = result * graph.words
    for item in _items(graph, sets, rows):
        k = sets.places[at] = sets.places[item]
        sets.words[at] = sets.words[item] & word(graph, literal, k)
        at += sets.words[at] != 0
    sets.sizes[result] = at - first


@kernel
def meet(graph: SimulatedGraph, sets: RowSets, rows: int, a: int, b: int) -> bool:
    """Whether two literals are both 1 in any of the rows."""
    for item in _items(graph, sets, rows):
        k = sets.places[item]
        if sets.words[item] & word(graph, a, k) & word(graph, b, k):
            return True
    return False


@kernel
def find_divisors(graph: SimulatedGraph, sets: RowSets, rows: int, generator: Ints) -> None:
    """List, in random order, literals outside the cone that are 1 in all of a set's rows."""
    count, found = _filter_literals(graph, sets, rows), 0
    while count and found < MOST_DIVISORS:
        at = random_below(generator, count)
        literal, count = sets.candidates[at], count - 1
        sets.candidates[at] = sets.candidates[count]
        if not meet(graph, sets, rows, literal ^ 1, literal ^ 1):
            sets.divisors[rows * MOST_DIVISORS + found] = literal
            found += 1
    sets.divisor_counts[rows] = found


@kernel
def _filter_literals(graph: SimulatedGraph, sets: RowSets, rows: int) -> int:
    """The candidates are the literals that cover the first words of a set that is not empty."""
    first, count = rows * graph.words, 0
    k, wanted = sets.places[first], sets.words[first]
    for at in range(graph.size):
        literal = 2 * graph.order[at]
        ones = word(graph, literal, k) & wanted
        sets.candidates[count] = literal + (ones == 0)
        count += (ones == 0) | (ones == wanted)
    for item in range(first + 1, first + min(sets.sizes[rows], _FILTER_WORDS)):
        k, wanted, before, count = sets.places[item], sets.words[item], count, 0
        for at in range(before):
            literal = sets.candidates[count] = sets.candidates[at]
            count += not wanted & ~word(graph, literal, k)
    return count


@kernel
def _items(graph: SimulatedGraph, sets: RowSets, rows: int) -> range:
    return range(rows * graph.words, rows * graph.words + sets.sizes[rows])
