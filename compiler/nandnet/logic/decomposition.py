"""Bi-decomposition: a function as the OR, AND or XOR of two that each have fewer variables.

The two parts may share variables, and where they share none the decomposition is disjoint. The
second part may do as it likes in the rows that the first has settled. A function with no such parts
is split into its cofactors. Whatever has been built is used again wherever it fits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from nandnet.ir import FALSE, Builder, Bus, Wire
from nandnet.logic.specification import PartialFunction, Specification, TooLarge
from nandnet.logic.truth_tables import Table, cofactors, everywhere, exists, restricted, variables

Variables = tuple[int, ...]
Partition = tuple[Variables, Variables]
"""The variables that only the first part reads, and those that only the second does."""

_SEEDS = 4
"""How many pairs of variables a partition is grown from."""


class _Built(NamedTuple):
    wire: Wire
    table: Table


def decompose(builder: Builder, inputs: Bus, specification: Specification, most: int) -> list[Wire]:
    """The outputs' wires. Raises `TooLarge` after `most` decompositions."""
    decomposer = _Decomposer(builder, inputs, most)
    every = tuple(range(len(inputs)))
    return [decomposer.build(function, every).wire for function in specification.outputs]


class _Decomposer:
    def __init__(self, builder: Builder, inputs: Bus, most: int) -> None:
        self._builder, self._count, self._steps_left = builder, len(inputs), most
        self._inputs = list(map(_Built, inputs, variables(len(inputs))))
        self._ones = everywhere(len(inputs))
        self._by_support: defaultdict[Variables, list[_Built]] = defaultdict(list)
        self._by_support[()] = [_Built(FALSE, 0)]
        self._by_support.update({(k,): [each] for k, each in enumerate(self._inputs)})

    def build(self, function: PartialFunction, support: Variables) -> _Built:
        function, support = _least_support(function, self._count, support)
        for known in self._by_support[support]:
            if function.admits(known.table):
                return known
            if (~function).admits(known.table):
                return self._not(known)
        self._steps_left -= 1
        if self._steps_left < 0:
            raise TooLarge
        self._by_support[support].append(built := self._decompose(function, support))
        return built

    def _decompose(self, function: PartialFunction, support: Variables) -> _Built:
        small = PartialFunction(*(restricted(rows, self._count, support) for rows in function))
        ways = [
            (self._or, _splits_by_or, small),
            (self._and, _splits_by_or, ~small),
            (self._xor, _splits_by_xor, small),
        ]
        found = [
            (_merit(partition), way, partition)
            for way, test, each in ways
            for partition in _partitions(partial(test, each, len(support)), len(support))
        ]
        if not found:
            return self._cofactors(function, support, support[_best_variable(small, len(support))])
        _, way, partition = max(found, key=lambda each: each[0])
        first, second = (tuple(support[k] for k in part) for part in partition)
        return way(function, support, (first, second))

    def _or(self, function: PartialFunction, support: Variables, partition: Partition) -> _Built:
        (on, off), (first, second), count = function, partition, self._count
        off_first, off_second = exists(off, count, second), exists(off, count, first)
        a = self.build(PartialFunction(exists(on & off_second, count, second), off_first), support)
        b = self.build(PartialFunction(exists(on & ~a.table, count, first), off_second), support)
        return _Built(self._builder.or_(a.wire, b.wire), a.table | b.table)

    def _and(self, function: PartialFunction, support: Variables, partition: Partition) -> _Built:
        return self._not(self._or(~function, support, partition))

    def _xor(self, function: PartialFunction, support: Variables, partition: Partition) -> _Built:
        first = function.on
        for variable in partition[1]:
            first, _ = cofactors(first, self._count, variable)
        parts = first, first ^ function.on
        a, b = (self.build(PartialFunction(part, part ^ self._ones), support) for part in parts)
        return _Built(self._builder.xor(a.wire, b.wire), a.table ^ b.table)

    def _cofactors(self, function: PartialFunction, support: Variables, variable: int) -> _Built:
        select = self._inputs[variable]
        low, high = function.cofactors(self._count, variable)
        if not high.on & low.off:
            select, low, high = self._not(select), high, low
        if not low.on & high.off:  # The function is unate, so one cofactor needs no select.
            a = self.build(PartialFunction(low.on, low.off | high.off), support)
            b = self.build(PartialFunction(high.on & ~a.table, high.off), support)
            wire = self._builder.or_(a.wire, self._builder.and_(select.wire, b.wire))
            return _Built(wire, a.table | select.table & b.table)
        a, b = self.build(low, support), self.build(high, support)
        wire = self._builder.mux(select.wire, b.wire, a.wire)
        return _Built(wire, a.table & ~select.table | b.table & select.table)

    def _not(self, built: _Built) -> _Built:
        return _Built(self._builder.not_(built.wire), built.table ^ self._ones)


def _least_support(
    function: PartialFunction, count: int, support: Sequence[int]
) -> tuple[PartialFunction, Variables]:
    """Drop each variable that can go, at the price of some don't-cares."""
    needed = []
    for variable in support:
        on, off = (exists(rows, count, [variable]) for rows in function)
        if on & off:
            needed.append(variable)
        else:
            function = PartialFunction(on, off)
    return function, tuple(needed)


def _partitions(splits: Callable[[Partition], bool], count: int) -> Iterator[Partition]:
    """From a pair of variables that can be parted, add each other one to the side that takes it."""
    parted: set[tuple[int, int]] = set()
    seeds = 0
    for a, b in combinations(range(count), 2):
        if seeds == _SEEDS or (a, b) in parted or not splits(((a,), (b,))):
            continue
        small: Variables = (a,)
        large: Variables = (b,)
        for variable in sorted({*range(count)} - {a, b}):
            if splits(((*small, variable), large)):
                small += (variable,)
            elif splits((small, (*large, variable))):
                large += (variable,)
            small, large = sorted((small, large), key=len)
        parted |= {(min(x, y), max(x, y)) for x in small for y in large}
        seeds += 1
        yield small, large


def _merit(partition: Partition) -> tuple[int, int]:
    """Few shared variables first, and then an even split."""
    return len(partition[0]) + len(partition[1]), len(partition[0])


def _splits_by_or(function: PartialFunction, count: int, partition: Partition) -> bool:
    """No true row may be closed to both parts by a false row that they cannot tell from it."""
    first, second = (exists(function.off, count, part) for part in partition)
    return not function.on & first & second


def _splits_by_xor(function: PartialFunction, count: int, partition: Partition) -> bool:
    """What the first variables change may not depend on the second. Don't-cares count as 0."""
    change = function.on
    for part in partition:
        fixed = change
        for variable in part:
            fixed, _ = cofactors(fixed, count, variable)
        change ^= fixed
    return not change


def _best_variable(function: PartialFunction, count: int) -> int:
    """The one whose cofactors have the fewest variables, and then the most lopsided values."""

    def difficulty(variable: int) -> tuple[int, int]:
        halves = function.cofactors(count, variable)
        supports = (_least_support(half, count, range(count))[1] for half in halves)
        return sum(map(len, supports)), sum(
            min(on.bit_count(), off.bit_count()) for on, off in halves
        )

    return min(range(count), key=difficulty)
