from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nandnet
from random_netlists import all_inputs, by_gates, netlists

AWKWARD = [0.0, 0.1, 0.2, 0.3, 1.0, 2.0, 3.0, 1e-17, 1e16, 1e300, 5e-324]
weights = st.sampled_from(AWKWARD + [-value for value in AWKWARD])


@pytest.mark.parametrize("layout", ["layered", "skip"])
@given(netlists())
def test_logic_comes_back_from_the_weights(layout, netlist):
    recovered = nandnet.compile(netlist, opt=0, layout=layout).to_netlist()
    bits = all_inputs(netlist.input_bits)
    assert np.array_equal(by_gates(recovered, bits), by_gates(netlist, bits))
    assert recovered.gate_count == netlist.gate_count


@given(st.lists(weights, min_size=4, max_size=4), weights)
def test_real_weights_are_read_exactly_by_both_evaluators(row, bias):
    shape = nandnet.compile("input a, b, c, d; y = a nand b", opt=0)
    net, bits = shape.with_layers([nandnet.Layer([row], [bias])]), all_inputs(4)
    exact = [sum(map(Fraction, [bias, *np.compress(x, row)])) > 0 for x in bits]
    assert by_gates(net.to_netlist(), bits).ravel().tolist() == exact
    assert net.activations(bits)[-1].ravel().tolist() == exact
