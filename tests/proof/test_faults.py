"""A fault is planted in each stage in turn, and no compile may then say "proved".

The rare faults show on one input in 2^30 or fewer. Some are on inputs that a compile's samples
favour, such as all ones, so the samples are left out and the proof must stand alone.
"""

import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy.sparse import csr_array, vstack

import nandnet
from nandnet import NandnetError
from nandnet.api import pipeline
from nandnet.ir import Design, DesignBuilder, Options, Port
from nandnet.logic import adders
from nandnet.logic.cells import adder_trees, counting, linear, sum_merging, sums, tables
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.graphs.aig import Aig
from nandnet.mapping import mapper_for, threshold
from nandnet.mapping.relu import ramps
from nandnet.mapping.search import inequalities
from nandnet.optimize import forms
from nandnet.proof import certificate

KINDS = ["nand", "threshold", "relu"]
WORDS = "module m(a[16], b[16], c[16]) -> (y[16]) {{ y = {} }}".format
THREE_WORDS = WORDS("((a + b)[15:0] + c)[15:0]")
COMPARISON = "module m(a[32], b[32]) -> (y) { y = a < b }"


def compiled(source, neurons, **options):
    return nandnet.compile(source, **{"neurons": neurons, "opt": 1, "layout": "skip", **options})


def assert_not_proved(source, neurons, **options):
    try:
        with patch.object(pipeline, "certify", certificate._proved):
            check = compiled(source, neurons, **options).check
    except NandnetError as error:
        check = error.message
    assert re.search("no proof was found|nothing was written|not 0 or 1", check)


@pytest.fixture
def spoil(monkeypatch):
    """Pass what a function returns, and its arguments, through `fault`."""

    def plant(owner, name, fault):
        right = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: fault(right(*a, **k), *a))

    return plant


def flipped_where_all_ones(builder, wires, inputs):
    return [builder.xor(wires[0], builder.all(inputs[:30])), *wires[1:]]


def with_rare_neuron(neurons):
    """The first output's neuron also fires where the first 30 inputs are all 1."""
    first, weights = neurons.source_count, neurons.weights.toarray()
    rare = np.zeros(len(weights) + first + 1)
    rare[:30] = 1
    weights = np.insert(weights, first, 0, axis=1)
    weights[neurons.output_units[0] - first, first] = 1000
    return replace(
        neurons,
        weights=csr_array(np.vstack([rare, weights])),
        biases=np.r_[-29, neurons.biases],
        output_units=neurons.output_units + 1,
    )


@pytest.mark.parametrize("neurons", KINDS)
@pytest.mark.parametrize("source", [THREE_WORDS, COMPARISON])
def test_without_a_fault_it_is_proved(source, neurons):
    assert compiled(source, neurons).check == "proved equal to its source"


@pytest.mark.parametrize("neurons", KINDS)
@pytest.mark.parametrize(
    ("cell", "source"), [(sums.Sum, THREE_WORDS), (sums.Comparison, COMPARISON)]
)
def test_a_rare_fault_in_the_gates_of_a_cell(cell, source, neurons, spoil):
    spoil(
        cell, "to_gates", lambda wires, _, builder, bus: flipped_where_all_ones(builder, wires, bus)
    )
    assert_not_proved(source, neurons)


@pytest.mark.parametrize("neurons", KINDS)
@pytest.mark.parametrize("kind", [tables.CubeTable, tables.RowTable])
def test_a_rare_fault_in_the_gates_of_a_table(kind, neurons, spoil):
    builder = DesignBuilder("table")
    table = kind(tables.entries(["10" * 16, "01" * 16], 32), tables.entries(["1", "1"], 1))
    builder.output(Port("y"), builder.cell(table, builder.input(Port("x", 32))))
    spoil(
        kind, "to_gates", lambda wires, _, builder, bus: flipped_where_all_ones(builder, wires, bus)
    )
    try:
        net = compiled(builder.design(), neurons)
    except NandnetError as error:
        assert "nothing was written" in error.message  # noqa: PT017
    else:
        assert net(x=2**30 - 1) == {"y": 0}


def test_a_carry_that_is_lost_only_when_it_has_come_30_places(spoil):
    def fault(carries, builder, _, generate, propagate, *__):
        lost = builder.all([generate[0], *propagate[1:30]])
        return [*carries[:30], builder.and_(carries[30], builder.not_(lost)), *carries[31:]]

    spoil(adders, "_carries", fault)
    assert_not_proved("module m(a[32], b[32]) -> (y[33]) { y = a + b }", "nand")


def test_a_wrong_constant_in_the_columns_of_a_sum(spoil):
    spoil(sums.WeightedSum, "columns", lambda columns, *_: [[*columns[0], 1], *columns[1:]])
    assert_not_proved(COMPARISON, "nand")


