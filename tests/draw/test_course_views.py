"""The source, kmap and states views, read back from their Graphviz graphs."""

import re
from pathlib import Path

import pygraphviz
import pytest

import nandnet
from nandnet.draw.style import QUIET

DETECTOR = """module detector(x) -> (y) {
    reg s[2] = 0
    next s = x ? 1 : s == 1 ? 2 : 0
    y = s == 2 and x
}"""


@pytest.fixture
def drawn(cli):
    def draw(view, *source):
        done = cli("draw", *source, "--view", view, "-o", "picture.dot")
        assert done.status == 0, done.err
        return pygraphviz.AGraph(string=Path("picture.dot").read_text(encoding="utf-8"))

    return draw


def points(item):
    return [tuple(map(float, pair.split(",")[-2:])) for pair in item.attr["pos"].split()]


def wires(graph):
    return sorted(
        tuple(end.split(" ", 1)[1] for end in edge) for edge in graph.edges() if edge[0] != edge[1]
    )


def test_the_source_view_has_the_gates_that_were_written(drawn):
    graph = drawn("source", "-e", "F = A'B + A'C + (B ^ B)")
    assert wires(graph) == sorted(
        [("A", "not"), ("B", "and"), ("C", "and"), ("or", "F"), ("xor", "or")]
        + 2 * [("not", "and"), ("and", "or"), ("B", "xor")]
    )


def test_a_wire_meets_a_module_at_the_pin_of_its_name(drawn, examples):
    graph = drawn("source", examples / "adder.bool", "-p", "N=2")
    labels = [
        (node.attr["label"][:-2], *points(node)[0]) for node in graph if node.startswith("mark")
    ]

    def pin(end, x, y):
        near = ((abs(x - left), text) for text, left, top in labels if text and abs(top - y) < 1)
        return min(near)[1] if "full_adder" in end else end.split()[1]

    found = [
        (pin(e[0], *points(e)[0]), pin(e[1], *points(e)[-1])) for e in graph.edges() if e[0] != e[1]
    ]
    inputs = [(f"{bus}[{bit}]", bus) for bus in "ab" for bit in (0, 1)]
    outputs = [("sum", "sum[0]"), ("sum", "sum[1]"), ("cout", "sum[2]")]
    assert sorted(found) == sorted([*inputs, ("0", "cin"), ("cout", "cin"), *outputs])


@pytest.mark.parametrize(
    ("variables", "groups"),
    [
        ("A,B,C,D", [{0, 2, 8, 10}, {5, 7, 13, 15}]),
        ("A,B,C", [{0, 2, 4, 6}, {4, 5}]),
        ("A", [{1}]),
        ("A,B,C,D,E,G", [{0, 8, 32, 40}, {21, 23}]),
    ],
)
def test_each_colour_rings_the_cells_of_one_group(drawn, variables, groups):
    minterms = sorted(set().union(*groups))
    graph = drawn("kmap", "-e", f"F({variables}) = m({str(minterms)[1:-1]})")
    smallest = min(filter(None, (node.attr["fontsize"] for node in graph)), key=float)
    numbers = {int(n.attr["label"]): points(n)[0] for n in graph if n.attr["fontsize"] == smallest}
    ringed = {}
    for ring in (edge for edge in graph.edges() if edge.attr["color"] != QUIET):
        xs, ys = zip(*points(ring), strict=True)
        inside = {
            k for k, (x, y) in numbers.items() if min(xs) < x < max(xs) and min(ys) < y < max(ys)
        }
        ringed.setdefault(ring.attr["color"], set()).update(inside)
    assert sorted(map(sorted, ringed.values())) == sorted(map(sorted, groups))


def test_a_state_diagram_has_each_transition_with_its_label(drawn):
    graph = drawn("states", "-e", DETECTOR)
    labels = [node for node in graph if re.fullmatch(r" . / . ", node.attr["label"])]

    def label(edge):
        def distance(node):
            return min(abs(complex(*points(node)[0]) - complex(*each)) for each in points(edge)[1:])

        return min(labels, key=distance).attr["label"].strip()

    assert ("start", "state 00") in graph.edges()
    assert sorted((e[0][-2:], label(e), e[1][-2:]) for e in graph.edges() if e[0] != "start") == [
        ("00", "0 / 0", "00"),
        ("00", "1 / 0", "01"),
        ("01", "0 / 0", "10"),
        ("01", "1 / 0", "01"),
        ("10", "0 / 0", "00"),
        ("10", "1 / 1", "01"),
    ]


@pytest.mark.parametrize(
    ("view", "arguments", "words"),
    [
        ("kmap", ["adder.bool"], "1 to 6 variables"),
        ("kmap", ["xor.bool", "--set", "a=1"], "no --set"),
        ("states", ["counter.bool", "-p", "N=6"], "32 reachable states"),
        ("states", ["xor.bool"], "no registers"),
        ("source", ["adder.bool", "-p", "N=64"], "1,000 symbols"),
        ("source", ["xor.bool", "-O1"], "not compiled"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_limit(cli, examples, view, arguments, words):
    done = cli("draw", examples / arguments[0], *arguments[1:], "--view", view, "-o", "x.svg")
    assert (done.status, words in done.err, Path("x.svg").exists()) == (2, True, False)


@pytest.mark.parametrize("text", ["y = 1", "y = a", "y = s ? a : 0", "input a, b; y = a -> 1"])
def test_the_smallest_sources_render(tmp_path, text):
    nandnet.parse(text).draw(tmp_path / "x.svg", view="source")
    assert ">y</text>" in (tmp_path / "x.svg").read_text(encoding="utf-8")
