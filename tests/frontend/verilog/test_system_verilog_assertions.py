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
            "assert property (@(posedge clk) up |=> n > 0);",
            "initial assert (n == 1);",
            "always @(posedge clk) if (up) assume property (rst ##1 rst);",
            "`ifdef NEVER",
            "assert property (0);",
            "`endif",
        )
    )
    assert isinstance(verdict, Unknown)
    notes = "\n".join(verdict.notes)
    for words in ("4 is not checked", "5 is not checked", "6 is not assumed", "8 is left out"):
        assert f"d.sv:{words}" in notes


def test_a_failure_is_undecided_while_an_assumption_is_left_out(design):
    path = design("assert property (n < 2);", "assume property (@(posedge clk) up |=> rst);")
    assert "unless an assumption" in verify(path).reason


def test_a_circuit_is_read_without_its_assertions_and_says_so(design):
    netlist = nandnet.read(design("assert property (@(posedge clk) $past(up) ##1 up);"))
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
