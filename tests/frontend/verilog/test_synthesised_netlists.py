"""What Yosys and ABC write with their default commands is read, and proved equal to its source."""

import subprocess
import sys

import pytest

import nandnet
from abc_oracle import run_abc

DESIGNS = {
    "alu": """module half(input a, b, output s, c); assign {c, s} = a + b; endmodule
        module alu(input [1:0] op, input [2:0] a, b, output reg [2:0] y, output s, c);
        half h(a[0], b[0], s, c);
        always @* case (op) 0: y = a - b; 1: y = a * b; 2: y = a < b; 3: y = a >> b; endcase
        endmodule""",
    "counter": """module counter(input clk, rst, en, output reg [3:0] q);
        always @(posedge clk) if (rst) q <= 5; else if (en) q <= q + 1; endmodule""",
    "shifter": """module shifter(input clk, rst_n, load, input [2:0] d, output reg [2:0] q);
        always @(posedge clk or negedge rst_n)
          if (!rst_n) q <= 1; else if (load) q <= {q[1:0], ^(q & d)}; endmodule""",
    "ram": """module ram(input clk, write, input [1:0] a, d, output reg [1:0] q);
        reg [1:0] words [0:3];
        always @(posedge clk) if (write) words[a] <= d; else q <= words[a]; endmodule""",
    "crossing": """module crossing(input a, b, open, d, output reg p, q, r);
        always @(posedge a) p <= d; always @(negedge b) q <= p; always @* if (open) r = q ^ d;
        endmodule""",
}
FROM_YOSYS = """
    read_verilog source.v; prep -auto-top; write_json words.json; design -reset
    read_verilog source.v; synth -auto-top
    write_blif y.blif; write_json y.json; write_verilog y.v; write_verilog -noexpr cells.v
"""
FOR_ABC = "flatten; async2sync; dffunmap; techmap; write_blif plain.blif"
FROM_ABC = """read plain.blif; write_blif a.blif; write_verilog a.v; write_bench a.bench;
    strash; write_bench -l gates.bench; zero; write_aiger -s a.aig"""


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.slow
def test_every_netlist_equals_its_source(tmp_path, name):
    (tmp_path / "source.v").write_text(DESIGNS[name])
    script = FROM_YOSYS.replace("\n", "; ") + FOR_ABC
    program = (
        "import sys; from pyosys import libyosys as y; design = y.Design()\n"
        "for command in sys.argv[1].split(';'): y.run_pass(command, design)"
    )
    subprocess.run([sys.executable, "-c", program, script], cwd=tmp_path, check=True)
    files = ["words.json", "y.blif", "y.json", "y.v", "cells.v"]
    if name != "crossing":  # ABC knows one clock only.
        run_abc(" ".join(FROM_ABC.split()), tmp_path)
        files += ["a.blif", "a.v", "a.bench", "gates.bench", "a.aig"]
    source = nandnet.read(tmp_path / "source.v")
    verdicts = {file: nandnet.verify(source, nandnet.read(tmp_path / file)) for file in files}
    assert {file: verdict for file, verdict in verdicts.items() if not verdict} == {}
