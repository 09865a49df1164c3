import numpy as np
import pytest

import nandnet
from abc_oracle import cec
from nandnet.logic.cells.synthesis import synthesise

SUM_OF_PRODUCTS = "S = A'B'C + A'BC' + AB'C' + ABC; K = A'BC + AB'C + ABC' + ABC"
ADDER = "module adder[N = 4, M = 5](a[N], b[N]) -> (s[M]) { s = (a + b)[M - 1:0] }"


def test_a_full_adder_as_a_sum_of_products_becomes_nine_gates():
    assert nandnet.compile(SUM_OF_PRODUCTS, layout="skip").neuron_count == 9


def test_textbook_xor_becomes_four_gates_and_two_relays():
    net = nandnet.compile("AB' + A'B")
    assert (net.neuron_count, net.relays.sum()) == (6, 2)


def test_a_four_bit_adder_matches_the_best_known():
    assert nandnet.compile(ADDER, params={"M": 4}, layout="skip").neuron_count <= 31


def test_a_layered_adder_too_large_for_the_classroom_gets_a_full_search():
    """The 4,000 moves of plain Python leave 327 neurons, and 600 for each gate reach 293."""
    assert nandnet.compile("module m(a[12], b[12]) -> (p[13]) { p = a + b }").neuron_count <= 305


def test_a_ripple_adder_keeps_nine_gates_for_each_bit():
    """Cheap NOTs would trade its XORs for gates that are fewer only without their NOTs."""
    assert nandnet.compile(ADDER, params={"N": 32, "M": 33}, layout="skip").neuron_count <= 9 * 32


def test_a_product_is_added_in_a_tree():
    """Dadda's tree for 16 rows has six levels of full adders, each of up to six NANDs."""
    design = nandnet.parse("module m(a[16], b[16]) -> (p[32]) { p = a * b }").design
    assert synthesise(design, shallow=True).depth <= 2 + 6 * 6 + 16


def test_a_wide_adder_takes_its_prefix_form_when_layered():
    net = nandnet.compile(ADDER, params={"N": 64, "M": 65})
    assert len(net.layers) < 64  # A ripple carry takes at least a layer for each bit.
    assert net(a=2**64 - 1, b=1) == {"s": 2**64}


def test_the_depth_goal_trades_gates_for_layers():
    small, shallow = (
        nandnet.compile(ADDER, params={"N": 32, "M": 33}, layout="skip", goal=goal, opt=1)
        for goal in ("size", "depth")
    )
    assert small.neuron_count < shallow.neuron_count
    assert len(shallow.layers) <= 16 < len(small.layers)


def test_the_same_input_gives_the_same_weights(examples):
    first, second = (nandnet.compile_file(examples / "alu.bool", opt=1) for _ in range(2))
    assert (first.weights != second.weights).nnz == 0


def test_a_name_that_survives_is_true(examples):
    net = nandnet.compile_file(examples / "adder.bool", params={"N": 12}, layout="skip", opt=1)
    a, b = np.random.default_rng(0).integers(2**12, size=(2, 500))
    values = net.activations((a | b << 12)[:, None] >> np.arange(24) & 1)
    kept = [i for i in range(1, 12) if f"adder.carry[{i}]" in net.probes]
    assert kept
    for i in kept:
        layer, neuron = net.find(f"carry[{i}]", probe=True)
        assert np.array_equal(values[layer][:, neuron], (a % 2**i + b % 2**i) >> i)


@pytest.mark.parametrize("layout", ["skip", "layered"])
def test_the_hardest_level_goes_through_abc_and_stays_equal(tmp_path, layout):
    net = nandnet.compile(SUM_OF_PRODUCTS, opt=3, layout=layout)
    net.export(tmp_path / "after.blif")
    nandnet.compile(SUM_OF_PRODUCTS, opt=0).export(tmp_path / "before.blif")
    assert cec(tmp_path / "before.blif", tmp_path / "after.blif")


def test_the_hardest_level_says_when_it_had_no_abc(monkeypatch):
    monkeypatch.setattr("nandnet.optimize.optimizer.abc_program", lambda: None)
    assert "without ABC" in nandnet.compile("a ^ b", opt=3).notes[-1]


@pytest.mark.parametrize(
    ("file", "layout", "by_abc"),
    [("epfl/ctrl.aig", "skip", 140), ("epfl/router.aig", "layered", 1002)],
)
def test_public_circuits_come_out_smaller_than_abc_makes_them(
    circuits, tmp_path, file, layout, by_abc
):
    net = nandnet.compile_file(circuits / file, layout=layout)
    net.export(tmp_path / "net.blif")
    assert net.neuron_count < 0.9 * by_abc
    assert cec(circuits / file, tmp_path / "net.blif")


def test_the_layered_full_adder_takes_eighteen_neurons_in_five_layers(examples):
    net = nandnet.compile_file(examples / "full_adder.bool")
    assert (net.neuron_count, len(net.layers)) == (18, 5)
