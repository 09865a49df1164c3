import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import nandnet
from gate_by_gate import assert_computes, evaluate, port_names, trace
from nandnet.frontend.verilog import yosys
from nandnet.support.errors import NandnetError
from netlist_files import read, refusal

ENDLESS = "module m(output reg y); integer i; always @* for (i = 0; i < 1; i = i) y = 0; endmodule"


def soon(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def read_or_nothing(file):
    with suppress(OSError):
        return file.read_text()
    return ""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "design.v"


def test_gates_keep_their_small_forms_and_wires_their_names(path):
    text = "module m(input a, b, c, output y); wire n; nand (n, a, b); xor (y, n, c); endmodule"
    netlist = read(path, text)
    assert_computes(netlist, lambda a, b, c: [1 ^ (a & b) ^ c])
    assert (netlist.name, netlist.gate_count, set(netlist.names)) == ("m", 5, {"n", "y"})


def test_ranges_and_escaped_names_keep_their_spelling(path):
    netlist = read(
        path,
        r"module m(input [2:1] a, input [0:1] b, input \c[1] , \c[0] , output [0:-1] \é;$x );"
        r" assign \é;$x = {a[2] & b[0], \c[0] }; endmodule",
    )
    assert netlist.source_names == ["a[1]", "a[2]", "b[1]", "b[0]", "c[0]", "c[1]"]
    assert netlist.sink_names == ["é;$x[-1]", "é;$x[0]"]
    assert_computes(netlist, lambda a, b, c: [a & b & 2 | c & 1])


def test_parameters_are_signed_integers_of_any_size(path):
    text = """module m #(parameter A = 0, B = 0)(output less, output [79:0] b);
        assign less = A - 5 < 0, b = B; endmodule"""
    assert evaluate(read(path, text, params={"A": 3, "B": 3**50})) == {"less": 1, "b": 3**50}


def test_several_files_with_includes_in_a_folder_of_any_name(tmp_path):
    folder = tmp_path / 'a "b"; log [c]*'
    folder.mkdir()
    (folder / "mask.vh").write_text("`define MASK 2")
    (folder / "rom.hex").write_text("1 2 3 0")
    (folder / "-rom.v").write_text(
        "module rom(input [1:0] a, output [1:0] y); reg [1:0] words [0:3];"
        ' initial $readmemh("rom.hex", words); assign y = words[a]; endmodule'
    )
    (folder / "top.sv").write_text(
        '`include "mask.vh"\nmodule top(input logic [1:0] a, output logic [1:0] z);'
        " logic [1:0] y; rom table_(.a, .y); always_comb z = y ^ `MASK; endmodule"
    )
    netlist = nandnet.read([folder / "top.sv", folder / "-rom.v"])
    assert_computes(netlist, lambda a: [(a + 1) % 4 ^ 2])


def test_the_top_is_never_guessed(path):
    text = "".join(f"module m{n}(output y); assign y = {n}; endmodule\n" for n in (0, 1))
    assert refusal(path, text).message == "several modules could be the top: m0, m1"
    assert evaluate(read(path, text, top="m1")) == {"y": 1}
    assert refusal(path, text, top="m1; stat").message == "there is no module `m1; stat`"
    assert refusal(path, text, top="m1", params={"N;x": 1}).message == "there is no parameter `N;x`"


def test_a_register_without_an_initial_value_starts_at_zero(path):
    text = "module m(input c, output reg q); always @(negedge c) q <= 1; endmodule"
    netlist = read(path, text)
    assert trace(netlist, [{}, {}]) == [{"q": 0}, {"q": 1}]
    assert netlist.notes == ("1 register without an initial value will start at 0: q",)


def test_asynchronous_sets_resets_and_loads_act_at_once(path):
    netlist = read(
        path,
        """module m(input c, s, r, d, output reg p = 0, output reg q = 1);
        always @(posedge c, posedge s, negedge r) if (!r) p <= 0; else if (s) p <= 1; else p <= d;
        always @(posedge c, posedge s) if (s) q <= d; else q <= ~q;
        endmodule""",
    )
    cycles = [
        dict(zip("srd", map(int, bits), strict=True)) for bits in ("010", "110", "010", "101")
    ]
    assert [(out["p"], out["q"]) for out in trace(netlist, cycles)] == [
        (0, 1),
        (1, 0),
        (1, 0),
        (0, 1),
    ]


@pytest.mark.parametrize(
    ("body", "cause", "line"),
    [
        ("assign y = a +;", "syntax error", 2),
        ("adder u(a, y);", "there is no module `adder`", 2),
        ("assign y = a & b; assign y = 0;", "the wire `y` is driven twice", 1),
        ("wire w = a & y; assign y = ~w;", "`w` reads `y`", 2),
        ("reg r [0:1<<24]; always @(posedge a) r[b] <= c; assign y = r[c];", "the limit", None),
    ],
)
def test_errors_give_the_cause_and_line(path, body, cause, line):
    error = refusal(path, f"module m(input a, b, c, output y);\n{body}\nendmodule")
    assert cause in error.message
    assert error.location.line == line


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_SECONDS", 0.3, "has not finished"),
        ("MAX_BYTES", 1 << 28, "more memory"),
        ("MAX_TURNS", 2000, "may not end within 2000 turns"),
    ],
)
def test_a_loop_that_never_ends_is_stopped(path, monkeypatch, limit, value, cause):
    monkeypatch.setattr(yosys, limit, value)
    assert cause in refusal(path, ENDLESS).message


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
def test_yosys_does_not_outlive_a_killed_nandnet(path):
    path.write_text(ENDLESS)
    command = [sys.executable, "-m", "nandnet", "info", path]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(path.parent)}) as parent:
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
        runs = {}  # The check, the short unrolling and the long one.
        assert soon(
            lambda: runs.update(dict.fromkeys(children.read_text().split())) or len(runs) > 2
        )
        child = Path("/proc", [*runs][-1])
        assert soon(lambda: re.search(r"address space +\d", read_or_nothing(child / "limits")))
        parent.kill()
    assert soon(lambda: not read_or_nothing(child / "cmdline"), seconds=1)


