"""The one search behind `verify` and `solve`: inputs that reach a goal, or a proof that none do.

Equal sums are shared while they are still cells. Large networks would be millions of gates, so they
are first run as they are. The rest is gates, on which each method gets a part of the time.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import Self, TypeVar

import numpy as np

from nandnet.ir import NO_WIRE, TRUE, Design, Netlist, Network, Port
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.graphs.passes import abc_program
from nandnet.logic.sat.simulation import ONES, every_vector, first_hit, random_vectors
from nandnet.proof import clocked, induction
from nandnet.proof.abc_engines import ask_abc
from nandnet.proof.polynomials import with_shared_sums
from nandnet.proof.questions import QuestionBuilder, is_large_network
from nandnet.proof.reachability import reachable_trace
from nandnet.proof.reference import with_checked_gates
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.proof.verdicts import Unknown
from nandnet.recovery import NetworkCell
from nandnet.runtime import Evaluator, suits_counters
from nandnet.support import progress
from nandnet.support.arrays import Bits, Words
from nandnet.support.deadline import OutOfTime, ending_at
from nandnet.support.errors import NandnetError, counted
from nandnet.support.packing import WORD_BITS, pack_bits, unpack_bits, word_count

DEFAULT_TIMEOUT = 300.0
DEFAULT_CYCLES = 32

_BRIEF_STEPS, _LONG_STEPS = 1_000_000, 20_000_000
_MOST_WEIGHT_WORDS = 10**12
"""Enumeration is for up to this many weights times words: about two minutes."""
_RANDOM_WORDS, _BLOCK_WORDS, _HELD_WORDS = 1 << 5, 1 << 10, 1 << 24
_GRACE_SECONDS = 0.5
"""For a search that has stopped by itself to say how far it came."""
_NORMAL_FORM = "a normal form of sums and products"
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class SearchLimits:
    timeout: float
    cycles: int
    budget: Budget

    @classmethod
    def starting_now(cls, timeout: float = DEFAULT_TIMEOUT, cycles: int = DEFAULT_CYCLES) -> Self:
        if not timeout > 0:
            raise NandnetError(f"the timeout is {timeout}, and must be a number of seconds above 0")
        if cycles < 1:
            raise NandnetError(f"the number of cycles is {cycles}, and must be at least 1")
        return cls(timeout, cycles, Budget.lasting(timeout))

    def at_most(self, steps: int) -> Self:
        return replace(self, budget=self.budget.at_most(steps))

    def within(self, sought: str, work: Callable[[], _Answer]) -> _Answer | Unknown:
        """What the work gives, unless the time runs out anywhere in it."""
        with suppress(OutOfTime, Exhausted), ending_at(self.budget.deadline + _GRACE_SECONDS):
            return work()
        return self.undecided(sought)

    def undecided(self, sought: str, searched: int = 0) -> Unknown:
        reason = f"no proof and no {sought} was found in {self.timeout:g} s"
        if searched:
            reason = f"there is no {sought} in the first {counted(searched, 'cycle')}"
            reason += ", and a later one is not ruled out"
        if not abc_program():
            reason += "; ABC's engines may decide it, after `pip install pyosys`"
        return Unknown(reason=reason, cycles=searched)


@dataclass(frozen=True)
class Trace:
    inputs: Bits
    """(cycles, bits). A goal is reached in the last cycle, and in none before."""
    notes: tuple[str, ...] = ()


_Method = Callable[[Budget], Bits | Impossible | None]
"""It gives None, or raises `Exhausted`, if it cannot tell."""


def search(question: Design, sought: str, limits: SearchLimits) -> Trace | Impossible | Unknown:
    """`sought` is a word for what reaches a goal, such as "difference"."""
    try:
        shared = with_shared_sums(question)
        found = _search(shared or question, sought, limits)
    except Exhausted:
        return limits.undecided(sought)
    if shared and isinstance(found, Impossible):
        rest = "" if found.method == "structural hashing" else f", and {found.method}"
        return Impossible(_NORMAL_FORM + rest)
    return found


def _search(question: Design, sought: str, limits: SearchLimits) -> Trace | Impossible | Unknown:
    budget, lowered = limits.budget, question
    if question.cells:
        lowered = with_checked_gates(question, stays=is_large_network)
    if (ran := _by_running(lowered, budget)) is not None:
        return ran
    gates = synthesise(lowered)
    if gates.registers:
        gates = clocked.cone_of_influence(gates)
    unrolling = clocked.Unrolling(gates, limits.cycles)
    methods = _clocked(question, gates, unrolling) if gates.registers else _combinational(gates)
    for name, method, share, steps in methods:
        found, turn = None, budget.share(share).at_most(steps := min(steps, budget.steps))
        with suppress(Exhausted), progress.task(name):
            turn.spend(1)
            found = method(turn)
        if math.isfinite(steps):
            budget.steps -= steps - turn.steps
        if isinstance(found, Impossible):
            return found
        if found is not None:
            notes = (f"{name} found this",) if name.startswith("ABC") else ()
            return Trace(_shortest(gates, found, budget), notes)
    return limits.undecided(sought, unrolling.searched)


_Turn = tuple[str, _Method, float, float]
"""A method with its name, its share of the time that is left, and its limit in steps."""


def _combinational(gates: Netlist) -> Iterator[_Turn]:
    sweep = partial(_in_one_cycle, gates)
    if abc_program():
        yield "proving", sweep, 0.3, _LONG_STEPS
        yield "ABC's &cec", partial(ask_abc, gates, "&cec"), 0.3, math.inf
    yield "proving", sweep, 1, math.inf


def _clocked(question: Design, gates: Netlist, unrolling: clocked.Unrolling) -> Iterator[_Turn]:
    states, signals = partial(reachable_trace, gates), partial(induction.over_signals, gates)
    yield "simulating", partial(clocked.random_trace, gates), 0.2, math.inf
    yield "matching sums", partial(_by_sums_of_registers, question), 0.3, _LONG_STEPS
    yield "matching registers", partial(induction.over_registers, gates), 0.6, math.inf
    yield "visiting states", states, 0.2, _BRIEF_STEPS
    yield "matching signals", signals, 0.2, 3 * _BRIEF_STEPS
    yield "searching cycles", unrolling.go_on, 0.2, _BRIEF_STEPS
    engines = [(f"ABC's {x}", partial(ask_abc, gates, x)) for x in ("dprove", "pdr")]
    engines = engines if abc_program() else []
    yield from ((*engine, 0.1, 2 * _BRIEF_STEPS) for engine in engines[::-1])
    yield "visiting states", states, 0.1, math.inf
    yield "matching signals", signals, 0.5, math.inf
    yield "searching cycles", unrolling.go_on, 0.2 if engines else 1, math.inf
    for engine, share in zip(engines, (0.5, 1), strict=False):
        yield *engine, share, math.inf


def _in_one_cycle(gates: Netlist, budget: Budget) -> Bits | Impossible:
    aig = Aig(gates.input_bits)
    found = satisfy(aig, clocked.one_cycle(aig, gates, aig.inputs, budget)[0], budget)
    return found if isinstance(found, Impossible) else found[None]


def _by_sums_of_registers(question: Design, budget: Budget) -> Impossible | None:
    """Sums of two circuits' registers meet only once the registers of one name are taken as one."""
    if len(question.cells) < 2:
        return None
    builder, firsts = QuestionBuilder(question.name), induction.namesakes(question)
    inputs = builder.input(Port("inputs", question.input_bits))
    state = builder.input(Port("state", question.state_bits))
    sinks = builder.copy(question, [*inputs, *(state[first] for first in firsts)])
    goals, following = sinks[: question.output_bits], sinks[question.output_bits :]
    goals += [builder.xor(following[bit], following[first]) for bit, first in enumerate(firsts)]
    if not (shared := with_shared_sums(builder.asking(goals))):
        return None
    if isinstance(_in_one_cycle(synthesise(with_checked_gates(shared)), budget), Impossible):
        return Impossible(f"{_NORMAL_FORM}, and {induction.OVER_REGISTERS}")
    return None