@pytest.mark.parametrize("neurons", KINDS[1:])
def test_a_wrong_constant_from_merging_sums(neurons, spoil):
    def fault(merged, outer, _):
        cell = replace(merged.cell, constant=merged.cell.constant + (merged is not outer))
        return replace(merged, cell=cell)

    spoil(sum_merging, "_merged", fault)
    with pytest.raises(NandnetError, match="differs from its source at `y"):
        compiled(THREE_WORDS, neurons)


@pytest.mark.parametrize("neurons", KINDS[1:])
def test_a_rare_fault_from_merging_sums(neurons, spoil):
    """It drops a term that is almost never 1."""

    def fault(merged, *_):
        rarest = merged.inputs.index(max(merged.inputs))
        weights = [0 if k == rarest else w for k, w in enumerate(merged.cell.weights)]
        return replace(merged, cell=replace(merged.cell, weights=tuple(weights)))

    spoil(sum_merging, "_merged", fault)
    assert_not_proved(WORDS("((a + b + ((a == 40503) & (b == 12345)))[15:0] + c)[15:0]"), neurons)


@pytest.mark.parametrize("neurons", KINDS[1:])
@pytest.mark.parametrize("layout", ["skip", "layered"])
def test_a_rare_fault_in_counting(neurons, layout, spoil):
    """The count is taken to be at most 31, which it is unless all 32 bits are 1."""
    spoil(counting, "_total", lambda total, _: replace(total, highest=min(total.highest, 31)))
    spoil(linear.Linear, "plus", lambda total, *_: replace(total, highest=min(total.highest, 31)))
    assert_not_proved("module m(a[32]) -> (y[6]) { y = popcount(a) }", neurons, layout=layout)


@pytest.mark.parametrize("neurons", KINDS[1:])
def test_a_bit_that_is_left_out_of_every_block(neurons, spoil):
    spoil(counting, "_blocks", lambda blocks, *_: ((k, [x[0][:-1], *x[1:]]) for k, x in blocks))
    assert_not_proved(WORDS("(a + b + c + ((a == 40503) & (b == 12345)))[15:0]"), neurons)


def test_a_wide_sum_whose_lookahead_takes_a_block_to_propagate_too_soon(spoil, monkeypatch):
    monkeypatch.setattr(counting, "_MOST_COLUMNS_OF_GATES", 0)
    monkeypatch.setattr(forms, "MOST_GATES_BESIDE_CELLS", 0)
    source = "module m(a[81], b[81]) -> (y[82]) { y = a + b }"
    net = compiled(source, "threshold", layout="layered")
    assert (net.check, net(a=2**81 - 1, b=1)) == ("proved equal to its source", {"y": 2**81})

    def reaches(self, number, thresholds, right=linear.Divider.reaches):
        return right(self, number, [x - (x == 2**16 - 1) for x in thresholds])

    monkeypatch.setattr(linear.Divider, "reaches", reaches)
    assert_not_proved(source, "threshold", layout="layered")


@pytest.mark.parametrize("neurons", KINDS[1:])
@pytest.mark.parametrize("stage", ["_cell", "_replaced"])
def test_a_rare_fault_in_recovering_a_sum_from_gates(stage, neurons, spoil):
    """The sum, or the gates that it is found in, lose a term that is almost never 1."""
    design = nandnet.parse(WORDS("(a + b + c + ((a == 40503) & (b == 12345)))[15:0]")).design
    gates = synthesise(design, shallow=stage == "_replaced").pruned()
    net = compiled(gates, neurons)
    assert (net.check, net.neuron_count < 64) == ("proved equal to its source", True)

    def without_rarest(cell, *_):
        rarest = max(cell.inputs)
        return replace(
            cell,
            weights=tuple(
                w * (x != rarest) for w, x in zip(cell.weights, cell.inputs, strict=True)
            ),
        )

    def other_gates(*_):
        other, aig = nandnet.parse(THREE_WORDS), Aig(48)
        literals = aig.include(other, aig.inputs)
        return aig, [literals[wire] for wire in other.output_wires]

    spoil(adder_trees, stage, without_rarest if stage == "_cell" else other_gates)
    assert_not_proved(gates, neurons)


@pytest.mark.parametrize("neurons", KINDS[1:])
def test_a_comparison_that_is_off_by_one(neurons, spoil):
    spoil(sums.Comparison, "in_lowest_terms", lambda x, _: replace(x, constant=x.constant + 1))
    assert_not_proved("module m(a[32]) -> (y) { y = popcount(a) > 30 }", neurons)


