"""Two small machines side by side, however they encode their states: visit all that they reach.

Wide inputs are sampled. The solver then looks for an input that leads out of the states found, or
that makes the outputs differ in one. If there is none, those states are an invariant. If there is,
it joins the sample.
"""

from dataclasses import replace

import numpy as np

from nandnet.ir import Builder, Netlist, Port, Register
from nandnet.logic.budget import Budget
from nandnet.logic.functions.specification import netlist_of
from nandnet.logic.functions.two_level import SumsOfProducts, cube_of
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.simulation import random_vectors
from nandnet.logic.truth_tables import every_row
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.runtime import MAX_TRANSITIONS, explore
from nandnet.support.arrays import Bits, Indices
from nandnet.support.packing import unpack_bits

_SAMPLES = (256, 1_024, 4_096)


def reachable_trace(both: Netlist, budget: Budget) -> Bits | None:
    """Inputs that lead to different outputs, or None if none do. It may raise `Exhausted`."""
    miter, escapes = _miter(both), list[Bits]()
    while True:
        count = _SAMPLES[min(len(escapes), len(_SAMPLES) - 1)]
        if is_complete := 2**both.input_bits <= count:
            vectors = every_row(both.input_bits).astype(np.uint8)
        else:
            words = random_vectors(np.random.default_rng(0), both.input_bits, count // 64)
            vectors = np.vstack([unpack_bits(words, count), *escapes])
        space = explore(miter, vectors, MAX_TRANSITIONS, budget, until_true=True)
        if len(differences := np.argwhere(space.outputs)):
            return space.trace(*differences[0])
        escape = None if is_complete else _escape(miter, space.states, budget)
        if escape is None:
            return None
        escapes.append(escape)


def _miter(both: Netlist) -> Netlist:
    """The machines with one output, which tells whether theirs differ."""
    builder, half = Builder(both.name), both.output_bits // 2
    # One register holds all the state, since the machines' own may share names.
    initial = sum(bit << place for place, bit in enumerate(both.initial_state))
    state = Register("state", both.state_bits, initial=initial)
    sinks = builder.sinks_of(both, builder.sources_like(replace(both, registers=(state,))))
    differences = map(builder.xor, sinks[:half], sinks[half : 2 * half])
    builder.output(Port("differ"), [builder.any(differences)])
    builder.set_next(state, sinks[2 * half :])
    return builder.finish()


def _escape(miter: Netlist, states: Indices, budget: Budget) -> Bits | None:
    width = miter.state_bits
    cubes = [cube_of(f"{state:0{width}b}"[::-1]) for state in states.tolist()]
    among = netlist_of(width, lambda builder, bus: [SumsOfProducts(builder, bus).build(cubes)])
    aig = Aig(miter.source_count)
    wires = aig.include(miter, aig.inputs, budget)
    differ, *following = (wires[wire] for wire in miter.output_wires)
    now, later = (
        aig.include(among, state, budget)[among.output_wires[0]]
        for state in (aig.inputs[miter.input_bits :], following)
    )
    found = satisfy(aig, [aig.and_(now, differ), aig.and_(now, later ^ 1)], budget)
    return None if isinstance(found, Impossible) else found[: miter.input_bits]
