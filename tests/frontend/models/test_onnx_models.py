"""Models that other tools wrote. onnxruntime says what each computes."""

import csv

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

import nandnet
from nandnet import NandnetError

pytestmark = pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
RANDOM = np.random.default_rng(0)
CONSTANTS = {
    "w": RANDOM.choice([-1.0, 1.0], (24, 6)),
    "v": RANDOM.normal(size=(6, 3)),
    "b": np.array([0, 2, -2, 1, 4, 0.25]),
    "scale": np.array([0.5, -2, 4, 1, -1, 0]),
    "variance": np.full(6, 4.0),
    "zero": np.array(0.0),
    "one": np.array(1.0),
    "minus": np.array(-1.0),
}
DENSE = "f = Flatten(x); p = MatMul(f, w); z = Add(p, b); "


def model(text, path, batch="N", **constants):
    """`text` is nodes in ONNX's own syntax, from `x`, of shape (batch, 4, 6), to `y`."""
    graph = onnx.parser.parse_graph(
        f"g (float[{batch}, 4, 6] x) => (float[N, M] y) {{ {text.replace(';', chr(10))} }}"
    )
    for name, values in (CONSTANTS | constants).items():
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        graph.initializer.append(numpy_helper.from_array(values, name))
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path / "m.onnx")
    return path / "m.onnx"


def reference(path, values):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    session = onnxruntime.InferenceSession(path, options)
    return session.run(None, {session.get_inputs()[0].name: values.astype(np.float32)})[0]


@pytest.mark.parametrize(
    "hidden",
    [
        "h = Relu(z)",
        "h = Sigmoid(z)",
        "h = Tanh(z)",
        "h = Sign(z)",
        "s = Sign(z); d = Sub(s, z); h = Add(z, d)",
        "r = Relu(z); h = Add(r, z)",
        "c = Greater(z, zero); h = Cast<to = 1>(c)",
        "c = GreaterOrEqual(z, one); h = Where(c, one, minus)",
        "c = LessOrEqual(z, zero); h = Where(c, minus, b)",
        "n = BatchNormalization<epsilon = 0.0>(z, scale, b, b, variance); h = Sign(n)",
        # As tf2onnx writes batch normalisation, `>=` before opset 12, and `where` before 9.
        "q = Sqrt(variance); i = Reciprocal(q); m = Mul(z, i); n = Add(m, b); l = Less(n, zero);"
        "c = Not(l); k = Cast<to = 1>(c); e = Cast<to = 1>(l); u = Mul(minus, e); h = Add(k, u)",
    ],
)
def test_a_model_gives_what_onnxruntime_gives(hidden, tmp_path):
    path = model(f"{DENSE}{hidden}; y = Gemm<alpha = 2.0>(h, v)", tmp_path)
    bits = np.random.default_rng(1).integers(0, 2, (400, 24))
    scores = reference(path, 2 * bits.reshape(-1, 4, 6) - 1)
    assert nandnet.load(path, levels=(-1, 1)).evaluate(bits) == pytest.approx(scores, abs=1e-4)
    classes = nandnet.load(path, levels=np.array([-1, 1]), argmax=True).evaluate(bits) @ [1, 2]
    assert classes.tolist() == scores.argmax(axis=1).tolist()


@pytest.mark.parametrize("last", ["GreaterOrEqual(z, zero)", "Less(z, zero)", "Greater(b, z)"])
@pytest.mark.parametrize("levels", ["one, minus", "minus, one"])
def test_outputs_of_two_values_become_bits(last, levels, tmp_path):
    path = model(f"{DENSE}c = {last}; y = Where(c, {levels})", tmp_path)
    bits, net = np.random.default_rng(1).integers(0, 2, (400, 24)), nandnet.load(path)
    assert (2.0 * net.evaluate(bits) - 1 == reference(path, bits.reshape(-1, 4, 6))).all()
    assert "the output bits 0 and 1 stand for -1 and 1" in net.notes


def test_a_fixed_batch_may_be_written_into_constants(tmp_path):
    text = "f = Reshape(x, flat); z = MatMul(f, w); c = Less(z, zero); y = Where(c, ones, zero)"
    path = model(text, tmp_path, batch=3, flat=np.array([3, 24]), ones=np.ones((3, 6)))
    bits = np.random.default_rng(1).integers(0, 2, (3, 24))
    assert (nandnet.load(path).evaluate(bits) == reference(path, bits.reshape(3, 4, 6))).all()


