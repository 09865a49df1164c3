"""The gates that stand for one neuron."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nandnet.ir import Builder, Port
from nandnet.logic.cells.inequality import Inequalities
from random_netlists import all_inputs, by_gates


def gates_for(weights, threshold):
    builder = Builder("neuron")
    wires = builder.input(Port("x", len(weights)))
    terms = {wire: weight for wire, weight in zip(wires, weights, strict=True) if weight}
    builder.output(Port("y"), [Inequalities(builder).at_least(terms, threshold)])
    return builder.finish()


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=7), st.integers(-12, 12))
def test_the_gates_agree_with_the_arithmetic(weights, threshold):
    bits = all_inputs(len(weights))
    found = by_gates(gates_for(weights, threshold), bits)[:, 0]
    assert np.array_equal(found, bits @ np.array(weights) >= threshold)


@pytest.mark.parametrize("heaviest", [1, 5, 1_000_000])
def test_a_neuron_with_64_inputs_takes_gates_in_proportion_to_its_bits(heaviest):
    random = np.random.default_rng(0)
    weights = random.integers(1, heaviest + 1, 64) * random.choice([-1, 1], 64)
    threshold = int(weights.sum()) // 2
    netlist, bits = gates_for(weights.tolist(), threshold), random.integers(0, 2, (500, 64))
    assert netlist.gate_count <= 14 * 64 * heaviest.bit_length()
    assert np.array_equal(by_gates(netlist, bits)[:, 0], bits @ weights >= threshold)
