from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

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


def test_a_cone_may_hold_more_than_a_million_neurons():
    count = 1_100_000
    columns = np.concatenate([np.zeros(count, dtype=np.int32), 1 + np.arange(count)])
    net = nandnet.Network(
        name="wide",
        inputs=(nandnet.Port("a"),),
        outputs=(nandnet.Port("y"),),
        layout="skip",
        weights=csr_array(
            (np.full(2 * count, -4.0), columns, np.r_[: count + 1, 2 * count]),
            shape=(count + 1, count + 2),
        ),
        biases=np.full(count + 1, 3.0),
        layer_sizes=np.array([count, 1]),
        output_units=np.array([count + 1]),
    )
    assert cone_of(net, "y")[0].neuron_count == count + 1
