"""The states view: the states that a clocked circuit can reach, and the inputs that lead there.

Outputs that depend on the state alone are written in it, as in a Moore machine, and otherwise on
the arrows, as in a Mealy machine. `dot` lays the graph out from left to right, and again with its
cycles folded back, and the picture that fills a slide better is kept.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np
import pygraphviz

from nandnet.draw.frame import add_legend
from nandnet.draw.picture import INCH, Picture, Point, around, node_name, plain, without_stderr
from nandnet.draw.style import FIRING, FONT, INK, TINT, shortened, text_width
from nandnet.ir import Interface, Netlist, Network, Port, bit_ranges
from nandnet.logic.cells.dont_cares import specified
from nandnet.logic.functions.specification import PartialFunction
from nandnet.logic.functions.two_level import masks_of
from nandnet.logic.simplification import minimal_cover
from nandnet.runtime import Engine, StateSpace, small_state_space
from nandnet.support.arrays import Indices, Mask
from nandnet.support.errors import NandnetError
from nandnet.support.numerals import binary_digits
from nandnet.support.packing import int_of_bits, pack_bits, pack_integers, unpack_integers

MAX_STATES, MAX_INPUT_BITS, MAX_LABELS = 32, 6, 160
_SIZE, _SLIDE = 14, 16 / 9


def state_picture(circuit: Netlist | Network) -> Picture:
    if not circuit.registers:
        raise NandnetError(f"`{circuit.name}` has no registers, so it has no states to draw")
    space = small_state_space(circuit, "diagram", MAX_STATES, MAX_INPUT_BITS)
    matters, is_given = _specified(circuit, space)
    ones, zeros = (
        np.bitwise_or.reduce(x & matters, axis=1) for x in (space.outputs, ~space.outputs)
    )
    if is_moore := not (ones & zeros).any():
        space, matters = replace(space, outputs=ones[:, None]), (ones | zeros)[:, None]
    graph = _state_graph(circuit, space, matters, is_given, is_moore)
    if sum(len(graph.edges[edge]["lines"]) for edge in graph.edges) > MAX_LABELS:
        raise NandnetError(
            f"`{circuit.name}` is too large for a state diagram: the limit is {MAX_LABELS} labels"
            " on its arrows",
            hint="use `nandnet table`",
        )
    distances = (
        nx.single_source_shortest_path_length(each, space.states[0])
        for each in (graph, graph.to_undirected())
    )
    picture = min((_laid_out(circuit.name, graph, each) for each in distances), key=_slide_width)
    state, inputs, outputs = (
        " ".join(shortened(port.name, 32) for port in ports)
        for ports in (circuit.registers, circuit.inputs, circuit.outputs)
    )
    state = "name" if circuit.registers[0].states else state
    legend = [f"state: {state}" + f" / {outputs}" * is_moore]
    legend += [f"arrow: {inputs}" + f" / {outputs}" * (not is_moore)] * bool(inputs)
    add_legend(picture, [(text, 0, {}) for text in legend])
    return picture


def _specified(circuit: Netlist | Network, space: StateSpace) -> tuple[Indices, Mask]:
    """For each state and input, the output bits that matter, and whether a next state is given."""
    shape = space.following.shape
    care = (
        specified(circuit) if isinstance(circuit, Netlist) and circuit.written.transitions else None
    )
    if care is None:
        return np.full(shape, (1 << circuit.output_bits) - 1, space.outputs.dtype), np.ones(
            shape, np.bool_
        )
    states = pack_integers(space.states.repeat(shape[1]), circuit.state_bits)
    sources = np.concatenate([pack_bits(np.tile(space.vectors, (shape[0], 1))), states])
    sinks = np.split(Engine(care, care.output_wires).evaluate(sources, 1), [circuit.output_bits])
    matters, given = (unpack_integers(x, space.following.size).reshape(shape) for x in sinks)
    return matters, given != 0


def _state_graph(
    circuit: Interface, space: StateSpace, matters: Indices, is_given: Mask, is_moore: bool
) -> nx.DiGraph[int]:
    """Each node and edge has the `lines` of its label."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    rows = zip(
        space.states.tolist(), space.following, space.outputs, matters, is_given, strict=True
    )
    for state, following, outputs, masks, given in rows:
        pairs = zip(outputs.tolist(), masks.tolist(), strict=True)
        texts = [f"/ {_bits(circuit.outputs, *pair)}" for pair in pairs]
        name = circuit.registers[0].name_of(state) or _bits(circuit.registers, state)
        graph.add_node(state, lines=[name, *texts[:is_moore]])
        arrows: dict[int, list[str]] = {}
        results = np.broadcast_to(np.array(texts), following.shape)
        for head, result in dict.fromkeys(
            zip(following[given].tolist(), results[given], strict=True)
        ):
            taken = (following == head) & (results == result) & given
            lines = [text if is_moore else f"{text} {result}" for text in _patterns(circuit, taken)]
            arrows[head] = sorted(arrows.get(head, []) + lines)
        graph.add_edges_from((state, head, {"lines": lines}) for head, lines in arrows.items())
    first = int(space.states[0])
    graph.remove_nodes_from({*graph} - nx.descendants(graph, first) - {first})
    return graph


