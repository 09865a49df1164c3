import random

import pytest

from gate_by_gate import assert_computes, port_names, trace
from netlist_files import read, refusal

PORTS = ".model m\n.inputs a b c\n.outputs y\n"
ADDER = """
.model adder
.inputs a b c
.outputs sum carry
.subckt half x=a y=b s=p c=g
.subckt half x=p y=c s=sum c=t
.names g t carry
00 0
.end

.model half
.inputs x y
.outputs s c
.names x y s
01 1
10 1
.names x y n
11 0
.subckt invert in=n out=c
.end

.model invert
.inputs in
.outputs out
.names in out
0 1
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.blif"


@pytest.mark.parametrize(
    ("cover", "function", "nands"),
    [
        ("a b y\n11 0", lambda a, b, c: not (a and b), 1),
        ("a b y\n0- 1\n-0 1", lambda a, b, c: not (a and b), 1),
        ("a b y\n00 1\n01 1\n10 1", lambda a, b, c: not (a and b), 1),
        ("a b y\n01 1\n10 1", lambda a, b, c: a ^ b, 4),
        ("a b y\n00 0\n11 0", lambda a, b, c: a ^ b, 4),
        ("a b c y\n001 1\n010 1\n100 1\n111 1", lambda a, b, c: a ^ b ^ c, 8),
        ("a b c y\n11- 1\n0-1 1", lambda a, b, c: b if a else c, 4),
        ("a b c y\n1\\\n0- 1", lambda a, b, c: a and not b, 3),
        ("a b c y\n--- 1", lambda a, b, c: 1, 0),
        ("a b c y", lambda a, b, c: 0, 0),
        ("y", lambda a, b, c: 0, 0),
        ("y\n0", lambda a, b, c: 0, 0),
        ("y\n 1", lambda a, b, c: 1, 0),
    ],
)
def test_each_cover_has_its_small_form(path, cover, function, nands):
    netlist = read(path, f"{PORTS}.names {cover}")
    assert_computes(netlist, lambda *inputs: [function(*inputs)])
    assert netlist.gate_count == nands


def test_random_covers_mean_what_their_rows_say(path):
    rng = random.Random(1)
    for _ in range(150):
        names, value = "abcde"[: rng.randint(1, 5)], rng.randint(0, 1)
        cubes = ["".join(rng.choices("01-", k=len(names))) for _ in range(rng.randint(1, 5))]
        rows = "".join(f"{cube} {value}\n" for cube in cubes)
        listed = " ".join(names)
        netlist = read(path, f".inputs {listed}\n.outputs y\n.names {listed} y\n{rows}")

        def meaning(*bits, cubes=cubes, value=value):
            hit = any(all(c in f"-{b}" for c, b in zip(cube, bits, strict=True)) for cube in cubes)
            return [hit == value]

        assert_computes(netlist, meaning)


def test_continued_lines_timing_and_dont_cares(path):
    text = (
        ".model m # note\n.inputs a \\\n b \\ \n c\n.inputs d\n.outputs y\n"
        ".default_input_arrival 0 0\n.wire_load_slope 0.2\n"
        ".names a d y\n\n# note\n11 1\n"
        ".exdc\n.inputs a\n.outputs y\n.names a y\n0 1\n.end\n"
    )
    assert_computes(read(path, text), lambda a, _b, _c, d: [a & d])


def test_subcircuits_are_flattened_under_their_own_names(path):
    netlist = read(path, ADDER)
    assert_computes(netlist, lambda a, b, c: [(a + b + c) % 2, (a + b + c) // 2])
    assert {"p", "half#1.n", "half#2.n"} <= set(netlist.names)


def test_top_chooses_a_model(path):
    assert_computes(read(path, ADDER, top="half"), lambda x, y: [x ^ y, x & y])
    assert refusal(path, ADDER, top="full").hint == "its models are adder, half, invert"


@pytest.mark.parametrize(
    ("options", "first", "inputs"),
    [
        ("", 0, "clk d"),
        ("1", 1, "clk d"),
        ("2", 0, "clk d"),
        ("re clk", 0, "d"),
        ("re clk 0", 0, "d"),
        ("fe clk 1", 1, "d"),
        ("re buffered 3", 0, "d"),
        ("re NIL 1", 1, "clk d"),
    ],
)
def test_every_latch_form(path, options, first, inputs):
    text = f".inputs clk d\n.outputs q\n.names clk buffered\n1 1\n.latch d q {options}"
    netlist = read(path, text)
    assert port_names(netlist.inputs) == inputs
    cycles = trace(netlist, [{"d": d, "clk": 0} for d in (1, 0, 0)])
    assert [cycle["q"] for cycle in cycles] == [first, 1, 0]
    assert bool(netlist.notes) == (options[-1:] not in ("0", "1"))


def test_latches_in_subcircuits_share_the_clock(path):
    netlist = read(
        path,
        ".model m\n.inputs c d\n.outputs q\n.subckt f k=c i=d o=w\n.subckt f k=c i=w o=q\n.end\n"
        ".model f\n.inputs k i\n.outputs o\n.latch i o re k 1\n",
    )
    assert [cycle["q"] for cycle in trace(netlist, [{"d": 0}] * 3)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("hello", "this line is not BLIF", 4),
        (".names a y\n1 1\nhello there", "this line is not BLIF", 6),
        (".name a y", "`.name` is not a BLIF keyword", 4),
        (".names a \\\n b y\n11 1\n111 1", "should have 2 input columns", 7),
        (".names a b y\n11", "should have 2 input columns", 5),
        (".names a b y\n11 1\n00 0", "all end in 1, or all in 0", 6),
        (".gate nand2 a=a b=b O=y", "unknown cell `nand2`", 4),
        (".subckt box x=a\n.end\n.model box\n.inputs x\n.blackbox", "unknown cell `box`", 4),
        (".subckt n q=y\n.model n\n.outputs z\n.names z", "`n` has no port `q`", 4),
        (".subckt m a=a y=y", "contains itself: m → m", 4),
        (".end\n.names y", "outside any model", 5),
        (".model m", "defined twice", 4),
        (".latch a y re", "expected `.latch", 4),
    ],
)
def test_errors_give_the_cause_and_line(path, text, cause, line):
    error = refusal(path, PORTS + text)
    assert cause in error.message
    assert error.location.line == line


def test_a_hierarchy_that_doubles_at_every_level_is_refused_before_it_is_copied(path):
    levels = "".join(f".model m{n}\n.subckt m{n + 1}\n.subckt m{n + 1}\n" for n in range(60))
    assert "the limit" in refusal(path, levels + ".model m60\n.names y").message


@pytest.mark.parametrize("value", [0, 1])
def test_a_wide_cover_is_kept_whole_as_a_table(path, value):
    ports = ".inputs " + " ".join(bits := [f"x[{k}]" for k in range(8)]) + "\n.outputs y"
    netlist = read(
        path, f"{ports}\n.names {' '.join(bits)} y\n1111---- {value}\n0------1 {value}\n"
    )
    assert len(netlist.design.cells) == 1
    assert_computes(netlist, lambda x: [(x % 16 == 15 or x & 129 == 128) == value])
