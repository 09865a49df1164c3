"""The question that every proof comes down to: can any of these literals be true?

Few inputs are enumerated. Otherwise the graph is swept again and again, each time with more
effort allowed for a pair and with only the gates that the open goals still need. Once that has
taken as long as enumeration would, enumeration takes over.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nandnet.ir import FALSE, TRUE
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.graphs.aig import Aig, Literal, mapped
from nandnet.logic.sat.candidates import Candidates, Reached
from nandnet.logic.sat.simulation import every_vector, first_hit
from nandnet.logic.sat.sweeping import SatSweep, rising_efforts
from nandnet.runtime import Engine
from nandnet.support import progress
from nandnet.support.arrays import Bits, Words
from nandnet.support.packing import word_count

_FEW_INPUTS, _FEW_STEPS = 18, 100_000
_GATE_WORDS_PER_STEP = 4_000
_GATE_WORDS_PER_BLOCK = 1 << 30


@dataclass(frozen=True)
class Impossible:
    """No input gives what was asked for."""

    method: str
    notes: tuple[str, ...] = ()
    only_where_specified: bool = False
    """If so, the circuit has don't-cares, and those were not searched."""
    in_exact_arithmetic: bool = False
    """If so, this is about a model's weights, and the model's own rounding may differ."""

    def __bool__(self) -> bool:
        return False


def satisfy(aig: Aig, goals: Sequence[Literal], budget: Budget) -> Bits | Impossible:
    """A vector that makes a goal true, or how it was shown that there is none."""
    method, efforts, swept = "structural hashing", rising_efforts(), 0.0
    counterexamples: list[Words] = []
    while goals := [goal for goal in goals if goal != FALSE]:
        if TRUE in goals:
            return np.zeros(len(aig.inputs), dtype=np.uint8)
        aig, goals = aig.extract(goals, budget)
        read = {*goals, *aig.fanin0, *aig.fanin1}
        support = [literal >> 1 for literal in aig.inputs if {literal, literal ^ 1} & read]
        if (to_enumerate := _steps_to_enumerate(len(support), len(aig))) <= swept:
            return _enumerate(aig, goals, support, budget.at_most(math.inf))
        share = budget.at_most(steps := min(to_enumerate - swept, budget.steps))
        try:
            candidates = Candidates(aig, goals, counterexamples, share)
            sweep = SatSweep(aig, candidates, next(efforts), share)
            sweep.run()
            aig, goals = after_merging(aig, goals, sweep.images)
        except Reached as reached:
            return reached.vector
        except Exhausted:
            pass
        budget.spend(int(steps - share.steps))
        method, swept = "SAT sweeping", swept + steps - share.steps
    return Impossible(method)


def _steps_to_enumerate(inputs: int, gates: int) -> int:
    """0 where that is quicker than one sweep."""
    steps = word_count(2 ** min(inputs, 48)) * gates // _GATE_WORDS_PER_STEP
    return steps if inputs > _FEW_INPUTS and steps > _FEW_STEPS else 0


def after_merging(
    aig: Aig, goals: Sequence[Literal], equals: Sequence[Literal]
) -> tuple[Aig, list[Literal]]:
    """The graph and the goals that a sweep leaves."""
    if not any(mapped(goals, equals)):
        return aig, []
    merged, images = aig.merged(equals)
    return merged, mapped(goals, images)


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
