"""Sums that are recovered from gates."""

import random
from dataclasses import replace

import numpy as np
import pytest

import nandnet
from nandnet.ir import Builder, Port, RebuiltSums
from nandnet.logic.cells.adder_trees import with_sums
from nandnet.logic.cells.synthesis import synthesise
from nandnet.proof.reference import evaluate, reference_gates
from nandnet.proof.steps import proved_steps


def gates_of(expression, width, *, shallow=False):
    text = f"module m(a[6], b[6]) -> (y[{width}]) {{ y = ({expression})[{width - 1}:0] }}"
    return synthesise(nandnet.parse(text).design, shallow=shallow).pruned()


def values(design):
    """For every a and b, by the cells' own arithmetic and by the gates that the proof makes."""
    rows = (np.arange(1 << 12)[:, None] >> np.arange(12) & 1).astype(np.uint8)
    found = evaluate(design, rows)
    assert np.array_equal(found, evaluate(design.of(reference_gates(design)), rows))
    return found @ (1 << np.arange(found.shape[1]))


B, A = np.divmod(np.arange(1 << 12), 64)


def odd_adder(builder, choose, *inputs):
    """In one of several structures, on the inputs or on their NOTs."""
    sense = choose([builder.not_, int])
    a, b, c = map(sense, inputs)
    carry = choose(
        [
            builder.any([builder.and_(a, b), builder.and_(a, c), builder.and_(b, c)]),
            builder.mux(builder.xor(a, b), c, a),
        ]
    )
    only_one = builder.and_(builder.not_(carry), builder.any([a, b, c]))
    digit = choose([builder.parity([a, b, c]), builder.or_(builder.all([a, b, c]), only_one)])
    return sense(digit), sense(carry)


def array_multiplier(bits, seed=0):
    """Row by row, each with a rippling carry."""
    builder, choose = Builder("product"), random.Random(seed).choice
    a, b = builder.input(Port("a", bits)), builder.input(Port("b", bits))
    total = [builder.and_(x, b[0]) for x in a] + [0] * bits
    for row in range(1, bits):
        carry = 0
        for place, x in enumerate(a, row):
            operands = total[place], builder.and_(x, b[row]), carry
            total[place], carry = odd_adder(builder, choose, *operands)
        total[row + bits] = carry
    builder.output(Port("y", 2 * bits), total)
    return builder.finish()


@pytest.mark.parametrize("seed", range(3))
def test_an_array_multiplier_of_any_kinds_of_adder_is_one_sum(seed):
    design = with_sums(array_multiplier(6, seed), only_tall=True)
    assert [len(each.outputs) for each in design.cells] == [11]
    assert np.array_equal(values(design), A * B)


@pytest.mark.parametrize("shallow", [False, True], ids=["ripple", "prefix"])
@pytest.mark.parametrize(
    ("expression", "width"), [("a * b", 12), ("a * b", 7), ("5 * a - 3 * b + 9", 8), ("a - b", 6)]
)
def test_a_sum_is_found_whole_with_either_kind_of_last_adder(expression, width, shallow):
    design = with_sums(gates_of(expression, width, shallow=shallow), only_tall=False)
    assert len(design.cells) == 1
    assert np.array_equal(values(design), eval(expression, {"a": A, "b": B}) % (1 << width))


def test_a_sum_whose_digits_have_other_readers_stays_apart():
    design = with_sums(gates_of("((a + b) ^ (2 * a)[6:0]) + 64 * (a + b) + b", 13), only_tall=False)
    assert len(design.cells) > 1
    assert np.array_equal(values(design), (((A + B) ^ 2 * A) + 64 * (A + B) + B) % (1 << 13))


def test_an_adder_that_reads_its_own_digits_is_left_as_gates():
    builder, choose = Builder("running"), random.Random(0).choice
    a, b = builder.input(Port("a", 6)), builder.input(Port("b", 6))
    digits, carry = [0], 0
    for x, mask in zip(a, b, strict=True):
        digit, carry = odd_adder(builder, choose, x, builder.or_(digits[-1], mask), carry)
        digits.append(digit)
    builder.output(Port("y", 7), [*digits[1:], carry])
    design = with_sums(builder.finish(), only_tall=False)
    total = values(design)
    assert not design.cells
    assert np.array_equal(total, A + ((2 * total | B) & 63))


