"""Sums and comparisons that the threshold mapper takes whole."""

from functools import partial

import numpy as np
import pytest

import nandnet

cover = partial(nandnet.compile, neurons="threshold", opt=1)
RANDOM = np.random.default_rng(0)
MODES = [{}, {"layout": "skip"}, {"layout": "skip", "goal": "depth"}]
TIGHT = {"max_fan_in": 30, "max_weight": 256}


@pytest.fixture(autouse=True)
def no_cover_of_the_gates(monkeypatch):
    """Small sums are also covered gate by gate, which is slow and has its own tests."""
    monkeypatch.setattr("nandnet.optimize.forms.MOST_GATES_BESIDE_CELLS", 0)


@pytest.mark.parametrize("options", [*MODES, {"opt": 0}])
def test_a_perceptron_written_as_a_comparison_is_one_neuron(options):
    weights = RANDOM.integers(-999, 999, 40)
    total = " + ".join(f"({weight}) * x[{i}]" for i, weight in enumerate(weights))
    net = cover(f"module m(x[40]) -> (y) {{ y = 7 + {total} > 0 }}", **options)
    assert np.array_equal(net.weights.toarray()[:, :40], [2 * weights])
    assert net.biases.tolist() == [13]


def test_a_product_takes_its_partial_products_and_little_more_than_its_digits():
    net = cover("module m(a[8], b[8]) -> (p[16]) { p = a * b }", layout="skip")
    assert net.neuron_count <= 64 + 16 + 1
    a, b = np.divmod(np.arange(1 << 16), 256)
    assert np.array_equal(net(a=a, b=b)["p"], a * b)


@pytest.mark.parametrize(
    ("mode", "limits"), [(MODES[0], {}), (MODES[1], {}), (MODES[1], TIGHT), (MODES[2], TIGHT)]
)
def test_signed_sums_of_sums_are_exact_in_float32_and_keep_to_the_limits(mode, limits):
    text = """module m(a[14], b[14], c[3]) -> (signed y[31], less) {
        low  = (a + b + 5)[12:0]
        y    = 4095 * low - 8193 * b + (c ^ a[2:0])
        less = 1000001 * a < 999983 * b
    }"""
    net = cover(text, **mode, **limits)
    a, b, c = (RANDOM.integers(0, 1 << width, 300) for width in (14, 14, 3))
    found = net(a=a, b=b, c=c)
    assert np.array_equal(found["y"], 4095 * ((a + b + 5) % 8192) - 8193 * b + (c ^ a & 7))
    assert np.array_equal(found["less"], 1000001 * a < 999983 * b)
    assert (abs(net.weights).sum(axis=1) + abs(net.biases)).max() <= 1 << 24
    assert np.diff(net.weights.indptr).max() <= limits.get("max_fan_in", np.inf)
    assert abs(net.weights.data).max() <= limits.get("max_weight", np.inf)


def test_inputs_that_prove_equal_do_not_add_up_past_the_limit():
    text = "module m(a, b, c[6]) -> (y) { y = 2 * (a & b | a & ~b) + 2 * a + popcount(c) > 4 }"
    net = cover(text, max_weight=4)
    assert abs(net.weights.data).max() <= 4


def test_a_kept_wire_inside_a_sum_can_be_found():
    text = "module m(a[5], b[5]) -> (y[7]) {\n t = a + b\n y = t + a\n}"
    net = cover(text, keep=["t"])
    layer, index = net.find("t[5]")
    bits = RANDOM.integers(0, 2, (50, 10))
    totals = bits @ np.tile(1 << np.arange(5), 2)
    assert np.array_equal(net.activations(bits)[layer][:, index], totals >> 5)
