import re
from pathlib import Path

import numpy as np
import pytest

import nandnet
from nandnet.draw.boundary import boundary_picture
from nandnet.draw.frame import Firing


@pytest.mark.parametrize(("expression", "lines"), [("a & b", 1), ("a ^ b", 2)])
def test_and_is_one_line_and_xor_two(expression, lines, cli):
    cli("draw", "-e", expression, "--view", "boundary", "-o", "plane.svg")
    assert len(re.findall(r"<!-- #\d: .* = 0 -->", Path("plane.svg").read_text("utf-8"))) == lines


def test_the_line_the_shading_and_the_points_agree():
    net = nandnet.compile("y = a & ~b", neurons="threshold")
    (axes,) = boundary_picture(net, Firing()).figure.axes
    (line,), (image,), (ones, zeros) = axes.lines, axes.images, axes.collections
    assert (ones.get_offsets().tolist(), len(zeros.get_offsets())) == ([[1, 0]], 3)
    assert [a - b for a, b in (line.get_xy1(), line.get_xy2())] == pytest.approx([0.5, 0.5])
    left, right, bottom, top = image.get_extent()
    shades = image.get_array()
    a, b = np.meshgrid(np.linspace(left, right, len(shades)), np.linspace(bottom, top, len(shades)))
    assert image.origin == "lower"
    assert (shades == (a - b > 0.5)).all()


def test_a_saved_network_shows_the_examples_that_it_learnt(tmp_path):
    data = [[2.5, 30], [-1, 10], [4, 20]], [[1], [0], [0]]
    nandnet.train([2, 1], data, steps=1, rate=1).save(tmp_path / "net.npz")
    (axes,) = boundary_picture(nandnet.load(tmp_path / "net.npz"), Firing()).figure.axes
    assert axes.collections[0].get_offsets().tolist() == [[2.5, 30]]
    assert axes.get_ylim()[0] < 10 < 30 < axes.get_ylim()[1]


@pytest.mark.parametrize(
    ("expression", "file", "message"),
    [("a & b & c", "p.svg", "needs two input"), ("a & b", "p.dot", "must end in .svg")],
)
def test_what_has_no_plane_is_refused(expression, file, message, cli):
    done = cli("draw", "-e", expression, "--view", "boundary", "-o", file)
    assert (done.status, Path(file).exists()) == (2, False)
    assert message in done.err
