"""Each design runs on random inputs, as a netlist and in Icarus Verilog."""

import pytest

import icarus
from gate_by_gate import trace
from netlist_files import read
from verilog_programs import program

pytestmark = pytest.mark.skipif(not icarus.IS_INSTALLED, reason="Icarus Verilog is not installed")

QUEUE = """
module queue #(parameter BITS = 3) (
  input clk, rst_n, clear, push, pop, input [3:0] data,
  output reg [3:0] head, output [BITS:0] fill, output reg started = 0
);
  reg [3:0] slots [0:(1 << BITS) - 2];
  reg [BITS:0] front, back;
  assign fill = back - front;
  wire take = push && !fill[BITS], give = pop && fill != 0;

  always @(posedge clk) if (take) slots[back % 7] <= data;
  always @(posedge clk) started <= 1;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) begin front <= 1; back <= 1; head <= 4'ha; end
    else if (clear) front <= back;
    else begin
      if (take) back <= back + 1;
      if (give) begin head <= slots[front % 7]; front <= front + 1; end
    end
endmodule
"""

CASES = """
module full_case(input [1:0] s, input a, b, output reg p, q, r, t, u, v);
  always @* begin p = 1; case (s) // synopsys full_case
    0: p = a; 1: p = b; endcase end
  always @* begin q = 0; casez (s) /* synthesis parallel_case */
    2'b1?: q = a; 2'b?1: q = b; endcase end
  always @* begin r = 0; unique case (s) 1: r = 1; endcase end
  always @* begin t = a; priority case (s) 2: t = b; endcase end
  always @(*) begin u = b; (* full_case, parallel_case *) case (1'b1) s[0]: u = a; s[1]: u = !a;
    endcase end
  always @* if (a) case (s[0]) /* synopsys full_case */ 0: v = b; 1: v = s[1]; endcase
endmodule
"""

ROMS = """
module roms #(parameter FILE = "rom.hex") (input [2:0] a, output [7:0] p, q, output reg [3:0] r);
  reg [7:0] filled [0:7], patched [3:8];
  integer i;
  initial begin
    for (i = 0; i < 7; i = i + 1) begin filled[i] = i; filled[i + 1] = 99; end
    $readmemh("rom.hex", filled, 1, 4);
    $readmemh(FILE, patched, 4, 7);
    patched[3] = 3; patched[5] = 55; patched[8] = 8;
    $display("loaded; %0d", filled[0]);
  end
  assign p = filled[a], q = patched[a % 6 + 3];
  always @* case (a) 0: r = 9; 1: r = 4; 2: r = 1; 3: r = 7; 4: r = 2; 5: r = 3; 6: r = 5; 7: r = 0;
  endcase
endmodule
"""

ARITHMETIC = """
module arithmetic(input [3:0] a, b, input signed [3:0] s, t, input signed [1:0] e, input c,
  output [9:0] sum, cut, power, output signed [9:0] mixed, signed_power, quotient,
  output [7:0] tests, output reg [2:0] ones, output [3:0] fed);
  assign sum = a * b + 3 * a - b + c, cut = {a + b} + a - {-b}, power = a ** 2 + b ** a[1:0];
  assign mixed = s * t - s + $signed(s + t) * -3, signed_power = (s | 4'sd1) ** e + t ** 3;
  assign quotient = s / (t | 4'sd1);
  assign tests = {a + b < b, 3 * a + b - c > 5, s + t >= s, s * t <= -6, a - b > 7, s < t, a <= s,
    {1'b0, a} + b > 5'd20};
  integer i;
  always @* begin ones = 0; for (i = 0; i < 4; i = i + 1) ones = ones + a[i]; end
  assign fed = a + (fed << 1);
endmodule
"""

ONE_CLOCK = """
module one_clock(input clk, rst, a, b, output reg [3:0] decade, output reg [1:0] y, z,
  output reg held, cleared);
  wire ten = rst | decade[3] & decade[1], inverted = !clk, pulse = rst | y[0] & b;
  always @(posedge clk or posedge ten) if (ten) decade <= 0; else decade <= decade + 1;
  integer i;
  always @(posedge clk) if (a | rst) for (i = 0; i < 2; i = i + 1) y[i] <= decade[i];
  always @(negedge inverted) if (b | rst) for (i = 0; i < 2; i = i + 1) z[i] <= y[i];
  always @* if (a | rst) held = decade[0];
  always @(posedge clk or posedge pulse) if (pulse) cleared <= 0; else cleared <= 1;
endmodule
"""

