"""The search's matches, as ReLUs.

An AND or an OR is one neuron. So is any other comparison that only ANDs or ORs read, for they need
no more than a *rough* value: a ramp that is 0 on one side. Making it an exact bit takes a second
ramp. A sum of neurons that is a bit, as XOR and a multiplexer are, is free to its readers.

So a signal that has comparisons gets two more items in the table, and the selection weighs all of
this with the relays:

    ramp     new: the comparisons, at one neuron each
    neuron   an AND, an OR, a relay, or the ramp and a second one
    sum      if the signal has any: that neuron, or a sum
    rough    new: the ramp, or the exact value
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nandnet.logic.graphs.aig import Literal
from nandnet.mapping.relu.ramps import Fold, Ramps, literal_of
from nandnet.mapping.search.inequalities import Inequality, gather
from nandnet.mapping.search.match_table import MatchTable
from nandnet.mapping.search.selection import Selection
from nandnet.support.arrays import Indices, offsets


class _Tight(Inequality):
    """An inequality whose sum is always its threshold or one less, and so needs no comparing."""


_SAME = Inequality((2,), (1,), 1)
"""A match that stands for the item that it reads."""
_Step = tuple[int, Inequality, list[int], bool]
"""A slot, its match, the slots that it reads, and whether those are in the layer before."""


def repriced(table: MatchTable, *, relays: bool) -> MatchTable:
    """Without `relays`, a sum needs no neuron however late it is read."""
    is_sum = table.delays == 0
    tight = {match: _Tight(*match) for match in table.matches[is_sum] if not _copies(match)}
    matches = np.fromiter((tight.get(match, match) for match in table.matches), dtype=object)
    is_linear = np.array([isinstance(each, _Tight) or _copies(each) for each in matches], bool)
    matches[(table.prices == 0) & np.array([*map(_copies, matches)], bool)] = _objects([_SAME])
    costs = (table.pin_counts > 0) & (relays | ~is_linear)
    has_sums = np.isin(np.arange(table.item_count) + 1, table.items[is_sum])
    priced = replace(table, matches=matches, prices=table.prices * costs)
    return _with_rough_values(priced, exact=np.arange(table.item_count) + has_sums)


def _with_rough_values(table: MatchTable, exact: Indices) -> MatchTable:
    """`exact` is the item that gives each item's value by any means, as the roots now may."""
    compares = np.array([_compares(match) for match in table.matches], dtype=np.bool_)
    neurons = np.unique(table.items[compares])
    before, after = np.zeros((2, table.item_count), dtype=np.int32)
    before[neurons] = after[exact[neurons]] = 1
    moved = offsets(1 + before + after)[:-1] + before
    ramp, rough = moved[neurons] - 1, moved[exact[neurons]] + 1
    roughly = moved.copy()
    roughly[neurons] = roughly[exact[neurons]] = rough
    takes_rough = np.repeat([*map(_takes_rough, table.matches)], table.pin_counts)

    # The new matches: a second ramp, and the two ways to a rough value.
    items = np.r_[moved[table.items] - compares, moved[neurons], rough, rough]
    old_fanins = np.where(takes_rough, roughly[table.fanins], moved[table.fanins])
    fanins = np.r_[old_fanins, ramp, ramp, moved[exact[neurons]]]
    ones, order = np.ones(3 * len(neurons), dtype=np.int32), np.argsort(items, kind="stable")
    pin_counts = np.r_[table.pin_counts, ones]
    return replace(
        table,
        roots=moved[exact[table.roots]],
        matches=np.r_[table.matches, _objects([_SAME] * len(ones))][order],
        items=items[order],
        prices=np.r_[table.prices, np.repeat([1, 0, 0], len(neurons))][order],
        delays=np.r_[table.delays, 0 * ones][order],
        pin_counts=pin_counts[order],
        fanins=fanins[np.argsort(np.repeat(items, pin_counts), kind="stable")],
    )


def add_selection(
    ramps: Ramps, selection: Selection, wanted: Sequence[Literal], *, relays: bool
) -> list[Literal]:
    """The literal of each root. Where the selection placed relays, they stay where it put them."""
    has_relays = relays and selection.depth > 0
    fold = Fold.ALWAYS if has_relays else Fold.IF_LATE
    steps, roots = _steps(selection)
    senses = _rough_senses(steps, roots)
    literals = {slot: literal_of(slot) for slot in range(selection.table.source_count)}
    for slot, match, fanins, is_later in steps:
        operands = zip(match.terms(), fanins, strict=True)
        terms = [(weight, literals[fanin] ^ (x & 1)) for (weight, x), fanin in operands]
        if _copies(match) and fanins[0] in senses:
            sense = senses[fanins[0]]
            exact = ramps.all([literals[fanins[0]] ^ sense]) ^ sense
            literals[slot] = exact ^ (match.literals[0] & 1)
        elif _copies(match) or isinstance(match, _Tight):
            kind = Fold.AS_RELAY if has_relays and is_later else fold
            literals[slot] = ramps.linear(terms, 1 - match.threshold, kind)
        elif slot in senses:
            anded = gather(terms, match.threshold).negated_if(senses[slot])
            literals[slot] = ramps.roughly(anded) ^ senses[slot]
        else:
            literals[slot] = ramps.compare(terms, match.threshold, fold)
    return [literals[slot] ^ (literal & 1) for slot, literal in zip(roots, wanted, strict=True)]


def _steps(selection: Selection) -> tuple[list[_Step], list[int]]:
    """The chosen matches and the roots, reading through the matches that only stand for others."""
    table, chosen = selection.table, list(selection.in_order())
    same = {slot: fanins[0] for slot, number, fanins in chosen if table.matches[number] is _SAME}

    def origin(slot: int) -> int:
        while slot in same:
            slot = same[slot]
        return slot

    steps = [
        (slot, table.matches[number], [*map(origin, fanins)], bool(table.delays[number]))
        for slot, number, fanins in chosen
        if slot not in same
    ]
    return steps, [*map(origin, selection.root_slots)]


def _rough_senses(steps: list[_Step], roots: list[int]) -> dict[int, int]:
    """The comparisons for which one ramp will do: 0 if it is ANDed, and 1 if its NOT is."""
    senses: dict[int, set[int]] = defaultdict(set, {root: {0, 1} for root in roots})
    for _, match, fanins, _ in steps:
        is_or = match.threshold < sum(match.weights)
        for literal, fanin in zip(match.literals, fanins, strict=True):
            if not _takes_rough(match):
                senses[fanin] |= {0, 1}
            elif not _copies(match):  # A relay can take either.
                senses[fanin].add(literal & 1 ^ is_or)
    comparisons = (slot for slot, match, _, _ in steps if _compares(match))
    return {slot: sum(senses[slot]) for slot in comparisons if len(senses[slot]) < 2}


def _copies(match: Inequality) -> bool:
    return match.weights == (1,) and match.threshold == 1


def _compares(match: Inequality) -> bool:
    return type(match) is Inequality and 1 < match.threshold < sum(match.weights)


def _takes_rough(match: Inequality) -> bool:
    """An AND, an OR or a relay."""
    return match is not _SAME and type(match) is Inequality and not _compares(match)


def _objects(matches: Iterable[Inequality]) -> NDArray[np.object_]:
    return np.fromiter(matches, dtype=object)
