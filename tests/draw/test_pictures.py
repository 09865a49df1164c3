"""What the files show, read back from the files."""

import math
import re
import shutil
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from PIL import Image

import nandnet
from draw_cases import AWKWARD_NAMES, FULL_ADDER, SVG, bump, groups, signed_copy, with_names
from given_weights import dense
from nandnet import NandnetError
from nandnet.draw.wires import BUBBLE


@pytest.fixture
def drawn(tmp_path):
    """Draw an SVG, and give its root element."""

    def draw(circuit, **options):
        circuit.draw(tmp_path / "picture.svg", **options)
        return ElementTree.parse(tmp_path / "picture.svg").getroot()

    return draw


@pytest.fixture(scope="module")
def xor():
    return nandnet.compile("y = a ^ b", opt=0)


@pytest.fixture(scope="module")
def wide_adder(examples):
    return nandnet.compile_file(examples / "adder.bool", params={"N": 32}, opt=0)


def texts(root):
    return [text.text.rstrip() for text in root.iter(f"{SVG}text")]


def neurons(root):
    return [group.find(f"{SVG}ellipse") for group in groups(root, "neuron").values()]


def bubbles(root):
    return [disc for disc in root.iter(f"{SVG}ellipse") if float(disc.get("rx")) == BUBBLE]


def from_the_top(root, pattern):
    found = [text for text in root.iter(f"{SVG}text") if re.fullmatch(pattern, text.text)]
    return [text.text for text in sorted(found, key=lambda text: float(text.get("y")))]


def test_xor_shows_four_neurons_with_their_weights_and_two_quiet_relays(drawn, xor):
    root = drawn(xor)
    counts = Counter(texts(root))
    assert (counts["3"], counts["−2"], counts["2"], counts["−1"]) == (4, 8, 0, 0)
    assert len(neurons(root)) == 4
    assert "relay: weight 2, bias −1" in counts


def test_a_netlist_is_drawn_as_gates_with_a_bubble_each(drawn):
    for circuit, view in [
        (nandnet.parse(FULL_ADDER), None),
        (nandnet.compile(FULL_ADDER, opt=0), "netlist"),
    ]:
        root = drawn(circuit, view=view)
        assert len(bubbles(root)) == 9
        assert sorted(texts(root)) == ["a", "b", "cin", "cout", "sum", "t"]


def test_a_netlist_can_be_drawn_as_its_network(drawn, xor):
    assert texts(drawn(nandnet.parse("y = a ^ b"), view="network")) == texts(drawn(xor))


@pytest.mark.parametrize("view", ["network", "netlist"])
@pytest.mark.parametrize("layout", ["layered", "skip"])
def test_ports_are_in_order(drawn, examples, layout, view):
    net = nandnet.compile_file(examples / "adder.bool", params={"N": 3}, opt=0, layout=layout)
    root = drawn(net, view=view)
    assert from_the_top(root, r"[ab]\[\d\]") == ["a[0]", "a[1]", "a[2]", "b[0]", "b[1]", "b[2]"]
    assert from_the_top(root, r"sum\[\d\]") == ["sum[0]", "sum[1]", "sum[2]", "sum[3]"]


@pytest.mark.parametrize(("a", "b", "firing"), [(0, 0, 3), (1, 0, 3), (1, 1, 2)])
def test_firing_neurons_are_dark_and_the_others_light(drawn, xor, a, b, firing):
    root = drawn(xor, values={"a": a, "b": b})
    greys = sorted(np.mean([*bytes.fromhex(disc.get("fill")[1:])]) for disc in neurons(root))
    assert max(greys[:firing]) < 100
    assert min(greys[firing:]) > 240
    assert f"y = {a ^ b}" in texts(root)


