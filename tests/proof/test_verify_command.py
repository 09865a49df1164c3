import io
import json
import shlex
from pathlib import Path

import pytest

from proof_cases import HARD_PRODUCT, product

DELAY = """module m[N = 2](a[N], go) -> (y) {{
    reg was = 0
    next was = a == 5
    y = was & (a == {}) & go
}}"""


@pytest.fixture
def replay(cli, monkeypatch):
    """Run a printed command as a shell would."""

    def run(command):
        words = shlex.split(command)
        if words[0] == "printf":
            rows, words = words[2 : words.index("|")], words[words.index("|") + 1 :]
            data = io.BytesIO("".join(f"{row}\n" for row in rows).encode())
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(data))
        done = cli(*words[1:])
        assert done.status == 0, done.err
        return done.out

    return run


def test_a_proof_exits_with_0(cli):
    cli("compile", "-e", "y = a ^ b", "-o", "xor.npz", "--no-diagram")
    done = cli("verify", "xor.npz", "-e", "y = a & !b | !a & b")
    assert (done.status, done.out) == (0, "proved: the circuits are equal, by enumeration\n")


def test_a_difference_exits_with_1_and_shows_both_runs(cli):
    done = cli("verify", "-e", "a ^ b", "-e", "a | b")
    assert done.status == 1
    assert done.out == (
        "different: the circuits disagree\n"
        "  nandnet run -e 'a ^ b' a=1 b=1\n"
        "    out=0\n"
        "  nandnet run -e 'a | b' a=1 b=1\n"
        "    out=1\n"
    )


def test_running_out_of_time_exits_with_3(cli):
    pair = [
        "-e",
        product("a * b", 24),
        "-e",
        product(HARD_PRODUCT, 24),
    ]
    done = cli("verify", *pair, "--timeout", "0.05", "--json")
    assert (done.status, json.loads(done.out)["verdict"]) == (3, "undecided")


@pytest.mark.parametrize("arguments", [[], ["-e", "y = a"], ["-e", "a"] * 3, ["x.npz", "-e", "a"]])
def test_bad_usage_exits_with_2(cli, arguments):
    done = cli("verify", *arguments)
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith("error: ")


@pytest.mark.parametrize("name", ["1GAT(0)", "it's$x", "top/a", "-a", "a=b", "a,b", "a[3]"])
def test_the_run_line_works_whatever_the_names(cli, replay, tmp_path, name):
    files = {"my and.blif": "11 1", "other.blif": "1- 1"}
    for file, row in files.items():
        text = f".model m\n.inputs {name} c\n.outputs y\n.names {name} c y\n{row}\n"
        (tmp_path / file).write_text(text)
    report = json.loads(cli("verify", *files, "--json").out)
    assert report["a"]["trace"] == [{name: 1, "c": 0}]
    assert [replay(report[side]["command"])[-2] for side in "ab"] == ["0", "1"]


def test_a_clocked_trace_replays_with_the_same_parameters(cli, replay):
    done = cli("verify", "-e", DELAY.format(6), "-e", DELAY.format(7), "-p", "N=3", "--json")
    report = json.loads(done.out)
    last_rows = [replay(report[side]["command"]).splitlines()[-1].split(",") for side in "ab"]
    assert [int(row[0]) for row in last_rows] == [report["cycle"]] * 2
    assert [int(row[-1]) for row in last_rows] == [report[side]["outputs"]["y"] for side in "ab"]
    assert last_rows[0][-1] != last_rows[1][-1]


def test_a_circuit_without_inputs_replays_by_cycles(cli, replay):
    text = "module m() -> (y) {{ reg n[3] = 0; next n = (n + 1)[2:0]; y = n == {} }}"
    report = json.loads(cli("verify", "-e", text.format(4), "-e", text.format(6), "--json").out)
    assert report["a"]["command"].endswith("--cycles 5")
    assert replay(report["a"]["command"]).endswith("4,1\n")


def test_a_verdict_on_a_sigmoid_network_says_what_it_is_about(cli):
    cli("compile", "-e", "a ^ b", "--sigmoid", "-o", "soft.npz", "--no-diagram")
    assert cli("verify", "soft.npz", "-e", "a ^ b").out.startswith("proved: the circuits")


def test_one_side_may_be_several_verilog_files(cli, tmp_path):
    (tmp_path / "top.v").write_text("module top(input a, output y); flip f(a, y); endmodule")
    (tmp_path / "flip.v").write_text("module flip(input a, output y); assign y = ~a; endmodule")
    assert cli("verify", "top.v", "flip.v", "-e", "y = !a").status == 0
    assert "run top.v flip.v a=" in cli("verify", "top.v", "flip.v", "-e", "y = a").out


def test_pairing_by_position_against_the_names_is_noted_and_never_suggested(cli):
    sides = ["-e", "F = A & ~B", "-e", "G = B & ~A"]
    assert "--by-position" not in cli("verify", *sides).err
    assert "paired `A` with `B`" in cli("verify", *sides, "--by-position").err


