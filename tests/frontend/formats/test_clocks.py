import random
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import icarus
import nandnet
from gate_by_gate import assert_computes, port_names, trace
from netlist_files import read, refusal

HEADER = ".model m\n.inputs a b c\n.outputs y\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.blif"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (".latch a q re b 0\n.latch q y re c 0", "there are several clocks"),
        (".latch a q re b 0\n.latch q y fe b 0", "both edges of `b`"),
        (".latch a y re g 0\n.names b c g\n11 1", "the clock `g` comes from logic"),
        (".latch a q re b 0\n.names q b y\n11 1", "the clock `b` is also read as data"),
    ],
)
def test_clocks_stay_inputs_where_one_tick_does_not_fit(path, body, reason):
    netlist = read(path, HEADER + body)
    assert port_names(netlist.inputs) == "a b c"
    assert netlist.notes[0].startswith(reason)


def test_run_toggles_clocks_each_at_its_period(cli):
    Path("m.blif").write_text(HEADER + ".latch a q re b 0\n.latch q y re c 0")
    done = cli("run", "m.blif", "a=1", "--clock", "b", "--clock", "c=6", "--cycles", 5)
    assert done.out.split() == [
        "cycle,b,c,y",
        "0,0,0,0",
        "1,1,0,0",
        "2,0,0,0",
        "3,1,1,1",
        "4,0,1,1",
    ]
    assert "period" in cli("run", "m.blif", "a=1", "b=0", "--clock", "c=1", "--cycles", 5).err


def test_a_loop_is_an_error_only_if_a_signal_can_go_round_it(path):
    loop = HEADER + ".names a p b y\n11- 1\n0-1 1\n.names {} y c p\n00- 1\n1-1 1\n"
    assert_computes(read(path, loop.format("a")), lambda a, b, c: c if a else b)
    assert "combinational loop" in refusal(path, loop.format("b")).message


@pytest.mark.skipif(not icarus.IS_INSTALLED, reason="Icarus Verilog is not installed")
def test_yosys_s_cells_do_as_its_own_models_say(path):
    """Not those with two asynchronous controls or a load, where a model only sees edges."""
    library = Path(find_spec("pyosys").origin).with_name("share") / "simcells.v"
    models = re.findall(r"module \\(\S+) \((.*)\);", library.read_text())
    cells = [
        (kind, pins.split(", "))
        for kind, pins in models
        if not re.match(r"\$_(FF|TBUF|MUX\d|ALDFF|SR|DFFSR)", kind)
    ]
    blif = [".model m", ".inputs A B C D E R S"]
    verilog = [f"module circuit(input A, B, C, D, E, R, S, output [{len(cells) - 1}:0] y);"]
    for at, (kind, (*inputs, output)) in enumerate(cells):
        pins = {pin: pin for pin in inputs} | {output: f"y[{at}]"}
        blif += [f".outputs y[{at}]", f".subckt {kind} " + " ".join(map("=".join, pins.items()))]
        verilog.append(f"\\{kind} u{at}({', '.join(pins.values())});")
    netlist = read(path, "\n".join(blif))
    (source := path.with_suffix(".v")).write_text("\n".join([*verilog, "endmodule"]))
    steps, inputs = [], dict.fromkeys("ABCDERS", 0)
    for flip in random.Random(1).choices("ABCCDERS", k=400):
        steps.append(inputs := inputs | {flip: 1 - inputs[flip]})
    expected = icarus.simulate([source, library], netlist, steps, clocks=["C"])
    known, wrong = icarus.differences(netlist, trace(netlist, steps), expected)
    assert (wrong, known > 350 * len(cells), len(cells) > 90) == ([], True, True)


FLIP_FLOPS = {
    "rising.v": "module m(input c, d, output reg q = 0); always @(posedge c) q <= d; endmodule",
    "falling.v": "module m(input c, d, output reg q = 0); always @(negedge c) q <= d; endmodule",
    "rising.blif": ".inputs c d\n.outputs q\n.names c n\n0 1\n.latch d q fe n 0",
    "falling.blif": ".inputs c d\n.outputs q\n.latch d q fe c 0",
    "falling_nil.blif": ".inputs d\n.outputs q\n.latch d q fe NIL 0",
}


@pytest.mark.parametrize("name", FLIP_FLOPS)
def test_the_clock_edge_survives_saving_and_export(cli, name):
    for file, text in FLIP_FLOPS.items():
        Path(file).write_text(text)
    nandnet.compile_file(name, opt=0).save("saved.npz")
    for file in ("written.v", "written.blif"):
        cli("export", "saved.npz", "-o", file)
    is_falling = name.startswith("falling")
    assert ("@(negedge clk)" in Path("written.v").read_text()) == is_falling
    assert (" fe clk " in Path("written.blif").read_text()) == is_falling
    same, other = ("falling", "rising") if is_falling else ("rising", "falling")
    for file in (name, "saved.npz", *["written.blif"] * is_falling):
        assert cli("verify", file, f"{same}.blif").out.startswith("proved")
        for options in ([], ["--by-position"]):
            result = cli("verify", file, f"{other}.blif", *options)
            assert (result.status, result.out.split()[0]) == (1, "different:")
            assert f"second on the {other} edge" in result.out


def test_an_imported_module_keeps_its_clock_edge(cli):
    for name in ("rising.blif", "falling.blif"):
        Path(name).write_text(FLIP_FLOPS[name])
    text = 'import "rising.blif"\nimport "falling.blif"\nmodule m(d) -> (q) { q = BODY }'
    assert nandnet.compile(text.replace("BODY", "falling(d)"), opt=0).clock_edge == "falling"
    with pytest.raises(
        nandnet.NandnetError, match=r"acts on the \w+ edge of its clock, and another"
    ):
        nandnet.compile(text.replace("BODY", "falling(rising(d))"))


def test_a_register_that_names_no_edge_is_compared_with_either(path):
    unclocked = read(path, ".inputs d\n.outputs q\n.latch d q 0")
    for name in ("rising.blif", "falling.blif"):
        assert nandnet.verify(unclocked, read(path, FLIP_FLOPS[name]))
