"""Proofs by truth table.

Most of what an optimiser does is local. If two nodes are the same function of a small cut just
below them, they are equal whatever feeds the cut, and no solver is needed to see it.
"""

from itertools import islice

from nandnet.logic.aig import Aig, Literal
from nandnet.logic.budget import Budget
from nandnet.logic.truth_tables import Table, everywhere, variables

_MOST_LEAVES = 14
_WINDOW_SIZES = (12, 60)
"""Gates to look through: a glance settles most pairs."""


def equal_locally(aig: Aig, a: Literal, b: Literal, budget: Budget) -> bool:
    """Whether a window shows that `a` equals `b`. False proves nothing."""
    descent = aig.descend([a, b])
    gates: list[int] = []
    usable = tried = 0
    for size in _WINDOW_SIZES:
        for gate, leaves in islice(descent, size - len(gates)):
            gates.append(gate)
            if leaves <= _MOST_LEAVES:
                usable = len(gates)
        budget.spend(2 * len(gates))
        if usable > tried and _same_table(aig, a, b, gates[:usable]):
            return True
        tried = usable
    return False


def _same_table(aig: Aig, a: Literal, b: Literal, gates: list[int]) -> bool:
    read = {side[gate] >> 1 for side in (aig.left, aig.right) for gate in gates}
    leaves = (read | {a >> 1, b >> 1}).difference(gates, [0])
    tables = dict(zip(leaves, variables(len(leaves)), strict=True)) | {0: 0}
    ones = everywhere(len(leaves))

    def table(literal: Literal) -> Table:
        return tables[literal >> 1] ^ ones if literal & 1 else tables[literal >> 1]

    for gate in reversed(gates):
        tables[gate] = table(aig.left[gate]) & table(aig.right[gate])
    return table(a) == table(b)
