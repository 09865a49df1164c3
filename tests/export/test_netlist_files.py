import random
import shutil
import subprocess

import pytest

import nandnet
from abc_oracle import cec
from gate_by_gate import port_names, trace
from nandnet.export.netlist_files import WRITERS
from nandnet.ir import FALSE, TRUE, Builder, Port, Register
from netlist_files import read

ODD_NAMES = [
    "a b",
    "a_b",
    "#1",
    "wire",
    "n0",
    "clk",
    "x\\",
    "1GAT(0)",
    "`a",
    '"',
    "//",
    "é",
    "x\ny",
]


def write(netlist, path):
    path.write_bytes(WRITERS[path.suffix](netlist))


def counter():
    """Has a bus from 1, a register shown as an output, a hidden one, a constant and a repeat."""
    builder = Builder("counter")
    up, down = builder.input(Port("step", 2, first=1))
    count, seen = Register("count", 2, initial=2), Register("seen")
    (low, high), (was,) = builder.register(count), builder.register(seen)
    builder.set_next(count, [builder.xor(low, up), builder.xor(high, builder.and_(low, down))])
    builder.set_next(seen, [TRUE])
    builder.output(Port("count", 2), [low, high])
    builder.output(Port("flags", 4), [FALSE, up, *[builder.nand(was, low)] * 2])
    return builder.finish()


def oddly_named():
    builder = Builder("odd names")
    wires = [builder.input(Port(name))[0] for name in ODD_NAMES]
    builder.output(Port("a b"), wires[:1])
    builder.output(Port("n0"), [builder.parity(wires)])
    builder.output(Port("q"), [builder.not_(*builder.register(state := Register("q", initial=1)))])
    builder.set_next(state, wires[-1:])
    return builder.finish()


def behaviour(netlist):
    """Outputs in order over seeded cycles, whatever the ports are called."""
    rng = random.Random(1)
    cycles = [
        {port.name: rng.getrandbits(port.width) for port in netlist.inputs} for _ in range(60)
    ]
    return [list(outputs.values()) for outputs in trace(netlist, cycles)]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_clocked_circuit_comes_back_with_its_names_and_state(tmp_path, suffix):
    write(original := counter(), path := tmp_path / f"out{suffix}")
    again = nandnet.read([path])
    assert (again.inputs, again.outputs) == (original.inputs, original.outputs)
    assert (again.registers, again.notes) == (original.registers, ())
    assert behaviour(again) == behaviour(original)


@pytest.mark.parametrize("suffix", WRITERS)
def test_names_that_a_format_cannot_spell_stay_distinct(tmp_path, suffix):
    write(original := oddly_named(), path := tmp_path / f"out{suffix}")
    again = nandnet.read([path])
    assert {"wire", "n0", "clk", "1GAT(0)"} <= set(again.source_names)
    assert behaviour(again) == behaviour(original)


@pytest.mark.skipif(not shutil.which("iverilog"), reason="Icarus Verilog is not installed")
@pytest.mark.parametrize("circuit", [counter, oddly_named])
def test_icarus_accepts_the_verilog(tmp_path, circuit):
    write(circuit(), tmp_path / "out.v")
    said = subprocess.run(["iverilog", "-g2012", "out.v"], cwd=tmp_path, capture_output=True)
    assert (said.returncode, said.stderr) == (0, b"")


def test_a_bus_that_counts_down_keeps_its_direction_in_verilog(tmp_path):
    source = "module m(input [0:3] a, output [8:5] y); assign y = a + 1; endmodule"
    write(original := read(tmp_path / "in.v", source), tmp_path / "out.v")
    assert "input [0:3] a;\n  output [8:5] y;" in (tmp_path / "out.v").read_text()
    assert behaviour(nandnet.read([tmp_path / "out.v"])) == behaviour(original)


@pytest.mark.parametrize("suffix", [".blif", ".aig", ".v"])
def test_abc_reads_what_is_written_and_tells_a_change(tmp_path, suffix):
    text = "INPUT(a[0])\nINPUT(a[1])\nOUTPUT(y)\nOUTPUT(k)\nk = vdd\ny = XOR(a[0], a[1])\n"
    write(read(tmp_path / "in.bench", text), tmp_path / f"out{suffix}")
    (tmp_path / "other.bench").write_text(text.replace("XOR", "OR"))
    assert cec(tmp_path / "in.bench", tmp_path / f"out{suffix}")
    assert not cec(tmp_path / "other.bench", tmp_path / f"out{suffix}")


def test_nands_come_back_from_blif_gate_for_gate(tmp_path):
    write(original := counter(), tmp_path / "out.blif")
    again = nandnet.read([tmp_path / "out.blif"])
    assert (again.gate_count, port_names(again.registers)) == (original.gate_count, "count[2] seen")


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("epfl/i2c.aig", ".aig"),
        ("epfl/ctrl.v", ".v"),
        ("iscas85/c880.bench", ".blif"),
        ("iscas89/s298.bench", ".aig"),
        ("mcnc/alu4.blif", ".blif"),
        ("mcnc/bbara.blif", ".blif"),
        ("mcnc/misex1.pla", ".blif"),
    ],
)
def test_abc_proves_a_public_circuit_equal_to_its_export(circuits, tmp_path, name, suffix):
    network = nandnet.compile_file(circuits / name, opt=0, layout="skip")
    network.export(tmp_path / f"out{suffix}")
    assert cec(circuits / name, tmp_path / f"out{suffix}")