def test_each_side_gets_the_options_that_its_format_takes(cli):
    Path("t.csv").write_text("y,a\n1,0\n0,1\n")
    Path("m.bool").write_text("module m[N = 0](a) -> (y) { y = a ^ N }")
    options = "--output-columns", "y", "-p"
    assert cli("verify", "t.csv", "m.bool", *options, "N=1").status == 0
    different = cli("verify", "t.csv", "m.bool", *options, "N=0")
    assert "run t.csv --output-columns y a=" in different.out
    assert "run m.bool -p N=0 a=" in different.out


def test_a_printed_command_repeats_the_kept_wires(cli, replay):
    sides = ["-e", "t = a ^ b; y = !t", "-e", "t = a | b; y = !t"]
    report = json.loads(cli("verify", *sides, "--keep", "t", "--json").out)
    assert [replay(report[side]["command"]) for side in "ab"] == ["y=1\n", "y=0\n"]


def test_a_proof_that_left_out_dont_cares_does_not_say_equal(cli):
    sides = "-e", "A ^ B", "-e", "F(A,B) = Σ(1) + d(2,3)"
    done = cli("verify", *sides)
    assert done.status == 0
    assert done.out.startswith("proved: the circuits agree where both are specified, by ")
    assert json.loads(cli("verify", *sides, "--json").out)["only_where_specified"] is True


def test_a_dont_care_that_frees_no_output_leaves_the_circuits_equal(cli):
    done = cli("verify", "-e", "y = A & !B", "-e", "F(A,B) = Σ(2) + d(1); y = F A")
    assert done.out.startswith("proved: the circuits are equal, by ")
    assert "not compared" not in done.err


@pytest.mark.parametrize(
    ("first", "second"),
    [("A ^ B", "F(A,B) = Σ(0) + d(1,2,3)"), ("F(A,B) = Σ(0) + d(2,3)", "F(A,B) = Σ(1) + d(0)")],
)
def test_one_row_is_enough_to_compare(cli, first, second):
    assert cli("verify", "-e", first, "-e", second).status == 1


def test_nothing_left_to_compare_is_an_error(cli):
    Path("open.csv").write_text("A,B,F\n0,0,x\n0,1,x\n1,0,x\n1,1,x\n")
    halves = "-e", "F(A,B) = Σ(0) + d(2,3)", "-e", "F(A,B) = Σ(2) + d(0,1)"
    for sides in (halves, ("open.csv", "-e", "A ^ B")):
        done = cli("verify", *sides)
        assert (done.status, done.out) == (2, "")
        assert "nothing to compare" in done.err


@pytest.mark.parametrize(("next_state", "status"), [("11 1", 2), ("1- 1", 0)])
def test_only_states_that_can_be_reached_give_something_to_compare(cli, next_state, status):
    Path("m.blif").write_text(
        f".model m\n.inputs a\n.outputs y\n.latch n q 0\n.names a q n\n{next_state}\n"
        ".names a y\n1 1\n.exdc\n.names q y\n0 1\n.end\n"
    )
    assert cli("verify", "m.blif", "-e", "y = a").status == status


@pytest.mark.parametrize("option", [["-O3"], ["-p", "N=3"], ["--neurons", "relu"], ["--argmax"]])
def test_an_option_that_applies_to_neither_side_is_refused(cli, option):
    cli("compile", "-e", "a ^ b", "-O0", "-o", "xor.npz", "--no-diagram")
    done = cli("verify", "xor.npz", "xor.npz", *option)
    assert done.status == 2
    assert "already compiled" in done.err


@pytest.fixture
def _above_a_half(cli):
    onnx = pytest.importorskip("onnx")
    model = """<ir_version: 8, opset_import: ["" : 17]>
    above (float[N, 1] x) => (bool[N, 1] y) <float half = {0.5}> { y = Greater(x, half) }"""
    onnx.save(onnx.parser.parse_model(model), "above.onnx")


@pytest.mark.usefixtures("_above_a_half")
def test_the_levels_also_reach_a_model_that_the_other_side_imports(cli):
    Path("m.bool").write_text('import "above.onnx" as f\nmodule m(x) -> (y) { y = f(x) }')
    assert cli("verify", "m.bool", "above.onnx", "--levels", "1", "0").status == 0
    assert cli("verify", "above.onnx", "-e", "y = !x", "--levels", "1", "0").status == 0


def test_a_printed_command_replays_text_with_windows_line_ends(cli, replay):
    printed = cli("verify", "-e", "t = a\r\ny = t", "-e", "y = a & !a").out
    assert replay(printed.partition("disagree\n")[2].partition("    y=")[0]) == "y=1\n"


@pytest.mark.usefixtures("_above_a_half")
def test_a_printed_command_repeats_the_levels_exactly(cli, replay):
    levels = "--levels", "0", "0.50000024"
    report = json.loads(cli("verify", "above.onnx", "-e", "y = x & !x", *levels, "--json").out)
    assert report["a"]["outputs"] == {"y": 1}
    assert replay(report["a"]["command"]) == "y=1\n"
