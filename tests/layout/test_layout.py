import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import linprog

import nandnet
from random_netlists import all_inputs, by_gates, netlists


@given(netlists())
def test_the_textbook_loop_evaluates_a_layered_network(netlist):
    net, bits = nandnet.compile(netlist, opt=0), all_inputs(netlist.input_bits)
    for x, expected in zip(bits, by_gates(netlist, bits), strict=True):
        for layer in net.layers:
            x = layer.weights @ x + layer.biases > 0
        assert np.array_equal(x, expected)


@given(netlists())
def test_a_skip_layer_reads_every_earlier_unit_and_relays_only_inputs_that_are_outputs(netlist):
    net, bits = nandnet.compile(netlist, opt=0, layout="skip"), all_inputs(netlist.input_bits)
    units = bits.T
    for layer in net.layers:
        units = np.vstack([units, layer.weights @ units + layer.biases[:, None] > 0])
    assert np.array_equal(units[net.output_units].T, by_gates(netlist, bits))
    assert net.relays.sum() == np.isin(netlist.output_wires, range(2, netlist.first_gate)).sum()


@given(netlists())
def test_every_neuron_is_one_of_the_five_kinds(netlist):
    kinds = {((-2, -2), 3), ((-4,), 3), ((2,), -1), ((), 1), ((), -1)}
    for layer in nandnet.compile(netlist, opt=0).layers:
        for row, bias in zip(layer.weights.toarray(), layer.biases, strict=True):
            assert (tuple(row[row != 0]), bias) in kinds


def fewest_relays(netlist):
    """The linear programme, written out for HiGHS: each wire's layer, then its last layer."""
    count, depth, outputs = netlist.wire_count, max(1, netlist.depth), set(netlist.output_wires)
    unit = np.eye(2 * count)
    rows = [(unit[wire] - unit[count + wire], 0) for wire in range(count)]
    for gate, operands in enumerate(netlist.operands, netlist.first_gate):
        rows += [(unit[wire] - unit[gate], -1) for wire in operands]
        rows += [(unit[gate] - unit[count + wire], 1) for wire in operands]
    bounds = [(0, 0) if 2 <= wire < netlist.first_gate else (1, depth) for wire in range(count)]
    bounds += [(depth if wire in outputs else 0, depth) for wire in range(count)]
    matrix, limits = zip(*rows, strict=True)
    return round(linprog([-1] * count + [1] * count, matrix, limits, bounds=bounds).fun)


@given(netlists(most_steps=50))
def test_layers_are_chosen_for_the_fewest_relays(netlist):
    net = nandnet.compile(netlist, opt=0)
    outputs = netlist.output_wires.tolist()
    others = netlist.gate_count + len(set(outputs) & {0, 1}) + len(outputs) - len(set(outputs))
    assert net.neuron_count == others + fewest_relays(netlist)


def test_a_named_wire_that_no_output_needs_is_kept_before_the_last_layer():
    net = nandnet.compile("input a, b; output y; y = a; unused = a ^ b", opt=0)
    layer, neuron = net.find("unused")
    assert net.activations(all_inputs(2))[layer][:, neuron].tolist() == [0, 1, 1, 0]
    assert net.labels[-1] == ["y"]


def test_a_network_too_large_to_hold_points_to_the_skip_layout():
    chain = " -> ".join(f"x{i}" for i in range(10_000))
    with pytest.raises(nandnet.NandnetError, match="--layout skip"):
        nandnet.compile(chain, opt=0)