def test_a_clocked_circuit_shows_its_register_and_next_state(drawn, examples):
    net = nandnet.compile_file(examples / "counter.bool", params={"N": 2}, opt=0)
    for view in ("network", "netlist"):
        shown = texts(drawn(net, view=view, values={"enable": 1, "count": 1}))
        assert {"count", "count[0] = 1", "next count[0] = 0", "next count[1] = 1"} <= set(shown)


def test_a_linear_output_takes_and_shows_real_numbers(drawn):
    expected = 3 / (1 + math.exp(-2)) - 3 / (1 + math.exp(2)) + 0.5
    assert {"x0 = 0.4", f"y0 = {expected:.3g}"} <= set(texts(drawn(bump(), values={"x0": 0.4})))


def test_relays_that_training_set_apart_show_their_own_weights(drawn):
    net = dense(([[2.5, 0], [0, 1.75]], [-1.25, -0.5]))
    assert {"2.5", "1.75", "−1.25", "−0.5"} <= set(texts(drawn(net)))


def test_weights_with_no_room_are_left_out_with_a_note(tmp_path):
    (note,) = dense((np.ones((16, 16)), np.zeros(16))).draw(tmp_path / "dense.svg")
    assert "weights are left out" in note


def test_neurons_that_count_are_drawn_in_order(drawn):
    found = groups(drawn(nandnet.compile("y = a ^ b ^ c ^ d ^ e", goal="flat")), "neuron")
    hidden = [next(g for g in found.values() if g.get("id") == f"n{k}") for k in range(5, 10)]
    heights = [float(group.find(f"{SVG}ellipse").get("cy")) for group in hidden]
    assert heights == sorted(heights)


def test_the_weights_view_writes_out_each_matrix(drawn):
    root = drawn(dense(([[7, 0], [-8, 9]], [5, -6])), view="weights")
    assert from_the_top(root, r"−?\d") == ["7", "0", "5", "−8", "9", "−6"]


@pytest.mark.parametrize("view", ["network", "netlist", "weights"])
@pytest.mark.parametrize("layout", ["layered", "skip"])
@pytest.mark.parametrize("source", ["y = 1", "y = a", "input a, b\noutput x, y\nx = 0\ny = a"])
def test_constants_and_bare_wires_are_drawn(drawn, source, layout, view):
    net = nandnet.compile(source, opt=0, layout=layout)
    shown = texts(drawn(net, view=view))
    if view == "weights":
        assert ("layer 1" in shown) == bool(net.neuron_count)
    else:
        assert {*net.source_names, *net.sink_names} <= set(shown)


@pytest.mark.parametrize("view", ["network", "netlist", "weights"])
def test_names_stay_text(drawn, view):
    assert set(AWKWARD_NAMES) <= set(texts(drawn(with_names(AWKWARD_NAMES), view=view)))


def test_names_stay_text_in_titles(drawn):
    titles = groups(drawn(with_names(AWKWARD_NAMES)), "port").keys()
    assert titles > {f"#{unit} {name}" for unit, name in enumerate(AWKWARD_NAMES)}


def test_names_stay_text_in_dot(tmp_path):
    with_names(AWKWARD_NAMES).draw(tmp_path / "names.dot")
    rendered = pygraphviz.AGraph(str(tmp_path / "names.dot")).draw(format="svg", prog="nop2")
    assert set(AWKWARD_NAMES) <= set(texts(ElementTree.fromstring(rendered)))