def test_compile_says_what_it_assumed_and_other_commands_take_the_file(cli, tmp_path):
    path = model(f"{DENSE}h = Sign(z); s = MatMul(h, v); y = Softmax(s)", tmp_path)
    assert "--levels -1 1" in cli("compile", path, "--argmax").err
    assert "--argmax" in cli("compile", path, "--levels", 0, 1).err
    options = ("--levels", -1, 1, "--argmax")
    report = cli("compile", path, *options, "--no-diagram").out
    for note in ("stand for -1 and 1", "Softmax is left out", "the first wins", "exactly 0"):
        assert note in report
    expected = reference(path, np.ones((1, 4, 6))).argmax()
    assert cli("run", path, *options, "x=0xffffff").out == f"class={expected}\n"
    (tmp_path / "p.bool").write_text('import "m.onnx"\nmodule p(i) -> (y[2]) { y = m(0xffffff) }')
    assert cli("solve", "p.bool", *options, f"y={expected}").status == 0
    assert "--argmax is for ONNX" in cli("table", "-e", "a & b", "--argmax").err


@pytest.mark.parametrize(
    ("text", "constants", "message"),
    [
        (f"{DENSE}y = Elu(z)", {}, "Elu in node `y` is not supported"),
        (f"{DENSE}y = Mul(z, z)", {}, "Mul in node `y` is not supported with a value"),
        (f"{DENSE}k = Cast<to = 7>(z); y = Relu(k)", {}, "rounds or wraps values to int64"),
        (f"{DENSE}y = Transpose(z)", {}, "across the batch"),
        (f"{DENSE}y = MatMul(z, w)", {}, r"cannot take the shapes \(1, 6\) and \(24, 6\)"),
        (f"{DENSE}y = Add(z, missing)", {}, "`missing` is read"),
        (f"{DENSE}y = Add(z, u); u = Relu(y)", {}, "has a cycle"),
        (f"{DENSE}y = Relu(z)", {"b": np.full(6, np.nan)}, "`b` holds a NaN"),
        (f"{DENSE}y = Div(z, zero)", {}, "NaN or infinite"),
    ],
)
def test_a_bad_model_is_named_with_its_cause(text, constants, message, tmp_path):
    with pytest.raises(NandnetError, match=f"(?s){message}.*m.onnx"):
        nandnet.load(model(text, tmp_path, **constants))


def test_bad_files_are_refused(tmp_path, cli):
    path = model(f"{DENSE}y = Relu(z)", tmp_path)
    proto, data = onnx.load(path), path.read_bytes()
    proto.graph.initializer[0].dims[:] = [50_000, 50_000]
    onnx.save(proto, "large.onnx")
    for name in ("cut.onnx", "cut.safetensors", "model.pt"):
        (tmp_path / name).write_bytes(data[:100])
    causes = {"large.onnx": "the limit is", "model.pt": "never opened"}
    for name, cause in (causes | {"cut.onnx": "cut off", "cut.safetensors": "cut off"}).items():
        outcome = cli("info", name)
        assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


def test_weights_in_another_file_come_from_the_models_own_folder_only(tmp_path, cli):
    whole, folder = model(f"{DENSE}y = Relu(z)", tmp_path), tmp_path / "two files"
    folder.mkdir()
    options = {"save_as_external_data": True, "location": "w.data", "size_threshold": 0}
    onnx.save(onnx.load(whole), path := folder / "m.onnx", **options)
    bits = np.random.default_rng(1).integers(0, 2, (9, 24))
    assert nandnet.load(path).evaluate(bits) == pytest.approx(
        reference(whole, bits.reshape(9, 4, 6))
    )

    outside = (folder / "w.data").rename(tmp_path / "w.data")
    (folder / "link").symlink_to(outside)
    (folder / "cut").write_bytes(outside.read_bytes()[:100])
    for location in ("w.data", "../w.data", str(outside), "link", "cut"):
        proto = onnx.load(path, load_external_data=False)
        for tensor in proto.graph.initializer:
            tensor.external_data[0].value = location
        path.write_bytes(proto.SerializeToString())
        outcome = cli("info", path)
        assert (outcome.status, "in another file" in outcome.err) == (2, True), location


def test_the_binarised_network_labels_every_digit(circuits):
    net = nandnet.load(circuits / "bnn" / "mnist.onnx", levels=(-1, 1), argmax=True)
    with (circuits / "bnn" / "digits.csv").open() as file:
        for row in csv.DictReader(file):
            assert net(pixels=int(row["pixels"], 16)) == {"class": int(row["label"])}
