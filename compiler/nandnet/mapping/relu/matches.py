"""The threshold mapper's matches, as ReLUs.

An AND or an OR is one neuron, and any other comparison two. A sum of neurons that is itself a bit,
as XOR and a multiplexer are, is free to a reader and to the linear last layer. So the table of
matches is given new prices, and the selection then weighs all of that, with the relays.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nandnet.logic.aig import Literal
from nandnet.mapping.match_table import MatchTable
from nandnet.mapping.relu.ramps import Fold, Ramps, literal_of
from nandnet.mapping.selection import Selection
from nandnet.mapping.threshold.inequalities import Inequality


class _Tight(Inequality):
    """An inequality whose sum is always its threshold or one less, and so needs no comparing."""


def repriced(table: MatchTable, *, relays: bool) -> MatchTable:
    """Without `relays`, a sum needs no neuron however late it is read."""
    is_sum = table.delays == 0
    tight = {match: _Tight(*match) for match in table.matches[is_sum]}
    matches = [tight.get(match, match) for match in table.matches]
    prices = np.array([_price(match, relays) for match in matches], dtype=np.int32)
    has_sums = np.isin(table.roots + 1, table.items[is_sum])
    return replace(
        table,
        matches=np.fromiter(matches, dtype=object),
        prices=prices * table.prices,
        roots=table.roots + has_sums,
    )


def _price(match: Inequality, relays: bool) -> int:
    if not match.literals:
        return 0
    if _is_linear(match):
        return int(relays)
    return 1 if match.threshold in (1, sum(match.weights)) else 2


def _is_linear(match: Inequality) -> bool:
    return isinstance(match, _Tight) or match.weights == (match.threshold,) == (1,)


def add_selection(
    ramps: Ramps, selection: Selection, wanted: Sequence[Literal], *, relays: bool
) -> list[Literal]:
    """The literal of each root. Where the selection placed relays, they stay where it put them."""
    table, has_relays = selection.table, relays and selection.depth > 0
    fold = Fold.ALWAYS if has_relays else Fold.IF_LATE
    literals = {slot: literal_of(slot) for slot in range(table.source_count)}
    for slot, number, fanins in selection.in_order():
        match = table.matches[number]
        operands = zip(match.terms(), fanins, strict=True)
        terms = [(weight, literals[fanin] ^ (x & 1)) for (weight, x), fanin in operands]
        if _is_linear(match):
            is_relay = has_relays and table.delays[number]
            found = ramps.linear(terms, 1 - match.threshold, Fold.AS_RELAY if is_relay else fold)
        else:
            found = ramps.compare(terms, match.threshold, fold)
        literals[slot] = found
    roots = zip(selection.root_slots, wanted, strict=True)
    return [literals[slot] ^ (literal & 1) for slot, literal in roots]