@pytest.mark.parametrize("layout", ["layered", "skip"])
def test_a_dot_file_holds_the_whole_network(tmp_path, layout):
    nandnet.compile(FULL_ADDER, opt=0, layout=layout).draw(tmp_path / "adder.dot")
    graph = pygraphviz.AGraph(str(tmp_path / "adder.dot"))
    nodes = sorted((n for n in graph if n.attr["id"]), key=lambda node: int(node.attr["id"][1:]))
    values = dict(zip(nodes, [1, 0, 1], strict=False))
    for node in nodes[3:-2]:
        terms = (float(edge.attr["w"]) * values[edge[0]] for edge in graph.in_edges(node))
        values[node] = sum(terms) + float(node.attr["bias"]) > 0
    results = {node.attr["label"]: values[graph.predecessors(node)[0]] for node in nodes[-2:]}
    assert results == {"sum": 0, "cout": 1}


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's `dot` on PATH")
@pytest.mark.parametrize("view", ["network", "netlist"])
def test_dot_renders_a_dot_file_as_the_same_picture(drawn, tmp_path, xor, view):
    xor.draw(tmp_path / "xor.dot", view=view)
    done = subprocess.run(["dot", "-Tsvg", tmp_path / "xor.dot"], capture_output=True, check=True)
    theirs, ours = ElementTree.fromstring(done.stdout), drawn(xor, view=view)
    assert texts(theirs) == texts(ours)
    sizes = [[*map(float, root.get("viewBox").split())] for root in (theirs, ours)]
    assert sizes[0] == pytest.approx(sizes[1], abs=4)


@pytest.mark.parametrize(("view", "kind"), [("network", "neuron"), ("netlist", "gate")])
def test_each_node_and_edge_is_a_titled_group(drawn, view, kind):
    root = drawn(nandnet.compile("y = a nand b", opt=0), view=view)
    assert sorted(groups(root, "port")) == ["#0 a", "#1 b", "#3 y"]
    assert sorted(groups(root, kind)) == ["#2 y"]
    assert sorted(groups(root, "edge")) == ["#0 a->#2 y", "#1 b->#2 y", "#2 y->#3 y"]
    assert len(groups(root, "node")) == 4


@pytest.mark.parametrize("view", ["network", "netlist", "weights"])
def test_a_signed_bus_shows_its_number(drawn, view):
    assert {"a = −3", "y = −3"} <= set(texts(drawn(signed_copy(), view=view, values={"a": -3})))


def test_a_png_has_the_gates_of_the_svg(drawn, tmp_path, xor):
    options = {"view": "netlist", "values": {"a": 1, "b": 0}}
    root = drawn(xor, **options)
    xor.draw(tmp_path / "xor.PNG", **options)
    image = Image.open(tmp_path / "xor.PNG").convert("L")
    scale = image.height / float(root.get("height").removesuffix("pt"))
    shift = re.search(r"translate\((.*) (.*)\)", root.find(f"{SVG}g").get("transform")).groups()
    centres = np.array([[disc.get("cx"), disc.get("cy")] for disc in bubbles(root)], dtype=float)
    inside_noses = centres + np.array(shift, dtype=float) - [2.25 * BUBBLE, 0]
    greys = [image.getpixel(tuple(point)) for point in scale * inside_noses]
    assert [grey < 128 for grey in greys] == [True, False, True, True]


def test_a_pdf_holds_no_date(tmp_path, xor):
    xor.draw(tmp_path / "xor.pdf")
    data = (tmp_path / "xor.pdf").read_bytes()
    assert data.startswith(b"%PDF")
    assert b"CreationDate" not in data


@pytest.mark.parametrize("view", ["network", "netlist", "weights"])
def test_a_large_circuit_gets_a_summary(tmp_path, wide_adder, view):
    (note,) = wide_adder.draw(tmp_path / "adder.svg", view=view)
    assert "summary" in note
    assert "Neurons in each layer" in " ".join(texts(ElementTree.parse(tmp_path / "adder.svg")))


def test_a_summary_gives_the_shapes_of_the_matrices(drawn):
    net = dense((np.ones((700, 3)), np.zeros(700)), (-np.ones((2, 700)), np.zeros(2)))
    assert {"700 × 3", "2 × 700", "700"} <= set(texts(drawn(net)))


def test_a_summary_of_thousands_of_layers_is_a_small_file(tmp_path):
    chain = "\n".join(f"t{k + 1} = t{k} nand a{k % 2}" for k in range(3000))
    nandnet.parse(chain).draw(tmp_path / "chain.svg")
    assert "Weight matrices, 10 of 3,000" in texts(ElementTree.parse(tmp_path / "chain.svg"))
    assert (tmp_path / "chain.svg").stat().st_size < 100_000


