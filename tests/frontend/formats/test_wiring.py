"""What every netlist format shares, mostly shown in .bench, the shortest to write."""

import random

import pytest

from gate_by_gate import assert_computes, port_names, trace
from netlist_files import read, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.bench"


def test_lines_may_come_in_any_order(path):
    lines = ["INPUT(a)", "INPUT(b)", "OUTPUT(y)"]
    lines += ["n = NAND(a, b)", "p = NAND(a, n)", "q = NAND(b, n)", "y = NAND(p, q)"]
    rng = random.Random(1)
    for _ in range(20):
        rng.shuffle(lines)
        netlist = read(path, "\n".join(lines))
        assert_computes(netlist, lambda a, b: [a ^ b])
        assert (netlist.gate_count, set(netlist.names)) == (4, set("npqy"))


def test_a_long_chain_listed_backwards_does_not_recurse(path):
    chain = "".join(f"w{n + 1} = NOT(w{n})\n" for n in reversed(range(5001)))
    assert_computes(read(path, f"INPUT(w0)\nOUTPUT(w5001)\n{chain}"), lambda a: [not a])


def test_outputs_may_be_inputs_constants_repeats_and_operands(path):
    text = "INPUT(a) INPUT(unused) OUTPUT(a) OUTPUT(k) OUTPUT(n) OUTPUT(n) OUTPUT(y)"
    netlist = read(path, "\n".join([*text.split(), "k = vdd", "n = NOT(a)", "y = NOT(n)"]))
    assert port_names(netlist.outputs) == "a k n n_2 y"
    assert netlist.notes == ("repeated names were changed: `n` to `n_2`",)
    assert_computes(netlist, lambda a, _: [a, 1, not a, not a, a])


def test_bits_join_into_buses_by_index(path):
    text = "INPUT(a[2]) INPUT(a[0]) INPUT(a[1]) OUTPUT(y[5]) OUTPUT(y[4]) y[4]=BUF(a[1])"
    netlist = read(path, "\n".join([*text.split(), "y[5] = BUF(a[2])"]))
    assert netlist.sink_names == ["y[4]", "y[5]"]
    assert_computes(netlist, lambda a: [a >> 1])


def test_odd_names_are_kept(path):
    names = ["1GAT(0)", "[10]", "v4.2", "a[3]", "é"]
    ports = "".join(f"INPUT({name})\n" for name in names)
    netlist = read(path, f"{ports}OUTPUT(22GAT(1))\n22GAT(1) = AND({', '.join(names)})")
    assert netlist.source_names == names
    assert_computes(netlist, lambda *bits: [all(bits)])


def test_a_register_never_takes_an_inputs_name(path):
    text = "INPUT(s[0]) INPUT(s[1]) OUTPUT(s[3]) s[2]=DFF(s[0]) s[3]=DFF(s[2])"
    netlist = read(path, "\n".join(text.split()))
    assert [port.name for port in netlist.inputs + netlist.registers] == ["s", "s[2]", "s[3]"]
    assert [cycle["s[3]"] for cycle in trace(netlist, [{"s": 1}] * 3)] == [0, 0, 1]


def test_a_loop_is_shown_with_the_line_of_each_hop(path):
    text = "INPUT(a) OUTPUT(y) y=AND(s,p) s=NOT(a) p=AND(t,r) t=NOT(s) q=NOT(p) r=NOT(q)"
    error = refusal(path, "\n".join(text.split()))
    assert error.message.split("\n") == [
        "`p` depends on itself, in a combinational loop:",
        f"  `p` reads `r` at {path}:5: p=AND(t,r)",
        f"  `r` reads `q` at {path}:8: r=NOT(q)",
        f"  `q` reads `p` at {path}:7: q=NOT(p)",
    ]
    assert error.location.line == 5


def test_a_long_loop_is_shortened(path):
    ring = "".join(f"w{(n + 1) % 3000} = NOT(w{n})\n" for n in range(3000))
    assert refusal(path, f"OUTPUT(w0)\n{ring}").message.endswith("\n  and 2,988 more")


@pytest.mark.parametrize(
    ("lines", "message", "line"),
    [
        ("n=NOT(cary)", "nothing drives the wire `cary`", 3),
        ("n=NOT(w) w=NOT(carry) w=BUF(carry)", "the wire `w` is driven twice", 5),
        ("n=NOT(b) INPUT(b) b=NOT(carry)", "the wire `b` is driven twice", 5),
    ],
)
def test_a_badly_driven_wire_is_an_error_only_if_it_is_needed(path, lines, message, line):
    text = "\n".join(["INPUT(carry)", "OUTPUT(y)", *lines.split(), ""])
    assert read(path, text + "y = NOT(carry)").outputs
    for need in ("y = NOT(n)", "y = DFF(n)"):
        error = refusal(path, text + need)
        assert (error.message, error.location.line) == (message, line)


def test_a_misspelt_wire_gets_a_suggestion(path):
    assert refusal(path, "INPUT(carry)\nOUTPUT(cary)").hint == "did you mean `carry`?"


def test_a_circuit_needs_an_output(path):
    assert refusal(path, "INPUT(a)").message == "this circuit has no outputs"
