"""Two netlists with the same ports, compared within a counted budget. Registers are cut points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nandnet.ir import FALSE, Netlist
from nandnet.logic.budget import UNLIMITED, Budget, Exhausted
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.candidates import Candidates
from nandnet.logic.sat.sweeping import confirming_sweep
from nandnet.proof.satisfy import Impossible, after_merging, satisfy
from nandnet.support.arrays import Bits, Indices

_STEPS, _STEPS_PER_GATE = 25_000_000, 30

Outcome = Impossible | Bits | Exhausted
"""The two cannot differ, they differ on this vector, or neither was found."""


@dataclass(frozen=True)
class Miter:
    aig: Aig
    goals: Sequence[Literal]
    """One is true wherever a sink differs and matters."""

    def solve(self, budget: Budget) -> Outcome:
        """Whatever `budget` allows, the work is at most in proportion to the gates."""
        steps = _STEPS + _STEPS_PER_GATE * len(self.aig)
        try:
            return satisfy(self.aig, self.goals, budget.at_most(min(steps, budget.steps)))
        except Exhausted as exhausted:
            return exhausted

    def with_claims(self, representatives: Indices) -> "Miter":
        """What is left once SAT has been asked about these pairs of nodes, and about no others."""
        equals = confirming_sweep(self.aig, representatives)
        return Miter(*after_merging(self.aig, self.goals, equals))

    def with_halves_matched(self, last_of_first: int) -> "Miter":
        """Claims that each node of the second netlist is the node of the first that it looks like.

        In a deep circuit thousands of nodes look constant, and take SAT far longer than these do.
        """
        if not any(self.goals):
            return self
        alike, own = (
            Candidates(self.aig, [], [], UNLIMITED).representatives,
            np.arange(len(self.aig)),
        )
        is_across = (alike > FALSE) & (alike <= last_of_first) & (own > last_of_first)
        return self.with_claims(np.where(is_across, alike, own))


def miter_of(a: Netlist, b: Netlist) -> tuple[Miter, list[Literal], list[Literal]]:
    """The miter, and the literal of each wire of each netlist. The don't-cares are those of `a`."""
    aig = Aig(a.source_count)
    of_a, of_b = aig.include(a, aig.inputs), aig.include(b, aig.inputs)
    goals = aig.miter(_sinks(a, of_a), _sinks(b, of_b))
    if a.care:
        matters = aig.sinks_of(a.care, aig.inputs)
        goals = [aig.and_(goal, matters[k // 2]) for k, goal in enumerate(goals)]
    return Miter(aig, goals), of_a, of_b


def proved_equal(a: Netlist, b: Netlist, budget: Budget) -> bool:
    return isinstance(miter_of(a, b)[0].solve(budget), Impossible)


def _sinks(netlist: Netlist, literals: list[Literal]) -> list[Literal]:
    return [literals[wire] for wire in netlist.output_wires.tolist()]
