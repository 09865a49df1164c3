from dataclasses import fields

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.numpy
from onnx import numpy_helper

import nandnet
from nandnet.export import onnx_file, tensors

CLOCKED = """module m(signed a[3], b[2]) -> (signed y[4], one) {
    reg signed r[3] = -2; next r = a; t = a + r; y = t; one = 1
}"""
NOT_EXPORTED = ("check", "hints", "highest_values", "expression", "samples")
SOURCES = {
    "layered": lambda: nandnet.compile(CLOCKED, opt=0),
    "skip": lambda: nandnet.compile(CLOCKED, opt=0, layout="skip"),
    "sigmoid": lambda: nandnet.compile("y = a ^ b", opt=0, sigmoid=True),
    "relu": lambda: nandnet.compile("y = a ^ b ^ c", opt=0, neurons="relu"),
    "mixed": lambda: nandnet.compile("output z, y; z = a - 0.5b; y = step(relu(z) - z)"),
    "no inputs": lambda: nandnet.compile("y = 1"),
    "no neurons": lambda: nandnet.compile("y = a", layout="skip"),
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("suffix", [".onnx", ".safetensors"])
@pytest.mark.parametrize("source", SOURCES)
def test_an_export_comes_back_whole(source, suffix, is_large, tmp_path, monkeypatch):
    for writer in (onnx_file, tensors) if is_large else ():
        monkeypatch.setattr(writer, "MAX_DENSE_WEIGHTS", -1)
    net = SOURCES[source]()
    net.export(tmp_path / f"n{suffix}")
    back = nandnet.load(tmp_path / f"n{suffix}")
    assert np.array_equal(back.weights.toarray(), net.weights.toarray())
    for name in {each.name for each in fields(net)} - {"weights", *NOT_EXPORTED}:
        assert np.all(getattr(back, name) == getattr(net, name)), name
    assert back.check == ("against onnxruntime on every input" if suffix == ".onnx" else None)


def test_a_bare_state_dict_is_not_guessed_at(tmp_path):
    safetensors.numpy.save_file({"0.weight": np.ones((2, 2))}, tmp_path / "m.safetensors")
    with pytest.raises(nandnet.NandnetError, match="from_torch"):
        nandnet.load(tmp_path / "m.safetensors")


def test_an_export_with_changed_weights_loses_its_names(tmp_path):
    nandnet.compile("t = a nand b; y = ~t", opt=0).export(path := tmp_path / "n.onnx")
    model = onnx.load(path)
    weights = next(each for each in model.graph.initializer if list(each.dims) == [2, 1])
    weights.raw_data = np.float32([-4, -4]).tobytes()
    onnx.save(model, path)
    assert nandnet.verify(back := nandnet.load(path), "y = a | b")
    assert back.labels == [["part of y"], ["y"]]


def edit_operator(model):
    next(node for node in model.graph.node if node.op_type == "Greater").op_type = "Less"


def edit_constant(name, change):
    def edit(model):
        tensor = next(each for each in model.graph.initializer if each.name == name)
        tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor)), name))

    return edit


def edit_metadata(model):
    next(each for each in model.metadata_props if each.key == "output_units").value = "[2, 3]"


@pytest.mark.parametrize(
    ("edit", "is_equal"),
    [
        (edit_operator, False),
        (edit_constant("zero", lambda zero: zero + np.float32(2)), False),
        (edit_constant("output_units.indices", np.flip), False),
        (edit_metadata, True),
    ],
)
def test_only_the_graph_of_an_export_gives_its_function(edit, is_equal, tmp_path):
    source, path = "y = a & b; z = a | b", tmp_path / "n.onnx"
    nandnet.compile(source, opt=0, layout="skip").export(path)
    edit(model := onnx.load(path))
    onnx.save(model, path)
    rows = np.float32([[0, 0], [0, 1], [1, 0], [1, 1]])
    (expected,) = onnxruntime.InferenceSession(path).run(None, {"inputs": rows})
    assert nandnet.load(path).evaluate(rows).tolist() == expected.tolist()
    assert bool(nandnet.verify(path, source)) == is_equal
