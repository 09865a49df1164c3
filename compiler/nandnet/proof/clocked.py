"""Traces that reach a goal of a question with registers: by chance, or by unrolling its cycles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from nandnet.ir import FIRST_INPUT, Builder, Interface, Netlist, Port, Register, bit_names
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.simulation import ONES, first_hit, random_vectors
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.runtime import Engine
from nandnet.support.arrays import Bits, Words

MAX_UNROLLED_GATES = 4_000_000
SIMULATED_CYCLES = 4_096
_WORDS, _BLOCK_CYCLES = 4, 32
_MOST_SIMULATED_GATES = 500_000_000
"""Gates times cycles: about a second."""


def cone_of_influence(question: Netlist) -> Netlist:
    """Only the gates and the bits of state that can affect a goal. Each bit is a register."""
    first_state, goals = FIRST_INPUT + question.input_bits, question.output_bits
    pending, following = question.output_wires[:goals].tolist(), question.output_wires[goals:]
    reads = [[]] * first_state + following[:, None].tolist() + question.operands.tolist()
    needed = [wire < first_state for wire in range(len(reads))]
    while pending:
        if not needed[wire := pending.pop()]:
            needed[wire] = True
            pending += reads[wire]
    renumbered = np.cumsum(needed, dtype=np.int32) - 1
    state, gates = needed[first_state : question.first_gate], needed[question.first_gate :]
    bits = zip(bit_names(question.registers), question.initial_state, strict=True)
    return replace(
        question,
        registers=tuple(Register(name, initial=bit) for name, bit in compress(bits, state)),
        operands=renumbered[question.operands[np.flatnonzero(gates)]],
        output_wires=renumbered[question.output_wires[np.flatnonzero([True] * goals + state)]],
        names={},
    )


def with_one_goal(question: Netlist) -> Netlist:
    builder, goals = Builder(question.name), question.output_bits
    sinks = builder.sinks_of(question, builder.sources_like(question))
    like = Interface(name="", inputs=(), outputs=(Port("goal"),), registers=question.registers)
    builder.sinks_like(like, [builder.any(sinks[:goals]), *sinks[goals:]])
    return builder.finish()


def initial_words(netlist: Netlist, words: int = 1) -> Words:
    return np.array(netlist.initial_state, dtype=np.uint64)[:, None] * np.full(words, ONES)


def run_cycles(netlist: Netlist, inputs: Iterator[Words]) -> Iterator[Words]:
    """From the initial state, the outputs for each block of inputs, as (cycles, bits, words)."""
    engine, state = Engine(netlist, netlist.output_wires), None
    for block in inputs:
        cycles, _, words = block.shape
        state = initial_words(netlist, words) if state is None else state
        outputs = np.empty((cycles, netlist.output_bits, words), dtype=np.uint64)
        engine.plan(cycles, words, threads=1)[0].run(np.ascontiguousarray(block), state, outputs)
        yield outputs


def outputs_on(netlist: Netlist, trace: Bits) -> Bits:
    [outputs] = run_cycles(netlist, iter([trace.astype(np.uint64)[:, :, None]]))
    return (outputs[:, :, 0] & 1).astype(np.uint8)


def up_to_goal(question: Netlist, trace: Bits) -> Bits:
    """The cycles up to the first in which a goal is reached, or none if none is."""
    reached = outputs_on(question, trace).any(axis=1)
    return trace[: reached.argmax() + 1 if reached.any() else 0]


def random_inputs(bits: int, cycles: int) -> Iterator[Words]:
    """Blocks of cycles. In half of the runs, half of the inputs are held, as a reset may be."""
    random = np.random.default_rng(0)
    held, values = random.integers(0, 2**64, (2, bits, _WORDS), dtype=np.uint64)
    held[:, ::2] = values[:, 0] = 0
    for _ in range(0, cycles, _BLOCK_CYCLES):
        words = random_vectors(random, _BLOCK_CYCLES * bits, _WORDS)
        yield words.reshape(_BLOCK_CYCLES, bits, _WORDS) & ~held ^ values


def random_trace(question: Netlist, budget: Budget) -> Bits | None:
    """Inputs as (cycles, bits) that reach a goal, if chance finds any."""
    size = question.wire_count + 64 * question.input_bits  # Tossing a bit costs as many gates.
    cycles = min(SIMULATED_CYCLES, _MOST_SIMULATED_GATES // size, 1 << question.state_bits)
    bits = question.input_bits
    for number, goals in enumerate(run_cycles(question, random_inputs(bits, cycles))):
        budget.spend(1)
        if len(reached := np.flatnonzero(goals.any(axis=(1, 2)))):
            length = number * _BLOCK_CYCLES + reached[0] + 1
            inputs = np.concatenate([*random_inputs(bits, length)])
            return first_hit(goals[reached[0]], inputs[:length])
    return None


def one_cycle(
    aig: Aig, question: Netlist, sources: Sequence[Literal], budget: Budget
) -> tuple[list[Literal], list[Literal]]:
    """Add a cycle's gates. Returns the goals, and the next state."""
    sinks = aig.sinks_of(question, sources, budget)
    return sinks[: question.output_bits], sinks[question.output_bits :]


def bounded_trace(question: Netlist, cycles: range, budget: Budget) -> Bits | None:
    """Inputs that reach a goal in one of these cycles, or None if there are none."""
    if cycles.stop * question.wire_count > max(MAX_UNROLLED_GATES, question.wire_count):
        raise Exhausted
    width = question.input_bits
    aig, state, goals = Aig(cycles.stop * width), question.initial_state, []
    for cycle in range(cycles.stop):
        inputs = aig.inputs[cycle * width : (cycle + 1) * width]
        reached, state = one_cycle(aig, question, [*inputs, *state], budget)
        goals += reached if cycle in cycles else []
    found = satisfy(aig, goals, budget)
    return None if isinstance(found, Impossible) else found.reshape(cycles.stop, width)


def shorter_traces(question: Netlist, length: int, budget: Budget) -> Iterator[Bits]:
    """Ever shorter ones than `length`, down to the shortest."""
    searched = 0
    while searched < length - 1:
        depth = min(2 * searched + 1, (searched + length) // 2)
        if (trace := bounded_trace(question, range(searched, depth), budget)) is None:
            searched = depth
        else:
            yield (trace := up_to_goal(question, trace))
            length = len(trace)


class Unrolling:
    """Twice as far each time, so that a shallow goal is found early."""

    def __init__(self, question: Netlist, cycles: int) -> None:
        self._question = question
        self._reach = min(cycles, max(1, MAX_UNROLLED_GATES // question.wire_count))
        self.searched = 0
        """No goal is reached in so many cycles."""

    def go_on(self, budget: Budget) -> Bits | None:
        while self.searched < self._reach:
            cycles = range(self.searched, min(self._reach, max(1, 2 * self.searched)))
            if (trace := bounded_trace(self._question, cycles, budget)) is not None:
                return trace
            self.searched = cycles.stop
        return None
