import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

import nandnet


@pytest.fixture(params=["layered", "skip"])
def adder(request, examples):
    return nandnet.compile_file(examples / "adder.bool", opt=0, layout=request.param)


def test_a_label_leads_to_the_neuron_that_computes_its_wire(adder):
    a, b = np.random.default_rng(0).integers(256, size=(2, 100))
    bits = (a | b << 8)[:, None] >> np.arange(16) & 1
    layer, neuron = adder.find("carry[3]")
    assert adder.labels[layer][neuron] == "adder.carry[3]"
    assert np.array_equal(adder.activations(bits)[layer][:, neuron], (a % 8 + b % 8) // 8)


def test_every_neuron_has_a_label():
    assert nandnet.compile("y = a ^ b", opt=0).labels == [
        ["relay of a", "relay of b", "part of y"],
        ["part of y", "part of y"],
        ["y"],
    ]


def test_a_bus_is_found_by_index_with_none_for_a_bit_that_was_not_kept():
    source = "module m(a, b) -> (y) {\n t = concat(a ^ b, a & b, 0)\n y = t[1] | t[2]\n}"
    net = nandnet.compile(source, keep=["t[1]", "t[2]"], opt=1)
    assert net.find("t") == [None, net.find("t[1]"), net.find("t[2]")]


@pytest.mark.parametrize(
    ("name", "message"), [("cary[3]", "carry.3."), ("a[0]", "is an input"), ("a", "is an input")]
)
def test_a_name_with_no_neuron_is_explained(adder, name, message):
    with pytest.raises(nandnet.NandnetError, match=message):
        adder.find(name)


def test_weights_cannot_change_behind_the_evaluators_back(adder):
    for net in (adder, pickle.loads(pickle.dumps(adder))):
        with pytest.raises(ValueError, match="read-only"):
            net.layers[0].biases[0] = 5
        with pytest.raises(ValueError, match="read-only"):
            net.layers[0].weights.data[0] = 5


def test_an_edited_copy_runs_from_its_own_weights(adder):
    layer, neuron = adder.find("carry[3]")
    layers = [nandnet.Layer(each.weights, each.biases.copy()) for each in adder.layers]
    layers[layer].biases[neuron] = -9
    edited = adder.with_layers(layers)
    assert (adder(a=4, b=4), edited(a=4, b=4)) == ({"sum": 8}, {"sum": 0})
    assert edited.check is None


def test_an_edit_drops_the_names_that_it_makes_untrue_and_no_others(adder):
    layer, neuron = adder.find("carry[2]")
    layers = [nandnet.Layer(each.weights, each.biases.copy()) for each in adder.layers]
    assert adder.with_layers(layers).labels == adder.labels
    layers[layer].biases[neuron] = -9
    edited = adder.with_layers(layers)
    assert edited.find("carry[1]") == adder.find("carry[1]")
    assert not [label for row in edited.labels for label in row if re.search(r"carry\[[23]", label)]


def test_other_weights_are_not_said_to_be_read_from_the_source():
    net = nandnet.compile("AB' + A'B", opt=0)
    soft = net.to_sigmoid()
    assert "read as" in soft.to_step().notes[0]
    negated = [nandnet.Layer(-each.weights, each.biases) for each in net.layers]
    assert net.with_layers(negated).notes == ()
    assert nandnet.train(soft, "y = ~(A ^ B)").network.notes == ()
    assert nandnet.train(soft, "y = A ^ B", disturb=1, steps=0).network.notes == ()


def test_an_edit_may_change_an_activation():
    net = nandnet.compile("y = ~(a & b)")
    linear = net.with_layers([replace(net.layers[0], activation="linear")])
    assert linear.evaluate([[0, 0], [0, 1], [1, 1]]).tolist() == [[3], [1], [-1]]


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([], "expected 1 layers"),
        ([nandnet.Layer([[1, 2, 3]], [0])], "shape"),
        ([nandnet.Layer([[1, np.nan]], [0])], "finite"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(layers, message):
    with pytest.raises(nandnet.NandnetError, match=message):
        nandnet.compile("a nand b").with_layers(layers)


def test_new_weights_may_be_half_precision():
    net = nandnet.compile("y = ~(a & b)")
    half = nandnet.Layer(np.float16([[1, 1]]), np.float16([-1.5]))
    assert net.with_layers([half])(a=[0, 1], b=1)["y"].tolist() == [0, 1]


def test_an_array_in_the_place_of_names_is_pointed_to_evaluate():
    with pytest.raises(nandnet.NandnetError, match="evaluate"):
        nandnet.compile("y = a & b")(np.zeros((4, 2)))
