"""Nothing in a picture hides or can be mistaken for anything else, by Graphviz's own measures."""

import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import nandnet
from draw_cases import SVG, groups, random_netlist
from given_weights import dense

SEEDS = range(6)


def svg_of(circuit):
    return ElementTree.fromstring(circuit._repr_svg_())


def points(path):
    return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", path.get("d")), dtype=float)


def text_box(text):
    size, x, y = (float(text.get(name)) for name in ("font-size", "x", "y"))
    width = 0.5 * size * len(text.text)
    left = x - width * {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor")]
    return left, y - size, left + width, y


def body_box(group):
    if (disc := group.find(f"{SVG}ellipse")) is None:
        outline = points(group.find(f"{SVG}path"))
        return *outline.min(axis=0), *outline.max(axis=0)
    x, y, radius = (float(disc.get(name)) for name in ("cx", "cy", "rx"))
    return x - radius, y - radius, x + radius, y + radius


def overlapping(boxes):
    pairs = combinations(boxes, 2)
    return [(a, b) for a, b in pairs if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]]


def assert_is_legible(root):
    assert overlapping(map(text_box, root.iter(f"{SVG}text"))) == []
    assert overlapping(map(body_box, groups(root, "node").values())) == []


def wires(root):
    """The numbers of each edge's tail and head, and its points."""
    for title, group in groups(root, "edge").items():
        yield *map(int, re.findall(r"#(\d+)", title)), points(group.find(f"{SVG}path"))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_labels_or_bodies_overlap(seed):
    netlist = random_netlist(seed)
    assert_is_legible(svg_of(nandnet.compile(netlist, opt=0, layout=["layered", "skip"][seed % 2])))
    assert_is_legible(svg_of(netlist))


@pytest.mark.parametrize("view", ["network", "weights"])
def test_every_weight_of_a_dense_network_finds_room(tmp_path, view):
    rng = np.random.default_rng(1)
    net = dense((rng.normal(size=(6, 5)), np.zeros(6)), (rng.normal(size=(2, 6)), np.zeros(2)))
    net.draw(tmp_path / "dense.svg", view=view)
    root = ElementTree.parse(tmp_path / "dense.svg")
    assert_is_legible(root)
    shown = {text.text for text in root.iter(f"{SVG}text")}
    assert {f"{weight:.3g}".replace("-", "−") for weight in net.weights.data} <= shown


@pytest.mark.parametrize("seed", SEEDS)
def test_wires_of_two_signals_never_run_along_each_other(seed):
    segments = [
        (tail, *np.sort([start, end], axis=0))
        for tail, _, path in wires(svg_of(random_netlist(seed)))
        for start, end in pairwise(path[::3])
    ]
    units, lows, highs = map(np.array, zip(*segments, strict=True))
    shared = np.minimum(highs[:, None], highs) - np.maximum(lows[:, None], lows)
    alongside = (shared.max(axis=2) > 0) & (shared.min(axis=2) > -4)
    assert not (alongside & (units[:, None] != units)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_wire_touches_its_own_two_ends_and_no_other_gate(seed):
    root = svg_of(random_netlist(seed))
    boxes = {int(g.get("id")[1:]): np.array(body_box(g)) for g in groups(root, "node").values()}
    for tail, head, path in wires(root):
        lows, highs = np.minimum(path[1:], path[:-1]), np.maximum(path[1:], path[:-1])
        meets = {
            k for k, box in boxes.items() if ((lows < box[2:]) & (highs > box[:2])).all(1).any()
        }
        assert meets == {tail, head}
