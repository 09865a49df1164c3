"""ReLU networks, run by the plain forward pass and held against their sources."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from scipy.sparse import diags_array

import nandnet
from nandnet import NandnetError
from nandnet.api import pipeline
from nandnet.ir import Options, forward
from nandnet.layout import lay_out
from nandnet.logic.budget import UNLIMITED, Exhausted
from nandnet.logic.forms import Form
from nandnet.mapping import mapper_for
from nandnet.proof.miters import Miter
from nandnet.proof.stand_ins import proved_by_counting
from nandnet.proof.unfolded_relus import unfolded_relu_logic
from nandnet.support.packing import bits_of_integers
from random_netlists import all_inputs, by_gates, random_netlist

FULL_ADDER = "s = a ^ b ^ c; k = a & b | c & (a ^ b)"
LAYOUTS = pytest.mark.parametrize("layout", ["layered", "skip"])


def relu(source, **options):
    return nandnet.compile(source, neurons="relu", **({"opt": 1} | options))


def hidden(net):
    return int(net.layer_sizes[:-1].sum())


def assert_computes(net, function):
    """On every input, where the function takes and gives the bits of all ports as one number."""
    numbers = np.arange(2**net.input_bits)
    expected = bits_of_integers(np.array([*map(function, numbers.tolist())]), net.output_bits)
    rows = bits_of_integers(numbers, net.input_bits)
    assert np.array_equal(forward.outputs(net, rows), expected)
    assert np.array_equal(net.evaluate(rows), expected)


@pytest.mark.parametrize(
    ("text", "layout", "neurons"),
    [
        ("y = !a", "layered", 0),
        ("y = a & !b & c", "layered", 1),
        ("y = a ^ b", "layered", 2),
        ("y = a ^ b", "skip", 1),
        ("y = s ? a : b", "layered", 2),
        (FULL_ADDER, "layered", 3),
        (FULL_ADDER, "skip", 2),
    ],
)
def test_small_functions_take_their_known_hidden_neurons(text, layout, neurons):
    net = relu(text, layout=layout)
    assert hidden(net) == neurons
    assert [layer.activation for layer in net.layers] == ["relu"] * bool(neurons) + ["linear"]
    assert nandnet.verify(net, text)


@pytest.mark.parametrize("n", [2, 5, 10])
def test_flat_parity_of_n_takes_n(n):
    net = relu(f"module m(x[{n}]) -> (y) {{ y = parity(x) }}", goal="flat")
    assert net.layer_sizes.tolist() == [n, 1]
    assert_computes(net, lambda x: x.bit_count() % 2)


@LAYOUTS
@pytest.mark.parametrize(
    "options", [{"opt": 0}, {}, {"goal": "depth"}, {"goal": "flat"}, {"sanitize": True}], ids=str
)
def test_random_netlists_with_state_give_exact_bits(layout, options):
    for seed in range(2):
        netlist = random_netlist(seed, inputs=5, state=2, gates=30)
        net, rows = relu(netlist, layout=layout, **options), all_inputs(7)
        assert np.array_equal(forward.outputs(net, rows), by_gates(netlist, rows))
        assert np.array_equal(by_gates(net.to_netlist(), rows), by_gates(netlist, rows))


@pytest.fixture
def cells_whole(monkeypatch):
    monkeypatch.setattr("nandnet.optimize.forms.MOST_GATES_BESIDE_CELLS", 0)


@LAYOUTS
@pytest.mark.usefixtures("cells_whole")
def test_sums_and_comparisons_are_taken_whole(layout):
    text = "module m(a[4], b[4]) -> (p[8], less) { p = a * b; less = a + 3 < b }"
    net = relu(text, layout=layout)
    assert_computes(net, lambda x: (x & 15) * (x >> 4) + 256 * ((x & 15) + 3 < x >> 4))


@pytest.mark.parametrize(("goal", "sizes"), [("size", [31 + 2, 4 * 4, 4]), ("depth", [127, 4])])
@pytest.mark.usefixtures("cells_whole")
def test_a_table_is_split_on_its_address_unless_depth_is_the_goal(goal, sizes):
    words = np.random.default_rng(0).integers(16, size=128).tolist()
    net = relu(f"const T = {words}\nmodule m(x[7]) -> (y[4]) {{ y = T[x ^ 5] }}", goal=goal)
    assert len(net.layer_sizes) == len(sizes)
    assert hidden(net) <= sum(sizes[:-1])
    assert_computes(net, lambda x: words[x ^ 5])


def test_partial_sums_keep_within_the_bound_that_is_asked_for():
    source = nandnet.parse("module m(a[7], b[7]) -> (y[8]) { y = a + b }")
    options = Options(neurons="relu", goal="depth", opt=0, precision="int8")
    neurons = mapper_for(options).map(Form(source.pruned())).neurons
    net, rows = nandnet.Network.of(lay_out(neurons, "layered")), all_inputs(14)
    assert_computes(net, lambda x: (x & 127) + (x >> 7))
    for layer, values in zip(net.layers, [rows, *net.activations(rows)], strict=False):
        for sign in (1, -1):
            weights, biases = (sign * layer.weights).maximum(0), (sign * layer.biases).clip(0)
            assert (values @ weights.T + biases).max() <= 128


def test_it_runs_as_logic_until_it_is_edited(tmp_path):
    relu(FULL_ADDER).save(tmp_path / "net.npz")
    net = nandnet.load(tmp_path / "net.npz")
    assert repr(net(a=1, b=1, c=0)) == "{'s': 0, 'k': 1}"
    first, last = net.layers
    halved = net.with_layers([first, nandnet.Layer(last.weights / 2, last.biases / 2)])
    assert halved(a=1, b=1, c=0) == {"s": 0, "k": 0.5}


def test_a_comparison_that_only_an_and_reads_is_one_neuron():
    text = "module m(a[3], b[3]) -> (y) { y = majority(a) & majority(b) }"
    net = relu(text, layout="skip")
    assert net.layer_sizes.tolist() == [2, 1, 1]
    assert_computes(net, lambda x: int(min((x & 7).bit_count(), (x >> 3).bit_count()) >= 2))


def test_the_mappers_sums_cannot_hide_a_changed_weight():
    source = nandnet.parse("y = (a ^ b) & (c ^ d)")
    options = Options(neurons="relu", opt=1)
    mapped = mapper_for(options).map(Form(source.pruned()))
    net, rows = lay_out(mapped.neurons, "layered"), all_inputs(4)
    signs = diags_array(np.r_[-1.0, np.ones(net.unit_count - 1)])
    column = net.weights[:, [0]].toarray().ravel()
    reads_not_a = replace(
        net, weights=(net.weights @ signs).sorted_indices(), biases=net.biases + column
    )
    for each, inputs in ((net, rows), (reads_not_a, rows ^ [1, 0, 0, 0])):
        logic = unfolded_relu_logic(each, mapped.unfolded).netlist
        assert np.array_equal(by_gates(logic, rows), by_gates(source, inputs))


@pytest.mark.usefixtures("cells_whole")
def test_a_product_too_wide_for_sat_is_proved():
    net = relu("module m(a[16], b[16]) -> (p[32]) { p = a * b }", opt=0)
    assert net.check == "proved equal to its source"


@pytest.mark.usefixtures("cells_whole")
def test_no_changed_bias_is_proved_unless_it_changes_no_output(monkeypatch):
    certify, compiled = pipeline.certify, []
    monkeypatch.setattr(pipeline, "certify", lambda *args: compiled.append(args) or certify(*args))
    relu("module m(a[4], b[4]) -> (p[8]) { p = a * b }", opt=0)
    [(net, design, _, neurons)], rows = compiled, all_inputs(8)
    assert proved_by_counting(design, [neurons.counting], net, UNLIMITED, neurons.unfolded)
    for neuron in range(0, net.neuron_count, 3):
        biases = net.biases.copy()
        biases[neuron] += [1, -1, 0.5, -0.5][neuron % 4]
        changed = replace(net, biases=biases)
        if not np.array_equal(forward.outputs(changed, rows), forward.outputs(net, rows)):
            counting, unfolded = neurons.counting, neurons.unfolded
            assert not proved_by_counting(design, [counting], changed, UNLIMITED, unfolded)


def test_a_proof_that_runs_out_is_not_tried_again_and_is_not_called_proved(monkeypatch):
    tries = []
    monkeypatch.setattr(Miter, "solve", lambda *_: tries.append(Exhausted()) or tries[-1])
    assert relu(FULL_ADDER, opt=0).check == "on 4,096 random vectors; no proof was found"
    assert len(tries) == 1


def test_onnx_holds_only_matmul_add_and_relu(tmp_path):
    relu(FULL_ADDER, sanitize=True).export(path := tmp_path / "net.onnx")
    assert {node.op_type for node in onnx.load(path).graph.node} == {"MatMul", "Add", "Relu"}


def test_a_counter_counts():
    text = "module m(on) -> (n[3]) { reg r[3] = 6; next r = (r + on)[2:0]; n = r }"
    counter = relu(text).stepper()
    assert [counter.step(on=1)["n"] for _ in range(4)] == [6, 7, 0, 1]


def test_dont_cares_save_neurons():
    rows = "F(A,B,C,D) = Σm(1, 3, 5, 7, 9)"
    assert hidden(relu(f"{rows} + d(11, 13, 15)")) == 0 < hidden(relu(rows))


@pytest.mark.parametrize(
    ("options", "way_out"),
    [
        ({"sanitize": True}, "needs --neurons relu"),
        ({"neurons": "relu", "sigmoid": True}, "leave --sigmoid out"),
        ({"neurons": "relu", "max_weight": 4}, "need --neurons threshold"),
        ({"neurons": "relu", "goal": "flat", "sanitize": True}, "use --goal depth"),
    ],
)
def test_options_that_conflict_name_the_way_out(options, way_out):
    with pytest.raises(NandnetError, match=way_out):
        nandnet.compile("y = a & b", **options)
