import pytest

import nandnet
from nandnet import NandnetError

COUNTER = "module c(up) -> (signed q[3]) { reg signed r[3] = -2; next r = (r + up)[2:0]; q = r }"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("suffix", [".npz", ".blif", ".aig", ".onnx", ".safetensors"])
def test_any_circuit_or_network_is_a_module(suffix):
    net = nandnet.compile("module m(a[2], b[2]) -> (y[3]) { y = a + b }", opt=0)
    (net.save if suffix == ".npz" else net.export)(f"2-bit adder{suffix}")
    text = f'import "2-bit adder{suffix}"\nmodule t(p[2]) -> (y[3]) {{ y = _2_bit_adder(p, b=3) }}'
    assert nandnet.verify(text, "module t(p[2]) -> (y[3]) { y = p + 3 }")


def test_each_call_has_its_own_registers_and_signs_are_kept():
    nandnet.compile(COUNTER, opt=0).save("c.npz")
    text = 'import "c.npz"\nmodule t(up) -> (signed y[4]) { y = c(up) + c(0) }'
    stepper = nandnet.compile(text, opt=0).stepper()
    assert [stepper.step(up=1)["y"] for _ in range(4)] == [-4, -3, -2, -1]


@pytest.mark.parametrize("neurons", ["nand", "threshold", "relu"])
def test_neuron_equations_are_a_module(tmp_path, neurons):
    (tmp_path / "x.bool").write_text("y = relu(a + b) - 2 relu(a + b - 1)")
    text = 'import "x.bool"\nmodule t(a, b, c) -> (y) { y = x(x(a, b), c) & x(0, 1) }'
    assert nandnet.verify(nandnet.compile(text, neurons=neurons, opt=1), "y = a ^ b ^ c")


def test_files_of_one_name_are_told_apart_with_as(tmp_path):
    (tmp_path / "f.bool").write_text("y = a & b")
    nandnet.compile("y = a | b").save("f.npz")
    body = "\nmodule t(a, as) -> (y) { y = f(a, as) ^ g(a, as) }"
    with pytest.raises(NandnetError, match="rename one"):
        nandnet.parse('import "f.bool"; import "f.npz"' + body)
    text = 'import "f.bool"; import "f.npz" as g' + body
    assert nandnet.verify(text, "y = a ^ b", by_position=True)


def test_scores_are_no_module():
    nandnet.from_layers([([[1, 2], [3, 4]], [0, 0], "linear")]).save("scores.npz")
    with pytest.raises(NandnetError, match=r"(?s)real numbers.*<text>:1.*--argmax"):
        nandnet.parse('import "scores.npz"\nmodule t(a[2]) -> (y) { y = 1 }')
