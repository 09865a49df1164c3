"""The question that every proof comes down to: can any of these literals be true?

Few inputs are enumerated. Otherwise the graph is swept again and again, each time with more
conflicts allowed for a pair and with only the gates that the open goals still need.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nandnet.ir import FALSE, TRUE
from nandnet.logic.aig import Aig, Literal, mapped
from nandnet.logic.budget import Budget
from nandnet.logic.candidates import Candidates, Reached
from nandnet.logic.simulation import every_vector, first_hit
from nandnet.logic.sweeping import Sweep
from nandnet.runtime import Engine
from nandnet.support import progress
from nandnet.support.arrays import Bits, Words
from nandnet.support.packing import word_count

_FIRST_CONFLICTS = 100
_ESCALATION = 8
_GATE_WORDS_PER_CONFLICT = 4_000_000
"""Enumeration takes over once it is about as quick as the next sweep would be."""
_GATE_WORDS_PER_BLOCK = 1 << 30


@dataclass(frozen=True)
class Impossible:
    method: str


def satisfy(aig: Aig, goals: Sequence[Literal], budget: Budget) -> Bits | Impossible:
    """A vector that makes a goal true, or how it was shown that there is none."""
    method, conflicts = "structural hashing", _FIRST_CONFLICTS
    counterexamples: list[Words] = []
    while goals := [goal for goal in goals if goal != FALSE]:
        if TRUE in goals:
            return np.zeros(len(aig.inputs), dtype=np.uint8)
        aig, goals = aig.extract(goals, budget)
        read = {*goals, *aig.fanin0, *aig.fanin1}
        support = [literal >> 1 for literal in aig.inputs if {literal, literal ^ 1} & read]
        if word_count(2 ** len(support)) * len(aig) <= conflicts * _GATE_WORDS_PER_CONFLICT:
            return _enumerate(aig, goals, support, budget)
        try:
            sweep = Sweep(aig, Candidates(aig, goals, counterexamples, budget), conflicts, budget)
            sweep.run()
        except Reached as reached:
            return reached.vector
        aig, goals = sweep.merged, mapped(goals, sweep.images)
        method, conflicts = "SAT sweeping", conflicts * _ESCALATION
    return Impossible(method)


def _enumerate(
    aig: Aig, goals: Sequence[Literal], support: list[int], budget: Budget
) -> Bits | Impossible:
    miter = aig.any_of(goals, support)
    engine = Engine(miter, miter.output_wires)
    block = min(1 << 16, _GATE_WORDS_PER_BLOCK // len(aig))
    with progress.task("trying every input", word_count(2 ** len(support))) as advance:
        for words in every_vector(len(support), block):
            budget.spend(1)
            if (found := first_hit(engine.evaluate(words, threads=1), words)) is not None:
                vector = np.zeros(len(aig.inputs), dtype=np.uint8)
                vector[np.array(support) - 1] = found
                return vector
            advance(words.shape[1])
    return Impossible("enumeration")
