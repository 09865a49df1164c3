import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nandnet
from nandnet.ir import Builder
from random_netlists import all_inputs, by_gates, netlists


def own_graph():
    graph = nx.DiGraph([("a", "g"), ("b", "g"), ("c", "g"), ("g", "y")])
    kinds = {"a": "input", "b": "input", "c": "input", "g": "nand", "y": "output"}
    nx.set_node_attributes(graph, kinds, "kind")
    return graph


@given(netlists())
def test_a_netlist_survives_the_round_trip(netlist):
    again, bits = nandnet.Netlist.from_graph(netlist.graph), all_inputs(netlist.input_bits)
    assert (again.inputs, again.outputs) == (netlist.inputs, netlist.outputs)
    assert np.array_equal(by_gates(again, bits), by_gates(netlist, bits))


def test_registers_and_reversed_buses_survive_too():
    builder = Builder("t")
    register = nandnet.Register("r", 2, first=1, step=-1, initial=2)
    builder.output(nandnet.Port("y", 2), builder.register(register))
    builder.set_next(register, builder.input(nandnet.Port("a", 2, first=5, step=-1)))
    netlist = nandnet.Netlist.of(builder.finish())
    again = nandnet.Netlist.from_graph(netlist.graph)
    assert (again.inputs, again.registers) == (netlist.inputs, netlist.registers)
    assert str(again) == str(netlist)


def test_a_graph_of_ones_own_compiles():
    net = nandnet.compile(nandnet.Netlist.from_graph(own_graph()))
    assert net.evaluate(all_inputs(3)).ravel().tolist() == [1, 1, 1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda graph: graph.add_edge("y", "g"), "loop: g → y → g"),
        (lambda graph: graph.add_edge("a", "y"), "has 2 inputs, and needs 1"),
        (lambda graph: graph.add_node("g", kind="xor"), "has the kind 'xor'"),
        (lambda graph: graph.add_node("b", name="a"), "two input nodes are named `a`"),
        (lambda graph: graph.add_node("b", kind="state"), "both a state node and a next node"),
        (lambda graph: graph.add_node("b", kind="constant"), "needs a `value`"),
        (lambda graph: graph.remove_node("y"), "no output"),
    ],
)
def test_a_faulty_graph_is_refused(edit, message):
    edit(graph := own_graph())
    with pytest.raises(nandnet.NandnetError, match=message):
        nandnet.Netlist.from_graph(graph)


@pytest.mark.parametrize("layout", ["layered", "skip"])
def test_a_networks_graph_alone_computes_its_outputs(layout):
    net = nandnet.compile("t = a ^ b; s = t ^ c; k = a & b | t & c", opt=0, layout=layout)
    graph = net.graph
    for bits in all_inputs(3).tolist():
        values, outputs = dict(enumerate(bits)), {}
        for node in nx.topological_sort(graph):
            data, edges = graph.nodes[node], graph.in_edges(node, data="weight", default=1)
            total = sum(weight * values[source] for source, _, weight in edges)
            if data["kind"] == "output":
                outputs[data["label"]] = total
            elif data["kind"] != "input":
                values[node] = total + data["bias"] > 0
                assert net.labels[data["layer"]][data["index"]] == data["label"]
        assert outputs == {"s": sum(bits) % 2, "k": sum(bits) // 2}
