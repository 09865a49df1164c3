"""Nothing in a picture hides or can be mistaken for anything else."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from draw_cases import random_netlist
from given_weights import dense
from nandnet.draw.diagram import diagram_of
from nandnet.draw.frame import Firing
from nandnet.draw.gates import netlist_picture
from nandnet.draw.matrices import matrices_picture
from nandnet.draw.neurons import network_picture
from nandnet.draw.shapes import Text, bounds
from nandnet.mapping import lay_out, perceptrons

SEEDS = range(6)


def overlapping(shapes):
    boxes = [(shape, bounds([shape])) for shape in shapes]
    return [
        (one, other)
        for (one, a), (other, b) in combinations(boxes, 2)
        if a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom
    ]


def assert_is_legible(picture):
    assert overlapping(shape for shape in picture.shapes if isinstance(shape, Text)) == []
    assert overlapping(shape for shape in picture.shapes if shape.role == "body") == []


def schematic(netlist):
    return netlist_picture(diagram_of(lay_out(perceptrons(netlist), "skip")), Firing())


@pytest.mark.parametrize("seed", SEEDS)
def test_no_labels_or_bodies_overlap(seed):
    netlist = random_netlist(seed)
    model = lay_out(perceptrons(netlist), ["layered", "skip"][seed % 2])
    assert_is_legible(network_picture(diagram_of(model), Firing()))
    assert_is_legible(schematic(netlist))


def test_every_weight_of_a_dense_network_finds_room():
    rng = np.random.default_rng(1)
    net = dense((rng.normal(size=(6, 5)), np.zeros(6)), (rng.normal(size=(2, 6)), np.zeros(2)))
    for picture in (network_picture(diagram_of(net), Firing()), matrices_picture(net, Firing())):
        assert_is_legible(picture)
        shown = {shape.text for shape in picture.shapes if isinstance(shape, Text)}
        assert {f"{weight:.3g}".replace("-", "−") for weight in net.weights.data} <= shown


@pytest.mark.parametrize("seed", SEEDS)
def test_wires_of_two_signals_never_run_along_each_other(seed):
    segments = [
        (shape.unit, *np.sort([start, end], axis=0))
        for shape in schematic(random_netlist(seed)).shapes
        if shape.role == "wire"
        for start, end in pairwise(shape.points)
    ]
    units, lows, highs = map(np.array, zip(*segments, strict=True))
    shared = np.minimum(highs[:, None], highs) - np.maximum(lows[:, None], lows)
    alongside = (shared.max(axis=2) > 0) & (shared.min(axis=2) > -4)
    assert not (alongside & (units[:, None] != units)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_wires_that_end_on_a_gate_are_its_operands(seed):
    model = lay_out(perceptrons(random_netlist(seed)), "skip")
    shapes = netlist_picture(diagram_of(model), Firing()).shapes
    wires = [shape for shape in shapes if shape.role == "wire"]
    ends = [(wire.unit, *wire.points[end]) for wire in wires for end in (0, -1)]
    bodies = {shape.unit: bounds([shape]) for shape in reversed(shapes) if shape.role == "body"}
    for unit, row in enumerate(model.weights.toarray(), model.source_count):
        box = bodies[unit]
        arriving = {u for u, x, y in ends if box.left < x < box.right and box.top < y < box.bottom}
        assert arriving - {unit} == set(np.flatnonzero(row))
