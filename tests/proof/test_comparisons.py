"""Proofs of networks that take sums whole."""

from dataclasses import replace

import numpy as np
import pytest

import nandnet
from nandnet.ir import Design
from nandnet.logic.cells.counting import Counting
from nandnet.proof import Proved, SearchLimits, compare
from nandnet.proof.comparisons import without_cells

PRODUCT = "module m(a[9], b[9]) -> (p[18]) { p = a * b }"


@pytest.fixture(autouse=True)
def no_cover_of_the_gates(monkeypatch):
    monkeypatch.setattr("nandnet.optimize.forms.MOST_GATES_BESIDE_CELLS", 0)


def verdict(text, net):
    counting = Counting(unary=net.layout == "layered")
    pair = without_cells(nandnet.parse(text).design, counting, net)
    return compare(*map(Design.of, pair), SearchLimits.starting_now(20))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PRODUCT, {}),
        ("module m(a[9], b[7]) -> (y[8]) { y = (a + ((b - 46)[6:0] - b))[7:0] }", {}),
        (PRODUCT, {"layout": "skip"}),
        ("module m(a[30]) -> (y[31]) {\n k = 0x55\n t = a\n y = (t + a + k)[30:0]\n}", {"opt": 0}),
        ("module m(a[30], b[30]) -> (y[32]) { y = a + b + (a == 123456789) + (b == 98765) }", {}),
        ("module m(x[9]) -> (y[9]) {\n reg s[9]\n next s = (s - 3 * x)[8:0]\n y = s\n}", {}),
    ],
)
def test_the_weights_are_proved_without_their_adders(text, options):
    net = nandnet.compile(text, neurons="threshold", **{"opt": 1, **options})
    assert isinstance(verdict(text, net), Proved)


def test_a_fault_in_any_one_bias_of_a_sum_is_not_proved():
    text = "module m(a[4], b[4], c[4]) -> (y[6]) { y = a + b + c }"
    net = nandnet.compile(text, neurons="threshold", layout="skip")
    assert isinstance(verdict(text, net), Proved)
    for wrong in np.eye(net.neuron_count):
        assert not isinstance(verdict(text, replace(net, biases=net.biases + 2 * wrong)), Proved)


def test_inputs_that_only_simulate_alike_are_not_taken_for_each_other():
    text = "module m(a[64], x[9]) -> (y) {{ y = popcount(x) + (a == {}) > 4 }}".format
    net = nandnet.compile(text(0x123456789ABCDEF), neurons="threshold", opt=1)
    assert isinstance(verdict(text(0x123456789ABCDEF), net), Proved)
    assert not isinstance(verdict(text(0x123456789ABCDEE), net), Proved)
