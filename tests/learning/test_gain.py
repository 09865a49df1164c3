import itertools
import json
import math
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import nandnet
from given_weights import one_neuron
from nandnet import GuaranteeWarning, Layer, NandnetError
from nandnet.logic.functions.margins import margins

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.bool"))
SMALL_EXAMPLES = [path for path in EXAMPLES if path.stem not in ("aes", "sha256")]


def vectors(net, error, count=48):
    """Bits, and the same bits: exact, all moved toward 1/2, and each moved either way."""
    random = np.random.default_rng(0)
    bits = random.integers(0, 2, (count, net.source_count))
    signs = np.stack([0 * bits, 1 - 2 * bits, random.choice([-1, 1], bits.shape)])
    return np.tile(bits, (3, 1)), np.vstack(bits + error * signs)


def textbook(net, x, activation):
    """Every neuron's value, as (vectors, neurons)."""
    layers = []
    for layer in net.layers:
        values = activation(x @ layer.weights.T + layer.biases)
        layers.append(values)
        x = np.hstack([x, values]) if net.layout == "skip" else values
    return np.hstack(layers)


def bits_of(net, x):
    return textbook(net, x, lambda z: z > 0)


def sigmoids_of(net, x):
    return textbook(net, x, lambda z: (1 + np.tanh(z / 2)) / 2)


def float32_sigmoids_of(net, x, file):
    net.export(file)
    model = onnx.load(file)
    names = [node.output[0] for node in model.graph.node if node.op_type == "Sigmoid"]
    model.graph.ClearField("output")
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    layers = session.run(names, {"inputs": x.astype(np.float32)})
    by_rows = len(layers[0]) == len(x)
    return np.hstack(layers) if by_rows else np.vstack(layers).T


def assert_within_tolerance(step, folder, count=48):
    soft, (bits, x) = step.to_sigmoid(), vectors(step, 0.01, count)
    expected = bits_of(step, bits)
    assert np.abs(sigmoids_of(soft, x) - expected).max() <= 0.01
    assert np.abs(float32_sigmoids_of(soft, x, folder / "net.onnx") - expected).max() <= 0.01


@pytest.mark.parametrize("path", SMALL_EXAMPLES, ids=lambda path: path.stem)
def test_every_neuron_of_an_example_stays_near_its_bit(path, tmp_path):
    assert_within_tolerance(nandnet.compile_file(path, opt=0), tmp_path)


@pytest.mark.slow
def test_every_neuron_of_a_128_bit_adder_stays_near_its_bit(circuits, tmp_path):
    net = nandnet.compile_file(circuits / "epfl/adder.aig", opt=0)
    assert len(net.layers) > 250
    assert_within_tolerance(net, tmp_path, count=8)


@pytest.mark.slow
def test_errors_do_not_grow_through_the_thousands_of_layers_of_sha256(examples):
    step = nandnet.compile_file(examples / "sha256.bool", opt=0, layout="skip")
    bits, x = vectors(step, 0.01, count=1)
    soft = np.hstack(step.to_sigmoid().activations(x))
    assert np.abs(soft - np.hstack(step.activations(bits))).max() <= 0.01


@pytest.mark.parametrize("goal", ["size", "depth", "flat"])
def test_wide_threshold_neurons_get_the_gain_that_they_need(goal, examples, tmp_path):
    options = {"params": {"N": 3}, "neurons": "threshold", "goal": goal, "opt": 1}
    assert_within_tolerance(nandnet.compile_file(examples / "adder.bool", **options), tmp_path)


@pytest.mark.parametrize("tolerance", [0.1, 0.01, 1e-3, 1e-9])
def test_the_gain_of_nands_is_the_textbook_bound_rounded_up(tolerance):
    soft = nandnet.compile("y = a ^ b", opt=0, sigmoid=True, tolerance=tolerance)
    gain = math.ceil(math.log((1 - tolerance) / tolerance) / (1 - 4 * tolerance))
    assert soft.gain == gain
    assert soft.layers[-1].weights.data.tolist() == [-2 * gain, -2 * gain]
    assert soft.layers[-1].biases.tolist() == [3 * gain]


