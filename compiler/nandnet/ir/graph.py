"""A netlist as a networkx graph and back, and a network as one.

Every node of a netlist has a `kind`:

    input     `name` is its bit's name, such as `a[3]`
    state     a register's bit, with `name` and `initial`
    constant  `value` is 0 or 1
    nand      the NAND of its predecessors, so a NOT if it has one; `name` is optional
    output    `name`, and one predecessor
    next      one predecessor: the next value of the state that has the same `name`
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import networkx as nx

from nandnet.ir.builder import Wire
from nandnet.ir.design import Design
from nandnet.ir.design_builder import DesignBuilder
from nandnet.ir.labels import unit_labels
from nandnet.ir.netlist import FALSE, FIRST_INPUT, TRUE, Netlist
from nandnet.ir.network import Network
from nandnet.ir.ports import Port, Register, bit_names, group_buses
from nandnet.support.errors import NandnetError
from nandnet.support.packing import int_of_bits

_PREDECESSORS = {"input": 0, "state": 0, "constant": 0, "nand": None, "output": 1, "next": 1}


def network_graph(network: Network) -> nx.DiGraph[int]:
    """Nodes are the network's unit numbers; output and next nodes follow the last unit."""
    graph: nx.DiGraph[int] = nx.DiGraph(name=network.name)
    labels, first = unit_labels(network), network.source_count
    for unit in range(first):
        kind = "input" if unit < network.input_bits else "state"
        graph.add_node(unit, kind=kind, label=labels[unit], layer=-1, index=unit)
    for layer, (start, stop) in enumerate(pairwise(network.layer_starts.tolist())):
        activation = network.layer_activations[layer].name
        for unit in range(start, stop):
            kind = "relay" if network.relays[unit - first] else "neuron"
            graph.add_node(unit, kind=kind, label=labels[unit], layer=layer, index=unit - start)
            graph.add_node(unit, bias=float(network.biases[unit - first]), activation=activation)
    entries = network.weights.tocoo()
    edges = entries.col.tolist(), (entries.row + first).tolist(), entries.data.tolist()
    graph.add_weighted_edges_from(zip(*edges, strict=True))
    for bit, name in enumerate(network.sink_names):
        node, kind = network.unit_count + bit, "output" if bit < network.output_bits else "next"
        graph.add_node(node, kind=kind, label=name, layer=len(network.layer_sizes), index=bit)
        graph.add_edge(int(network.output_units[bit]), node)
    return graph


def to_graph(netlist: Netlist) -> nx.DiGraph[int]:
    """Nodes are the netlist's wire numbers; output and next nodes follow the last wire."""
    ports = netlist.inputs + netlist.outputs + netlist.registers
    graph: nx.DiGraph[int] = nx.DiGraph(name=netlist.name, ports=ports)
    inputs, outputs, state = map(bit_names, (netlist.inputs, netlist.outputs, netlist.registers))
    for wire, name in enumerate(inputs, FIRST_INPUT):
        graph.add_node(wire, kind="input", name=name)
    for bit, (name, initial) in enumerate(zip(state, netlist.initial_state, strict=True)):
        graph.add_node(FIRST_INPUT + len(inputs) + bit, kind="state", name=name, initial=initial)
    for wire, (a, b) in enumerate(netlist.operands.tolist(), netlist.first_gate):
        graph.add_node(wire, kind="nand")
        graph.add_edges_from([(a, wire), (b, wire)])
    for name, wire in netlist.names.items():
        if wire >= netlist.first_gate:
            graph.nodes[wire].setdefault("name", name)
    for bit, (name, wire) in enumerate(
        zip(outputs + state, netlist.output_wires.tolist(), strict=True)
    ):
        if wire <= TRUE:
            graph.add_node(wire, kind="constant", value=wire)
        node = netlist.wire_count + bit
        graph.add_node(node, kind="output" if bit < len(outputs) else "next", name=name)
        graph.add_edge(wire, node)
    return graph


