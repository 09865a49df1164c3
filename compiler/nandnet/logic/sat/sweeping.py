"""SAT sweeping: go through a graph from the inputs up, merging each node into an earlier equal one.

Simulation proposes the pairs (`candidates`). Each proof is easy because everything below the pair
has already been merged, so the two sides differ only in their last few gates. A kernel does nearly
all of it (`merging`). Between its passes, its counterexamples split the classes. A pair that it
cannot decide may go to CaDiCaL, with the whole cones.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import count

import numpy as np

from nandnet.logic.budget import UNLIMITED, Budget, Exhausted
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.cadical import Answer, Solver
from nandnet.logic.sat.candidates import Candidates
from nandnet.logic.sat.cdcl import NONE, new_cdcl
from nandnet.logic.sat.merging import merge_gates, new_merging
from nandnet.logic.sat.windows import new_pair_window
from nandnet.support import progress
from nandnet.support.arrays import Indices
from nandnet.support.jit import ints, zeros

_COMPILED_WORK_PER_STEP = 50
"""Clauses that the kernel's solver visits in a step. In plain Python it visits one."""
_WORK_PER_NODE = 32
"""What a window costs even if its question is easy."""
_STEPS_PER_CALL = 100_000
_QUESTIONS_PER_SOLVER = 200
"""CaDiCaL slows as it fills with the cones of old questions, so it is replaced."""


@dataclass(frozen=True, kw_only=True)
class PairEffort:
    """What one pair may cost before it is left undecided."""

    steps: int
    """For the kernel."""
    conflicts: int = 0
    """For CaDiCaL, if the kernel gives up."""


_QUICK = PairEffort(steps=10_000)
_CONFIRMING = PairEffort(steps=40_000, conflicts=500)


def rising_efforts() -> Iterator[PairEffort]:
    yield _QUICK
    yield PairEffort(steps=20_000, conflicts=500)
    for power in count():
        yield PairEffort(steps=100_000, conflicts=4_000 * 8**power)


def quick_sweep(aig: Aig, budget: Budget) -> list[Literal]:
    """For each node, the earliest equal literal that is easy to find within the budget."""
    sweep = SatSweep(aig, Candidates(aig, [], [], UNLIMITED), _QUICK, budget)
    with suppress(Exhausted):
        sweep.run()
    return sweep.images


def confirming_sweep(aig: Aig, representatives: Indices) -> list[Literal]:
    """As `quick_sweep`, but it asks only about the given classes of the first nodes, and harder."""
    candidates = Candidates(aig, [], [], UNLIMITED)
    claimed = np.r_[representatives, len(representatives) : len(aig)][: len(aig)]
    candidates.representatives = claimed.clip(0, np.arange(len(aig)))
    sweep = SatSweep(aig, candidates, _CONFIRMING, UNLIMITED)
    sweep.run()
    return sweep.images


class SatSweep:
    def __init__(
        self, aig: Aig, candidates: Candidates, effort: PairEffort, budget: Budget
    ) -> None:
        self._candidates, self._conflicts, self._budget = candidates, effort.conflicts, budget
        self._backend = backend = candidates.backend
        self._work_per_step = _COMPILED_WORK_PER_STEP if backend.use_numba else 1
        work = effort.steps * self._work_per_step
        nodes = min(2 + work // _WORK_PER_NODE, len(aig) + 1)
        self._merging = backend.data(new_merging(aig, candidates.phases))
        self._window = backend.data(new_pair_window(aig, candidates.sample, nodes, work))
        self._cdcl = backend.data(new_cdcl(nodes + 2, learnt_literals=work // 4))
        self._merged = copy(aig)
        self._merged.fanin0, self._merged.fanin1 = self._window.fanin0, self._window.fanin1
        self._cadical: Solver | None = None

    @property
    def images(self) -> list[Literal]:
        """Each node's earliest literal that is proved equal, even if the budget has run out."""
        images = np.asarray(self._merging.images)
        return list(np.where(images == NONE, 2 * np.arange(len(images)), images).tolist())

    def run(self) -> None:
        merging, reported = self._merging, 0
        with progress.task("sweeping", len(self._merged.gates)) as advance:
            while True:
                self._begin_pass()
                while merging.node < merging.node_count:
                    self._go_on()
                    advance(merging.settled - reported)
                    reported = merging.settled
                if not merging.refuted:
                    return
                patterns = np.array(merging.patterns[1:], dtype=np.int64)
                self._candidates.learn(patterns.view(np.uint64)[:, None])

    def _begin_pass(self) -> None:
        merging, candidates, data = self._merging, self._candidates, self._backend.data
        merging.node = merging.refuted = 0
        merging.representatives = data(candidates.representatives)
        merging.patterns = data(ints(np.append(0, candidates.random_word().view(np.int64))))
        merging.fixed = data(zeros(len(merging.fixed)))

    def _go_on(self) -> None:
        """Run the kernel until it is time to look at the budget, or it needs help."""
        merging, cdcl, before = self._merging, self._cdcl, self._cdcl.work
        most_work = before + _STEPS_PER_CALL * self._work_per_step
        self._backend.run(merge_gates, merging, self._window, cdcl, most_work)
        self._budget.spend(100 + (cdcl.work - before) // self._work_per_step)
        if merging.undecided != NONE and self._conflicts:
            self._ask_cadical(merging.undecided)

    def _ask_cadical(self, node: int) -> None:
        merging = self._merging
        other = merging.representatives[node]
        image = merging.images[other] ^ merging.phases[other] ^ merging.phases[node]
        if self._cadical is None or self._cadical.questions >= _QUESTIONS_PER_SOLVER:
            self._cadical = Solver(self._merged, self._budget)
        self._cadical.load_cones(2 * node, image)
        answer = self._cadical.compare(2 * node, image, self._conflicts)
        if answer is Answer.EQUAL:
            merging.images[node], self._window.is_shared[image >> 1] = image, 1
        elif answer is Answer.DIFFERENT:
            merging.images[node], merging.node, merging.refuted = NONE, merging.node_count, 1
            for source, value in self._cadical.counterexample().items():
                merging.patterns[source] = -value
