from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import nandnet
from nandnet import GuaranteeWarning, NandnetError

XOR = [([[1, 1], [-1, -1]], [-0.5, 1.5]), ([1, 1], -1.5)]


def every_input(count):
    return np.array(list(product((0, 1), repeat=count)))


def numbers(bits):
    return (bits @ 2 ** np.arange(bits.shape[1])).tolist()


def test_arrays_are_kept_and_proved():
    net = nandnet.from_layers(XOR, inputs=["a", "b"])
    assert net.layers[0].weights.toarray().tolist() == XOR[0][0]
    assert nandnet.verify(net, "y = a ^ b")
    assert nandnet.verify(nandnet.from_layers(net.layers, inputs=["a", "b"]), net)


@pytest.mark.parametrize("inputs", [4, 18])
def test_sign_gives_0_at_0_and_the_first_score_wins_a_tie(inputs):
    random = np.random.default_rng(inputs)
    first, last = random.choice([-1, 1], (5, inputs)), random.integers(-1, 2, (6, 5))
    biases = np.array([0, 1, 2, -2, 0.5])
    layers = [(first, biases, "sign"), (last, np.zeros(6))]
    net = nandnet.from_layers(layers, levels=(-1, 1), argmax=True)
    bits = random.integers(0, 2, (500, inputs))
    scores = np.sign((2 * bits - 1) @ first.T + biases) @ last.T
    assert numbers(net.evaluate(bits)) == scores.argmax(axis=1).tolist()
    assert net.layer_sizes[0] == 5 + 3
    assert "in 3 places" in " ".join(net.notes)


def test_hidden_values_of_plus_and_minus_1_ask_for_levels():
    with pytest.raises(NandnetError, match="--levels -1 1"):
        nandnet.from_layers(XOR, activation="sign")


def test_a_sum_that_float32_could_round_across_0_is_reported():
    with pytest.warns(GuaranteeWarning, match="1 neuron may have a sum so near 0"):
        net = nandnet.from_layers([([[1, 2**-30], [1, 1]], [-1, -0.5])])
    assert net.evaluate([[1, 1], [1, 0]]).tolist() == [[1, 1], [0, 1]]


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
def test_real_relu_weights_are_proved_in_exact_arithmetic():
    weights = [0.1, 0.2, 0.3, 1e-17]
    layers = [(np.diag(weights), np.zeros(4), "relu"), ([1, 1, -1, -3], 0, "step")]
    logic = nandnet.compile(nandnet.from_layers(layers).to_netlist(), opt=0)
    terms = [Fraction(weight) * sign for weight, sign in zip(weights, layers[1][0], strict=True)]
    expected = [int(np.dot(terms, row.tolist()) > 0) for row in every_input(4)]
    assert logic.evaluate(every_input(4)).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("layers", "options", "message"),
    [
        ([], {}, "no layer"),
        ([np.ones((3, 2, 2))], {}, "layer 0"),
        ([(np.ones((2, 3)), np.ones(3))], {}, "transpose"),
        ([XOR[0], ([1, 1, 1], 0)], {}, "layer 1 reads 3 values"),
        ([([1, np.nan], 0)], {}, "NaN"),
        ([([1, 1], 0, "gelu")], {}, "no activation `gelu`"),
        (XOR, {"inputs": ["a", "b", "c"]}, "has 2 inputs"),
        (XOR, {"levels": (1, 1)}, "two different numbers"),
        ([(np.ones((257, 1)), np.zeros(257))], {"argmax": True}, "up to 256 scores"),
    ],
)
def test_bad_arrays_are_named(layers, options, message):
    with pytest.raises(NandnetError, match=message):
        nandnet.from_layers(layers, **options)


def test_a_bus_of_linear_outputs_that_are_always_bits_has_logic():
    layers = [([[1, 1], [1, 1]], [0, -1], "relu"), ([[1, -2], [0, 1]], [0, 0], "linear")]
    net = nandnet.from_layers(layers, inputs=["a", "b"], outputs={"y": 2})
    assert nandnet.verify(net, "module m(a, b) -> (y[2]) { y = a + b }")
    assert net(a=1, b=1) == {"y": 2}
