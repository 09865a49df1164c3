import csv
import os

import pytest

import nandnet

KEY = "F(A, B, Cin) = Σm(3, 5, 6, 7)"


def verdicts(key, answers, **options):
    return [mark.verdict for mark in nandnet.mark(key, answers, **options)]


def test_answers_as_students_write_them():
    expected = {
        "right": [
            "AB + ACin + BCin",
            "f = ab + acin + Bcin.",
            "=AB + CIN(a + b)",
            "Σm(3, 5, 6, 7)",
            "AB + ACin + BCin = f",
            "Answer: F = AB + ACin + BCin,",
            "F == AB + ACin + BCin",
            "m3 + m5 + m6 + m7",
            "m1 = AB\nm2 = Cin(A + B)\nF = m1 + m2",
            "F = AB + ABCin + ACin + BCin\nF = AB + ACin + BCin",
            "AB + A'BCin + AB'Cin = AB + ACin + BCin",
            "F = AB + ABCin + ACin + BCin\n = AB + ACin + BCin [by absorption]",
            "module m(a, b, cin) -> (y) { y = a + b + cin > 1 }",
        ],
        "wrong": [
            "AB + ACin",
            "AB + ACin + BCin + D",
            "m(3, 5) + d(6, 7)",
            "m(3, 5, 6, 7) + d(0)",
            "A + B = AB + ACin + BCin",
            "F = A = AB + ACin + BCin",
        ],
        "unreadable": ["", "AB +", "I don't know", "(AB", "x = A; y = B"],
    }
    answers = [answer for group in expected.values() for answer in group]
    assert verdicts(KEY, answers) == [word for word, group in expected.items() for _ in group]


def test_the_keys_dont_cares_count_and_a_failing_input_is_given():
    right, wrong = nandnet.mark("F(a, b) = m(1) + d(3)", ["b", "a + b"])
    assert right
    assert wrong.fails_on == ({"a": 1, "b": 0},)


def test_letter_case_matters_where_the_key_has_both():
    assert verdicts("input a, A; y = a & ~A", ["aA'", "Aa'"]) == ["right", "wrong"]


def test_subscripts_and_variables_that_look_like_minterms():
    assert verdicts("y = m0 & ~m1", ["m0m1'", "m₀m₁'", "M_0 M_1'"]) == ["right"] * 3


def test_a_sheet_of_one_column_with_several_equations_in_a_cell(cli, tmp_path):
    (tmp_path / "class.csv").write_text('answer\nS = A^B; C = AB\n"S = A^B, C = AB"\nS=A; C=B\n')
    assert "3 answers: 2 right, 1 wrong" in cli("mark", "-e", "S=A^B; C=A&B", "class.csv").err


def test_terms_literals_and_gates():
    marks = nandnet.mark("A ^ B", ["A'B + AB'", "(A + B)(AB)'", "((A'B)'(AB')')'", "A'", "0"])
    sizes = [(mark.terms, mark.literals, mark.gates) for mark in marks]
    assert sizes == [(2, 4, 5), (2, 4, 3), (2, 4, 5), (1, 1, 1), (0, 0, 0)]


@pytest.mark.parametrize(
    ("require", "right"), [("sop", {0, 1}), ("pos", {3}), ("nand", {4, 5}), ("nor", {6})]
)
def test_a_required_form(require, right):
    answers = ["xy + x'z", "zx' + (yx)", "xy + x'z + yz", "(x' + y)(x + z)", "((xy)'(x'z)')'"]
    answers += ["(x nand y) nand ((x nand x) nand z)", "((x' + y)' + (x + z)')'", "m(1, 3, 6, 7)"]
    marks = nandnet.mark("xy + x'z + yz", answers, require=require)
    assert {number for number, mark in enumerate(marks) if mark} == right
    assert all(mark or "the function is right" in mark.reason for mark in marks)


@pytest.mark.slow
def test_a_slow_answer_does_not_stop_the_rest(tmp_path):
    os.mkfifo(endless := tmp_path / "endless.bool")
    marks = nandnet.mark("y = a", ["a", endless, "a + 0"], timeout=4)
    assert [mark.reason for mark in marks] == ["", "it took over 4 s", ""]


def test_a_sheet_keeps_its_columns_and_its_text_stays_text(cli, tmp_path):
    rows = [
        ["id", "verdict", "Answer"],
        ["-1", "@x", "-A + 0"],
        ["2", "", "F = A'\n+ 0"],
        ["3", "", ""],
    ]
    with (tmp_path / "class.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    done = cli("mark", "-e", "F = A'", "class.csv", "-o", "marks.csv")
    assert (done.status, done.out) == (0, "3 answers: 2 right, 1 unreadable\n")
    with (tmp_path / "marks.csv").open(newline="") as file:
        assert [row[:4] for row in csv.reader(file)] == [
            ["id", "verdict_2", "Answer", "verdict"],
            ["-1", "'@x", "'-A + 0", "right"],
            ["2", "", "F = A'\n+ 0", "right"],
            ["3", "", "", "unreadable"],
        ]
    (tmp_path / "class.csv").write_text("id,reply\n1,A\n")
    assert "there is no column `answer`" in cli("mark", "-e", "A", "class.csv").err


def test_an_answer_imports_only_from_its_own_folder_and_never_the_key(cli, tmp_path):
    (tmp_path / "in").mkdir()
    importing = 'import "{}" as k\nmodule m(a, b) -> (y) {{ y = k(a, b) }}'.format
    files = {"other.bool": "y = a & b", "in/key.bool": "y = a & b", "in/a.txt": "AB"}
    files |= {"in/b.bool": "y = b & a", "in/c.bool": importing("b.bool"), "in/f.pdf": "%PDF"}
    files |= {"in/d.bool": importing("../other.bool"), "in/e.bool": importing("key.bool")}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    rows = csv.DictReader(cli("mark", "in/key.bool", "in").out.splitlines())
    assert [row["verdict"] for row in rows] == ["right"] * 3 + ["unreadable"] * 3
    assert "outside the folder" in nandnet.mark("y = a & b", [importing("other.bool")])[0].reason
