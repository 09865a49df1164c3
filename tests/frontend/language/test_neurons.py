from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import nandnet
from nandnet import NandnetError

GOODFELLOW = "h1 = relu(x1 + x2); h2 = relu(x1 + x2 - 1); y = h1 - 2*h2"
STUDENT = """
h1 = step(0.8a + 0.9b - 0.35)
h2 = step(1.5 - a - b)
h3 = step(0.2a - 0.1b + 0.5)
y = step(0.6 h1 + 0.7 h2 - 0.25 h3 - {})
"""


def test_the_weights_are_kept_as_written():
    net = nandnet.compile(STUDENT.format(0.8))
    hidden, last = net.layers
    assert hidden.weights.toarray().tolist() == [[0.8, 0.9], [-1, -1], [0.2, -0.1]]
    assert (last.weights.toarray().tolist(), last.biases.tolist()) == ([[0.6, 0.7, -0.25]], [-0.8])
    assert (net.layout, net.labels) == ("layered", [["h1", "h2", "h3"], ["y"]])


def test_hand_made_weights_are_proved_or_refuted():
    assert nandnet.verify(STUDENT.format(0.8), "y = a ^ b")
    assert nandnet.verify(GOODFELLOW, "y = x1 ^ x2")
    assert nandnet.verify(STUDENT.format(0.4), "y = a ^ b").inputs == {"a": 0, "b": 0}


def test_a_relu_network_takes_real_inputs():
    assert nandnet.compile(GOODFELLOW)(x1=0.25, x2=1.0) == {"y": 0.75}


def test_a_sigmoid_gives_its_own_value():
    result = nandnet.compile("y = sigmoid(2(a - b)/4 + 1e-1)")(a=1, b=0)
    assert result["y"] == pytest.approx(1 / (1 + np.exp(-0.6)))


def test_a_sum_that_is_0_in_decimals_does_not_fire():
    for a, b, bias in product(["0.1", "0.7", "-0.3"], ["0.2", "0.1"], ["-0.3", "-0.8", "0.1"]):
        net = nandnet.compile(f"y = step({a}p + {b}q + {bias})")
        for p, q in product((0, 1), repeat=2):
            assert net(p=p, q=q)["y"] == (Fraction(a) * p + Fraction(b) * q + Fraction(bias) > 0)


def test_a_named_sum_is_no_neuron_and_a_skipped_layer_gets_no_relay():
    net = nandnet.compile("y = step(z − 2·step(a + b − 1))\nz = a + b")
    assert (net.layout, net.layer_sizes.tolist()) == ("skip", [1, 1])
    assert nandnet.verify(net, "y = a ^ b")


@pytest.mark.parametrize("text", ["input step, a, b; y = step(a + b)", "y = step & (a | b)"])
def test_a_signal_may_still_be_called_step(text):
    assert nandnet.verify(text, "y = (a | b) & step")


def test_its_logic_is_compiled_again_only_when_asked():
    assert nandnet.compile(GOODFELLOW, neurons="nand").activation == "step"
    with pytest.raises(NandnetError, match="has its weights already"):
        nandnet.compile(GOODFELLOW, opt=3)


def test_equations_are_drawn_and_trained(cli, tmp_path):
    text = STUDENT.format(0.4)
    assert cli("draw", "-e", text, "-o", "x.svg").status == 0
    assert "0.35" in (tmp_path / "x.svg").read_text()
    trained = nandnet.train(nandnet.compile(text, sigmoid=True), "y = a ^ b")
    assert nandnet.verify(trained.network, "y = a ^ b")


def test_relu_equations_learn_through_a_sigmoid_output():
    wrong = nandnet.compile(GOODFELLOW.replace("2*h2", "0.5*h2"))
    trained = nandnet.train(wrong, "y = x1 ^ x2").network
    assert [layer.activation for layer in trained.layers] == ["relu", "sigmoid"]
    assert nandnet.verify(trained, "y = x1 ^ x2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = step(a * b)", "no weighted sum"),
        ("y = step(a / 0)", "divides by 0"),
        ("y = step(a & b)", "gates do not mix"),
        ("y = step(a + b > 1)", "is 1 where z > 0"),
        ("y = step(0,5a)", "decimal point"),
        ("h = tanh(a); y = step(h)", "no activation `tanh`"),
        ("y = step(d - 2e+1)", "may be one number"),
        ("y = step(1e999 a)", "1e100"),
        ("y = step(h); h = relu(y + a)", "depends on itself"),
        ("y = step(a); y = step(b)", "assigned twice"),
        ("input a; y = step(a + c)", "`c` is neither"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(NandnetError, match=message):
        nandnet.compile(text)
