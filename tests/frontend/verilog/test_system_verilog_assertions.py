import pytest

import nandnet
from nandnet import NandnetError, Proved, Unknown, verify

pytest.importorskip("pyosys")


@pytest.fixture
def design(tmp_path):
    """A counter that stops at 5, with these lines from line 3 on."""

    def write(*lines, before=""):
        path = tmp_path / "d.sv"
        path.write_text(
            f"{before}module d(input clk, rst, up, output reg [2:0] n = 0);\n"
            "always @(posedge clk or posedge rst) if (rst) n <= 0; else if (n < 5) n <= n + up;\n"
            + "\n".join(lines)
            + "\nendmodule\n"
        )
        return path

    return write


def test_every_kind_of_condition_is_taken(design):
    path = design(
        "always @* if (n > 4) assert (n == 5);",
        "always @(posedge clk or posedge rst) if (!rst) assert (n != 7);",
        'assert property (@(posedge clk) disable iff (rst) n != 6) else $error("six");',
        "assert property (@(posedge clk) $past(rst) |-> n == 0);",
        "property bounded; @(posedge clk) n < 6; endproperty",
        "named: assert property (bounded);",
        "cover property (@(posedge clk) up ##1 up);",
        "`ifdef FORMAL",
        "always @(posedge clk) assume (!up || n < 3);",
        "assert final (n <= 3);",
        "`endif",
    )
    verdict = verify(path)
    assert isinstance(verdict, Proved)
    assert [int(label.rpartition(":")[2]) for label in verdict.assertions] == [3, 4, 5, 6, 8, 12]


def test_a_trace_breaks_an_assertion_in_an_instance_and_runs(design):
    below = "module below(input clk, input [2:0] x); always @(posedge clk) assert (x < 4);"
    path = design("below one(clk, n), two(clk, n >> 1);", before=f"{below} endmodule ")
    found = verify(path)
    assert [label[-6:] for label in found.assertions] == ["d.sv:1"]
    stepper = nandnet.compile_file(path, opt=0).stepper()
    assert [stepper.step(inputs)["n"] for inputs in found.a.trace] == [0, 1, 2, 3, 4]


def test_what_cannot_be_taken_is_named_and_nothing_is_called_proved(design):
    verdict = verify(
        design(
            "assert property (@(posedge clk) n < 6);",
            "assert property (@(posedge clk) up |-> ##[1:2] n > 0);",
            "initial assert (n == 1);",
            "always @(posedge clk) if (up) assume property (rst ##1 rst);",
            "`ifdef NEVER",
            "assert property (0);",
            "`endif",
        )
    )
    assert isinstance(verdict, Unknown)
    notes = "\n".join(verdict.notes)
    for words in ("4 is not checked", "5 is not checked", "6 is not assumed", "8 is not checked"):
        assert f"d.sv:{words}" in notes


def clocked(body):
    return f"assert property (@(posedge clk) {body});"


def test_text_for_simulators_is_read_and_fixed_delays_are_taken(design):
    path = design(
        "`ifndef SYNTHESIS",
        "reg started = 0; always @(posedge clk) started <= 1;",
        clocked("disable iff (rst) n == 1 && up |=> n == 2"),
        clocked("disable iff (rst) n == 0 && up ##1 up |-> n == 1 ##1 n == 2"),
        clocked("##1 started"),
        "`endif",
        "// synopsys translate_off",
        clocked("rst |-> ##2 n < 2"),
        "// synopsys translate_on",
        "`define HOLDS(x) assert property (x);",
        "`ifdef FORMAL // A branch that is not built is no part of the design.",
        "`HOLDS(n < 6) if (0) always @* assert (0);",
        "`endif",
    )
    assert isinstance(verdict := verify(path), Proved)
    assert len(verdict.assertions) == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cycle"),
    [
        ("n == 1 && up |=> n == 2", 2),
        ("disable iff (rst) n == 0 |-> ##3 n < 3", 3),
        ("disable iff (rst) up |=> n == 0 ##1 1", 1),
        ("##2 0", 2),
    ],
)
def test_a_delayed_condition_fails_in_its_own_cycle(design, body, cycle):
    assert verify(design("`ifndef SYNTHESIS", clocked(body), "`endif")).cycle == cycle


def test_an_assertion_that_is_lost_or_reads_a_free_wire_forbids_a_proof(design):
    path = design(
        "(* anyconst *) reg k; always @* assert (!k);",
        "final assert (0);",
        "always @(posedge clk) if (rst) assert property (@(posedge clk) 1 |=> n == 0);",
        "`ifdef CHECKS",
        "`define HOLDS(x) assert property (x);",
        "bind d checks bound();",
        "`else",
        "`define HOLDS(x)",
        "`endif",
        "`HOLDS(0)",
        clocked("n < 6"),
        before="module checks; assert property (0); endmodule ",
    )
    assert isinstance(verdict := verify(path), Unknown)
    for line in (1, 3, 4, 5, 12):
        assert any(f"d.sv:{line} is not checked" in note for note in verdict.notes)


@pytest.mark.slow
def test_text_for_simulators_that_cannot_be_built_forbids_a_proof(design):
    hidden = "real r; always @(posedge clk) r = $random; assert property (0);"
    verdict = verify(design(clocked("n < 6"), "`ifndef SYNTHESIS", hidden, "`endif"))
    assert "1 assertion cannot be checked" in verdict.reason


def test_no_assumption_is_taken_without_the_default_disable_of_another_file(design, tmp_path):
    (tmp_path / "defaults.svh").write_text("default disable iff (rst);")
    lines = "assume property (@(posedge clk) !up);", "always @* assert (!up);"
    assert isinstance(verify(design('`include "defaults.svh"', *lines)), Unknown)


def test_what_holds_only_in_a_simulator_is_not_proved(tmp_path):
    (path := tmp_path / "d.sv").write_text(
        "module d(input a, output y);\n`ifdef SYNTHESIS\nassign y = !a;\n`else\nassign y = a;\n"
        "`endif\nalways @* assert (y == a);\nendmodule"
    )
    assert "not proved equal" in verify(path).reason


def test_a_failure_is_undecided_while_an_assumption_is_left_out(design):
    path = design("assert property (n < 2);", "assume property (@(posedge clk) up until rst);")
    assert "unless an assumption" in verify(path).reason


def test_a_circuit_is_read_without_its_assertions_and_says_so(design):
    netlist = nandnet.read(design("assert property (@(posedge clk) $past(up) ##[1:2] up);"))
    assert netlist.state_bits == 3
    assert any("`nandnet verify` checks them" in note for note in netlist.notes)
    with pytest.raises(NandnetError, match="no assertion that can be checked"):
        verify(netlist)


@pytest.mark.slow
@pytest.mark.parametrize(("edge", "holds"), [("posedge", True), ("negedge", False)])
def test_with_several_clocks_an_assertion_is_checked_at_its_own_edge(tmp_path, edge, holds):
    path = tmp_path / "d.sv"
    path.write_text(f"""module d(input clk, d, output reg p = 0, q = 0);
        always @(posedge clk) p <= d;
        always @(negedge clk) q <= p;
        assert property (@({edge} clk) p == q);
    endmodule""")
    assert isinstance(verify(path), Proved if holds else nandnet.Counterexample)
