"""Weights that no compile has touched, against the forward pass in exact fractions."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nandnet
from given_weights import dense
from nandnet import NandnetError
from nandnet.logic.budget import Budget

XOR = ([[1, 1], [1, 1]], [0, -1]), ([[1, -2]], [0])
EXACT = {"relu": lambda x: max(x, 0), "linear": lambda x: x, "step": lambda x: int(x > 0)}


def exactly(layers, activations, values):
    for (weights, biases), activation in zip(layers, activations, strict=True):
        sums = (
            sum(Fraction(w) * x for w, x in zip(row, values, strict=True)) + Fraction(bias)
            for row, bias in zip(weights, biases, strict=True)
        )
        values = list(map(EXACT[activation], sums))
    return values


def as_gates(net):
    return nandnet.compile(net.to_netlist(), opt=0, layout="skip")


@st.composite
def networks(draw):
    reals = st.floats(-4, 4, width=16) | st.sampled_from([0.1, -0.3, 1000.0])
    numbers = draw(st.sampled_from([st.integers(-2, 2), st.integers(-2, 2), reals]))
    sizes = draw(st.lists(st.integers(1, 4), min_size=3, max_size=4))

    def row(size):
        return draw(st.lists(numbers, min_size=size, max_size=size))

    layers = [([row(a) for _ in range(b)], row(b)) for a, b in pairwise(sizes)]
    hidden = [draw(st.sampled_from(["relu", "relu", "linear", "step"])) for _ in layers[1:]]
    return layers, [*hidden, draw(st.sampled_from(["step", "step", "linear", "relu"]))]


@settings(max_examples=50)
@given(networks())
def test_any_weights_give_their_exact_logic_or_are_refused(network):
    layers, activations = network
    net = dense(*layers, activations=activations)
    rows = list(product((0, 1), repeat=net.input_bits))
    expected = [exactly(layers, activations, row) for row in rows]
    if {value for row in expected for value in row} <= {0, 1}:
        assert as_gates(net).evaluate(rows).tolist() == expected
    else:
        with pytest.raises(NandnetError, match="no logic circuit"):
            net.to_netlist()


def test_a_wide_neuron_is_added_up_in_binary():
    weights = np.random.default_rng(0).normal(size=(2, 7)).astype(np.float32).tolist()
    layers, activations = [(weights, [0.25, -0.5]), ([[1.5, -0.75]], [-0.1])], ["relu", "step"]
    rows = list(product((0, 1), repeat=7))
    expected = [exactly(layers, activations, row) for row in rows]
    assert 0 < np.mean(expected) < 1
    assert as_gates(dense(*layers, activations=activations)).evaluate(rows).tolist() == expected


def test_the_textbook_xor_is_proved_and_a_wrong_claim_refuted():
    net = dense(*XOR, activations=["relu", "linear"])
    assert nandnet.verify(net, "y0 = x0 ^ x1")
    assert nandnet.verify(net, "y0 = x0 | x1").a.trace == ({"x0": 1, "x1": 1},)


@pytest.mark.parametrize(("weight", "shown"), [(-1.9, "0.1"), (-3, "-1,"), (0, "2,")])
def test_an_output_that_is_not_a_bit_is_never_rounded(weight, shown):
    net = dense(XOR[0], ([[1, weight]], [0]), activations=["relu", "linear"])
    with pytest.raises(NandnetError, match=f"`y0` is {shown}.* are 1 are `x0`, `x1`"):
        nandnet.verify(net, "y0 = x0 ^ x1")
    with pytest.raises(NandnetError, match="no logic circuit"):
        replace(net, gives_bits=True)(x0=0, x1=0)


def test_one_input_in_a_billion_that_gives_no_bit_is_found():
    layers = ([[1] * 30], [-29]), ([[2]], [0])
    with pytest.raises(NandnetError, match="`y0` is 2,"):
        dense(*layers, activations=["relu", "linear"]).to_netlist()


def test_a_bit_is_not_presumed_once_the_budget_is_spent(monkeypatch):
    all_or_few = [[1] * 8, [-1] * 7 + [0], [-1] * 7 + [0]], [-7, 2, 1]
    net = dense(all_or_few, ([[1, 1, -1]], [0]), activations=["relu", "linear"])
    rows = list(product((0, 1), repeat=8))
    assert as_gates(net).evaluate(rows).tolist() == [[all(x) or sum(x[:7]) <= 1] for x in rows]
    monkeypatch.setattr("nandnet.recovery.relus.Budget", lambda steps: Budget(steps=0))
    with pytest.raises(NandnetError, match="`y0` could not be proved"):
        net.to_netlist()


def test_a_bus_of_values_that_are_not_bits_is_no_number():
    net = dense(([[1], [0.75]], [0, 0]), activations=["relu"])
    net = replace(net, outputs=(nandnet.Port("y", 2),))
    assert net(x0=0) == {"y": 0}
    with pytest.raises(NandnetError, match=r"`y` came out as 0\.75"):
        net(x0=1)
