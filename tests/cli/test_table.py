import json
import pickle

import pytest

import nandnet


def test_the_table_of_xor(cli):
    assert cli("table", "-e", "AB' + A'B").out.splitlines() == [
        "A B | out",
        "----+----",
        "0 0 |   0",
        "0 1 |   1",
        "1 0 |   1",
        "1 1 |   0",
    ]


def test_a_bus_is_one_column_and_the_first_input_counts_slowest(cli, examples):
    arguments = "table", examples / "adder.bool", "-p", "N=2", "-O0"
    rows = [[a, b, a + b] for a in range(4) for b in range(4)]
    assert json.loads(cli(*arguments, "--json").out)["rows"] == rows
    assert cli(*arguments, "--csv").out.split() == [
        "a,b,sum",
        *(f"{a},{b},{s}" for a, b, s in rows),
    ]


def test_a_constant_has_one_row(cli):
    assert cli("table", "-e", "y = 1", "--csv").out == "y\n1\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["counter.bool", "-p", "N=11"], "1,024 reachable states"),
        (["adder.bool", "-p", "N=64"], "2^128 rows"),
    ],
)
def test_a_circuit_with_no_table_is_refused(cli, examples, arguments, message):
    done = cli("table", examples / arguments[0], *arguments[1:])
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_an_expression_in_the_place_of_a_file_is_pointed_to_its_option(cli):
    done = cli("table", "a & b")
    assert done.status == 2
    assert "-e 'a & b'" in done.err


def test_a_name_like_a_formula_stays_text_in_csv(cli, tmp_path):
    (tmp_path / "f.pla").write_text(".i 1\n.o 1\n.ilb =a\n.ob y\n1 1\n")
    assert cli("table", "f.pla", "--csv").out == "'=a,y\n0,0\n1,1\n"


def test_a_value_with_no_name_is_told_to_have_one(cli, examples):
    done = cli("run", examples / "xor.bool", "1", "0")
    assert done.status == 2
    assert "name=value" in done.err


def test_the_hint_for_a_product_leaves_words_whole(cli):
    done = cli("table", "-e", "S = A ^ B ^ CIN; Cout = AB + CIN & (A ^ B)")
    assert "for `A·B`, start with `input A, B, CIN;`" in done.err


def test_equations_that_are_no_outputs_are_pointed_out(cli):
    assert "`output B1, B0;`" in cli("table", "-e", "B1 = G1; B0 = B1 ^ G0").err


def test_too_many_rows_are_refused_before_the_optimiser_runs(cli, examples, monkeypatch):
    monkeypatch.setattr("nandnet.api.pipeline.build", lambda *_: pytest.fail("it was optimised"))
    done = cli("table", examples / "adder.bool", "-p", "N=64", "-O3")
    assert done.status == 2
    assert "2^128 rows" in done.err


DETECTOR = """module detector(x) -> (y) {
    reg s[2] = 0
    next s = x ? 1 : s == 1 ? 2 : 0
    y = s == 2 and x
}"""


def test_a_state_table_has_the_states_that_can_be_reached(cli):
    assert cli("table", "-e", DETECTOR, "--binary").out.splitlines() == [
        " s x | next s y",
        "-----+---------",
        "00 0 |     00 0",
        "00 1 |     01 0",
        "01 0 |     10 0",
        "01 1 |     01 0",
        "10 0 |     00 0",
        "10 1 |     01 1",
    ]


def test_states_are_in_order_of_their_registers_values():
    text = """module m() -> (y) {
        reg signed n[2] = 1
        reg odd = 1
        next n = signed((n + 1)[1:0])
        next odd = ~odd
        y = n < 0
    }"""
    expected = [(-2, 0, -1, 1, 1), (-1, 1, 0, 0, 1), (0, 0, 1, 1, 0), (1, 1, -2, 0, 0)]
    assert list(nandnet.compile(text, opt=0).table()) == expected


def test_inner_wires_are_columns(cli, examples):
    wires = "carry,full_adder[1].t"
    done = cli("table", examples / "adder.bool", "-p", "N=2", "--wires", wires, "--csv")
    assert done.out.splitlines()[0] == "a,b,carry,full_adder[1].t,sum"
    assert "3,1,0b110,1,4" in done.out.splitlines()
    assert "`carry`?" in cli("table", examples / "adder.bool", "--wires", "cary").err


def test_markdown_and_latex_keep_names_as_text(cli, tmp_path):
    (tmp_path / "f.pla").write_text(".i 1\n.o 1\n.ilb a_1\n.ob $y&<b>\n1 1\n0 -\n")
    assert cli("table", "f.pla", "--markdown").out.splitlines() == [
        r"| a\_1 | \$y\&\<b\> |",
        "| --: | --: |",
        "| 0 | x |",
        "| 1 | 1 |",
    ]
    assert cli("table", "f.pla", "--latex").out.splitlines() == [
        r"\begin{tabular}{c|c}",
        r"a\_1 & \$y\&$<$b$>$ \\ \hline",
        r"0 & x \\",
        r"1 & 1 \\",
        r"\end{tabular}",
    ]
    assert "<th>$y&amp;&lt;b&gt;</th>" in nandnet.read("f.pla").table()._repr_html_()


def test_a_notebook_shows_the_start_of_a_long_table(examples):
    table = nandnet.read(examples / "adder.bool", params={"N": 5}).table()
    assert len(table) == 1024
    assert table._repr_html_().count("<tr>") == 257
    assert repr(table).endswith("768 more rows")


def test_a_table_pickles():
    table = nandnet.parse("F(A, B) = Σm(1) + d(2)").table()
    assert list(pickle.loads(pickle.dumps(table))) == [(0, 0, 0), (0, 1, 1), (1, 0, "x"), (1, 1, 0)]


PLUS = "module m(a) -> (y[4]) {{ y = {} + a }}"


def test_a_column_that_could_be_binary_is_marked_as_decimal(cli):
    assert cli("table", "-e", PLUS.format(10), "--csv").out == "a,y\n0,+10\n1,+11\n"
    assert cli("table", "-e", PLUS.format(11), "--csv").out == "a,y\n0,11\n1,12\n"


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("style", "file"), [("csv", "t.csv"), ("text", "t.txt"), ("markdown", "t.txt")]
)
@pytest.mark.parametrize(
    ("source", "rows"),
    [
        (PLUS.format(10), [(0, 10), (1, 11)]),
        ("module m(a) -> (y[2]) { y = 2 + a }", [(0, 2), (1, 3)]),
        ("module m(a_1[2]) -> (y[2]) { y = ~a_1 }", [(0, 3), (1, 2), (2, 1), (3, 0)]),
        ("module m() -> (y[3]) { y = 5 }", [(5,)]),
        ("y = 1; z = 0", [(1, 0)]),
        ("y = !a; z = a | !a", [(0, 1, 1), (1, 0, 1)]),
        ("F(A) = Σm() + d(0, 1); G(A) = Σm(1)", [(0, "x", 0), (1, "x", 1)]),
    ],
)
def test_what_is_printed_reads_back(tmp_path, source, rows, style, file, binary):
    table = nandnet.parse(source).table(binary=binary)
    (tmp_path / file).write_text(table.format(style))
    again = nandnet.read(tmp_path / file).table()
    assert (again.inputs, again.outputs, list(again)) == (table.inputs, table.outputs, rows)