def test_a_digit_that_is_added_again_in_a_higher_column():
    builder, choose = Builder("again"), random.Random(0).choice
    a, b = builder.input(Port("a", 6)), builder.input(Port("b", 6))
    digits, carry = [], 0
    for x, y in zip(a, b, strict=True):
        digit, carry = odd_adder(builder, choose, x, digits[1] if y == b[5] else y, carry)
        digits.append(digit)
    builder.output(Port("y", 7), [*digits, carry])
    design = with_sums(builder.finish(), only_tall=False)
    assert np.array_equal(values(design), A + B % 32 + 16 * ((A + B) & 2))


@pytest.mark.parametrize("seed", range(4))
def test_any_heap_of_adders_keeps_its_function(seed):
    """Some wires are negated, go to the wrong column, are added twice, or are outputs too."""
    chance = random.Random(seed)
    rows = (np.arange(1 << 8)[:, None] >> np.arange(8) & 1).astype(np.uint8)
    for _ in range(15):
        builder = Builder("heap")
        wires = [0, 1, *builder.input(Port("a", 8))]
        columns, outputs = [chance.choices(wires, k=3) for _ in range(5)] + [[], []], []
        for place, column in enumerate(columns[:5]):
            while column[1:]:
                column += [chance.randrange(2)] * (len(column) == 2)
                digit, carry = odd_adder(builder, chance.choice, *column[:3])
                column[:3] = [builder.not_(digit) if chance.random() < 0.1 else digit]
                columns[place + 1 + (chance.random() < 0.05)].append(carry)
                for readers in (outputs, columns[place + 1]):
                    readers += [chance.choice([digit, carry])] * (chance.random() < 0.1)
            outputs += column
        builder.output(Port("y", len(outputs)), outputs)
        design = with_sums(gates := builder.finish(), only_tall=False)
        for each in (design, design.of(reference_gates(design))):
            assert np.array_equal(evaluate(each, rows), evaluate(design.of(gates), rows))


@pytest.mark.parametrize(("neurons", "most"), [("threshold", 36 + 12), ("relu", 36 + 3 * 12)])
def test_a_multiplier_of_gates_takes_about_its_partial_products_and_digits(neurons, most):
    net = nandnet.compile(gates_of("a * b", 12), neurons=neurons, layout="skip", opt=1)
    assert net.neuron_count <= most
    assert net.check == "proved equal to its source"
    assert np.array_equal(net(a=A, b=B)["y"], A * B)


@pytest.mark.slow
def test_the_saved_network_of_a_multiplier_of_gates_is_verified(tmp_path):
    """It has too many inputs to try them all, and SAT alone cannot prove it."""
    gates = nandnet.parse("module m(a[20], b[20]) -> (y[20]) { y = (a * b)[19:0] }")
    nandnet.compile(gates, opt=0, layout="skip").export(source := tmp_path / "m.aig")
    nandnet.compile_file(source, neurons="threshold", layout="skip", opt=1).save(tmp_path / "m.npz")
    assert nandnet.verify(nandnet.load(tmp_path / "m.npz"), nandnet.read(source), timeout=60)


def test_rebuilt_sums_are_proved_but_do_not_vouch_for_a_wrong_result():
    source = array_multiplier(20)
    tree = synthesise(with_sums(source, only_tall=True), shallow=True)
    assert proved_steps(source, [source, replace(tree, witness=RebuiltSums())]) == 2
    wrong = replace(tree, output_wires=np.roll(tree.output_wires, 1), witness=RebuiltSums())
    assert proved_steps(source, [source, wrong]) == 1


def test_a_sum_that_is_misread_from_the_gates_proves_nothing(monkeypatch):
    """The compile and the proof make the same mistake here, so their gates agree."""
    source = array_multiplier(6)
    found = with_sums(source, only_tall=True)
    [tree] = found.cells
    misread = replace(tree, cell=replace(tree.cell, weights=tree.cell.weights[::-1]))
    found = replace(found, cells=(misread,))
    monkeypatch.setattr("nandnet.proof.steps.with_tall_sums", lambda _: found)
    wrong = replace(synthesise(found, shallow=True), witness=RebuiltSums())
    with pytest.raises(nandnet.NandnetError, match="failed their check"):
        proved_steps(source, [source, wrong])


@pytest.mark.slow
def test_an_array_of_adders_becomes_a_tree_in_layers_and_is_verified(tmp_path):
    net = nandnet.compile(source := array_multiplier(20))
    assert net.check == "proved equal to its source"
    assert ["became a tree" in note for note in net.notes] == [True]
    assert len(net.layers) < source.depth / 3
    assert net(a=999_983, b=1_000_003) == {"y": 999_983 * 1_000_003}
    net.save(tmp_path / "m.npz")
    assert nandnet.verify(nandnet.load(tmp_path / "m.npz"), source, timeout=60)
