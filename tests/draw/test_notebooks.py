"""What a notebook shows, through the methods that IPython calls."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import nandnet
from nandnet.draw import VIEWS

TOGGLE = "module toggle(t) -> (q) { reg s = 0; next s = s ^ t; q = s }"


@pytest.mark.parametrize("view", VIEWS)
def test_with_no_path_a_view_is_the_picture_that_a_file_would_hold(view, tmp_path):
    circuit = nandnet.parse(TOGGLE if view == "states" else "y = a & b")
    circuit.draw(path := tmp_path / "view.svg", view=view)
    drawing = circuit.draw(view=view)
    assert (drawing._repr_svg_(), drawing._repr_html_()) == (path.read_text("utf-8"), None)


def test_with_no_path_and_no_view_the_page_is_in_a_frame_of_its_own(tmp_path):
    net = nandnet.compile("y = a & b", opt=0)
    net.draw(path := tmp_path / "page.html")
    frame = ElementTree.fromstring(net.draw()._repr_html_())
    assert (frame.tag, frame.get("sandbox")) == ("iframe", "allow-scripts")
    assert frame.get("srcdoc").split() == path.read_text("utf-8").split()


def test_simplified_outputs_are_tables():
    shown = nandnet.simplify("F = AB + AB'; G = A ⊕ B")._repr_html_()
    first, second = ElementTree.fromstring(f"<div>{shown}</div>")
    assert [cell.text for cell in first[1]] == ["sum of products", "A"]
    assert second[0][0].text == "G(A, B) = Σm(1, 2)"


def test_an_approximation_is_its_plot():
    assert "x^2, by 3 hidden" in nandnet.approximate("x^2", (0, 1), hidden=3)._repr_svg_()


def test_the_plot_of_the_perceptron_rule_goes_on_until_its_cycle_is_seen():
    training = nandnet.train([2, 1], "y = a ^ b", rule="perceptron")
    (line,) = training._figure().axes[0].lines
    weights, by_hand = [0, 0, 0], []
    for _ in line.get_ydata():
        by_hand.append(0)
        for a, b in [(0, 0), (0, 1), (1, 0), (1, 1)]:
            error = (a ^ b) - (weights[0] * a + weights[1] * b + weights[2] > 0)
            weights = [w + error * x for w, x in zip(weights, (a, b, 1), strict=True)]
            by_hand[-1] += abs(error)
    assert line.get_ydata().tolist() == by_hand
    assert by_hand[-5:] == [4] * 5
    assert "the same weights come back every pass" in training._repr_svg_()


def test_the_boundary_of_xor_is_that_of_its_flat_network(cli):
    cli("draw", "-e", "a ^ b", "--view", "boundary", "-o", "plain.svg")
    flat = nandnet.compile("a ^ b", goal="flat").draw(view="boundary")
    assert Path("plain.svg").read_text("utf-8") == flat._repr_svg_()
