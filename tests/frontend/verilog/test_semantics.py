"""Corners of the language in which synthesis tools often part from the standard."""

import pytest

from gate_by_gate import assert_computes, port_names, trace
from netlist_files import read, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "design.v"


def module(body):
    return f"module m(input e, input [1:0] a, output [3:0] y);\n{body}\nendmodule\n"


NETS = {
    "pull-up": ("wire p; pullup (p); assign p = e ? 1'b0 : 1'bz, y = p;", lambda e, a: 1 - e),
    "weak driver": (
        "wire [1:0] p; assign (weak1, weak0) p = ~a; assign p = e ? a : 'bz, y = p;",
        lambda e, a: a if e else 3 - a,
    ),
    "net types": (
        "tri1 p; supply1 v; wand w; assign p = e ? a[0] : 1'bz, w = p, w = a[1], y = {v, w, p};",
        lambda e, a: 4 + 2 * (a == 3 or (a == 2 and not e)) + (a & 1 or not e),
    ),
    "test for z": (
        "localparam OFF = 1'bz; wire open, p = e ? a[0] : OFF;"
        " assign y = {open === 1'bz, p === 1'b0, p === 1'bz};",
        lambda e, a: 4 + 2 * (e and not a & 1) + 1 - e,
    ),
    "pull-up behind a port": (
        "wire p; up u(p); bufif1 (p, a[0], e); assign y = p;"
        " endmodule module up(output q); pullup (q);",
        lambda e, a: a & 1 if e else 1,
    ),
    "hierarchical name": (
        "sub u(a); assign y = u.r; endmodule module sub(input [1:0] x); wire [1:0] r = ~x;",
        lambda e, a: 3 - a,
    ),
    "select past the end": (
        "reg [0:3] r; always @* begin r = 0; r[a -: 2] = 3; end assign y = r;",
        lambda e, a: [8, 12, 6, 3][a],
    ),
    "static variable that is read only once written": (
        "function f(input e, d); reg k; begin if (e) k = d; f = e & k; end endfunction"
        " assign y = f(e, a[1]);",
        lambda e, a: e & a >> 1,
    ),
    "word-level cell": (
        r"\$add #(.A_WIDTH(1), .B_WIDTH(2), .Y_WIDTH(4)) u(.A(e), .B(a), .Y(y));",
        lambda e, a: e + a,
    ),
    "disable": (
        "integer do; always @* begin : find for (do = 0; do < 2; do = do + 1) if (a[do])"
        " disable find; do = 9; end assign y = do;",
        lambda e, a: [9, 0, 1, 0][a],
    ),
}


@pytest.mark.parametrize("name", NETS)
def test_logic_has_the_value_that_the_standard_gives(path, name):
    body, function = NETS[name]
    assert_computes(read(path, module(body)), function)


def cycles(netlist, **columns):
    rows = zip(*columns.values(), strict=True)
    results = trace(netlist, [dict(zip(columns, row, strict=True)) for row in rows])
    return [result["y"] for result in results]


def test_a_write_past_an_array_s_end_is_dropped(path):
    text = """module m(input clk, rst, input [1:0] a, output y); reg signed [1:0] w [0:1];
        always @(posedge clk or posedge rst) if (rst) begin w[0] = 0; w[1] = 0; end else w[a] <= 1;
        assign y = |w[0] & !w[1]; endmodule"""
    netlist = read(path, text)
    assert cycles(netlist, rst=[1, 0, 0, 0], a=[0, 2, 0, 0]) == [0, 0, 0, 1]
    assert port_names(netlist.registers) == "signed w[0][2] signed w[1][2]"


def test_a_write_below_an_array_s_start_is_dropped(path):
    text = """module m(input clk, input signed [1:0] a, output y); reg w [0:3];
        always @(posedge clk) w[a] <= 1; assign y = w[3] | w[1]; endmodule"""
    assert cycles(read(path, text), a=[-1, 1, 0]) == [0, 0, 1]


def test_a_task_s_variable_is_static(path):
    text = """module m(input clk, en, d, output reg [1:0] y = 0);
        task t(output o); reg kept; begin if (en) kept = d; o = kept; end endtask
        always @(posedge clk) t(y); endmodule"""
    assert cycles(read(path, text), en=[1, 0, 0, 1, 0], d=[1, 0, 0, 0, 1]) == [0, 1, 1, 1, 0]


def test_set_and_reset_work_beside_systemverilog(path):
    text = """module m(input clk, s, r, d, output logic y = 0);
        always @(posedge s or posedge clk or posedge r) begin
          y <= d inside {1'b1}; if (s) y <= 1; if (r) y <= 0; end endmodule"""
    netlist = read(path, text)
    assert cycles(netlist, s=[0, 1, 1, 0, 0], r=[0, 0, 1, 0, 0], d=[0, 0, 0, 1, 0]) == [
        0,
        1,
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("trireg p; assign p = e ? a[0] : 1'bz, y = p;", "`trireg` cannot be modelled"),
        ("reg r; always @* force r = e; assign y = r;", "this `force` cannot be made of gates"),
        ("reg r; always @(posedge e) fork r <= a; join assign y = r;", "`fork` cannot"),
        ("reg r; initial @(posedge e) r = 1; assign y = r;", "waits for an event"),
        ("reg r; always @(posedge e, posedge a[0]) r <= !r; assign y = r;", "`r` is loaded on"),
        ("reg r; assign y = e ? r : 'bz; always @* case (y) 'bz: r = 1; endcase", "`case` label"),
        ("integer i; always @* for (i = 0; i < {8{a}}; i = i + 1); assign y = i;", "may not end"),
        (
            "function f(input e); reg k; begin if (e) k = a; f = k; end endfunction "
            "assign y = f(e);",
            "`f.k` can be read before it is written",
        ),
    ],
    ids=["trireg", "force", "fork", "event", "two clocks", "z label", "long loop", "static"],
)
def test_what_cannot_be_modelled_is_refused_at_its_line(path, body, cause):
    error = refusal(path, module(body))
    assert cause in error.message
    assert error.location.line == 2
