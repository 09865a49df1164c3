from itertools import pairwise

import numpy as np
import pytest

import icarus
import nandnet
from given_weights import dense
from nandnet.runtime import suits_counters


def random_layers(choices, sizes):
    """Some biases put a neuron beyond the reach of its weights."""
    random = np.random.default_rng(len(choices))
    return [
        (random.choice(choices, (n, k)), random.choice([0, 1, -2.5, 0.25, 3, 1e9, -1e9], n))
        for k, n in pairwise(sizes)
    ]


def by_numpy(layers, bits):
    for weights, biases in layers:
        bits = bits @ weights.T + biases > 0
    return bits


@pytest.mark.parametrize(
    "choices", [(-1, 1), (-2, 0, 2), (-7, -1, 0, 0, 3, 5), (-9, 1, 1, 1, 2, 4)]
)
def test_wide_neurons_fire_as_their_sums_say(choices):
    layers = random_layers(choices, sizes=(150, 60, 30))
    net, bits = dense(*layers), np.random.default_rng(0).integers(0, 2, (2100, 150))
    expected = by_numpy(layers, bits)
    assert suits_counters(net)
    assert (net.evaluate(bits) == expected).all()
    assert (net.evaluate(bits[:1]) == expected[:1]).all()
    packed = net.evaluate_packed(nandnet.pack_bits(bits), threads=2)
    assert (nandnet.unpack_bits(packed, len(bits)) == expected).all()


def test_a_last_layer_of_real_weights_is_counted_too():
    random = np.random.default_rng(0)
    real = random.normal(size=(5, 60)) * 10.0 ** random.integers(-9, 2, 60)
    layers = [*random_layers((-1, 1), sizes=(150, 60)), (real, -real.sum(axis=1) / 2)]
    net, bits = dense(*layers), random.integers(0, 2, (2100, 150))
    assert suits_counters(net)
    assert (net.evaluate(bits) == by_numpy(layers, bits)).all()


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
@pytest.mark.skipif(not icarus.IS_INSTALLED, reason="Icarus Verilog is not installed")
def test_their_verilog_is_sums_that_icarus_agrees_with(tmp_path):
    layers = random_layers((-3, -1, -1, 1, 1, 3), sizes=(150, 130, 24))
    net = nandnet.from_layers(layers, inputs={"a": 100, "x": 50}, outputs="layer0")
    net.export(tmp_path / "n.v")
    assert "nand" not in (tmp_path / "n.v").read_text()
    steps = icarus.random_steps(net, 10)
    bits = np.array(
        [[(each["x"] << 100 | each["a"]) >> k & 1 for k in range(150)] for each in steps]
    )
    expected = ["".join(map(str, 1 * row[::-1])) for row in by_numpy(layers, bits)]
    assert [word for (word,) in icarus.simulate([tmp_path / "n.v"], net, steps)] == expected