def _shortest(gates: Netlist, trace: Bits, budget: Budget) -> Bits:
    """As short as a brief visit of the states, and then a brief unrolling, can make it.

    Inputs that never change are easier to read, so those are preferred.
    """
    if len(trace) == 1:
        return trace
    trace = clocked.up_to_goal(gates, trace)
    with suppress(Exhausted):
        other = reachable_trace(gates, budget.at_most(_BRIEF_STEPS // 4))
        assert not isinstance(other, Impossible), "a state that was reached is unreachable"
        trace = min(trace, other, key=len)
    with suppress(Exhausted):
        for shorter in clocked.shorter_traces(gates, len(trace), budget.at_most(2 * _BRIEF_STEPS)):
            trace = shorter
    steady = (np.tile(row, (len(trace), 1)) for row in (0 * trace[0], trace[0], trace[-1]))
    return next((x for each in steady if len(x := clocked.up_to_goal(gates, each))), trace)


def _by_running(question: Design, budget: Budget) -> Trace | Impossible | None:
    """With its networks whole: on every input if those are few, and else on random ones."""
    networks = [each.cell.network for each in question.cells if isinstance(each.cell, NetworkCell)]
    if not networks or question.registers:
        return None
    bits, size = question.input_bits, len(question.operands)
    block = max(1, min(_BLOCK_WORDS, _HELD_WORDS // size))
    cost = size + sum(each.weights.nnz * (1 if suits_counters(each) else 64) for each in networks)
    is_every = (total := word_count(2**bits)) * cost <= _MOST_WEIGHT_WORDS
    random, evaluator = np.random.default_rng(0), cache(Evaluator)
    blocks = chain(
        (
            random_vectors(random, bits, min(block, _RANDOM_WORDS))
            for _ in range(8 * (total > block))
        ),
        every_vector(bits, block) if is_every else (),
    )
    with progress.task("trying inputs", total if is_every else None) as advance:
        for words in blocks:
            budget.spend(1)
            if (vector := first_hit(_run(question, words, evaluator), words)) is not None:
                return Trace(vector[None])
            advance(words.shape[1])
    return Impossible("enumeration") if is_every else None


def _run(question: Design, words: Words, evaluator: Callable[[Network], Evaluator]) -> Words:
    rows = np.zeros((len(question.operands), words.shape[1]), dtype=np.uint64)
    rows[TRUE], rows[question.source_wires] = ONES, words
    cells = {instance.outputs[0]: instance for instance in question.cells}
    for wire, (a, b) in enumerate(question.operands.tolist()):
        if a != NO_WIRE:
            rows[wire] = ~(rows[a] & rows[b])
        elif (instance := cells.get(wire)) and isinstance(cell := instance.cell, NetworkCell):
            inputs = rows[list(instance.inputs)]
            rows[list(instance.outputs)] = (
                evaluator(cell.network).evaluate_packed(inputs)
                if cell.network.has_only_steps
                else pack_bits(cell.evaluate(unpack_bits(inputs, WORD_BITS * words.shape[1])))
            )
    return rows[question.output_wires]
