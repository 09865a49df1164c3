import pytest

from gate_by_gate import assert_computes, trace
from netlist_files import read, refusal

PORTS = "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.bench"


@pytest.mark.parametrize(
    ("gate", "function", "nands"),
    [
        ("NAND(a, b)", lambda a, b, c: not (a and b), 1),
        ("nand (a,b,c)", lambda a, b, c: not (a and b and c), 3),
        ("NAND(a)", lambda a, b, c: not a, 1),
        ("And(a, b)", lambda a, b, c: a & b, 2),
        ("AND(a, b, c)", lambda a, b, c: a & b & c, 4),
        ("OR(a, b)", lambda a, b, c: a | b, 3),
        ("OR(a, b, c)", lambda a, b, c: a | b | c, 6),
        ("NOR(a, b)", lambda a, b, c: not (a or b), 4),
        ("NOR(a, b, c)", lambda a, b, c: not (a or b or c), 7),
        ("XOR(a, b)", lambda a, b, c: a ^ b, 4),
        ("XOR(a, b, c)", lambda a, b, c: a ^ b ^ c, 8),
        ("XNOR(a, b, c)", lambda a, b, c: 1 ^ a ^ b ^ c, 9),
        ("NOT(b)", lambda a, b, c: not b, 1),
        ("BUF(c)", lambda a, b, c: c, 0),
        ("BUFF(c)", lambda a, b, c: c, 0),
        ("MUX(a, b, c)", lambda a, b, c: c if a else b, 4),
        ("vdd", lambda a, b, c: 1, 0),
        ("gnd", lambda a, b, c: 0, 0),
        ("OR(a, gnd)", lambda a, b, c: a, 0),
        ("LUT 0x6 ( a, b )", lambda a, b, c: a ^ b, 4),
        ("LUT 0x7 ( a, b )", lambda a, b, c: not (a and b), 1),
        ("LUT 0x2 ( a, b )", lambda a, b, c: a and not b, 3),
        ("LUT 0x1 ( c )", lambda a, b, c: not c, 1),
        ("LUT 0xCA ( a, b, c )", lambda a, b, c: b if c else a, 4),
    ],
)
def test_each_gate_has_its_small_form(path, gate, function, nands):
    netlist = read(path, f"{PORTS}y = {gate}  # a comment")
    assert_computes(netlist, lambda *inputs: [function(*inputs)])
    assert netlist.gate_count == nands


def test_every_lookup_table_of_three_inputs(path):
    outputs = "".join(f"OUTPUT(t{n})\nt{n} = LUT {n:#x} (a, b, c)\n" for n in range(256))
    netlist = read(path, "input(a)\ninput(b)\ninput(c)\n" + outputs)
    assert_computes(netlist, lambda a, b, c: [n >> a + 2 * b + 4 * c & 1 for n in range(256)])


def test_a_flip_flop_starts_at_zero_and_says_so(path):
    netlist = read(path, "INPUT(t)\nOUTPUT(q)\nq = DFF(d)\nd = XOR(q, t)")
    assert [cycle["q"] for cycle in trace(netlist, [{"t": t} for t in (1, 0, 1, 0)])] == [
        0,
        1,
        1,
        0,
    ]
    assert netlist.notes == ("1 register without an initial value will start at 0: q",)


def test_an_input_called_vdd_is_an_input(path):
    assert_computes(read(path, "INPUT(vdd)\nOUTPUT(y)\ny = NOT(vdd)"), lambda vdd: [not vdd])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y = NANDD(a, b)", "unknown gate `NANDD`"),
        ("y = NOT(a, b)", "`NOT` cannot have 2 inputs"),
        ("y = AND()", "`AND` cannot have 0 inputs"),
        ("y = AND(a, b", "expected a gate"),
        ("y = LUT 0x1ff (a, b)", "too long"),
        (f"y = LUT 0x1 ({'a, ' * 40}b)", "the limit is 16"),
        ("WIRE(y)", "expected `INPUT(a)`"),
    ],
)
def test_errors_give_the_cause_and_line(path, line, cause):
    error = refusal(path, PORTS + line)
    assert cause in error.message
    assert (error.location.line, error.location.text) == (5, line)
