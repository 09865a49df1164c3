"""Decision diagrams from truth tables, with a good order of variables found by sifting.

A level is the set of functions that are left once the variables above it are decided. It depends
on which variables those are and how each is expanded, but not on their order, so sifting meets the
same levels again and again. A function and its NOT are one node. A table below a decision keeps its
size, and is 0 wherever the decided variable is 1.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cache, lru_cache

from nandnet.ir import FALSE, Builder, Bus, Wire
from nandnet.logic.functions.specification import TooLarge
from nandnet.logic.truth_tables import Table, everywhere, variables


class Expansion(IntEnum):
    SHANNON = 0
    """f = x' f0 + x f1"""
    POSITIVE_DAVIO = 1
    """f = f0 ^ x (f0 ^ f1)"""
    NEGATIVE_DAVIO = 2
    """f = f1 ^ x' (f0 ^ f1)"""


Decision = tuple[int, Expansion]
Order = tuple[Decision, ...]
"""From the root down."""
_Decided = frozenset[Decision]

_STEPS_PER_TABLE = 48
_SHANNON_GATES, _DAVIO_GATES = (3, 2, 0), (5, 3, 0)
"""For a node with no constant child, with one, and with two."""


def sifted(
    tables: Sequence[Table], order: Order, expansions: Sequence[Expansion], steps: int
) -> Order:
    """Move each variable to its best place and expansion, until that gains nothing.

    A step is a word of a table that is expanded. Raises `TooLarge` if `order` alone takes them all.
    """
    levels, before = _Levels(tables, len(order), steps), None
    least = levels.gates(order)
    with suppress(TooLarge):
        while order != before:
            before = order
            for variable, _ in before:
                for other in _variations(order, variable, expansions):
                    if (gates := levels.gates(other)) < least:
                        order, least = other, gates
                    levels.forget_all_but(order, other)
    return order


def diagram(builder: Builder, inputs: Bus, tables: Sequence[Table], order: Order) -> list[Wire]:
    """Each table's wire, with a multiplexer or an XOR for each node."""
    count = len(order)

    @cache
    def node(table: Table, depth: int) -> Wire:
        if table & 1:
            return builder.not_(node(table ^ _rows(count, _prefixes(order)[depth]), depth))
        if not table:
            return FALSE
        variable, expansion = order[depth]
        first, second = (node(each, depth + 1) for each in _children(table, count, order[depth]))
        if expansion is Expansion.SHANNON:
            return builder.mux(inputs[variable], second, first)
        select = builder.literal(inputs, 2 * variable + (expansion is Expansion.NEGATIVE_DAVIO))
        return builder.xor(first, builder.and_(select, second))

    return [node(table, 0) for table in tables]


class _Levels:
    def __init__(self, tables: Sequence[Table], count: int, steps: int) -> None:
        self._count, self._steps_left = count, steps
        self._tables = {_Decided(): {_regular(table, everywhere(count)) for table in tables}}
        self._gates: dict[tuple[_Decided, Decision], int] = {}

    def gates(self, order: Order) -> int:
        """About how many the diagram takes. Raises `TooLarge` once the steps are spent."""
        levels = list(zip(_prefixes(order), order, strict=False))
        for depth, level in enumerate(levels):
            if level not in self._gates:
                self._expand(order, depth)
        return sum(self._gates[level] for level in levels)

    def forget_all_but(self, first: Order, second: Order) -> None:
        """Tables take much memory, and their cost in gates is all that is needed later."""
        wanted = {*_prefixes(first), *_prefixes(second)}
        self._tables = {above: each for above, each in self._tables.items() if above in wanted}

    def _expand(self, order: Order, depth: int) -> None:
        """Find the gates of one level, and the tables of the next."""
        above, below = _prefixes(order)[depth : depth + 2]
        if above not in self._tables:
            self._expand(order, depth - 1)
        tables = self._tables[above]
        self._steps_left -= sum(_STEPS_PER_TABLE + table.bit_length() // 64 for table in tables)
        if self._steps_left < 0:
            raise TooLarge
        rows, is_shannon = _rows(self._count, below), order[depth][1] is Expansion.SHANNON
        gates, children = 0, set()
        for table in tables:
            first, second = _children(table, self._count, order[depth])
            if second != (first if is_shannon else 0):
                constants = (first in (0, rows)) + (second in (0, rows))
                gates += (_SHANNON_GATES if is_shannon else _DAVIO_GATES)[constants]
            children |= {_regular(first, rows), _regular(second, rows)}
        self._gates[above, order[depth]], self._tables[below] = gates, children


def _children(table: Table, count: int, decision: Decision) -> tuple[Table, Table]:
    variable, expansion = decision
    high = table & variables(count)[variable]
    low, high = table ^ high, high >> (1 << variable)
    if expansion is Expansion.SHANNON:
        return low, high
    return low if expansion is Expansion.POSITIVE_DAVIO else high, low ^ high


def _regular(table: Table, rows: Table) -> Table:
    """Of a function and its NOT, the one that is 0 in the first row."""
    return table ^ rows if table & 1 else table


@lru_cache(maxsize=64)
def _rows(count: int, decided: _Decided) -> Table:
    """The constant 1 below some decisions."""
    rows = everywhere(count)
    for variable, _ in decided:
        rows ^= rows & variables(count)[variable]
    return rows


@lru_cache(maxsize=8)
def _prefixes(order: Order) -> list[_Decided]:
    return [frozenset(order[:depth]) for depth in range(len(order) + 1)]


def _variations(order: Order, variable: int, expansions: Sequence[Expansion]) -> Iterator[Order]:
    rest = tuple(decision for decision in order if decision[0] != variable)
    for expansion in expansions:
        for place in range(len(order)):
            yield (*rest[:place], (variable, expansion), *rest[place:])
