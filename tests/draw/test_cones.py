from itertools import product

import numpy as np
import pytest

import nandnet
from draw_cases import random_netlist
from nandnet.draw.cones import cone_of
from nandnet.ir import forward


@pytest.mark.parametrize("options", [{}, {"layout": "skip"}, {"sigmoid": True}], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_a_cone_computes_what_its_output_does(seed, options):
    net = nandnet.compile(random_netlist(seed, gates=20), opt=0, **options)
    inputs = np.array([*product((0, 1), repeat=5)])
    expected = forward.outputs(net, inputs)
    for name, columns in [("y", slice(6)), *((f"y[{bit}]", [bit]) for bit in range(6))]:
        cone, sources = cone_of(net, name)
        found = forward.outputs(cone, inputs[:, sources])
        assert np.array_equal(found, expected[:, columns])


def test_the_cone_of_a_bare_wire_has_no_neurons():
    cone, _ = cone_of(nandnet.compile("input a, b\nx = b\ny = a & b", opt=0), "x")
    assert (cone.source_names, cone.neuron_count) == (["b"], 0)
