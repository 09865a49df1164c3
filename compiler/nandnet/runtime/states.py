"""The states that a clocked netlist can reach, for its state table, its diagram and its proofs.

A state is the number that its registers' bits spell. Each round runs all the new states on all the
input vectors at once. A long chain of states, as in a counter, would take a round each, so a
circuit that goes on for many rounds is run on every state that is left, if those are few enough.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Netlist, Network
from nandnet.logic.budget import UNLIMITED, Budget, Exhausted
from nandnet.logic.truth_tables import every_row
from nandnet.recovery import as_netlist
from nandnet.runtime.engine import Engine
from nandnet.support.arrays import Bits, Indices
from nandnet.support.errors import NandnetError
from nandnet.support.packing import int_of_bits, pack_bits, pack_integers, unpack_integers

MAX_STATE_BITS = 63
MAX_TRANSITIONS = 1 << 24
_MANY_ROUNDS, _FEW_STATE_BITS = 1_100, 20
"""With more state bits than this, so many rounds are the limit."""


@dataclass(frozen=True, eq=False)
class StateSpace:
    vectors: Bits
    """(vectors, input bits): the inputs that were tried in each state."""
    states: Indices
    """The initial state first, and the others by their distance from it."""
    following: Indices
    """(states, vectors): the next state."""
    outputs: Indices
    """(states, vectors): the number that the output bits spell."""
    parents: Indices
    """For each state but the first, the place of the one before it on a shortest way there."""

    def trace(self, place: int, vector: int) -> Bits:
        """The inputs, as (cycles, bits), that lead to `states[place]` and end with `vector`."""
        chosen = [vector]
        while place:
            state, place = self.states[place], self.parents[place]
            chosen.append(int((self.following[place] == state).argmax()))
        return self.vectors[chosen[::-1]]


def small_state_space(
    circuit: Netlist | Network, purpose: str, most: int, most_input_bits: int
) -> StateSpace:
    """All that any input reaches, for a state table or diagram, which has these limits."""
    with suppress(Exhausted):
        if circuit.input_bits <= most_input_bits and circuit.state_bits <= MAX_STATE_BITS:
            return explore(
                as_netlist(circuit), every_row(circuit.input_bits).astype(np.uint8), most
            )
    raise NandnetError(
        f"`{circuit.name}` is too large for a state {purpose}: the limits are {most:,} reachable"
        f" states, {most_input_bits} input bits and {MAX_STATE_BITS} bits of state",
        hint="use `nandnet run --cycles N`",
    )


def explore(
    netlist: Netlist,
    vectors: Bits,
    most: int,
    budget: Budget = UNLIMITED,
    *,
    until_true: bool = False,
) -> StateSpace:
    """What the vectors reach, or with `until_true`, enough to make an output true.

    Past `most` states, or a limit of its own, it raises `Exhausted`.
    """
    most, width = min(most, MAX_TRANSITIONS // len(vectors)), netlist.state_bits
    if width > MAX_STATE_BITS:
        raise Exhausted
    engine, rounds = Engine(netlist, netlist.output_wires), list[tuple[Indices, ...]]()
    new = [int_of_bits(np.array(netlist.initial_state, dtype=np.uint8))]
    seen = set(new)
    while new:
        budget.spend(len(new) * len(vectors))
        if len(seen) > most or (len(rounds) > _MANY_ROUNDS and width > _FEW_STATE_BITS):
            raise Exhausted
        states = np.array(new)
        inputs = pack_bits(np.tile(vectors, (len(new), 1)))
        sources = np.concatenate([inputs, pack_integers(states.repeat(len(vectors)), width)])
        sinks = np.split(engine.evaluate(sources, threads=1), [netlist.output_bits])
        outputs, following = (unpack_integers(each, len(new) * len(vectors)) for each in sinks)
        rounds.append((states, following, outputs))
        if until_true and outputs.any():
            break
        takes_all = len(rounds) == _MANY_ROUNDS and 1 << width <= most
        found = range(1 << width) if takes_all else np.unique(following).tolist()
        seen.update(new := [state for state in found if state not in seen])
    return _in_order(vectors, *map(np.concatenate, zip(*rounds, strict=True)))


def _in_order(vectors: Bits, states: Indices, following: Indices, outputs: Indices) -> StateSpace:
    """Those of the states that the first one leads to, breadth first."""
    from scipy.sparse.csgraph import breadth_first_order

    by_number = states.argsort()
    heads = by_number.take(np.searchsorted(states[by_number], following), mode="clip")
    heads[states[heads] != following] = 0  # A state that was not run adds nothing.
    edges = np.ones(len(heads)), heads, np.arange(len(states) + 1) * len(vectors)
    order, parents = breadth_first_order(csr_array(edges, shape=(len(states),) * 2), 0)
    places = np.zeros_like(states)
    places[order] = np.arange(len(order))
    following, outputs = (each.reshape(len(states), -1)[order] for each in (following, outputs))
    return StateSpace(vectors, states[order], following, outputs, places[parents[order].clip(0)])