def test_without_yosys_the_error_says_how_to_install_it(path, monkeypatch):
    monkeypatch.setattr(yosys, "find_spec", lambda _: None)
    with pytest.raises(NandnetError, match="pip install pyosys"):
        read(path, "module m; endmodule")


def test_no_wire_is_equal_to_x_or_z(path):
    text = """module m(input [1:0] a, output p, q, r, output reg s);
        assign p = ^a === 1'bx, q = a !== 2'b1z, r = 1'bx === 1'bx;
        always @* case (a) 2'bxx: s = 1; default: s = 0; endcase endmodule"""
    assert_computes(read(path, text), lambda a: (0, 1, 1, 0))


def test_a_wire_that_was_never_declared_is_noted(path):
    text = "module m(input [3:0] a, output [3:0] y); assign t = a; assign y = t; endmodule"
    assert read(path, text).notes == ("not declared, and so one bit wide: `t`",)


def test_where_a_simulator_would_differ_there_is_a_note(path):
    text = b"""module m(input a, b, output reg y, output [1:0] z);  // M\xfcller
        `ifndef SYNTHESIS
        `endif
        // synopsys translate_off
        `include "absent.vh"
        // synopsys translate_on
        reg reset; initial begin reset = 1; #100 reset = 0; $finish; end
        always @(a) y = a & b & !reset;
        wire open; assign z[0] = open | a[1];
        endmodule"""
    notes = read(path, text).notes
    causes = ["SYNTHESIS.*:2", "translate_off.*:4", "delays.*:7", "sensitivity.*:8"]
    causes += [":9: cannot refer to element 1", "2 bits without a driver.*`open`, `z\\[1]`"]
    assert len(notes) == len(causes)
    assert all(map(re.search, causes, notes)), notes