@pytest.mark.parametrize("view", ["network", "netlist"])
def test_a_cone_keeps_only_what_its_output_depends_on(drawn, wide_adder, view):
    root = drawn(wide_adder, view=view, cone="sum[1]", values={"a": 1, "b": 5})
    ports = from_the_top(root, r"\w+\[\d+\] = \d")
    assert sorted(ports) == ["a[0] = 1", "a[1] = 0", "b[0] = 1", "b[1] = 0", "sum[1] = 1"]


def test_a_cone_may_be_a_port_or_a_register(drawn, examples):
    assert "cout" not in texts(drawn(nandnet.parse(FULL_ADDER), cone="sum"))
    counter = nandnet.compile_file(examples / "counter.bool", params={"N": 2}, opt=0)
    shown = texts(drawn(counter, cone="count", values={"enable": 1}))
    assert {"next count[0] = 1", "next count[1] = 0"} <= set(shown)


def test_a_notebook_shows_the_picture_that_a_file_holds(tmp_path, xor):
    for circuit in (xor, nandnet.parse("y = a ^ b")):
        circuit.draw(tmp_path / "xor.svg")
        assert circuit._repr_svg_() == (tmp_path / "xor.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x.jpg", {}, "one of .svg, .png"),
        ("x.svg", {"view": "gates"}, "no view `gates`"),
        ("x.html", {"view": "netlist"}, "cannot show the netlist view"),
        ("x.svg", {"values": {"a": 1}}, "no value was given for `b`"),
        ("x.svg", {"values": {"a": 2, "b": 0}}, "2 does not fit `a`"),
        ("x.svg", {"values": {"a": [0, 1], "b": 0}}, "not an array"),
        ("x.html", {"values": {"c": 1}}, "no input `c`"),
        ("x.svg", {"cone": "Y"}, "did you mean `y`"),
    ],
)
def test_a_bad_request_is_explained_and_leaves_the_file(tmp_path, xor, name, options, message):
    (tmp_path / name).write_text("precious")
    with pytest.raises(NandnetError, match=message):
        xor.draw(tmp_path / name, **options)
    assert (tmp_path / name).read_text() == "precious"


def test_what_cannot_be_drawn_is_refused(tmp_path, wide_adder, monkeypatch):
    with pytest.raises(NandnetError, match="has no netlist"):
        bump().draw(tmp_path / "x.svg", view="netlist")
    with pytest.raises(NandnetError, match="too large for a DOT"):
        wide_adder.draw(tmp_path / "x.dot")
    monkeypatch.setattr(sys.modules["nandnet.draw.page"], "MAX_UNITS", 1000)
    with pytest.raises(NandnetError, match="a page holds at most 1,000"):
        wide_adder.draw(tmp_path / "x.html")


def test_the_command_takes_several_values_after_one_set(cli, tmp_path, examples):
    source = examples / "full_adder.bool"
    done = cli("draw", source, "-O0", "--set", "a=1", "b=0", "cin=0x1", "-o", "adder.svg")
    assert (done.status, done.out) == (0, "")
    assert {"sum = 0", "carry = 1"} <= set(texts(ElementTree.parse(tmp_path / "adder.svg")))


def test_the_command_refuses_a_bad_name_before_it_reads_the_circuit(cli):
    done = cli("draw", "missing.bool", "-o", "picture.gif")
    assert done.status == 2
    assert "picture.gif" in done.err


def test_drawing_is_quiet_light_and_needs_no_programs(tmp_path):
    script = (
        "import nandnet, sys; nandnet.parse('y = a & b').draw('and.png');"
        "print({'numba', 'matplotlib'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={"PATH": ""},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("set()\n", "")
