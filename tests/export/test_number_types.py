"""What is claimed to be exact in a type is run in that type, by PyTorch or NumPy."""

import copy
import json
import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import nandnet
from given_weights import dense, one_neuron
from nandnet import Layer, NandnetError
from nandnet.recovery.precision import exact_types

ADDER = "module adder[N](a[N], b[N]) -> (sum[N + 1]) {\n sum = a + b\n}"
EVERY_TYPE = ["float32", "float16", "bfloat16", "int8"]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@cache
def adder(width, **options):
    return nandnet.compile(ADDER, params={"N": width}, **{"opt": 0, **options})


def additions(width):
    """Input and output bits, with carries that run the whole way among them."""
    a, b = np.random.default_rng(0).integers(1 << width, size=(2, 300))
    b[:100] = -a[:100] % (1 << width)

    def bits(numbers, count):
        return numbers[:, None] >> np.arange(count) & 1

    return np.hstack([bits(a, width), bits(b, width)]), bits(a + b, width + 1)


@pytest.mark.parametrize(
    ("neurons", "width"),
    [("threshold", 16), ("relu", 16), pytest.param("threshold", 32, marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_an_adder_adds_in_its_precision_and_under_autocast(torch, neurons, width, precision):
    model = adder(width, neurons=neurons, precision=precision).to_torch()
    inputs, expected = map(torch.from_numpy, additions(width))
    with torch.autocast("cpu", dtype := getattr(torch, precision)):
        assert model(inputs.float()).long().equal(expected)
    assert model.to(dtype)(inputs.to(dtype)).long().equal(expected)


@pytest.mark.parametrize("neurons", ["threshold", "relu"])
def test_in_int8_no_weight_value_or_partial_sum_overflows(neurons):
    values, expected = additions(16)
    for layer in adder(16, neurons=neurons, precision="int8").layers:
        weights, biases = layer.weights.toarray().astype(np.int8), layer.biases.astype(np.int8)
        terms = np.dstack([values[:, None] * weights, np.tile(biases, (len(values), 1))])
        assert terms.clip(min=0).sum(axis=2).max() <= 127
        assert terms.clip(max=0).sum(axis=2).min() >= -127
        sums = terms.sum(axis=2)
        values = {"step": 1 * (sums > 0), "relu": sums.clip(min=0), "linear": sums}[
            layer.activation
        ]
    assert np.array_equal(values, expected)


def test_a_module_refuses_a_type_that_gives_wrong_sums(torch):
    model = adder(32, neurons="threshold").to_torch()
    inputs, expected = map(torch.from_numpy, additions(32))
    for narrow in (model.half, model.bfloat16, torch.nn.Sequential(model).half):
        with pytest.raises(NandnetError, match=r"not proved exact in b?float16") as caught:
            narrow()
        assert "precision=" in caught.value.hint
    with torch.autocast("cpu"), pytest.raises(NandnetError, match="bfloat16"):
        model(inputs.float())
    assert model(inputs.float()).long().equal(expected)
    model.inexact = {}
    assert not model.bfloat16()(inputs.bfloat16()).long().equal(expected)


@pytest.mark.parametrize(
    ("weights", "bias", "types"),
    [
        ([-2, -2], 3, 4),
        ([100, 27], -1, 4),
        ([100, 28], -1, 3),
        ([255, 1], -1, 3),
        ([255, 2], -1, 2),
        ([2047, 1], -2048, 2),
        ([2047, 1], -2049, 1),
        ([512, 512], -768, 3),
        ([0.5, 0.5], -0.75, 3),
        ([2.0**24, 1], -1, 0),
    ],
)
def test_each_type_holds_sums_up_to_its_digits(weights, bias, types):
    assert exact_types(one_neuron(weights, bias)) == EVERY_TYPE[:types]


@pytest.mark.parametrize(("scale", "types"), [(1, 4), (63, 4), (65, 3), (1025, 1), (2**23 + 1, 0)])
def test_a_relu_counts_for_its_highest_value(scale, types):
    """a XOR b is x - 2·relu(x - 1), for x = a + b. The spare terms cancel, and each reaches 2."""
    hidden = [[1, 1]] * 4, [0, -1, 0, 0]
    net = dense(hidden, ([[1, -2, scale - 1, 1 - scale]], [0]), activations=["relu", "linear"])
    assert exact_types(replace(net, gives_bits=True)) == EVERY_TYPE[:types]


@pytest.mark.parametrize("options", [{}, {"layout": "skip"}, {"sanitize": True}, {"opt": 1}])
def test_no_relu_passes_its_proved_value_and_an_edit_drops_the_proof(options, tmp_path):
    adder(4, neurons="relu", **options).save(tmp_path / "net.npz")
    net = nandnet.load(tmp_path / "net.npz")
    *hidden, _ = net.activations(np.arange(256)[:, None] >> np.arange(8) & 1)
    reached = np.hstack(hidden).max(axis=0)
    assert (reached <= net.highest_values[8 : 8 + len(reached)]).all()
    assert "float16" in exact_types(net)
    assert exact_types(net.with_layers([Layer(99 * x.weights, x.biases) for x in net.layers])) == []


@pytest.mark.slow
def test_verify_proves_a_narrow_multiplier_by_its_sums():
    source = "module m(a[16], b[16]) -> (y[32]) {\n y = a * b\n}"
    net = nandnet.compile(source, neurons="threshold", precision="float16", opt=0)
    assert isinstance(nandnet.verify(net, source), nandnet.Proved)


def test_the_report_lists_the_types(cli):
    assert "float32, float16, bfloat16, int8" in cli("compile", "-e", "a ^ b", "-o", "x.npz").out
    source = "module m(a[12]) -> (y) {\n y = a > 2730\n}"
    arguments = "compile", "-e", source, "--neurons", "threshold", "-O0", "--json", "-o", "y.npz"
    assert "int8" not in json.loads(cli(*arguments).out)["exact_in"]
    assert json.loads(cli(*arguments, "--precision", "int8").out)["exact_in"] == EVERY_TYPE


@pytest.mark.parametrize(
    ("options", "message", "hint"),
    [
        ({"precision": "half"}, "precision cannot be 'half'", "float16"),
        ({"precision": "int8", "sigmoid": True}, "cannot go with", "leave one"),
        ({"precision": "int8", "goal": "flat"}, "more than 63 inputs", "--goal depth"),
        ({"precision": "int8", "goal": "flat", "neurons": "relu"}, "cannot be met", "--goal depth"),
    ],
)
def test_a_precision_that_cannot_be_met_names_a_way_out(options, message, hint):
    rows = np.flatnonzero(np.random.default_rng(0).integers(2, size=1024))
    with pytest.raises(NandnetError, match=message) as caught:
        nandnet.compile(
            f"F(A,B,C,D,E,G,H,J,K,L) = Σm({','.join(map(str, rows))})", opt=0, **options
        )
    assert hint in caught.value.hint


@pytest.mark.parametrize("neurons", ["nand", "threshold"])
def test_a_fine_tuned_network_goes_back_to_pytorch(torch, neurons):
    smooth = adder(4, neurons=neurons).to_sigmoid()
    model = smooth.to_torch()
    inputs, expected = (torch.from_numpy(each).float() for each in additions(4))
    (model(inputs) - expected).square().mean().backward()
    torch.optim.Adam(model.parameters(), lr=1e-3).step()
    tuned = smooth.with_layers([Layer(each.weight, each.bias) for each in list(model)[::2]])
    assert tuned.weights.nnz > 2 * smooth.weights.nnz
    assert tuned.to_step().to_torch()(inputs).equal(expected)


@pytest.mark.parametrize("layout", ["layered", "skip"])
@pytest.mark.parametrize("dense_limit", [1 << 26, -1])
def test_fx_and_export_trace_a_module(torch, layout, dense_limit, monkeypatch):
    monkeypatch.setattr("nandnet.export.tensors.MAX_DENSE_WEIGHTS", dense_limit)
    model = adder(2, neurons="relu", layout=layout).to_torch()
    inputs, expected = (torch.from_numpy(each).float() for each in additions(2))
    assert torch.fx.symbolic_trace(model)(inputs).equal(expected)
    batch = [{0: torch.export.Dim("batch")}]
    exported = torch.export.export(model, (inputs[:5],), dynamic_shapes=batch)
    assert exported.module()(inputs).equal(expected)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_layered_module_still_scripts_slices_and_pickles(torch):
    model = adder(2).to_torch()
    inputs, expected = (torch.from_numpy(each).float() for each in additions(2))
    assert torch.jit.script(model)(inputs).equal(expected)
    assert model[2:](model[:2](inputs)).equal(expected)
    for other in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert other.labels == adder(2).labels


def test_a_module_finds_a_bus_by_its_labels(torch):
    model = adder(2).to_torch()
    labels = [model.labels[layer][index] for layer, index in model.find("sum")]
    assert [label.removeprefix("adder.") for label in labels] == ["sum[0]", "sum[1]", "sum[2]"]
