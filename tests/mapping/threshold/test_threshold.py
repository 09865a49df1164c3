"""`--neurons threshold`, from the circuit to the weights."""

import gc
import os
import subprocess
import sys
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nandnet
from abc_oracle import cec
from random_netlists import all_inputs, by_gates, netlists

cover = partial(nandnet.compile, neurons="threshold")
cover_file = partial(nandnet.compile_file, neurons="threshold")


def adder(width):
    return f"module add(a[{width}], b[{width}]) -> (s[{width + 1}]) {{ s = a + b }}"


def forward(net, bits):
    """The textbook pass in float32, which also checks the margin."""
    units = latest = bits.T.astype(np.float32)
    for layer in net.layers:
        sources = latest if net.layout == "layered" else units
        sums = layer.weights.astype(np.float32) @ sources + layer.biases.astype(np.float32)[:, None]
        assert (abs(sums) >= 1).all()
        latest = (sums > 0).astype(np.float32)
        units = np.vstack([units, latest])
    return units[net.output_units].T


@settings(max_examples=40)
@given(
    netlists(most_steps=14),
    st.integers(0, 2),
    st.sampled_from(["layered", "skip"]),
    st.sampled_from(["size", "depth"]),
    st.sampled_from([None, 2, 3]),
    st.sampled_from([None, 2, 5]),
)
def test_any_circuit_keeps_its_function_within_the_limits(
    netlist, opt, layout, goal, fan_in, weight
):
    net = cover(netlist, opt=opt, layout=layout, goal=goal, max_fan_in=fan_in, max_weight=weight)
    bits = all_inputs(netlist.input_bits)
    assert np.array_equal(forward(net, bits), by_gates(netlist, bits))
    assert np.diff(net.weights.indptr).max(initial=0) <= (fan_in or np.inf)
    assert abs(net.weights.data).max(initial=0) <= (weight or np.inf)


@pytest.mark.parametrize(
    "text",
    [
        "module m(x[9]) -> (y) { y = popcount(x) >= 5 }",
        "y = " + " | ".join(" & ".join(five) for five in combinations("abcdefghi", 5)),
    ],
    ids=["counted", "as products"],
)
def test_the_majority_of_nine_is_one_neuron(text):
    net = cover(text)
    assert (net.weights.data.tolist(), net.biases.tolist()) == ([2] * 9, [-9])


def test_an_and_of_64_inputs_is_one_neuron():
    net = cover("module m(x[64]) -> (y) { y = x == 0xFFFF0000FFFF0000 }")
    assert net.neuron_count == 1
    assert [net(x=0xFFFF0000FFFF0000 + off)["y"] for off in (-1, 0, 1)] == [0, 1, 0]


@pytest.mark.parametrize("opt", [1, 2, 3])
def test_a_full_adder_is_two_neurons_with_skip_connections(examples, opt):
    net = cover_file(examples / "full_adder.bool", layout="skip", opt=opt)
    assert net.neuron_count == 2
    for row, (total, carry) in zip(all_inputs(3), forward(net, all_inputs(3)), strict=True):
        assert 2 * carry + total == row.sum()


@pytest.fixture(scope="module")
def wide_adder():
    return cover(adder(64), goal="depth", opt=1)


def test_a_64_bit_adder_is_shallow_and_small(wide_adder):
    assert len(wide_adder.layers) <= 5
    assert wide_adder.neuron_count <= 1_400


def test_the_longest_carries_are_exact_in_float32(wide_adder):
    pairs = [(2**high - 2**low, 2**low) for high in range(65) for low in range(high)]
    pairs += [(a, b - 1) for a, b in pairs]
    bits = np.array([[(a | b << 64) >> k & 1 for k in range(128)] for a, b in pairs])
    sums = [[a + b >> k & 1 for k in range(65)] for a, b in pairs]
    assert np.array_equal(forward(wide_adder, bits), sums)
    assert np.array_equal(wide_adder.evaluate(bits), sums)
    assert abs(wide_adder.weights).sum(axis=1).max() + abs(wide_adder.biases).max() <= 2**24


def test_verify_proves_a_wide_adder_and_refutes_another(wide_adder):
    assert nandnet.verify(wide_adder, adder(64))
    wrong = nandnet.verify(wide_adder, adder(64).replace("a + b", "a + (b | 1)"))
    assert isinstance(wrong, nandnet.Counterexample)


