"""Inputs that give wanted outputs, or a proof that there are none.

The wanted outputs are matched by a few more gates, and the prover is asked whether those differ
from 0. Large networks in the design would be millions of gates, so they are first run as they are:
on every value of the free inputs if those are few, and else on random ones.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from nandnet.ir import (
    FALSE,
    NO_WIRE,
    TRUE,
    Bus,
    Cell,
    Design,
    DesignBuilder,
    Network,
    Port,
    Wire,
    bit_ranges,
)
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.cells.dont_cares import care_of
from nandnet.logic.cells.synthesis import include, synthesise
from nandnet.logic.sat.simulation import ONES, every_vector, first_hit, random_vectors
from nandnet.proof.equivalence import check_limits, compare
from nandnet.proof.reference import with_checked_gates
from nandnet.proof.satisfy import Impossible
from nandnet.proof.verdicts import Counterexample, Proved, Unknown, Values
from nandnet.recovery import NetworkCell
from nandnet.runtime import Evaluator, IntRows, is_small, suits_counters
from nandnet.support import progress
from nandnet.support.arrays import Words
from nandnet.support.errors import counted
from nandnet.support.packing import WORD_BITS, pack_bits, unpack_bits, word_count

_MOST_WEIGHT_WORDS = 10**12
"""Enumeration is for up to this many weights times words: about two minutes."""
_RANDOM_WORDS, _BLOCK_WORDS, _HELD_WORDS = 1 << 5, 1 << 10, 1 << 24


@dataclass(frozen=True)
class Solution:
    """Inputs on which the circuit was run, and gave the wanted outputs."""

    trace: tuple[Values, ...]
    """The inputs of each cycle from the initial state. Without registers there is one cycle."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading the circuit, such as that a step form stands for sigmoids."""

    @property
    def inputs(self) -> Values:
        """Those of the last cycle, in which the outputs are as wanted."""
        return self.trace[-1]


def solve(
    design: Design, fixed: Values, wanted: Values, *, timeout: float, cycles: int
) -> Solution | Impossible | Unknown:
    """The `fixed` inputs keep their values in every cycle."""
    check_limits(timeout, cycles)
    budget, question = Budget.lasting(timeout), _question(design, fixed, wanted)
    try:
        ran = _by_running(question, budget)
        found = _by_proving(question, cycles, budget) if ran is None else ran
    except Exhausted:
        return Unknown(reason=f"nothing was found or proved in {timeout:g} s")
    if isinstance(found, Solution):
        trace = ({**free, **fixed} for free in found.trace)
        return Solution(tuple({x.name: each[x.name] for x in design.inputs} for each in trace))
    if isinstance(found, Impossible):
        return replace(found, only_where_specified=care_of(design) is not None)
    return found


def _question(design: Design, fixed: Values, wanted: Values) -> Design:
    """One output, which is 1 where the free inputs are a solution. Its only cells are networks."""
    builder = DesignBuilder(design.name)

    def sinks_of(circuit: Design) -> list[Wire]:
        unnamed = replace(circuit, names={})
        wires = include(unnamed, builder, sources, lambda each, bus: builder.cell(each.cell, bus))
        return [wires[wire] for wire in circuit.output_wires.tolist()]

    buses = [
        _constant(x, fixed[x.name]) if x.name in fixed else builder.input(x) for x in design.inputs
    ]
    sources = [wire for bus in [*buses, *map(builder.register, design.registers)] for wire in bus]
    sinks, care = sinks_of(design), care_of(design)
    matters = sinks_of(care) if care else [TRUE] * len(sinks)
    conditions, places = [], bit_ranges(design.outputs)
    for port in (port for port in design.outputs if port.name in wanted):
        for bit, value in zip(places[port.name], _constant(port, wanted[port.name]), strict=True):
            conditions += [matters[bit], sinks[bit] if value else builder.not_(sinks[bit])]
    only_state = replace(design, outputs=(Port("solved"),))
    builder.sinks_like(only_state, [builder.all(conditions), *sinks[design.output_bits :]])
    return with_checked_gates(builder.design(), stays=_is_large_network)


def _is_large_network(cell: Cell) -> bool:
    return isinstance(cell, NetworkCell) and not is_small(cell.network)


def _constant(port: Port, value: int) -> Bus:
    return tuple(TRUE if value >> bit & 1 else FALSE for bit in range(port.width))


def _by_proving(question: Design, cycles: int, budget: Budget) -> Solution | Impossible | Unknown:
    never = DesignBuilder(question.name)
    stateless = replace(question, registers=())
    never.sources_like(stateless)
    never.sinks_like(stateless, [FALSE])
    gates = synthesise(question)
    seconds = max(budget.deadline - time.monotonic(), 1e-3)
    verdict = compare(gates, never.finish(), timeout=seconds, cycles=cycles)
    if isinstance(verdict, Counterexample):
        return Solution(verdict.a.trace)
    if isinstance(verdict, Proved):
        return Impossible(verdict.method)
    if verdict.cycles:
        searched = f"no trace of up to {counted(verdict.cycles, 'cycle')} gives these outputs"
        return Unknown(reason=f"{searched}, and a longer one is not ruled out")
    raise Exhausted


def _by_running(question: Design, budget: Budget) -> Solution | Impossible | None:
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
                return Solution((IntRows(question.inputs).values(vector),))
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
