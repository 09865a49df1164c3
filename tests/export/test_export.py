import json
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.numpy
from scipy.special import expit

import nandnet
from given_weights import dense, one_neuron
from nandnet import Layer, NandnetError
from nandnet.export import onnx_file
from nandnet.ir import dense_size, forward

ADDER = "module adder(a[3], b[3]) -> (sum[4]) {\n sum = a + b\n}"
SOURCES = {
    "adder": (ADDER, {}),
    "threshold": (
        "module m(a[7]) -> (most, n[3]) {\n most = majority(a)\n n = popcount(a)\n}",
        {"neurons": "threshold", "opt": 1},
    ),
    "sigmoid": (ADDER, {"sigmoid": True}),
    "clocked": ("module m(e) -> (y[2]) {\n reg r[2] = 2\n next r = (r + e)[1:0]\n y = r\n}", {}),
    "wires": ("input a, b\noutput x, y\nx = b\ny = b", {}),
    "constants": ("input a\noutput x, y\nx = 1\ny = 0", {}),
    "no inputs": ("y = 1", {}),
}
# The XOR of Goodfellow, Bengio and Courville's "Deep Learning", section 6.1.
XOR = ([[1, 1], [1, 1]], [0, -1]), ([[1, -2]], [0])
GIVEN = {
    "relu": dense(*XOR, activations=["relu", "linear"]),
    "mixed": dense(*XOR, ([[2]], [-1]), activations=["relu", "step", "sigmoid"]),
    "real": dense(*XOR, activations=["sigmoid", "linear"], kind="real"),
}


@pytest.fixture(
    scope="module",
    params=[*((name, layout) for name in SOURCES for layout in ("layered", "skip")), *GIVEN],
    ids=str,
)
def net(request):
    if request.param in GIVEN:
        return GIVEN[request.param]
    source, options = SOURCES[request.param[0]]
    return nandnet.compile(source, layout=request.param[1], **{"opt": 0, **options})


@pytest.fixture(params=["dense", "sparse"])
def form(request):
    """A limit on dense weights that makes every network take one form."""
    return sys.maxsize if request.param == "dense" else -1


def every_input(net):
    count = net.source_count
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(np.float32)


def assert_computes(net, function):
    inputs = every_input(net)
    tolerance = 0 if net.is_logic else 1e-5
    np.testing.assert_allclose(function(inputs), forward.outputs(net, inputs), 0, tolerance)


def onnx_function(net, folder):
    net.export(folder / "net.onnx")
    onnx.checker.check_model(folder / "net.onnx", full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "net.onnx", options)
    return lambda inputs: session.run(["outputs"], {"inputs": inputs})[0]


def test_onnxruntime_agrees(net, form, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_file, "MAX_DENSE_WEIGHTS", form)
    assert_computes(net, onnx_function(net, tmp_path))


def test_a_large_layer_may_mix_any_fan_ins(tmp_path):
    generator = np.random.default_rng(0)
    fan_ins = generator.choice([0, 1, 2, 3, 40], size=(1100, 1))
    used = generator.random((1100, 1100)).argsort() < fan_ins
    weights, biases = (
        generator.integers(-300, 300, used.shape) * used,
        generator.integers(-9, 9, 1100),
    )
    wires = nandnet.compile("module m(a[1100]) -> (y[1100]) {\n y = a\n}", opt=0)
    function = onnx_function(wires.with_layers([Layer(weights, biases)]), tmp_path)
    inputs = generator.integers(2, size=(20, 1100)).astype(np.float32)
    assert np.array_equal(function(inputs), inputs @ weights.T + biases > 0)
    assert (tmp_path / "net.onnx").stat().st_size < weights.size / 10


