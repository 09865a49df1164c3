"""A question about a small machine, however it encodes its states: visit all that it reaches.

Wide inputs are sampled. The solver then looks for an input that leads out of the states found, or
that reaches a goal in one. If there is none, those states are an invariant. If there is,
it joins the sample.
"""

import numpy as np

from nandnet.ir import Netlist
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.functions.specification import netlist_of
from nandnet.logic.functions.two_level import SumsOfProducts, cube_of
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.simulation import random_vectors
from nandnet.logic.truth_tables import every_row
from nandnet.proof.clocked import with_one_goal
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.runtime import MAX_STATE_BITS, MAX_TRANSITIONS, explore
from nandnet.support.arrays import Bits, Indices
from nandnet.support.packing import unpack_bits

_SAMPLES = (256, 1_024, 4_096)


def reachable_trace(question: Netlist, budget: Budget) -> Bits | Impossible:
    """Inputs that reach a goal. It may raise `Exhausted`."""
    if question.state_bits > MAX_STATE_BITS:
        raise Exhausted
    question, escapes = with_one_goal(question), list[Bits]()
    while True:
        count = _SAMPLES[min(len(escapes), len(_SAMPLES) - 1)]
        if is_complete := 2**question.input_bits <= count:
            vectors = every_row(question.input_bits).astype(np.uint8)
        else:
            words = random_vectors(np.random.default_rng(0), question.input_bits, count // 64)
            vectors = np.vstack([unpack_bits(words, count), *escapes])
        space = explore(question, vectors, MAX_TRANSITIONS, budget, until_true=True)
        if len(goals := np.argwhere(space.outputs)):
            return space.trace(*goals[0])
        escape = None if is_complete else _escape(question, space.states, budget)
        if escape is None:
            return Impossible("visiting every reachable state")
        escapes.append(escape)


def _escape(question: Netlist, states: Indices, budget: Budget) -> Bits | None:
    width = question.state_bits
    cubes = [cube_of(f"{state:0{width}b}"[::-1]) for state in states.tolist()]
    among = netlist_of(width, lambda builder, bus: [SumsOfProducts(builder, bus).build(cubes)])
    aig = Aig(question.source_count)
    goal, *following = aig.sinks_of(question, aig.inputs, budget)
    now, later = (
        aig.sinks_of(among, state, budget)[0]
        for state in (aig.inputs[question.input_bits :], following)
    )
    found = satisfy(aig, [aig.and_(now, goal), aig.and_(now, later ^ 1)], budget)
    return None if isinstance(found, Impossible) else found[: question.input_bits]
