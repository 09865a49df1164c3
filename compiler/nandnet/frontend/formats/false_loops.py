"""Loops that no signal can go round, such as two multiplexers that feed each other in turn.

Each loop is cut, and a guess takes the place of the wire at the cut. If the logic, applied a few
times over, is proved to forget the guess, the loop has one value, and those copies compute it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from nandnet.frontend.formats.functions import buffer, zero
from nandnet.frontend.formats.wiring import Key, LogicCones, Pin, Wiring
from nandnet.ir import FALSE, Design, Netlist, Port
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cadical import Answer, Solver
from nandnet.support.ordering import LoopError, feedback_nodes, in_order

_MOST_COPIES = 8
_CONFLICTS, _STEPS = 100_000, 20_000_000


def unroll_false_loops(wiring: Wiring[Key], build: Callable[[Wiring[Key]], Design]) -> bool:
    """Whether there were loops, and all are gone."""
    operands = LogicCones(wiring).operands
    with suppress(LoopError):
        list(in_order(operands))
        return False
    guesses = {cut: wiring.new_key() for cut in feedback_nodes(operands)}

    def guessed(keys: Sequence[Key]) -> list[Key]:
        return [guesses.get(key, key) for key in keys]

    wiring.gates = [(key, gate, guessed(read), at) for key, gate, read, at in wiring.gates]
    wiring.cells = [(keys, cell, guessed(read), at) for keys, cell, read, at in wiring.cells]
    port = Port("(cuts)", len(guesses))
    inputs, outputs = (
        [Pin(port, [*guesses.values()], 1), *wiring.inputs],
        [Pin(port, [*guesses], 1)],
    )
    copies = _copies_needed(synthesise(build(replace(wiring, inputs=inputs, outputs=outputs))))
    if not copies:
        return False
    logic = LogicCones(wiring)
    cone = logic.cone(guesses)
    looped = logic.between(guesses.values(), cone)
    values = dict.fromkeys(guesses.values(), wiring.add(zero, (), 1))
    for _ in range(copies):
        logic.copy(looped, view := {wire: wire for wire in cone} | values)
        values = {guess: view[cut] for cut, guess in guesses.items()}
    wiring.gates += [(guess, buffer, [value], 1) for guess, value in values.items()]
    return True


def _copies_needed(step: Netlist) -> int | None:
    """`step` goes from the guesses, its first inputs, to the wires at the cuts."""
    aig, count = Aig(step.source_count), step.output_bits
    solver = Solver(aig, Budget(steps=_STEPS))
    runs, others = [list(aig.inputs[:count]), [FALSE] * count], aig.inputs[count:]
    with suppress(Exhausted):
        for copies in range(1, _MOST_COPIES + 1):
            wires = [aig.include(step, [*run, *others]) for run in runs]
            runs = [[each[wire] for wire in step.output_wires[:count]] for each in wires]
            solver.load_cones(*runs[0], *runs[1])
            pairs = zip(*runs, strict=True)
            if all(solver.compare(a, b, _CONFLICTS) is Answer.EQUAL for a, b in pairs):
                return copies
    return None
