"""Proofs that no goal is ever reached, from classes of wires that are always equal or opposite.

The classes are guessed. If they hold at the start, hold in the next cycle whenever they have held
so far, and keep every goal at 0, that is a proof for all time. A state that breaks a class splits
it. Such a state may be unreachable, so it is never reported.

Classes of registers need no assumption, since a class is one variable: so any `satisfy` serves, at
any size. Classes of all wires prove more, such as a retiming, and may be assumed for k cycles.
"""

from collections.abc import Sequence

import numpy as np

from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Builder, Interface, Netlist, bit_names
from nandnet.logic.budget import Budget
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.cadical import Answer, Solver
from nandnet.logic.sat.simulation import ONES, neighbours, random_vectors
from nandnet.proof.clocked import initial_words, one_cycle, random_inputs
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.runtime import Engine
from nandnet.support.arrays import Bits, Indices, Words

OVER_REGISTERS = "induction over corresponding registers"
_WORDS, _GUESSING_CYCLES, _FURTHER_CYCLES = 16, 128, 16
_DEPTHS_AND_CYCLES_AHEAD = ((1, 0), (2, 0), (2, 2), (4, 4), (8, 4))
_CONFLICTS = 10_000
"""A pair that takes more is given up."""


def namesakes(question: Interface) -> list[int]:
    """For each bit of state, the first of any circuit with the same name and initial value."""
    names = (name.partition(".")[2] for name in bit_names(question.registers))
    first: dict[tuple[str, int], int] = {}
    keys = zip(names, question.initial_state, strict=True)
    return [first.setdefault(key, bit) for bit, key in enumerate(keys)]


def over_registers(question: Netlist, budget: Budget) -> Impossible | None:
    """Try the registers that share a name, and then every correspondence at once."""
    by_name = np.array([-1, *namesakes(question)]) + 1
    is_proved = any(_induction(question, each, budget) for each in (by_name, 0 * by_name))
    return Impossible(OVER_REGISTERS) if is_proved else None


def _induction(question: Netlist, classes: Indices, budget: Budget) -> bool:
    """`classes` has the representative of a constant, as item 0, and then of each state bit.

    A bit claims to differ from its initial value exactly when its representative does.
    """
    random, count = np.random.default_rng(0), question.source_count
    engine = Engine(question, question.output_wires)
    counterexample = np.zeros((count, 0), dtype=np.uint64)
    while True:
        budget.spend(1)
        words = np.concatenate([counterexample, random_vectors(random, count, _WORDS)], axis=1)
        refined = _split_classes(question, engine, classes, words)
        if refined is None:
            return False
        if np.array_equal(refined, classes):
            found = _break_classes(question, classes, budget)
            if isinstance(found, Impossible):
                return True
            counterexample = neighbours(random, found, list(range(count)))
        classes = refined


def _split_classes(
    question: Netlist, engine: Engine, classes: Indices, words: Words
) -> Indices | None:
    """The classes after a cycle from states that obey them, or None if they allow a goal."""
    inputs, changes = np.split(words, [question.input_bits])
    initial, constant = initial_words(question), np.zeros((1, words.shape[1]), dtype=np.uint64)
    state = np.concatenate([constant, changes])[classes[1:]] ^ initial
    results = engine.evaluate(np.concatenate([inputs, state]), threads=1)
    goals, following = np.split(results, [question.output_bits])
    return None if goals.any() else _split(classes, np.concatenate([constant, following ^ initial]))


def _split(classes: Indices, values: Words) -> Indices:
    """Those whose values differ from their representative's go into new classes."""
    moved = np.flatnonzero((values != values[classes]).any(axis=1))
    first: dict[tuple[int, bytes], int] = {}
    classes = classes.copy()
    members = zip(moved.tolist(), classes[moved].tolist(), values[moved], strict=True)
    classes[moved] = [first.setdefault((old, row.tobytes()), k) for k, old, row in members]
    return classes


def _break_classes(question: Netlist, classes: Indices, budget: Budget) -> Bits | Impossible:
    """A vector for `_split_classes` that splits a class or reaches a goal."""
    aig, initial = Aig(question.source_count), question.initial_state

    def claimed(changes: Sequence[Literal]) -> list[Literal]:
        options = [FALSE, *changes]
        return [options[first] ^ bit for first, bit in zip(classes[1:], initial, strict=True)]

    inputs, changes = aig.inputs[: question.input_bits], aig.inputs[question.input_bits :]
    goals, following = one_cycle(aig, question, [*inputs, *claimed(changes)], budget)
    next_changes = [literal ^ bit for literal, bit in zip(following, initial, strict=True)]
    return satisfy(aig, goals + aig.miter(following, claimed(next_changes)), budget)


def over_signals(question: Netlist, budget: Budget) -> Impossible | None:
    """Signal correspondence, by k-induction with ever larger k, and ever further ahead."""
    for depth, ahead in _DEPTHS_AND_CYCLES_AHEAD:
        signals = _SignalClasses(_looking_ahead(question, ahead), budget)
        if not signals.settle(depth, from_start=True):
            return None
        if signals.settle(depth + 1, from_start=False):
            return Impossible(f"{depth}-step induction over corresponding signals")
    return None


def _looking_ahead(question: Netlist, cycles: int) -> Netlist:
    """With a gate for each wire's value in later cycles, if the inputs are 0 from the next one on.

    A gate across which registers were moved forward equals such a gate of the original, which the
    later inputs cannot affect, even if it reads them.
    """
    builder, goals = Builder(question.name), question.output_bits
    wires = builder.include(question, builder.sources_like(question))
    builder.sinks_like(question, [wires[wire] for wire in question.output_wires.tolist()])
    for _ in range(cycles):
        state = [wires[wire] for wire in question.output_wires[goals:].tolist()]
        wires = builder.include(question, [FALSE] * question.input_bits + state)
        for wire in wires:
            builder.name(str(wire), wire)  # A named gate is kept.
    return builder.finish()


