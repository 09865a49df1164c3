"""SAT sweeping: copy a graph from the inputs up, merging each node into an earlier equal one.

Simulation proposes the pairs. Each proof is easy because everything below the pair has already
been merged, so the two sides differ only in their last few gates. The cheapest method goes first:
structural hashing, a truth table, SAT on a window, and SAT on the whole cones. Only the last can
refute a pair, and its counterexample splits every class that it can.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import islice

from nandnet.ir import FALSE
from nandnet.logic.aig import Aig, Literal
from nandnet.logic.budget import UNLIMITED, Budget, Exhausted
from nandnet.logic.candidates import Candidates
from nandnet.logic.cuts import cone_functions
from nandnet.logic.sat import Answer, Solver
from nandnet.support import progress

_MOST_LEAVES = 14
_TABLE_WINDOWS = (12, 60)
"""Gates to look through for a truth table: the first few settle most pairs."""
_SAT_WINDOW = 100
_DEEP = 300
"""Levels. Above this, whole cones are so large that SAT on a window is worth trying first."""
_UNDECIDED_TRIED = 4
_QUICK_CONFLICTS = 30
_QUESTIONS_PER_SOLVER = 200
"""A solver slows as it fills with the cones of old questions, so it is replaced."""


class Sweep:
    def __init__(self, aig: Aig, candidates: Candidates, conflicts: int, budget: Budget) -> None:
        self._aig, self._candidates = aig, candidates
        self._conflicts, self._budget = conflicts, budget
        self.merged = Aig(len(aig.inputs))
        self.images = [FALSE, *aig.inputs]
        """The literal in `merged` of each node so far. It is sound even if the budget runs out."""
        self._solver = Solver(self.merged, budget)
        self._undecided: defaultdict[int, list[int]] = defaultdict(list)

    def run(self) -> None:
        aig, merged = self._aig, self.merged
        with progress.task("sweeping", len(aig.gates)) as advance:
            for node in self._budget.each(aig.gates):
                new = len(merged)
                image = merged.copy(aig, node, self.images)
                if image == 2 * new:
                    image = self._earlier_equal(node, image)
                    merged.redirect(new, image)
                self.images.append(image)
                if node % 256 == 0:
                    advance(256)

    def _earlier_equal(self, node: int, image: Literal) -> Literal:
        """A literal that is proved equal to the node's new image, or else that image."""
        while (representative := self._candidates.representative(node)) != node:
            for other in [representative, *self._undecided_in_class(node, representative)]:
                if self._equal_nearby(image, target := self._target(node, other)):
                    return target
            answer = self._compare(image, target := self._target(node, representative))
            if answer is Answer.EQUAL:
                return target
            if answer is Answer.UNDECIDED:
                self._undecided[representative].append(node)
                break
            self._candidates.learn(self._solver.counterexample())
        return image

    def _target(self, node: int, other: int) -> Literal:
        return self.images[other] ^ self._candidates.opposed(node, other)

    def _undecided_in_class(self, node: int, representative: int) -> list[int]:
        """Others of its class that could not be merged, nearest first. One may well equal it."""
        levels, class_of = self._aig.levels, self._candidates.representative
        others = [n for n in self._undecided[representative] if class_of(n) == representative]
        return sorted(others, key=lambda n: abs(levels[n] - levels[node]))[:_UNDECIDED_TRIED]

    def _equal_nearby(self, a: Literal, b: Literal) -> bool:
        if _same_truth_table(self.merged, a, b, self._budget):
            return True
        if max(self.merged.levels[a >> 1], self.merged.levels[b >> 1]) < _DEEP:
            return False
        window = Solver(self.merged, self._budget)
        window.load(gate for gate, _ in islice(self.merged.descend([a, b]), _SAT_WINDOW))
        return window.compare(a, b, self._conflicts) is Answer.EQUAL

    def _compare(self, a: Literal, b: Literal) -> Answer:
        if self._solver.questions >= _QUESTIONS_PER_SOLVER:
            self._solver = Solver(self.merged, self._budget)
        self._solver.load_cones(a, b)
        return self._solver.compare(a, b, self._conflicts)


def quick_sweep(aig: Aig, steps: int) -> Sweep:
    """Merge what is easy to prove in so many steps. The `images` end where the steps ran out."""
    sweep = Sweep(aig, Candidates(aig, [], [], UNLIMITED), _QUICK_CONFLICTS, Budget(steps=steps))
    with suppress(Exhausted):
        sweep.run()
    return sweep


def _same_truth_table(aig: Aig, a: Literal, b: Literal, budget: Budget) -> bool:
    """Whether both are one function of a small cut just below them. False proves nothing."""
    descent = aig.descend([a, b])
    gates: list[int] = []
    usable = tried = 0
    for size in _TABLE_WINDOWS:
        for gate, leaves in islice(descent, size - len(gates)):
            gates.append(gate)
            if leaves <= _MOST_LEAVES:
                usable = len(gates)
        budget.spend(2 * len(gates))
        if usable > tried:
            first, second = cone_functions(aig, [a, b], gates[:usable][::-1])
            if first == second:
                return True
        tried = usable
    return False
