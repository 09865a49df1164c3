import random
import shutil
import subprocess

import pytest

import nandnet
from gate_by_gate import assert_computes, evaluate, port_names, trace
from nandnet.frontend.verilog import yosys
from nandnet.support.errors import NandnetError
from netlist_files import read, refusal

QUEUE = """
module queue #(parameter BITS = 2) (
  input clk, rst_n, clear, push, pop, input [3:0] data,
  output reg [3:0] head, output [BITS:0] fill, output reg started = 0
);
  reg [3:0] slots [0:(1 << BITS) - 1];
  reg [BITS:0] front, back;
  assign fill = back - front;
  wire take = push && !fill[BITS], give = pop && fill != 0;

  always @(posedge clk) if (take) slots[back[BITS-1:0]] <= data;
  always @(posedge clk) started <= 1;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) begin front <= 1; back <= 1; head <= 4'ha; end
    else if (clear) front <= back;
    else begin
      if (take) back <= back + 1;
      if (give) begin head <= slots[front[BITS-1:0]]; front <= front + 1; end
    end
endmodule
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "design.v"


@pytest.mark.skipif(not shutil.which("iverilog"), reason="Icarus Verilog is not installed")
def test_a_queue_with_a_memory_and_an_asynchronous_reset_matches_icarus(path):
    rng = random.Random(1)
    odds = {"rst_n": 0.96, "clear": 0.03, "push": 0.55, "pop": 0.45}
    cycles = [
        {name: int(cycle > 0 and rng.random() < p) for name, p in odds.items()}
        | {"data": rng.randrange(16)}
        for cycle in range(1000)
    ]
    steps = "".join(
        "#1 " + "".join(f"{name} = {value}; " for name, value in cycle.items())
        + '#1 $display("%0d %0d %0d", head, fill, started); clk = 1; #1 clk = 0;\n'
        for cycle in cycles
    )  # fmt: skip
    path.write_text(QUEUE)
    path.with_name("bench.v").write_text(
        "module bench; reg clk = 0, rst_n = 1, clear, push, pop; reg [3:0] data;\n"
        "wire [3:0] head, fill; wire started; queue #(3) under_test(.*);\n"
        f"initial begin {steps} end endmodule"
    )
    subprocess.run(["iverilog", "-g2012", "bench.v", path], cwd=path.parent, check=True)
    printed = subprocess.check_output(["vvp", "a.out"], cwd=path.parent, text=True)
    expected = [list(map(int, line.split())) for line in printed.splitlines()]

    network = nandnet.compile_file(path, params={"BITS": 3}, opt=0)
    assert port_names(network.inputs) == "rst_n clear push pop data[4]"
    assert {"front", "back", "head", "slots[7]"} <= {each.name for each in network.registers}
    assert [list(cycle.values()) for cycle in trace(network.to_netlist(), cycles)] == expected
    assert {fill for _, fill, _ in expected} == set(range(9))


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


def test_a_loop_that_never_ends_is_stopped(path, monkeypatch):
    monkeypatch.setattr(yosys, "MAX_SECONDS", 0.3)
    text = "module m(output reg y); integer i; always @* for (i = 0; i < 1; i = i) y = 0; endmodule"
    assert "has not finished" in refusal(path, text).message


def test_without_yosys_the_error_says_how_to_install_it(path, monkeypatch):
    monkeypatch.setattr(yosys, "find_spec", lambda _: None)
    with pytest.raises(NandnetError, match="pip install pyosys"):
        read(path, QUEUE)


@pytest.mark.parametrize("depth", [3, 5, 6])
def test_a_memory_may_have_any_depth(path, depth):
    text = f"""module m(input clk, input [3:0] a, d, output [3:0] y);
        reg [3:0] r [0:{depth - 1}]; always @(posedge clk) r[a] <= d; assign y = r[a]; endmodule"""
    writes = [{"a": a, "d": a + 7} for a in range(depth)]
    assert trace(read(path, text), writes * 2)[depth:] == [{"y": a + 7} for a in range(depth)]


def test_no_wire_is_equal_to_x_or_z(path):
    text = """module m(input [1:0] a, output p, q, r, output reg s);
        assign p = ^a === 1'bx, q = a !== 2'b1z, r = 1'bx === 1'bx;
        always @* case (a) 2'bxx: s = 1; default: s = 0; endcase endmodule"""
    assert_computes(read(path, text), lambda a: (0, 1, 1, 0))


def test_a_wire_that_was_never_declared_is_noted(path):
    text = "module m(input [3:0] a, output [3:0] y); assign t = a; assign y = t; endmodule"
    assert read(path, text).notes == ("not declared, and so one bit wide: `t`",)
