"""Two circuits with registers, side by side: a proof by induction, or a search for a trace.

The induction guesses classes of state bits that are always equal, opposite or constant, as their
initial values allow. If the classes hold in the next cycle whenever they hold in this one, and
then force equal outputs, the circuits are equal for ever. A state that breaks a class splits it.
Such a state may be unreachable, so it is never reported: a trace starts from the initial state.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from nandnet.ir import FALSE, Netlist, bit_names
from nandnet.logic.budget import Budget
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.simulation import ONES, first_hit, neighbours, random_vectors
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.runtime import Engine
from nandnet.support import progress
from nandnet.support.arrays import Bits, Indices, Words

MAX_UNROLLED_GATES = 4_000_000
_WORDS = 16


def run_cycles(netlist: Netlist, inputs: Iterator[Words]) -> Iterator[Words]:
    """Each cycle's outputs, from the initial state."""
    engine, state = Engine(netlist, netlist.output_wires), _initial_words(netlist)
    for words in inputs:
        state = np.broadcast_to(state, (netlist.state_bits, words.shape[1]))
        results = engine.evaluate(np.concatenate([words, state]), threads=1)
        outputs, state = np.split(results, [netlist.output_bits])
        yield outputs


def equal_by_induction(both: Netlist, budget: Budget) -> bool:
    """Try the registers that share a name, and then every correspondence at once."""
    first_named: dict[str, int] = {}
    names = enumerate(bit_names(both.registers), 1)
    by_name = np.array([0, *(first_named.setdefault(name, bit) for bit, name in names)])
    with progress.task("matching registers"):
        return _induction(both, by_name, budget) or _induction(both, 0 * by_name, budget)


def random_trace(both: Netlist, cycles: int, budget: Budget) -> Bits | None:
    """Inputs as (cycles, bits) that lead to different outputs, if chance finds any."""

    def inputs(count: int) -> Iterator[Words]:
        random = np.random.default_rng(0)
        return (random_vectors(random, both.input_bits, _WORDS) for _ in range(count))

    for cycle, outputs in enumerate(run_cycles(both, inputs(cycles))):
        budget.spend(1)
        if (differences := _differences(outputs)).any():
            return first_hit(differences, np.stack(list(inputs(cycle + 1))))
    return None


def bounded_trace(both: Netlist, cycles: int, budget: Budget) -> Bits | None:
    """Inputs that lead to different outputs within `cycles`, or None if there are none."""
    width = both.input_bits
    aig, state, goals = Aig(cycles * width), both.initial_state, []
    for cycle in range(cycles):
        inputs = aig.inputs[cycle * width : (cycle + 1) * width]
        differences, state = one_cycle(aig, both, [*inputs, *state], budget)
        goals += differences
    found = satisfy(aig, goals, budget)
    return None if isinstance(found, Impossible) else found.reshape(cycles, width)


def one_cycle(
    aig: Aig, both: Netlist, sources: Sequence[Literal], budget: Budget
) -> tuple[list[Literal], list[Literal]]:
    """Add a cycle's gates. Returns the miter of the outputs, and the next state."""
    wires = aig.include(both, sources, budget)
    sinks, half = [wires[wire] for wire in both.output_wires.tolist()], both.output_bits // 2
    return aig.miter(sinks[:half], sinks[half : 2 * half]), sinks[2 * half :]


def _induction(both: Netlist, classes: Indices, budget: Budget) -> bool:
    """`classes` has the representative of a constant, as item 0, and then of each state bit.

    A bit claims to differ from its initial value exactly when its representative does.
    """
    random, count = np.random.default_rng(0), both.source_count
    engine, counterexample = Engine(both, both.output_wires), np.zeros((count, 0), dtype=np.uint64)
    while True:
        budget.spend(1)
        words = np.concatenate([counterexample, random_vectors(random, count, _WORDS)], axis=1)
        refined = _split_classes(both, engine, classes, words)
        if refined is None:
            return False
        if np.array_equal(refined, classes):
            found = _break_classes(both, classes, budget)
            if isinstance(found, Impossible):
                return True
            counterexample = neighbours(random, found, list(range(count)))
        classes = refined


def _split_classes(both: Netlist, engine: Engine, classes: Indices, words: Words) -> Indices | None:
    """The classes after a cycle from states that obey them, or None if they let outputs differ."""
    inputs, changes = np.split(words, [both.input_bits])
    initial, constant = _initial_words(both), np.zeros((1, words.shape[1]), dtype=np.uint64)
    state = np.concatenate([constant, changes])[classes[1:]] ^ initial
    results = engine.evaluate(np.concatenate([inputs, state]), threads=1)
    outputs, following = np.split(results, [both.output_bits])
    if _differences(outputs).any():
        return None
    keys = zip(classes.tolist(), np.concatenate([constant, following ^ initial]), strict=True)
    first: dict[tuple[int, bytes], int] = {}
    return np.array(
        [first.setdefault((old, row.tobytes()), k) for k, (old, row) in enumerate(keys)]
    )


def _break_classes(both: Netlist, classes: Indices, budget: Budget) -> Bits | Impossible:
    """A vector for `_split_classes` that splits a class or makes the outputs differ."""
    aig, initial = Aig(both.source_count), both.initial_state

    def claimed(changes: Sequence[Literal]) -> list[Literal]:
        options = [FALSE, *changes]
        return [options[first] ^ bit for first, bit in zip(classes[1:], initial, strict=True)]

    inputs, changes = aig.inputs[: both.input_bits], aig.inputs[both.input_bits :]
    goals, following = one_cycle(aig, both, [*inputs, *claimed(changes)], budget)
    next_changes = [literal ^ bit for literal, bit in zip(following, initial, strict=True)]
    return satisfy(aig, goals + aig.miter(following, claimed(next_changes)), budget)


def _differences(outputs: Words) -> Words:
    a, b = np.split(outputs, 2)
    return a ^ b


def _initial_words(netlist: Netlist) -> Words:
    return np.array(netlist.initial_state, dtype=np.uint64)[:, None] * ONES