@pytest.mark.parametrize("neurons", KINDS[1:])
def test_a_cell_that_is_read_but_taken_for_unread(neurons, spoil):
    def fault(design, *_):
        operands = design.operands.copy()
        operands[list(design.cells[-1].outputs), 0] = 0
        return replace(design, operands=operands, cells=design.cells[:-1])

    spoil(Design, "with_cells", fault)
    source = "module m(a[32], b[32]) -> (x, y) { x = popcount(a) > 9; y = popcount(b^40503) > 31 }"
    assert_not_proved(source, neurons, opt=0)


@pytest.mark.parametrize("neurons", KINDS)
def test_a_rare_fault_in_the_form_that_is_mapped(neurons, spoil):
    """It is of another constant, and it claims to be the first step."""
    source = "module m(a[32]) -> (y) {{ y = a == {} }}".format
    other = nandnet.parse(source(2654435768)).pruned()
    spoil(pipeline, "candidate_forms", lambda *_: [iter([forms.Form(other)])])
    assert_not_proved(source(2654435769), neurons, opt=0)


def test_a_register_that_starts_from_another_value(spoil):
    def fault(net, *_):
        return replace(net, registers=tuple(replace(each, initial=1) for each in net.registers))

    spoil(pipeline, "lay_out", fault)
    with pytest.raises(NandnetError, match="other ports or registers"):
        compiled("module m(a) -> (y) { reg q; next q = q ^ a; y = q }", "nand")


def test_a_rare_fault_in_the_neurons_of_comparisons(spoil):
    spoil(threshold, "_comparison_neurons", lambda made, _: (*made[:2], made[2] + 2))
    assert_not_proved("module m(a[40]) -> (y) { y = popcount(a) > 39 }", "threshold")


def test_a_rare_fault_in_the_threshold_mappers_algebra(monkeypatch):
    def reduced(neuron, right=inequalities.reduced):
        found = right(neuron)
        if len(found.weights) < 32:
            return found
        return found._replace(threshold=found.threshold + (1 if found.threshold == 1 else -1))

    monkeypatch.setattr(threshold, "reduced", reduced)
    assert_not_proved("y = " + " & ".join(f"a{k}" for k in range(40)), "threshold")


def test_a_rare_fault_in_the_relu_mapper(monkeypatch):
    def compare(self, terms, threshold, fold, right=ramps.Ramps.compare):
        return right(self, terms, threshold - 1, fold)

    monkeypatch.setattr(ramps.Ramps, "compare", compare)
    assert_not_proved("module m(a[40]) -> (y) { y = popcount(a) > 38 }", "relu")


@pytest.mark.parametrize("neurons", KINDS)
def test_a_rare_fault_in_what_a_mapper_gives(neurons, spoil):
    mapper = type(mapper_for(Options(neurons=neurons)))
    spoil(mapper, "map", lambda made, *_: replace(made, neurons=with_rare_neuron(made.neurons)))
    assert_not_proved(THREE_WORDS, neurons, opt=0)


@pytest.mark.parametrize("neurons", KINDS)
def test_a_rare_fault_in_joining(neurons, spoil):
    spoil(pipeline, "join", lambda made, *_: with_rare_neuron(made))
    assert_not_proved(THREE_WORDS, neurons, opt=0)


@pytest.mark.parametrize("neurons", KINDS)
@pytest.mark.parametrize("layout", ["skip", "layered"])
def test_a_rare_fault_in_layering(neurons, layout, spoil):
    """The last neuron never fires, where it should on one input."""

    def fault(net, *_):
        weights = vstack([net.weights[:-1], csr_array((1, net.unit_count))])
        return replace(net, weights=csr_array(weights), biases=np.r_[net.biases[:-1], 0])

    spoil(pipeline, "lay_out", fault)
    assert_not_proved("module m(a[32]) -> (y) { y = a == 2654435769 }", neurons, layout=layout)


@pytest.mark.parametrize("neurons", KINDS)
def test_the_matrices_are_run_beside_the_design_whatever_the_prover_says(
    neurons, spoil, monkeypatch
):
    monkeypatch.setattr(certificate, "_proved", lambda network, *_: network)
    spoil(pipeline, "lay_out", lambda net, *_: replace(net, biases=net.biases + 2))
    with pytest.raises(NandnetError, match="differs from its source"):
        compiled(THREE_WORDS, neurons)


def test_verify_and_solve_do_not_trust_the_gates_of_a_sum(spoil):
    spoil(
        sums.Sum,
        "to_gates",
        lambda wires, _, builder, bus: flipped_where_all_ones(builder, wires, bus),
    )
    wrong = replace(nandnet.parse(THREE_WORDS), names={})
    with pytest.raises(NandnetError, match="failed their check"):
        nandnet.verify(wrong, THREE_WORDS)
    with pytest.raises(NandnetError, match="failed their check"):
        nandnet.solve(THREE_WORDS, y=5)