def test_a_tolerance_that_would_flip_a_nand_allows_inputs_less():
    step = nandnet.compile("y = a ^ b", opt=0)
    soft, (bits, x) = step.to_sigmoid(tolerance=0.3), vectors(step, 0.1)
    assert "within 0.3 of its bit for inputs within 0.1 of theirs" in soft.check
    assert np.abs(sigmoids_of(soft, x) - bits_of(step, bits)).max() <= 0.3


@pytest.mark.parametrize("seed", range(10))
def test_the_margin_of_real_weights_is_that_of_the_nearest_sum(seed):
    *weights, bias = np.random.default_rng(seed).normal(size=6)
    sums = [np.dot(weights, bits) + bias for bits in itertools.product((0, 1), repeat=5)]
    net = one_neuron(weights, bias)
    assert margins(net.weights, net.biases) == pytest.approx([np.abs(sums).min()])


def test_a_sum_of_exactly_zero_has_no_guarantee_at_any_gain():
    net = one_neuron([1, 1], -1)
    with pytest.raises(NandnetError, match="a sigmoid gives 1/2 at any gain"):
        net.to_sigmoid()
    with pytest.warns(GuaranteeWarning, match="the guarantee is gone"):
        net.to_sigmoid(gain=1000)


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
@pytest.mark.parametrize("gain", [None, 0.1, 7.3])
def test_hardening_a_saved_network_gives_the_first_one_back(gain, tmp_path):
    step = nandnet.compile("y = a ^ b", opt=0)
    step.save(tmp_path / "first.npz")
    step.to_sigmoid(gain=gain).save(tmp_path / "soft.npz")
    nandnet.load(tmp_path / "soft.npz").to_step().save(tmp_path / "back.npz")
    assert (tmp_path / "back.npz").read_bytes() == (tmp_path / "first.npz").read_bytes()


def test_softening_twice_does_not_multiply_the_gains():
    soft = nandnet.compile("y = a ^ b", opt=0, sigmoid=True).to_sigmoid(gain=8)
    assert soft.layers[-1].biases.tolist() == [24]


def test_editing_the_weights_drops_the_gain_and_the_guarantee():
    soft = nandnet.compile("y = a ^ b", opt=0, sigmoid=True)
    assert "proved to stay within 0.01" in soft.check
    edited = soft.with_layers([Layer(-each.weights, each.biases) for each in soft.layers])
    assert (edited.gain, edited.check) == (None, None)


def test_inputs_may_be_real(cli):
    assert "gain       5\n" in cli("compile", "-e", "y = ~(a & b)", "--sigmoid", "--no-diagram").out
    y = float(cli("run", "circuit.npz", "a=0.9", "b=0.5").out.removeprefix("y="))
    assert y == pytest.approx(1 / (1 + math.exp(-5 * (3 - 1.8 - 1))))


@pytest.mark.filterwarnings("error")
def test_a_lost_guarantee_is_one_note_and_no_python_warning(cli, examples):
    done = cli("info", examples / "xor.bool", "--sigmoid", "--gain", 2, "--json")
    assert done.err == (
        "note: at a gain of 2 the guarantee is gone; keeping every neuron within 0.01 of its bit"
        " is proved for a gain of 4.79 or more\n"
    )
    report = json.loads(done.out)
    assert report["gain"] == 2
    assert report["check"].startswith("neurons may stray from their bits;")


@pytest.mark.parametrize(
    "option", [{"gain": 0}, {"gain": math.nan}, {"tolerance": 0}, {"tolerance": 0.5}]
)
def test_a_gain_or_tolerance_out_of_range_is_refused(option):
    with pytest.raises(NandnetError, match=f"the {next(iter(option))} must be"):
        nandnet.compile("y = a ^ b", opt=0).to_sigmoid(**option)