class _SignalClasses:
    """A wire claims to equal its representative, which is no later, if their phases are equal."""

    def __init__(self, question: Netlist, budget: Budget) -> None:
        self._question, self._budget = question, budget
        self.classes: Indices = np.zeros(question.wire_count, dtype=np.int64)
        levels, self._first_gate = question.levels(), question.first_gate
        by_level = np.split(levels.argsort(kind="stable"), np.bincount(levels).cumsum()[:-1])[1:]
        self._levels = [(x, *question.operands[x - self._first_gate].T) for x in by_level]
        self._goals, self._following = np.split(question.output_wires, [question.output_bits])
        self._random = np.random.default_rng(0)
        zeros = np.zeros((question.input_bits, 1), dtype=np.uint64)
        self._phases = self._values(zeros, initial_words(question))
        inputs = np.concatenate([*random_inputs(question.input_bits, _GUESSING_CYCLES)])
        self._learn(inputs, initial_words(question, inputs.shape[2]))

    def settle(self, cycles: int, *, from_start: bool) -> bool:
        """Split the classes until they are proved. Returns whether they keep the goals at 0.

        They are proved either in so many cycles from the start, or in the last of so many from any
        state, given the others.
        """
        while not (self.classes[self._goals].any() or self._phases[self._goals].any()):
            if self._all_hold(cycles, from_start):
                return True
        return False

    def _all_hold(self, cycles: int, from_start: bool) -> bool:
        question, classes, width = self._question, self.classes, self._question.input_bits
        aig = Aig(cycles * width + question.state_bits)
        solver, claims = Solver(aig, self._budget), []
        state = question.initial_state if from_start else list(aig.inputs[cycles * width :])
        for cycle in range(cycles):
            sources = [*aig.inputs[cycle * width : (cycle + 1) * width], *state]
            pairs, state = self._reduced_cycle(aig, sources)
            if from_start or cycle == cycles - 1:
                claims += pairs
            else:
                for _, own, claimed in pairs:
                    solver.assume_equal(own, claimed)
        all_hold = True
        for wire, own, claimed in claims:
            if self.classes[wire] != classes[wire]:
                continue
            solver.load_cones(own, claimed)
            if (answer := solver.compare(own, claimed, _CONFLICTS)) is Answer.EQUAL:
                continue
            all_hold = False
            if answer is Answer.DIFFERENT:
                self._learn_from(solver.counterexample(), cycles, from_start)
            else:
                self.classes = np.where(np.arange(len(classes)) == wire, wire, self.classes)
            if self.classes[self._goals].any():
                break
        return all_hold

    def _reduced_cycle(
        self, aig: Aig, sources: Sequence[Literal]
    ) -> tuple[list[tuple[int, Literal, Literal]], list[Literal]]:
        """Add a cycle in which gates read representatives, so that most claims hold by hashing.

        Returns the others, each as its wire and two literals, and the next state. The first claim
        to fail reads only wires whose claims hold, so no failure goes unseen.
        """
        wires, pairs = list[Literal](), []
        flips = ((self._phases ^ self._phases[self.classes])[:, 0] & 1).tolist()
        given, operands = [FALSE, TRUE, *sources], self._question.operands.tolist()
        for wire, first in self._budget.each(enumerate(self.classes.tolist())):
            if wire < len(given):
                own = given[wire]
            else:
                a, b = operands[wire - len(given)]
                own = aig.and_(wires[a], wires[b]) ^ 1
            wires.append(own if first == wire else wires[first] ^ flips[wire])
            if own != wires[wire]:
                pairs.append((wire, own, wires[wire]))
        return pairs, [wires[wire] for wire in self._following.tolist()]

    def _learn_from(self, model: dict[int, bool], cycles: int, from_start: bool) -> None:
        """Run a counterexample, beside copies with a bit flipped, and a few cycles further."""
        question, width = self._question, self._question.input_bits
        vector = self._random.integers(0, 2, cycles * width + question.state_bits, dtype=np.uint8)
        vector[np.array([*model], dtype=np.intp) - 1] = [*model.values()]
        words = neighbours(self._random, vector, [node - 1 for node in model])
        inputs = words[: cycles * width].reshape(cycles, width, 1)
        further = random_vectors(self._random, _FURTHER_CYCLES * width, 1)
        inputs = np.concatenate([inputs, further.reshape(_FURTHER_CYCLES, width, 1)])
        state = initial_words(question) if from_start else words[cycles * width :]
        self._learn(inputs, state, assumed=0 if from_start else cycles - 1)

    def _learn(self, inputs: Words, state: Words, assumed: int = 0) -> None:
        """Split by the runs in which the classes hold for the first `assumed` cycles."""
        valid = np.full(state.shape[1], ONES)
        for cycle, words in enumerate(inputs):
            values = self._values(words, state)
            state, values = values[self._following], values ^ self._phases
            if cycle < assumed:
                valid &= ~np.bitwise_or.reduce(values ^ values[self.classes], axis=0)
            else:
                self.classes = _split(self.classes, values & valid)

    def _values(self, inputs: Words, state: Words) -> Words:
        """Of every wire. An `Engine` with so many sinks would take too long to start."""
        self._budget.spend(10 * len(self._levels) + len(self.classes) // 20)
        values = np.zeros((len(self.classes), state.shape[1]), dtype=np.uint64)
        values[TRUE], values[FIRST_INPUT : self._first_gate] = ONES, np.vstack([inputs, state])
        for gates, a, b in self._levels:
            values[gates] = ~(values[a] & values[b])
        return values