def test_a_full_case_needs_no_latch(path):
    text = """module m(input [1:0] s, a, output logic y);
        always_comb unique case (s) 1: y = a[0]; 2: y = a[1]; endcase endmodule"""
    netlist = read(path.with_suffix(".sv"), text)
    assert not netlist.registers
    assert [evaluate(netlist, s=s, a=2)["y"] for s in (1, 2)] == [0, 1]
    assert "don't-cares: `y`" in netlist.notes[0]


def test_an_inout_is_an_input_an_output_and_an_enable(path):
    text = """module cell_(inout p, input on, d, output r); assign p = on ? d : 1'bz, r = p;
        endmodule
        module m(inout pad, input on, d, output seen, y);
        cell_ c(pad, on, d, seen); bufif0 (y, d, on); endmodule"""
    netlist = read(path, text)
    assert port_names(netlist.outputs) == "pad_out pad_enable seen y y_enable"
    assert_computes(netlist, lambda pad, on, d: (on & d, on, d if on else pad, d > on, 1 - on))


def test_systemverilog_that_only_slang_reads(path):
    text = """
        package p;
          typedef logic signed [3:0] small_t;
          function automatic logic middle(logic [1:0] x); return x inside {[1:2]}; endfunction
        endpackage
        interface link; p::small_t data; modport source(output data); endinterface
        module lookup #(parameter int WORDS[4] = '{0, 0, 0, 0}) (link.source to, input [1:0] at);
          assign to.data = WORDS[at];
        endmodule
        module top #(parameter string MODE = "off") (
            input clk, input [1:0] at, output p::small_t y, output logic hit = 0);
          link l(); lookup #('{-3, 1, -8, 7}) u(l, at);
          assign y = MODE == "on" ? l.data : 0;
          always_ff @(posedge clk) begin hit <= p::middle(at); if (at == 3) $error("3"); end
          assert property (@(posedge clk) at == 1 |=> hit);
        endmodule"""
    netlist = read(path.with_suffix(".sv"), text, params={"MODE": "on"})
    assert port_names(netlist.outputs) == "signed y[4] hit"
    results = nandnet.compile(netlist, opt=0).stepper().run({"at": [0, 1, 2, 3]}, 4)
    assert (results["y"].tolist(), results["hit"].tolist()) == ([-3, 1, -8, 7], [0, 0, 1, 1])


def test_options_apply_before_defaults_and_included_files_are_inputs(cli):
    Path("headers").mkdir()
    Path("headers/sub.v").write_text("`define THREE 3")
    Path("top.v").write_text(
        """`include "sub.v"
        module m #(parameter K = 0, S = "a")(input signed [2:0] a, output signed [7:0] y);
        generate if (K == 0) $error("set K"); endgenerate
        assign y = S == "minus" ? -(a ** 2) - $signed({1'b0, K, K}) - `THREE * `TEN : 0;
        endmodule"""
    )
    options = ["-I", "headers", "-D", "TEN=10", "-p", "K=2'b01", "-p", "S=minus"]
    assert cli("run", "top.v", *options, "a=-3").out.strip() == "y=-44"
    assert "also an input" in cli("export", "top.v", *options, "-o", "headers/sub.v").err
    assert "cannot find the included file `sub.v`\n --> top.v:1" in cli("info", "top.v").err


def test_a_weighted_sum_stays_one_comparison(path):
    text = "module m(input [2:0] a, b, input c, output y); assign y = 3*a + b + c > 9; endmodule"
    netlist = read(path, text)
    (instance,) = netlist.design.cells
    assert (sorted(instance.cell.weights), instance.cell.constant) == ([1, 1, 2, 3, 4, 6, 12], -9)


def test_connected_wires_keep_neurons_of_their_own(path):
    text = "module m(input a, output y, z); wire t = !a, u = t; assign y = !u, z = !t; endmodule"
    path.write_text(text)
    network = nandnet.compile_file(path, opt=0)
    assert len({network.find(name) for name in "tuyz"}) == 4