def from_graph(graph: nx.DiGraph[Any]) -> Design:
    """Nodes may be anything hashable. Ports come in the order of their nodes."""
    _check(graph)
    builder = DesignBuilder(str(graph.name or "circuit"))
    wires: dict[Hashable, Wire] = {}
    for port, nodes in _ports(graph, "input"):
        wires.update(zip(nodes, builder.input(port), strict=True))
    registers = []
    for port, nodes in _ports(graph, "state"):
        initial = int_of_bits([bool(graph.nodes[node].get("initial")) for node in nodes])
        edge = port.edge if isinstance(port, Register) else None
        registers.append(Register.of(port, initial, edge))
        wires.update(zip(nodes, builder.register(registers[-1]), strict=True))
    for node in nx.topological_sort(graph):
        attributes = graph.nodes[node]
        operands = [wires[source] for source in graph.predecessors(node)]
        if attributes["kind"] == "constant":
            wires[node] = TRUE if attributes["value"] else FALSE
        elif attributes["kind"] == "nand":
            wires[node] = builder.nand(builder.all(operands[:-1]), operands[-1])
            if "name" in attributes:
                wires[node] = builder.name(str(attributes["name"]), wires[node])
        elif operands:
            wires[node] = operands[0]
    for port, nodes in _ports(graph, "output"):
        builder.output(port, [wires[node] for node in nodes])
    next_nodes = _named(graph, "next")
    if unpaired := next_nodes.keys() ^ set(bit_names(registers)):
        raise NandnetError(f"`{min(unpaired)}` needs both a state node and a next node")
    for register in registers:
        builder.set_next(register, [wires[next_nodes[name]] for name in register.bit_names])
    return builder.design()


def _check(graph: nx.DiGraph[Any]) -> None:
    if not graph.is_directed():
        raise NandnetError("a netlist's graph must be directed")
    for node, attributes in graph.nodes(data=True):
        kind, found = attributes.get("kind"), len(graph.pred[node])
        if kind not in _PREDECESSORS:
            raise NandnetError(
                f"node {node!r} has the kind {kind!r}", hint=f"use {', '.join(_PREDECESSORS)}"
            )
        wanted = _PREDECESSORS[kind]
        if found != (max(found, 1) if wanted is None else wanted):
            needs = "at least 1" if wanted is None else wanted
            raise NandnetError(f"the {kind} node {node!r} has {found} inputs, and needs {needs}")
        if kind == "constant" and attributes.get("value") not in (0, 1):
            raise NandnetError(f"the constant node {node!r} needs a `value` of 0 or 1")
    if not _named(graph, "output"):
        raise NandnetError("the graph has no output node")
    if not nx.is_directed_acyclic_graph(graph):
        cycle = nx.find_cycle(nx.DiGraph(list(graph.edges())))
        loop = [str(graph.nodes[node].get("name", node)) for node, _ in cycle]
        raise NandnetError(f"the graph has a loop: {' → '.join([*loop, loop[0]])}")


def _named(graph: nx.DiGraph[Any], kind: str) -> dict[str, Hashable]:
    nodes: dict[str, Hashable] = {}
    for node, attributes in graph.nodes(data=True):
        if attributes["kind"] == kind:
            name = str(attributes.get("name", node))
            if nodes.setdefault(name, node) != node:
                raise NandnetError(f"two {kind} nodes are named `{name}`")
    return nodes


def _ports(graph: nx.DiGraph[Any], kind: str) -> list[tuple[Port, list[Hashable]]]:
    """Ports from the nodes' names. A bus that came from a netlist keeps its direction."""
    nodes = _named(graph, kind)
    known = {frozenset(port.bit_names): port for port in graph.graph.get("ports", ())}
    ports = [known.get(frozenset(port.bit_names), port) for port, _ in group_buses(list(nodes))]
    return [
        (
            Port(port.name, port.width, port.first, port.step, kind=port.kind),
            [nodes[n] for n in port.bit_names],
        )
        for port in ports
    ]
