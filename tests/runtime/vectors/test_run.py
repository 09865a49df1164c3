import csv
import io
import json
import math
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from vcd.reader import TokenKind, tokenize

import nandnet
from given_weights import dense
from nandnet.ir import SIGMOID
from nandnet.runtime.vectors import blocks

ADDER = "module adder[N = 8](a[N], b[N]) -> (sum[N + 1]) {\n sum = a + b\n}"
COUNTER = """module counter(enable) -> (value[4], odd, full) {
    reg count[4] = 0
    next count = enable ? (count + 1)[3:0] : count
    value = count
    odd = count[0]
    full = all(count)
}"""


@pytest.fixture
def run(cli, monkeypatch):
    """`nandnet run` beside adder.npz and counter.npz, in blocks so small that tests span many."""
    monkeypatch.setattr(blocks, "_MOST_ROWS", 64)
    nandnet.compile(ADDER, opt=0).save("adder.npz")
    nandnet.compile(COUNTER, opt=0).save("counter.npz")
    return lambda line, *more: cli("run", *line.split(), *more)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ("", "sum=8\n"),
        ("--radix hex", "sum=0x008\n"),
        ("--radix binary", "sum=0b000001000\n"),
        ("--json", '{"sum": 8}\n'),
        ("--json --radix hex", '{"sum": "0x008"}\n'),
    ],
)
def test_one_vector_prints_each_output(run, options, printed):
    result = run(f"adder.npz a=3 b=0x5 {options}")
    assert (result.status, result.out, result.err) == (0, printed, "")


def test_a_value_may_have_thousands_of_digits(cli):
    source, nines = "module m(a[15000]) -> (y[15000]) {\n y = a\n}", "9" * 4400
    assert cli("run", "-e", source, "-O0", f"a={nines}").out == f"y={nines}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("adder.npz a=3", "no value was given for `b`"),
        ("adder.npz a=3 b=1 c=1", "there is no input `c`"),
        ("adder.npz a=3 a=4 b=1", "given twice"),
        ("adder.npz a=256 b=1", "does not fit in 8 bits"),
        ("adder.npz a=-1 b=1", "unsigned"),
        ("adder.npz a=0.5 b=1", "not a whole number"),
        ("adder.npz a=0101 b=1", "may be binary"),
        ("adder.npz a=1 b=1 --cycles 3", "has no registers"),
        ("adder.npz a=1 b=1 -o out.xlsx", "must end in .csv or .json or .npy"),
        ("adder.npz a=1 b=1 --show summ", "did you mean `sum`"),
        ("adder.npz --input absent.csv", "cannot read absent.csv"),
        ("adder.npz --input absent.npy", "cannot read absent.npy"),
        ("counter.npz enable=1", "add --cycles N"),
        ("counter.npz enable=1 --until ful", "did you mean `full`"),
    ],
)
def test_bad_usage_is_refused(run, line, cause):
    result = run(line)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


@pytest.mark.parametrize("width", [8, 64, 70])
def test_every_row_of_a_file_gets_its_sum(run, width):
    generator = random.Random(width)
    pairs = [(generator.getrandbits(width), generator.getrandbits(width)) for _ in range(150)]
    Path("in.csv").write_text("b,a\n" + "".join(f"{b},{a:#x}\n" for a, b in pairs))
    result = run(f"-O0 -p N={width} --input in.csv -e", ADDER)
    assert result.out == "b,a,sum\n" + "".join(f"{b},{a},{a + b}\n" for a, b in pairs)


def test_other_columns_are_carried_through_as_text(run):
    Path("in.csv").write_text('id;A;note;b;sum\n007;1;"é, ""q""\nz";2;9\n', encoding="utf-8")
    row = {"id": "007", "a": 1, "note": 'é, "q"\nz', "b": 2, "sum (given)": "9", "sum": 3}
    assert run("adder.npz -i in.csv -o out.json").status == 0
    assert json.loads(Path("out.json").read_text()) == [row]
    assert rows_of(run("adder.npz -i in.csv").out) == [{k: str(v) for k, v in row.items()}]


def test_a_name_like_a_formula_stays_text_and_reads_back(run):
    Path("odd.blif").write_text(".model m\n.inputs =a\n.outputs @y\n.names =a @y\n0 1\n")
    Path("in.csv").write_text("'=a\n1\n")
    assert run("odd.blif -O0 -i in.csv").out == "'=a,'@y\n1,0\n"


