"""`--goal flat`: one hidden layer."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nandnet
from random_netlists import all_inputs, by_gates, netlists

flat = partial(nandnet.compile, goal="flat")


@given(netlists(), st.sampled_from(["layered", "skip"]))
def test_any_small_circuit_takes_one_hidden_layer(netlist, layout):
    net, bits = flat(netlist, layout=layout), all_inputs(netlist.input_bits)
    assert len(net.layers) <= 2
    assert np.array_equal(net.evaluate(bits), by_gates(netlist, bits))


def test_the_parity_of_16_takes_16_hidden_neurons(examples):
    net = nandnet.compile_file(examples / "parity.bool", params={"N": 16}, goal="flat")
    assert net.layer_sizes.tolist() == [16, 1]
    every = np.arange(2**16)
    assert np.array_equal(net(bits=every)["odd"], np.bitwise_count(every) % 2)


@given(st.sets(st.integers(0, 7), min_size=1, max_size=7), st.integers(0, 127))
def test_a_symmetric_function_takes_at_most_a_neuron_for_each_input(counts, negated):
    cases = " | ".join(f"(popcount(x ^ {negated}) == {count})" for count in counts)
    net = flat(f"module m(x[7]) -> (y) {{ y = {cases} }}")
    assert net.layer_sizes[0] <= 7
    expected = [(x ^ negated).bit_count() in counts for x in range(128)]
    assert np.array_equal(net(x=np.arange(128))["y"], expected)


def test_a_redundant_product_is_dropped():
    assert flat("y = a & b | !a & c | b & c").layer_sizes.tolist() == [2, 1]


def test_outputs_share_their_products():
    assert flat("y = a & b | c & d; z = a & b | e & f").layer_sizes.tolist() == [3, 2]


def test_the_limit_is_on_each_output_and_not_on_the_circuit():
    net = flat("module m(a[40], b[40]) -> (y[40]) { y = a ^ b }")
    assert net.layer_sizes.tolist() == [80, 40]
    assert net(a=2**40 - 1, b=12345) == {"y": 2**40 - 1 - 12345}


def test_an_output_of_17_inputs_is_refused_by_name(cli, examples):
    done = cli("compile", examples / "parity.bool", "-p", "N=17", "--goal", "flat")
    assert done.status == 2
    assert "`odd` is wired to more than 16 inputs" in done.err
    assert "--goal depth" in done.err


def test_a_weight_limit_turns_a_heavy_neuron_into_products():
    text = "module m(a[3], b[3]) -> (y) { y = a < b }"
    free, bound = flat(text), flat(text, max_weight=2)
    assert free.layer_sizes[0] == 1
    assert abs(bound.weights.data).max() == 2
    a, b = np.divmod(np.arange(64), 8)
    assert np.array_equal(bound(a=a, b=b)["y"], a < b)


def test_a_fan_in_that_one_hidden_layer_cannot_keep_is_refused():
    with pytest.raises(nandnet.NandnetError, match="`y` needs a neuron with more than 3 inputs"):
        flat("y = a ^ b ^ c ^ d", max_fan_in=3)