def _patterns(circuit: Interface, taken: Mask) -> Iterator[str]:
    """The fewest that cover some input vectors."""
    rows = PartialFunction(int_of_bits(taken), int_of_bits(~taken))
    for cube in minimal_cover(rows, circuit.input_bits).cubes:
        fixed, ones = masks_of(cube)
        yield _bits(circuit.inputs, ones, fixed)


def _bits(ports: Sequence[Port], number: int, fixed: int = -1) -> str:
    """Each port in binary, with `x` for a bit that may be either. Lone bits run together."""
    words = [binary_digits(number, fixed, bits) for bits in bit_ranges(ports).values()]
    return (" " if any(len(word) > 1 for word in words) else "").join(words)


def _laid_out(title: str, graph: nx.DiGraph[int], distances: Mapping[int, int]) -> Picture:
    """States stand in order of their distances."""
    labels: dict[int, list[str]] = nx.get_node_attributes(graph, "lines")
    size = max(54, *(16 + text_width(line, _SIZE) for lines in labels.values() for line in lines))
    layout = pygraphviz.AGraph(directed=True, strict=False, rankdir="LR", nodesep=0.4, ranksep=0.4)
    layout.node_attr.update(shape="circle", fixedsize="true", width=size / INCH, label="")
    layout.edge_attr.update(fontname=FONT, fontsize=_SIZE, dir="none")
    layout.add_node("start", shape="point", width=0.05)
    layout.add_edge("start", next(iter(graph)), key="", weight=10)
    for tail, head in graph.edges:
        label = r"\n".join(f" {line} " for line in graph.edges[tail, head]["lines"])
        ends = sorted([tail, head], key=distances.__getitem__)
        layout.add_edge(*ends, key="" if ends[0] == tail else "reversed", label=label)
    with without_stderr():
        layout.layout(prog="dot")
    picture, titles = (
        Picture(title),
        {str(k): node_name(f"state {x[0]}") for k, x in labels.items()},
    )
    start = around(*_point(layout.get_node("start").attr["pos"]), 7, 7)
    picture.node(start, "start", shape="circle", fillcolor=INK)
    for state, (name, *result) in labels.items():
        box = around(*_point(layout.get_node(state).attr["pos"]), size, size)
        look = {"label": f"<{'<br/>'.join([f'<b>{plain(name)}</b>', *result])}>", "fillcolor": TINT}
        picture.node(box, titles[str(state)], shape="circle", fontsize=_SIZE, **look)
    for edge in layout.edges():
        way = -1 if edge.name == "reversed" else 1
        leaves, enters = (titles.get(end, "start") for end in tuple(edge)[::way])
        spline = [*map(_point, edge.attr["pos"].split())][::way]
        picture.edge(leaves, enters, spline, arrow=True, color=INK)
        if label := edge.attr["label"]:
            x, y = _point(edge.attr["lp"])
            box = around(x, y - 2, 24, 16 * len(label.split(r"\n")))
            picture.node(box, label=label, fontsize=_SIZE, fontcolor=FIRING, shape="none", style="")
    return picture


def _point(text: str) -> Point:
    x, y = map(float, text.split(","))
    return x, -y


def _slide_width(picture: Picture) -> float:
    left, top, right, bottom = picture.bounds
    return max(right - left, _SLIDE * (bottom - top))