MANY_CLOCKS = """
module many_clocks(input clk, other, rst, en, input [1:0] d, output forwarded,
  output reg [2:0] fast, slow, gated, output reg [1:0] falling, crossed, second,
  output [2:0] ripple);
  reg allowed, r0, r1, r2;
  reg [1:0] first;
  wire gate = clk & allowed;
  assign forwarded = !clk, ripple = {r2, r1, r0};
  always @(posedge clk or posedge rst) if (rst) fast <= 0; else fast <= fast + 1;
  always @(negedge clk or posedge rst) if (rst) falling <= 0; else falling <= falling + d;
  always @(posedge other or posedge rst) if (rst) crossed <= 0; else crossed <= fast ^ d;
  always @(posedge fast[0] or posedge rst) if (rst) slow <= 0; else slow <= fast;
  always @* if (!clk) allowed <= en;
  always @(posedge gate or posedge rst) if (rst) gated <= 0; else gated <= gated + d;
  always @(posedge clk or posedge rst) if (rst) r0 <= 0; else r0 <= !r0;
  always @(negedge r0 or posedge rst) if (rst) r1 <= 0; else r1 <= !r1;
  always @(negedge r1 or posedge rst) if (rst) r2 <= 0; else r2 <= !r2;
  always @* if (rst) first <= 0; else if (!other) first <= second + 1;
  always @* if (rst) second <= 0; else if (other) second <= first;
endmodule
"""

BUSES = """
module driver(input on, input [1:0] d, inout [1:0] bus, output [1:0] seen);
  assign bus = on ? d : 2'bz, seen = ~bus;
endmodule
module buses(input [1:0] s, a, b, output [1:0] seen, p, q);
  wire [1:0] bus;
  reg [1:0] third;
  driver one(s == 0, a, bus, seen), two(s == 1, b, bus, );
  always @* case (s) 2: third = a ^ b; 3: third = 1; default: third = 2'bz; endcase
  assign bus = third;
  assign p = (s[0] ? q : a) + 1, q = (s[0] ? b : p) ^ a;  // No signal goes round this loop.
endmodule
"""

LOOSE_STYLE = """
`celldefine
module flop(input c, d, output reg q);
  always @(posedge c) if (c == 1) q <= d;
  specify $setuphold(posedge c, d, 0, 0); endspecify
endmodule
`endcelldefine
module driver #(parameter IDLE = 2'bz0) (input e, input [1:0] d, output [1:0] y);
  assign y = e ? d : IDLE;
endmodule
module loose_style(input clk, rst, e, input [1:0] a, b, output [1:0] word, pulled, output q, high,
  output reg [3:0] count, output reg pulse, held, toggle, output reg [1:0] low, top);
  reg [1:0] words [0:3];
  integer i;
  always @(posedge clk or posedge rst)
    if (rst) for (i = 0; i < 4; i = i + 1) words[i] = i;
    else begin words[a] <= b; words[0] = 0; end
  always @(posedge clk) begin
    pulse <= 0;
    if (rst) {count, pulse} = 1;
    else begin count = count + 1; if (count == 10) {pulse, count} <= 16; end
  end
  always @* if (rst) held = 0; else if (e) held <= a[0];
  task order; inout [1:0] p, q; if (p > q) {p, q} = {q, p}; endtask
  always @* begin low = a; top = b; order(low, top); end
  reg [1:0] first, second;
  initial begin first = 1; first <= 2; second = first; end
  `define RESET rst
  always @(posedge rst or posedge clk) if (`RESET) toggle <= second[0]; else toggle <= !toggle;
  tri1 [1:0] bus;
  flop f(clk, e, q);
  driver one(e, a, bus);
  driver #(1'b1) two(e, b, high);
  assign word = words[b], pulled = bus;
endmodule
"""


@pytest.mark.parametrize(
    ("source", "clocks", "odds", "is_ticked"),
    [
        (QUEUE, ["clk"], {"rst_n": 0.96, "clear": 0.03}, True),
        (CASES, [], {}, False),
        (ROMS, [], {}, False),
        (ARITHMETIC, [], {}, False),
        (ONE_CLOCK, ["clk"], {"rst": 0.02}, True),
        (MANY_CLOCKS, ["clk", "other"], {"rst": 0.01}, False),
        (BUSES, [], {}, False),
        (LOOSE_STYLE, ["clk"], {"rst": 0.03}, True),
    ],
    ids=["queue", "cases", "roms", "arithmetic", "one clock", "many clocks", "buses", "loose"],
)
def test_outputs_are_those_of_a_simulator(tmp_path, source, clocks, odds, is_ticked):
    (tmp_path / "rom.hex").write_text("11 22 33 44")
    netlist = read(path := tmp_path / "design.sv", source)
    steps = icarus.random_steps(netlist, 300, odds=odds)
    expected = icarus.simulate([path], netlist, steps, clocks, ["-g2012"])
    known, wrong = icarus.differences(netlist, trace(netlist, steps), expected)
    assert wrong == []
    assert known > 0.85 * len(steps) * netlist.output_bits
    assert is_ticked == any(clock not in steps[0] for clock in clocks)


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 60))]
)
def test_random_programs_do_as_in_a_simulator(tmp_path, seed):
    netlist = read(path := tmp_path / "design.v", program(seed))
    steps = icarus.random_steps(netlist, 60, seed)
    expected = icarus.simulate([path], netlist, steps, ["clk"])
    known, wrong = icarus.differences(netlist, trace(netlist, steps), expected)
    assert wrong == []
    assert known > 0.6 * len(steps) * netlist.output_bits
