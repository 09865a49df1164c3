"""A matcher's matches as a table.

A signal has an item that is its neuron. If it has sums, the next item is its value by any means:
that neuron, or a sum. Sums read only neurons, so that they never nest, and what the weights of a
fanout can grow to is known in advance.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from nandnet.logic.graphs.aig import Literal
from nandnet.mapping.match_table import MatchTable
from nandnet.mapping.threshold.inequalities import Inequality
from nandnet.mapping.threshold.matcher import Matcher
from nandnet.support.arrays import Indices, Mask


def tabulate(matcher: Matcher, roots: Sequence[Literal], *, relays: bool) -> MatchTable:
    """Without `relays`, a value waits for a later layer at no cost."""
    signals = _needed(matcher, roots)
    has_sums = np.array([bool(matcher.signals[signal].sums) for signal in signals])
    neuron_item, any_item = np.zeros((2, len(matcher.signals)), dtype=np.int32)
    any_item[signals] = np.cumsum(1 + has_sums) - 1
    neuron_item[signals] = any_item[signals] - has_sums

    rows: list[tuple[Inequality, int, int, int]] = []  # match, item, price, delay
    for signal, item in zip(signals, neuron_item[signals].tolist(), strict=True):
        found, itself = matcher.signals[signal], Inequality((2 * signal,), (1,), 1)
        rows += [(each, item, 1, 1) for each in found.neurons + found.sums]
        if relays or found.sums:
            rows.append((itself, item, 1, 1))
        if not relays:
            rows.append((itself, item, 0, 1))
        if found.sums:
            rows += [(each, item + 1, 0, 0) for each in (itself, *found.sums)]
            if not relays:
                rows += [(each, item + 1, 0, 1) for each in found.sums]
    matches = [row[0] for row in rows]
    columns = np.array([row[1:] for row in rows], dtype=np.int32).reshape(-1, 3)
    items, prices, delays = columns.T.copy()
    pin_counts = np.array([len(each.literals) for each in matches], dtype=np.int32)
    fanins = np.fromiter(chain.from_iterable(each.literals for each in matches), np.int32) >> 1
    fit = _can_absorb(matcher, matches, pin_counts, fanins)
    absorbs = np.repeat((prices > 0) & fit, pin_counts)
    return MatchTable(
        source_count=matcher.source_count,
        roots=neuron_item[np.array(roots, dtype=np.int32) >> 1],
        matches=np.fromiter(matches, dtype=object),
        items=items,
        prices=prices,
        delays=delays,
        pin_counts=pin_counts,
        fanins=np.where(absorbs, any_item[fanins], neuron_item[fanins]),
    )


def _needed(matcher: Matcher, roots: Sequence[Literal]) -> list[int]:
    """The sources, and the signals that some way to the roots goes through."""
    needed = set(range(1, matcher.source_count + 1))
    new = {literal >> 1 for literal in roots} - needed
    while new:
        needed |= new
        found = [matcher.signals[signal] for signal in new]
        matches = chain.from_iterable(each.neurons + each.sums for each in found)
        new = {literal >> 1 for match in matches for literal in match.literals} - needed
    return sorted(needed, key=lambda signal: signal or matcher.source_count + 0.5)


def _can_absorb(
    matcher: Matcher, matches: list[Inequality], pin_counts: Indices, fanins: Indices
) -> Mask:
    """Which matches keep within the limits whatever sums their fanins turn out to be."""
    terms, heaviest, total = np.array(
        [
            (
                max((len(each.weights) for each in signal.sums), default=1),
                max((max(each.weights, default=1) for each in signal.sums), default=0),
                max((sum(each.weights) for each in signal.sums), default=1),
            )
            for signal in matcher.signals
        ]
    )[fanins].T
    weights = np.fromiter(chain.from_iterable(each.weights for each in matches), np.int64)
    match = np.repeat(np.arange(len(matches)), pin_counts)
    plain = np.zeros(len(matches), dtype=np.int64)
    np.maximum.at(plain, match, weights * (heaviest == 0))

    def summed(by_pin: Indices) -> Indices:
        return np.bincount(match, by_pin, len(matches)).astype(np.int64)

    return (
        (summed(terms) <= matcher.limits.fan_in)
        & (summed(weights * heaviest) + plain <= matcher.limits.weight)
        & (summed(weights * total) <= matcher.limits.total)
    )
