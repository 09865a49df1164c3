"""Reading threshold networks back, where several operands add up to one bit."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import nandnet
from nandnet.ir import Builder, Port
from nandnet.recovery.steps import NeuronBuilder
from random_netlists import all_inputs, by_gates


@given(st.integers(0, 2**32))
def test_any_small_weights_come_back_as_the_same_function(seed):
    """Neurons come in threes over the same operands, as those of a sum do."""
    random, builder = np.random.default_rng(seed), Builder("neurons")
    neurons, wires = NeuronBuilder(builder), list(builder.input(Port("x", 4)))
    values = list(all_inputs(4).T.astype(int))
    for _ in range(12):
        picked = len(wires) - 1 - random.integers(0, min(6, len(wires)), random.integers(1, 6))
        weights = random.choice([-2, -1, -1, 1, 1, 3], len(picked))
        terms = [(int(weight), wires[k]) for weight, k in zip(weights, picked, strict=True)]
        total = weights @ [values[k] for k in picked]
        for threshold in random.integers(total.min(), total.max() + 2, 3).tolist():
            wires.append(neurons.at_least(terms, threshold))
            values.append((total >= threshold).astype(int))
    builder.output(Port("y", len(wires)), wires)
    assert np.array_equal(by_gates(builder.finish(), all_inputs(4)).T, values)


def test_a_parity_by_counting_comes_back_as_its_xors():
    net = nandnet.compile("y = a ^ b ^ c ^ d ^ e", goal="flat")
    assert net.to_netlist().gate_count <= 4 * 4 + 1