def test_limits_cost_layers_and_not_correctness():
    free, bound = cover(adder(4), opt=1), cover(adder(4), opt=1, max_fan_in=4, max_weight=4)
    assert len(free.layers) < len(bound.layers)
    assert np.diff(bound.weights.indptr).max() <= 4
    assert abs(bound.weights.data).max() <= 4
    a, b = np.divmod(np.arange(256), 16)
    assert np.array_equal(bound(a=a, b=b)["s"], a + b)


@pytest.mark.parametrize("option", ["--max-fan-in", "--max-weight"])
def test_a_limit_that_no_gate_can_keep_is_refused(cli, option):
    done = cli("compile", "-e", "a & b", "--neurons", "threshold", option, 1)
    assert done.status == 2
    assert f"{option} cannot be 1" in done.err


@pytest.mark.parametrize("layout", ["layered", "skip"])
def test_level_0_keeps_a_neuron_for_each_named_wire(layout):
    text = "module m(a, b, c) -> (y) {\n t = a & b\n y = t & c\n}"
    net, bits = cover(text, opt=0, layout=layout), all_inputs(3)
    layer, index = net.find("t")
    assert np.array_equal(net.activations(bits)[layer][:, index], bits[:, 0] & bits[:, 1])
    assert cover(text, layout=layout).neuron_count == 1


@pytest.mark.parametrize("goal", ["size", "flat"])
def test_a_clocked_circuit_counts(goal):
    text = "module m(up) -> (n[3]) {\n reg c[3] = 0\n next c = (c + up)[2:0]\n n = c\n}"
    outputs = cover(text, goal=goal).simulate(np.ones((10, 1, 1), dtype=np.uint8))
    assert (outputs[:, 0] @ [1, 2, 4]).tolist() == [cycle % 8 for cycle in range(10)]


@pytest.fixture(scope="module")
def small_adder():
    return cover(adder(4), opt=1)


def test_sigmoids_stay_near_their_bits(small_adder):
    bits = all_inputs(8)
    soft = cover(adder(4), opt=1, sigmoid=True, tolerance=0.01)
    assert abs(soft.evaluate(bits) - forward(small_adder, bits)).max() <= 0.01


@pytest.mark.parametrize("view", ["netlist", "network", "weights"])
def test_every_view_is_drawn(small_adder, view, tmp_path):
    small_adder.draw(path := tmp_path / "adder.svg", view=view)
    assert "<svg" in path.read_text(encoding="utf-8")


def test_onnxruntime_agrees(small_adder, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    small_adder.export(path := tmp_path / "adder.onnx")
    session, bits = onnxruntime.InferenceSession(path), all_inputs(8)
    [found] = session.run(None, {session.get_inputs()[0].name: bits.astype(np.float32)})
    assert np.array_equal(found, forward(small_adder, bits))


def test_abc_confirms_a_public_circuit(circuits, tmp_path):
    net = cover_file(source := circuits / "iscas85/c880.aig", opt=1)
    net.export(path := tmp_path / "c880.blif")
    assert cec(source, path, by_order=True)


@pytest.mark.slow
def test_a_small_circuit_gives_the_same_bytes_and_needs_no_numba(examples, tmp_path):
    script = """if True:
        import sys, nandnet
        nandnet.compile_file(sys.argv[1], neurons="threshold").save(sys.argv[2])
        assert "numba" not in sys.modules
    """
    for seed in "12":
        command = [sys.executable, "-c", script, examples / "full_adder.bool", f"{seed}.npz"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    assert (tmp_path / "1.npz").read_bytes() == (tmp_path / "2.npz").read_bytes()


def test_compiled_and_plain_selection_choose_alike(monkeypatch):
    monkeypatch.setattr("nandnet.mapping.search.match_table._WORTH_COMPILING", 10**9)
    plain = cover(adder(4), opt=1)
    monkeypatch.setattr("nandnet.mapping.search.match_table._WORTH_COMPILING", 0)
    assert np.array_equal(cover(adder(4), opt=1).weights.toarray(), plain.weights.toarray())


def test_the_garbage_collector_is_left_running():
    cover("y = a ^ b")
    assert gc.isenabled()
