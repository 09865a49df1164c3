import pickle
from dataclasses import replace

import numpy as np
import pytest

import nandnet

ADDER = "module adder(a[8], b[8]) -> (y[9]) { y = a + b }"


@pytest.mark.parametrize("options", [{"opt": 0}, {"opt": 1, "goal": "depth"}])
def test_a_parsed_netlist_compiles_to_the_same_network_as_its_text(options):
    netlist = pickle.loads(pickle.dumps(nandnet.parse(ADDER)))
    from_text, from_netlist = (nandnet.compile(source, **options) for source in (ADDER, netlist))
    assert np.array_equal(from_text.weights.toarray(), from_netlist.weights.toarray())
    assert from_text.labels == from_netlist.labels


def test_an_edited_netlist_compiles_as_edited():
    netlist = nandnet.parse(ADDER)
    backwards = replace(netlist, output_wires=netlist.output_wires[::-1])
    assert nandnet.compile(backwards, opt=0)(a=1, b=1) == {"y": 0b010000000}
