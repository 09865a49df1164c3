from dataclasses import fields

import numpy as np
import pytest
import safetensors.numpy

import nandnet
from nandnet.export import onnx_file, tensors

CLOCKED = """module m(signed a[3], b[2]) -> (signed y[4], one) {
    reg signed r[3] = -2; next r = a; t = a + r; y = t; one = 1
}"""
NOT_EXPORTED = ("check", "hints", "expression", "samples")
SOURCES = {
    "layered": lambda: nandnet.compile(CLOCKED, opt=0),
    "skip": lambda: nandnet.compile(CLOCKED, opt=0, layout="skip"),
    "sigmoid": lambda: nandnet.compile("y = a ^ b", opt=0, sigmoid=True),
    "relu": lambda: nandnet.compile("y = a ^ b ^ c", opt=0, neurons="relu"),
    "mixed": lambda: nandnet.compile("output z, y; z = a - 0.5b; y = step(relu(z) - z)"),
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
    assert back.check is None


def test_a_bare_state_dict_is_not_guessed_at(tmp_path):
    safetensors.numpy.save_file({"0.weight": np.ones((2, 2))}, tmp_path / "m.safetensors")
    with pytest.raises(nandnet.NandnetError, match="from_torch"):
        nandnet.load(tmp_path / "m.safetensors")
