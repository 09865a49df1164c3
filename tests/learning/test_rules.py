"""Fresh networks, and the two rules of the textbook."""

from pathlib import Path

import numpy as np
import pytest

import nandnet

PAIRS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_the_perceptron_rule_learns_and_as_it_does_on_paper():
    """From zeros, with the rows in counting order and a rate of 1."""
    result = nandnet.train([2, 1], (PAIRS, [[0], [0], [0], [1]]), rule="perceptron")
    assert result.losses.tolist() == [1, 3, 3, 2, 1, 0]
    assert [*result.network.weights.data, *result.network.biases] == [2, 1, -2]
    assert (result.accuracy, result.cycles) == (1, False)


def test_the_perceptron_rule_cycles_on_xor_and_says_so(cli):
    done = cli("train", "--layers", "2,1", "--rule", "perceptron", "-e", "a ^ b", "--plot", "m.svg")
    assert "no straight line separates" in done.err
    assert "50% of the examples right" in done.out


def test_the_perceptron_rule_retrains_a_compiled_neuron():
    result = nandnet.train(
        nandnet.compile("y = a nand b"), "y = a | b", rule="perceptron", rate=0.1
    )
    assert result.network.evaluate(PAIRS)[:, 0].tolist() == [0, 1, 1, 1]


def test_a_step_of_descent_is_the_rate_times_the_mean_gradient():
    x, y = np.array(PAIRS), np.array([[0], [1], [1], [1]])
    before, after = (nandnet.train([2, 1], (x, y), rate=0.5, steps=n).network for n in (0, 1))
    errors = (before.evaluate(x) - y)[:, 0]
    assert after.weights.data == pytest.approx(before.weights.data - 0.5 * errors @ x / 4)
    assert after.biases == pytest.approx(before.biases - 0.5 * errors.mean())


def test_descent_learns_xor_and_its_loss_only_falls():
    result = nandnet.train([2, 3, 1], "y = a ^ b", rate=2, steps=1500)
    assert (np.diff(result.losses) < 0).all()
    assert result.network.evaluate(PAIRS)[:, 0] == pytest.approx([0, 1, 1, 0], abs=0.1)


@pytest.mark.parametrize("rule", [[], ["--rate", 2, "--steps", 300], ["--harden"]])
def test_points_far_from_0_are_learnt(rule, cli):
    points = np.random.default_rng(0).uniform([150, 5000], [200, 9000], (60, 2))
    rows = [f"{a},{b},{int(abs(a - 175) < 10)}\n" for a, b in points if abs(abs(a - 175) - 10) > 2]
    Path("points.csv").write_text("height,steps,middling\n" + "".join(rows))
    assert cli("train", "--layers", "2,3,1", "--data", "points.csv", *rule).status == 0
    answers = nandnet.load("points.trained.npz")(height=np.array([153, 175, 197]), steps=7000)
    assert (answers["middling"] > 0.5).tolist() == [False, True, False]


@pytest.mark.parametrize("kind", ["onnx", "safetensors"])
def test_an_export_does_not_carry_the_examples(kind, tmp_path):
    result = nandnet.train([2, 1], ([[170.125, 3], [150, 4]], [[1], [0]]), steps=1)
    assert (170.125, 3, 1) in result.network.samples
    result.network.export(path := tmp_path / f"model.{kind}")
    assert b"170.125" not in path.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--layers 3,1 -e a&b", "must begin with 2 and end with 1"),
        ("--layers 1,1 points.csv", "the columns are x, y, label"),
        ("--layers 2,1 points.csv", "points.csv:3"),
        ("--layers 2,1 bare.csv", "has no header"),
        ("--layers 2 -e a&b", "like 2,3,1"),
        ("--layers 2,0,1 -e a&b", "like 2,3,1"),
        ("--layers 2-1 -e a&b", "like 2,3,1"),
        ("--layers 2,99999,99999,1 -e a&b", "more than 10,000,000 weights"),
        ("--layers 2,2,1 --rule perceptron -e a&b", "one layer of steps"),
        ("--layers 2,1 --rate 0 -e a&b", "above 0"),
        ("--layers 2,1 --rule restarts --rate 1 -e a&b", "chooses its own rate"),
        ("--sigmoid -e a&b", "nothing to learn"),
    ],
)
def test_a_bad_request_is_refused(arguments, message, cli):
    Path("points.csv").write_text("x,y,label\n0.5,2,1\n3,4,2\n")
    Path("bare.csv").write_text("0.5,2,1\n3,4,0\n5,6,0\n")
    done = cli("train", *arguments.split())
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.07])
@pytest.mark.parametrize("gate", ["a & b", "a nand b", "a | b", "a nor b", "a & b & ~c | a & c"])
def test_from_zeros_the_rate_only_scales_the_weights(gate, rate):
    sizes = [nandnet.parse(gate).input_bits, 1]
    whole, scaled = (nandnet.train(sizes, gate, rule="perceptron", rate=x) for x in (1, rate))
    assert scaled.losses.tolist() == whole.losses.tolist()
    assert scaled.network.weights.data == pytest.approx(rate * whole.network.weights.data)
    assert scaled.network.biases == pytest.approx(rate * whole.network.biases, rel=1e-9, abs=0)
    assert nandnet.verify(scaled.network, gate)
    assert nandnet.verify(scaled.equations[0], gate)


def test_the_final_weights_are_printed_as_they_are_on_paper(cli):
    done = cli("train", "--layers", "2,1", "--rule", "perceptron", "--rate", 0.1, "-e", "y = a & b")
    assert "weights    y = step(0.2a + 0.1b - 0.2)\n" in done.out


def test_an_example_on_the_line_does_not_fire_though_its_decimals_round():
    """One step adds the first example to the weights, and the second then sums to exactly 0."""
    x, y = [[0.1, 0.1], [-0.1, -9.9]], [[1], [0]]
    result = nandnet.train([2, 1], (x, y), rule="perceptron", rate=0.1)
    assert result.equations == ("y0 = step(0.01x0 + 0.01x1 + 0.1)",)
    assert (result.losses.tolist(), result.accuracy) == ([1, 0], 1)


@pytest.mark.parametrize("rule", ["perceptron", "restarts"])
@pytest.mark.parametrize(("low", "high"), [("-1", "1"), ("−1", "+1"), ("-1.0", "1.0")])
def test_targets_may_be_plus_and_minus_one(rule, low, high, cli):
    rows = "p,q,t\nL,L,L\nL,H,H\nH,L,H\nH,H,H\n".replace("L", low).replace("H", high)
    Path("or.csv").write_text(rows, encoding="utf-8")
    assert cli("train", "--layers", "2,1", "--rule", rule, "--harden", "or.csv").status == 0
    net = nandnet.load("or.trained.npz")
    assert [net(p=p, q=q)["t"] for p in (-1, 1) for q in (-1, 1)] == [0, 1, 1, 1]


def test_three_values_of_a_target_are_refused():
    with pytest.raises(nandnet.NandnetError, match="`y0` is both -1 and 0"):
        nandnet.train([2, 1], (PAIRS, [[-1], [0], [1], [1]]))
