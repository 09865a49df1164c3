"""-3 goes in and -6 comes out, by every route."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from vcd.reader import TokenKind, tokenize

import nandnet
from nandnet import NandnetError


def with_signed_ports(text):
    """The same bits, read as two's complement."""
    netlist = nandnet.parse(text)
    sides = {
        side: tuple(replace(port, kind="signed") for port in getattr(netlist, side))
        for side in ("inputs", "outputs", "registers")
    }
    return replace(netlist, **sides)


def doubler(width, **options):
    text = f"module double(a[{width}]) -> (y[{width + 1}]) {{ y = a << 1 }}"
    return nandnet.compile(with_signed_ports(text), opt=0, **options)


@pytest.fixture
def run(cli):
    doubler(4).save("double.npz")
    text = "module total(a[4]) -> (y[4]) {\n reg r[4] = 14\n next r = (r + a)[3:0]\n y = r\n}"
    nandnet.compile(with_signed_ports(text), opt=0).save("total.npz")
    return lambda line: cli("run", *line.split())


@pytest.mark.parametrize("sigmoid", [False, True])
@pytest.mark.parametrize("width", [1, 4, 62, 63, 64, 65, 130])
def test_a_call_takes_ints_and_arrays_over_the_whole_range(width, sigmoid):
    net, half = doubler(width, sigmoid=sigmoid), 2 ** (width - 1)
    numbers = [-half, -1, 0, half - 1]
    assert [net(a=a)["y"] for a in numbers] == [2 * a for a in numbers]
    assert net(a=numbers)["y"].tolist() == [2 * a for a in numbers]
    assert net(a=np.int8([-1, 0]))["y"].tolist() == [-2, 0]
    for outside in (half, -half - 1):
        with pytest.raises(NandnetError, match="signed bit"):
            net(a=outside)


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("a=-3", "y=-6"),
        ("a=\N{MINUS SIGN}3.0", "y=-6"),
        ("a=-0x3 --json", '{"y": -6}'),
        ("a=0xD", "y=-6"),
        ("a=0b1101 --radix binary", "y=0b11010"),
        ("a=-8 --radix hex", "y=0x10"),
    ],
)
def test_run_reads_and_writes_signs_and_bit_patterns(run, words, printed):
    assert run(f"double.npz {words}").out == printed + "\n"


@pytest.mark.parametrize("text", ["8", "-9", "0x1D", "-0x9"])
def test_a_value_out_of_range_is_refused_with_the_range(run, text):
    Path("in.csv").write_text(f"a\n{text}\n")
    assert "-8 to 7" in run(f"double.npz a={text}").err
    assert "-8 to 7" in run("double.npz -i in.csv").err


def test_files_of_numbers_and_of_bits_give_the_same_rows(run):
    Path("numbers.csv").write_text("a\n-3\n7\n")
    Path("bits.csv").write_text("a[0],a[1],a[2],a[3]\n1,0,1,1\n1,1,1,0\n")
    np.save("numbers.npy", [-3, 7])
    np.save("floats.npy", [-3.0, 7.0])
    np.save("bits.npy", np.array([[1, 0, 1, 1], [1, 1, 1, 0]], dtype=bool))
    for name in ("numbers.csv", "bits.csv", "numbers.npy", "floats.npy", "bits.npy"):
        assert run(f"double.npz -i {name}").out == "a,y\n-3,-6\n7,14\n", name
    run("double.npz -i numbers.csv -o out.npy")
    assert np.load("out.npy").tolist() == [[0, 1, 0, 1, 1], [0, 1, 1, 1, 0]]
    np.save("large.npy", [8])
    assert "does not fit in 4 signed bits" in run("double.npz -i large.npy").err


def test_registers_are_signed_in_runs_and_waveforms(run):
    assert run("total.npz a=-1 --cycles 2 --show y,r --vcd t.vcd").out == "y,r\n-2,-2\n-3,-3\n"
    assert run("total.npz a=-1 r=0 --until y --when y").out == "cycle,y\n1,-1\n"
    with Path("t.vcd").open("rb") as file:
        tokens = list(tokenize(file))
    (r,) = (t.var for t in tokens if t.kind is TokenKind.VAR and t.var.reference == "r")
    changes = [t.vector_change for t in tokens if t.kind is TokenKind.CHANGE_VECTOR]
    assert r.type_.value == "integer"
    assert [change.value for change in changes if change.id_code == r.id_code] == [0b1110, 0b1101]


def test_a_stepper_shows_and_sets_signed_registers(run):
    stepper = nandnet.load("total.npz").stepper()
    assert (stepper.step(a=-3), stepper.registers["r"]) == ({"y": -2}, -5)
    stepper.registers["r"] = -8
    assert stepper.run({"a": [7, 2, 0]}, cycles=3)["y"].tolist() == [-8, -1, 1]


def test_a_table_counts_up_from_the_lowest_value_and_serves_as_training_data(cli):
    doubler(2).save("double.npz")
    table = cli("table", "double.npz", "--csv").out
    assert table == "a,y\n-2,-4\n-1,-2\n0,0\n1,2\n"
    Path("table.csv").write_text(table)
    assert nandnet.train(doubler(2, sigmoid=True), "table.csv", steps=0).accuracy == 1


def test_a_counterexample_is_signed_and_its_command_shows_it(run, cli):
    text = "module double(a[4]) -> (y[5]) { y = a == 13 ? 0 : a << 1 }"
    nandnet.compile(with_signed_ports(text), opt=0).save("wrong.npz")
    side = json.loads(cli("verify", "double.npz", "wrong.npz", "--json").out)["a"]
    assert (side["trace"], side["outputs"]) == ([{"a": -3}], {"y": -6})
    assert cli(*shlex.split(side["command"])[1:]).out == "y=-6\n"


def test_signs_survive_a_graph_and_reach_verilog(run):
    net = nandnet.load("total.npz")
    again = nandnet.Netlist.from_graph(net.to_netlist().graph)
    assert nandnet.compile(again, opt=0).stepper().step(a=-3) == {"y": -2}
    net.export("total.v")
    text = Path("total.v").read_text()
    assert "input signed [3:0] a;" in text
    assert "reg signed [3:0] r = 4'he;" in text