def test_pytorch_agrees(net, form, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr("nandnet.export.tensors.MAX_DENSE_WEIGHTS", form)
    assert_computes(net, lambda inputs: net.to_torch()(torch.from_numpy(inputs)).detach())


def test_safetensors_are_the_state_of_the_pytorch_module(net, form, tmp_path, monkeypatch):
    monkeypatch.setattr("nandnet.export.tensors.MAX_DENSE_WEIGHTS", form)
    load_file = pytest.importorskip("safetensors.torch").load_file
    net.export(tmp_path / "net.safetensors")
    saved, state = load_file(tmp_path / "net.safetensors"), net.to_torch().state_dict()
    assert saved.keys() == state.keys()
    assert all(saved[key].equal(state[key]) for key in state)


def test_safetensors_add_with_numpy_alone(tmp_path):
    nandnet.compile(ADDER, opt=0).export(tmp_path / "net.safetensors")
    tensors = safetensors.numpy.load_file(tmp_path / "net.safetensors")
    x = np.array([1, 1, 0, 1, 0, 1])
    for k in range(0, len(tensors), 2):
        x = tensors[f"{k}.weight"] @ x + tensors[f"{k}.bias"] > 0
    assert x @ [1, 2, 4, 8] == 3 + 5


def test_a_small_onnx_file_is_an_ordinary_mlp_with_its_ports_and_labels(tmp_path):
    net = nandnet.compile(SOURCES["clocked"][0], opt=0)
    net.export(tmp_path / "net.onnx")
    model = onnx.load(tmp_path / "net.onnx")
    operators = [node.op_type for node in model.graph.node]
    assert operators == ["MatMul", "Add", "Greater", "Cast"] * len(net.layers) + ["Identity"]
    metadata = {each.key: json.loads(each.value) for each in model.metadata_props}
    assert metadata["registers"] == [{"name": "r", "width": 2, "kind": "unsigned"}]
    assert metadata["initial_state"] == [0, 1]
    for saved, labels in zip(metadata["labels"], net.labels, strict=True):
        assert saved == {str(i): text for i, text in enumerate(labels) if "relay of" not in text}


@pytest.mark.parametrize("layout", ["layered", "skip"])
def test_a_module_takes_hooks_moves_and_gradients(layout, form, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr("nandnet.export.tensors.MAX_DENSE_WEIGHTS", form)
    net = nandnet.compile("t = a & b\ny = t | c", opt=0, layout=layout, sigmoid=True)
    module = net.to_torch().to(torch.float64)
    inputs = torch.tensor([[1, 1, 0], [0, 0, 1]], dtype=torch.float64, requires_grad=True)
    assert module(inputs).round().tolist() == [[1], [1]]
    assert torch.autograd.gradcheck(module, inputs)
    layer, index = net.find("t")
    hook = module[2 * layer + 1].register_forward_hook(
        lambda _module, _inputs, values: values.index_fill(1, torch.tensor(index), 0)
    )
    assert module(inputs).round().tolist() == [[0], [1]]
    hook.remove()
    assert module.to("meta")(inputs.to("meta")).shape == (2, 1)


@pytest.mark.parametrize(
    ("weights", "bias"),
    [
        ([0.37, -1.21, 0.9], 0.1),
        ([0.3, 0.7], 0.0),
        ([0.25] * 17, -4.0),
        ([2.0**23] * 2, -(2.0**23)),
        ([0.3, -0.7], 0.0),
        ([0.1] * 17, -0.55),
    ],
)
def test_real_weights_that_float32_cannot_upset_are_exported(weights, bias, tmp_path):
    net = one_neuron(weights, bias)
    inputs = every_input(net)
    expected = inputs.astype(float) @ weights + bias > 0
    assert np.array_equal(onnx_function(net, tmp_path)(inputs)[:, 0], expected)


@pytest.mark.parametrize(
    ("weights", "bias"),
    [([1 + 1e-9], -1.0), ([2.0**24, 1.0], -(2.0**24)), ([1e-60], 0.0), ([1e39], -5e38)],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_weights_that_float32_could_upset_are_exported_in_float64(weights, bias, tmp_path):
    net = one_neuron(weights, bias)
    inputs = every_input(net).astype(np.float64)
    assert np.array_equal(onnx_function(net, tmp_path)(inputs)[:, 0], inputs @ weights + bias > 0)


@pytest.mark.parametrize(
    ("weights", "bias", "cause"),
    [([1.0, 1e-20], -1.0, "so near 0"), ([2.0**53, 1.0], -(2.0**53), "too large")],
)
@pytest.mark.parametrize("suffix", [".onnx", ".safetensors"])
def test_weights_that_float64_could_upset_are_refused(weights, bias, cause, suffix, tmp_path):
    with pytest.raises(NandnetError, match=f"neuron 0 of layer 0 .*{cause}"):
        one_neuron(weights, bias).export(tmp_path / f"net{suffix}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", [".blif", ".aig", ".AAG"])
def test_a_netlist_is_written_from_the_weights(suffix, tmp_path):
    one_neuron([1 + 1e-9, -5], -1.0).export(tmp_path / f"net{suffix}")
    back = nandnet.compile_file(tmp_path / f"net{suffix}", opt=0)
    assert [back(x0=x0, x1=x1)["y0"] for x0 in (0, 1) for x1 in (0, 1)] == [0, 0, 1, 0]


@pytest.mark.parametrize("name", ["net.onnx", "net.safetensors"])
def test_the_same_network_gives_the_same_bytes(cli, tmp_path, name):
    for copy in ("1", "2"):
        assert cli("export", "-e", ADDER, "-O0", "-o", copy + name).status == 0
    assert (tmp_path / f"1{name}").read_bytes() == (tmp_path / f"2{name}").read_bytes()


def test_safetensors_above_the_dense_limit_load_into_the_pytorch_module(tmp_path):
    load_file = pytest.importorskip("safetensors.torch").load_file
    net = nandnet.compile("module m(a[9000]) -> (y[9000]) {\n y = a\n}", opt=0)
    net.export(tmp_path / "net.safetensors")
    keys = net.to_torch().load_state_dict(load_file(tmp_path / "net.safetensors"), strict=False)
    assert (keys.missing_keys, keys.unexpected_keys) == ([], [])


@pytest.mark.parametrize(
    ("function", "low", "high", "error", "dtype"),
    [
        ("sin", 1_000_000, 1_000_006, 0.001, np.float64),
        ("exp", 0, 10, 0.01, np.float64),
        ("sin", 0, 6, 0.001, np.float32),
        ("sqrt", 0, 1, 0.001, np.float32),
    ],
)
def test_an_exported_approximation_keeps_its_error(function, low, high, error, dtype, tmp_path):
    nandnet.approximate(f"{function}(x)", (low, high), error=error).save(tmp_path / "f.npz")
    net, x = nandnet.load(tmp_path / "f.npz"), np.linspace(low, high, 5_000)[:, None]
    wanted, inputs = getattr(np, function)(x), x.astype(dtype)
    assert np.abs(onnx_function(net, tmp_path)(inputs) - wanted).max() <= error
    net.export(tmp_path / "f.safetensors")
    saved = safetensors.numpy.load_file(tmp_path / "f.safetensors")
    hidden = expit(inputs @ saved["0.weight"].T + saved["0.bias"])
    assert np.abs(hidden @ saved["2.weight"].T + saved["2.bias"] - wanted).max() <= error
    torch = pytest.importorskip("torch")
    assert np.abs(net.to_torch()(torch.from_numpy(inputs)).detach().numpy() - wanted).max() <= error


def test_a_missing_library_is_named_with_its_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "nandnet.export.onnx_file")
    assert "pip install onnx" in cli("export", "-e", "a & b", "-O0", "-o", "net.onnx").err


def test_an_export_never_replaces_its_source_or_guesses_a_format(cli, tmp_path):
    cli("export", "-e", "a & b", "-O0", "-o", "and.blif")
    assert "also an input" in cli("export", "and.blif", "-o", "and.blif").err
    assert "use .onnx, .safetensors" in cli("export", "and.blif", "-o", "and.pt").err


@pytest.mark.slow
def test_the_public_multiplier_multiplies_in_onnxruntime_and_pytorch(circuits, tmp_path):
    net = nandnet.compile_file(circuits / "epfl/multiplier.aig", opt=0)
    bits = np.random.default_rng(0).integers(2, size=(4, 128)).astype(np.float32)

    def numbers(rows):
        return [sum(int(bit) << i for i, bit in enumerate(row)) for row in rows]

    products = [a * b for a, b in zip(numbers(bits[:, :64]), numbers(bits[:, 64:]), strict=True)]
    assert numbers(onnx_function(net, tmp_path)(bits)) == products
    assert (tmp_path / "net.onnx").stat().st_size < dense_size(
        net
    )  # Under a byte for each dense entry.
    torch = pytest.importorskip("torch")
    assert numbers(net.to_torch()(torch.from_numpy(bits))) == products
