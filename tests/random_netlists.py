"""Random NAND netlists, and what they compute, worked out one gate at a time."""

import itertools

import numpy as np
from hypothesis import strategies as st

import nandnet
from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Builder, Netlist, Port, Register


@st.composite
def netlists(draw, most_inputs=6, most_steps=30):
    """Outputs may be constants, inputs or repeats, and inputs may go unused."""
    builder = Builder("random")
    wires = [FALSE, TRUE, *builder.input(Port("x", draw(st.integers(1, most_inputs))))]
    gates = [builder.nand, builder.and_, builder.or_, builder.xor]
    for _ in range(draw(st.integers(0, most_steps))):
        recent, anything = st.sampled_from(wires[::-1][:4]), st.sampled_from(wires[::-1])
        wires.append(draw(st.sampled_from(gates))(draw(recent), draw(anything)))
    outputs = [wires[-1], *draw(st.lists(st.sampled_from(wires[::-1]), max_size=4))]
    builder.output(Port("y", len(outputs)), outputs)
    return nandnet.Netlist.of(builder.finish())


def all_inputs(count):
    return np.array(list(itertools.product((0, 1), repeat=count)), dtype=np.uint8)


def random_netlist(seed, *, inputs=7, outputs=9, state=0, gates=200, reach=6):
    """Most gates read the last `reach` wires, so paths meet again as in an optimised circuit.

    Nothing is folded or shared, and a sink may be a constant, a source or a repeat.
    """
    random = np.random.default_rng(seed)
    first_gate = FIRST_INPUT + inputs + state
    wires = np.arange(first_gate, first_gate + gates)[:, None]
    near = np.maximum(wires - random.integers(1, reach + 1, (gates, 2)), FIRST_INPUT)
    anywhere = random.integers(FIRST_INPUT, wires, (gates, 2))
    initial = int(random.integers(2**state))
    return Netlist(
        name="random",
        inputs=(Port("x", inputs),) if inputs else (),
        outputs=(Port("y", outputs),),
        registers=(Register("r", state, initial=initial),) if state else (),
        operands=np.where(random.random((gates, 2)) < 0.75, near, anywhere),
        output_wires=random.integers(0, first_gate + gates, outputs + state),
    )


def wire_values(netlist, sources):
    """(wires, n) from (sources, n), of bools or of packed words."""
    false = np.zeros(sources.shape[1], dtype=sources.dtype)
    wires = [false, ~false, *sources]
    for a, b in netlist.operands:
        wires.append(~(wires[a] & wires[b]))
    return np.array(wires)


def by_gates(netlist, bits):
    """(batch, sink bits) from (batch, source bits)."""
    return wire_values(netlist, bits.T.astype(bool))[netlist.output_wires].T.astype(np.uint8)


def run_cycles(netlist, inputs, state):
    """(cycles, outputs, n) and the last state, from (cycles, inputs, n) and (state, n)."""
    outputs = []
    for rows in inputs:
        sinks = wire_values(netlist, np.vstack([rows, state]))[netlist.output_wires]
        outputs.append(sinks[: netlist.output_bits])
        state = sinks[netlist.output_bits :]
    return np.array(outputs), state
