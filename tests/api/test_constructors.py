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


@pytest.mark.parametrize(
    ("function", "keyword", "hint"),
    [
        (nandnet.compile, "nuerons", "did you mean `neurons`"),
        (nandnet.compile, "zzz", "it takes source, top, params, "),
        (nandnet.compile_file, "output_column", "did you mean `output_columns`"),
        (nandnet.compile_file, "max_weights", "did you mean `max_weight`"),
        (nandnet.parse, "param", "did you mean `params`"),
        (nandnet.read, "define", "did you mean `defines`"),
        (nandnet.load, "level", "did you mean `levels`"),
        (nandnet.verify, "time_out", "did you mean `timeout`"),
    ],
)
def test_a_misspelt_keyword_is_named_before_anything_is_read(function, keyword, hint):
    with pytest.raises(nandnet.NandnetError, match=f"has no option `{keyword}`") as error:
        function("missing", **{keyword: 1})
    assert hint in error.value.hint


@pytest.mark.parametrize("name", [x for x in nandnet.__all__ if x.islower() and x != "solve"])
def test_every_function_refuses_an_unknown_keyword_alike(name):
    """Those of `solve` are the names of ports."""
    with pytest.raises(nandnet.NandnetError, match=f"{name} has no option `zzz`"):
        getattr(nandnet, name)(zzz=1)


def test_a_path_to_a_source_or_a_saved_network_serves_wherever_a_circuit_does(tmp_path):
    (source := tmp_path / "and.bool").write_text("module m[N = 1](a[N]) -> (y) { y = all(a) }")
    nandnet.compile(source, params={"N": 2}, opt=0).save(saved := tmp_path / "and.npz")
    for circuit in nandnet.read(saved), nandnet.compile_file(saved, neurons="relu", opt=0):
        assert list(circuit.table()) == [(0, 0), (1, 0), (2, 0), (3, 1)]
    with pytest.raises(nandnet.NandnetError, match=r"-p is for \.bool and Verilog files"):
        nandnet.compile(saved, params={"N": 2})
    with pytest.raises(nandnet.NandnetError, match="`top` applies only to text and files"):
        nandnet.compile(nandnet.read(source), top="m")


@pytest.mark.parametrize("option", [{"max_weight": "8"}, {"max_fan_in": 2.5}, {"sigmoid": "no"}])
def test_an_option_of_the_wrong_type_is_refused(option):
    with pytest.raises(nandnet.NandnetError, match=f"{min(option)} cannot be"):
        nandnet.compile("y = a", neurons="threshold", **option)


def test_sigmoids_keep_to_the_largest_weight():
    text = "module m(a[4], b[4]) -> (y) { y = a > b }"
    net = nandnet.compile(text, neurons="threshold", opt=1, max_weight=40, sigmoid=True)
    assert abs(net.weights.data).max() <= 40
    assert [round(net(a=a, b=9)["y"]) for a in (8, 9, 10)] == [0, 0, 1]
    with pytest.raises(nandnet.NandnetError, match="--max-weight 4 cannot be met"):
        nandnet.compile(text, neurons="threshold", opt=1, max_weight=4, sigmoid=True)