def test_standard_input_and_the_command_line_share_the_inputs(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfa\r\n1\r\n2\r\n")))
    assert run("adder.npz b=10 --input -").out == "a,sum\n1,11\n2,12\n"


def test_an_input_given_in_two_places_is_refused(run):
    Path("in.csv").write_text("a,b\n1,2\n")
    assert "both on the command line and in the file" in run("adder.npz b=1 -i in.csv").err


def test_a_late_error_leaves_the_old_files_alone(run):
    Path("in.csv").write_text("enable\n" + "1\n" * 200 + "2\n")
    for name in ("out.csv", "out.vcd"):
        Path(name).write_text("old")
    before = set(Path().iterdir())
    result = run("counter.npz -i in.csv -o out.csv --vcd out.vcd")
    assert result.status == 2
    assert "in.csv:202:1" in result.err
    assert Path("out.csv").read_text() == Path("out.vcd").read_text() == "old"
    assert set(Path().iterdir()) == before
    assert "also an input" in run("counter.npz -i in.csv -o in.csv").err


def test_rows_are_written_before_the_whole_file_is_read(run):
    Path("in.csv").write_text("a,b\n" + "1,2\n" * 200 + "oops,2\n")
    result = run("adder.npz -i in.csv")
    assert result.status == 2
    assert result.out.startswith("a,b,sum\n1,2,3\n")


@pytest.mark.parametrize("form", ["numbers", "transposed", "floats", "bits"])
def test_arrays_go_in_as_numbers_or_bits_and_come_out_as_bits(run, form):
    a, b = np.random.default_rng(0).integers(256, size=(2, 150))
    forms = {
        "numbers": np.column_stack([a, b]).astype(np.uint8),
        "transposed": np.array([a, b]).T,
        "floats": np.column_stack([a, b]).astype(np.float32),
        "bits": ((a + 256 * b)[:, None] >> np.arange(16) & 1).astype(bool),
    }
    np.save("in.npy", forms[form])
    assert run("adder.npz -i in.npy -o out.npy").status == 0
    assert np.array_equal(np.load("out.npy"), (a + b)[:, None] >> np.arange(9) & 1)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.full((3, 16), 2), "a bit of `a` is 2"),
        (np.array([[1, 2]] * 70 + [[1, 256]]), "in row 70, counting from 0, `b` is 256"),
        (np.array([[-1, 2]]), "`a` is -1"),
        (np.array([[1, np.nan]]), "not an exact whole number"),
        (np.zeros((3, 5)), "16 bits or 2 numbers"),
        (np.array([["1", "2"]]), "not plain numbers"),
        (np.array([[1, None]]), "no .npy array of numbers"),
    ],
)
def test_a_bad_array_is_refused(run, array, cause):
    np.save("in.npy", array)
    assert cause in run("adder.npz -i in.npy").err


def test_a_cut_off_array_is_refused(run):
    np.save("in.npy", np.ones((4, 2), dtype=np.uint8))
    whole = Path("in.npy").read_bytes()
    for size in (0, 5, 40, len(whole) - 1):
        Path("in.npy").write_bytes(whole[:size])
        assert "cut off" in run("adder.npz -i in.npy").err


def test_a_sigmoid_network_takes_and_gives_real_numbers(run):
    nandnet.compile("y = a nand b", opt=0).with_activation(SIGMOID).save("soft.npz")
    Path("in.csv").write_text("a;b\n0,3;1\n")
    expected = pytest.approx(1 / (1 + math.exp(-(3 - 2 * 0.3 - 2 * 1))))
    assert float(run("soft.npz a=0.3 b=1").out.removeprefix("y=")) == expected
    assert float(rows_of(run("soft.npz -i in.csv").out)[0]["y"]) == expected


def test_a_linear_output_is_any_real_number(run):
    dense(([[-4]], [3]), activations=["linear"], kind="real").save("f.npz")
    assert run("f.npz x0=-2.5").out == "y0=13.0\n"
    np.save("in.npy", np.array([-1.0, 0.25]))
    run("f.npz -i in.npy -o out.npy")
    assert np.load("out.npy").tolist() == [[7], [2]]


def test_the_state_carries_on_from_row_to_row(run):
    enables = random.Random(3).choices([0, 1], k=200)
    Path("in.csv").write_text("enable\n" + "".join(f"{bit}\n" for bit in enables))
    rows = rows_of(run("counter.npz -i in.csv").out)
    assert [int(row["value"]) for row in rows] == [sum(enables[:i]) % 16 for i in range(200)]
    assert [int(row["cycle"]) for row in rows] == list(range(200))
    assert rows_of(run("counter.npz -i in.csv --cycles 70").out) == rows[:70]
    assert "ran out after 200 cycles" in run("counter.npz -i in.csv --cycles 201").err


def test_until_when_and_show_choose_what_is_printed(run):
    result = run("counter.npz enable=1 count=10 --until full --when odd --show cycle,count")
    assert (result.status, result.out) == (0, "cycle,count\n1,11\n3,13\n5,15\n")


def test_no_kept_row_still_gives_valid_files(run):
    line = "counter.npz enable=0 --cycles 5 --when odd"
    assert run(f"{line} --json").out == "[]\n"
    run(f"{line} -o out.npy")
    assert np.load("out.npy").shape == (0, 6)


def test_until_gives_up_at_the_limit(run):
    result = run("counter.npz enable=0 --until full --cycles 300")
    assert (result.status, len(rows_of(result.out))) == (3, 300)
    assert "`full` was still 0 after 300 cycles" in result.err


def test_waveforms_hold_every_cycle_of_ports_and_registers(run):
    assert run("counter.npz enable=1 --cycles 100 --when full --vcd out.vcd").status == 0
    names, changes, time = {}, {}, 0
    for token in tokenize(io.BytesIO(Path("out.vcd").read_bytes())):
        if token.kind is TokenKind.VAR:
            names[token.var.id_code] = token.var.reference
        elif token.kind is TokenKind.CHANGE_TIME:
            time = token.time_change
        elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
            changes.setdefault(names[token.data.id_code], []).append((time, int(token.data.value)))
    assert changes["count"] == changes["value"] == [(10 * i, i % 16) for i in range(100)]
    assert changes["enable"] == [(0, 1)]
    assert changes["clock"] == [(5 * i, 1 - i % 2) for i in range(200)]
