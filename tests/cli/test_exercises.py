"""Exercises in the notations of several textbooks, through `table`, `simplify` and `verify`.

Each has its meaning in Python, over its variables in alphabetical order, and a worked answer.
"""

import json
import shlex
from inspect import signature
from itertools import product

import pytest

import nandnet

EXERCISES = [
    # Primes
    ("A + BC", lambda A, B, C: A or (B and C), "(A + B)(A + C)"),
    ("xy + x'z + yz", lambda x, y, z: y if x else z, "xy + x'z"),
    ("ABC + A'B + ABC'", lambda A, B, C: B, "B"),
    ("ABC + ABC'", lambda A, B, C: A and B, "AB"),
    ("F = x'yz + x'yz' + xy'z' + xy'z", lambda x, y, z: x != y, "x ⊕ y"),
    ("(x + y)'(x' + y')", lambda x, y: not (x or y), "x'y'"),
    ("(BC' + A'D)(AB' + CD')", lambda A, B, C, D: False, "0"),
    ("PQ + RS", lambda P, Q, R, S: (P and Q) or (R and S), "(P+R)(P+S)(Q+R)(Q+S)"),
    ("Z = [A + B′C + D + EF][A + B′C + (D + EF)′]", lambda A, B, C, D, E, F: A or C > B, "A + B′C"),
    ("F = X · Y’ + X’ · Z", lambda X, Y, Z: not Y if X else Z, "XY’ + X’Z"),
    ("Cout = AB + Cin(A ⊕ B)", lambda A, B, Cin: A + B + Cin > 1, "AB + ACin + BCin"),
    ("f = x1x2 + x1x3'", lambda x1, x2, x3: x1 and x2 >= x3, "x1(x2 + x3')"),
    # Lists of terms
    ("F(w, x, y, z) = Σ(0, 2, 5, 7, 8, 10, 13, 15)", lambda w, x, y, z: x == z, "xz + x'z'"),
    ("F(A,B,C) = ∏M(0,2,4)", lambda A, B, C: C or (A and B), "(A + C)(B + C)"),
    (r"f(a,b,c) = \sum m(3, 5, 6, 7)", lambda a, b, c: a + b + c > 1, "ab + ac + bc"),
    # Overbars
    ("Y = ĀB + AB̄", lambda A, B: A != B, "A ⊕ B"),
    ("ĀB̄C̄ + AB̄C̄ + AB̄C", lambda A, B, C: not B and A >= C, "B̄C̄ + AB̄"),
    ("X = A̅B + AB̅ + AB", lambda A, B: A or B, "A + B"),
    ("A̅+̅B̅ + C", lambda A, B, C: not (A or B) or C, "ĀB̄ + C"),
    ("x̄₁x₂ + x₁x₂", lambda x1, x2: x2, "x₂"),
    # LaTeX
    (r"$\overline{A}\,\overline{B} + AB$", lambda A, B: A == B, r"\overline{A \oplus B}"),
    (r"\overline{AB}", lambda A, B: not (A and B), r"\bar A + \bar B"),
    (
        r"X = \overline{\overline{A + B\overline{C}} + D}",
        lambda A, B, C, D: (A or B > C) and not D,
        "(A + BC')D'",
    ),
    (r"f = \bar{x}_1 x_2 + x_{1}\bar{x}_{2}", lambda x1, x2: x1 != x2, r"x_1 \oplus x_2"),
    (r"\left(A \cdot B\right)^{\prime} \cdot A", lambda A, B: A > B, "AB'"),
    (r"C_{out} = AB + AC_{in} + BC_{in}", lambda A, B, C: A + B + C > 1, "majority(A, B, C_in)"),
    (r"\lnot (p \lor (\neg p \land q))", lambda p, q: not (p or q), r"\neg p \wedge \neg q"),
    # Propositions
    ("(p → q) ∧ (q → r)", lambda p, q, r: p <= q <= r, "(¬p ∨ q) ∧ (¬q ∨ r)"),
    ("-(P & -Q)", lambda P, Q: P <= Q, "P -> Q"),
    ("∼(p ∧ q) ∧ (p ∨ q)", lambda p, q: p != q, "−(p ⇔ q)"),
    ("(A AND NOT B) OR (A AND B)", lambda A, B: A, "A"),
    ("A.B + A.(B + C) + B.(B + C)", lambda A, B, C: B or (A and C), "B + A.C"),
]


@pytest.mark.parametrize(("text", "meaning", "answer"), EXERCISES, ids=range(len(EXERCISES)))
def test_an_exercise_is_tabulated_simplified_and_marked(text, meaning, answer):
    rows = [*product((0, 1), repeat=len(signature(meaning).parameters))]
    table = nandnet.parse(text).table()
    order = sorted(range(len(table.inputs)), key=table.inputs.__getitem__)
    found = {tuple(row[k] for k in order): row[-1] for row in table}
    assert found == {row: int(meaning(*row)) for row in rows}
    (simple,) = nandnet.simplify(text).values()
    assert simple.minterms == [number for number, row in enumerate(rows) if meaning(*row)]
    for form in (answer, simple.sum_of_products, simple.product_of_sums):
        assert nandnet.verify(text, form)
    assert isinstance(nandnet.verify(text, f"({answer})'"), nandnet.Counterexample)


@pytest.mark.parametrize(
    "claim",
    [
        "x + xy = x",
        "(p => q) = (~q => ~p)",
        "xx' = 0",
        "(F') = F nand F",
        "xy = yx",
        "A(B + C) = AB + AC",
        "ĀB̄ = (A + B)'",
        r"\overline{A + B} = \bar{A} \cdot \bar{B}",
        "p → q ≡ ¬p ∨ q",
    ],
)
def test_a_law_is_proved_alone(cli, claim):
    assert cli("verify", "-e", claim).out.startswith("proved: the claim holds")


def test_a_false_claim_shows_where_it_fails(cli):
    claim = "(p => q) = (q => p)"
    assert cli("table", "-e", claim, "--csv").out.split() == [
        "p,q,LHS,RHS,holds",
        "0,0,1,1,1",
        "0,1,1,0,0",
        "1,0,0,1,0",
        "1,1,1,1,1",
    ]
    done = cli("verify", "-e", claim, "--json")
    found = json.loads(done.out)["a"]
    p, q = found["trace"][0].values()
    assert (done.status, found["outputs"]) == (1, {"LHS": p <= q, "RHS": q <= p, "holds": 0})


def test_a_circuit_alone_is_no_claim(cli, examples):
    assert cli("verify", examples / "full_adder.bool").status == 2


def test_one_side_declares_the_names_of_the_other(cli, tmp_path):
    (tmp_path / "key.bool").write_text("input A, B, Cin\nCout = majority(A, B, Cin)")
    (tmp_path / "right.bool").write_text("Cout = AB + ACin + BCin")
    assert cli("verify", "right.bool", "key.bool").status == 0
    wrong = cli("verify", "key.bool", "-e", "ACin + BCin")
    assert wrong.status == 1
    assert cli(*shlex.split(wrong.out.splitlines()[3])[1:]).out.split() == ["out=0"]


def test_a_declared_name_is_not_split_and_a_guessed_one_joins_nothing():
    assert nandnet.verify("AB + C", "input AB, C; AB | C")
    assert nandnet.verify("AB + AB'", "AB").inputs == {"A": 1, "B": 0}


@pytest.mark.parametrize(
    "chain",
    [
        "F = xy + xy' = x(y + y') = x",
        "x = x + xy = x(1 + y)",
        "F(A, B) = Σm(1) + d(3) = B",
        "F' = (xy)' = x' + y'",
        "¬(p → q) ≡ ¬(¬p ∨ q)\n ≡ p ∧ ¬q",
    ],
)
def test_true_working_is_proved(cli, chain):
    assert cli("verify", "-e", chain).out.startswith("proved: the claim holds")


@pytest.mark.parametrize(
    ("chain", "status", "fault"),
    [
        ("F = x + xy = x(1 + y) = y = x", 2, "2 is false: `x(1 + y)` and `y` differ at x="),
        ("F(A, B) = Σm(1) + d(3) = A", 2, "1 is false: `Σm(1) + d(3)` and `A` differ at A=1 B=0"),
        ("x + xy = x = xy = x", 1, "2 is false: `x` and `xy` differ at x=1 y=0"),
        ("p ≡ q ≡ p ≡ q", 1, "1 is false: `p` and `q` differ at p="),
        (r"p \iff q \iff p \iff q", 1, "1 is false"),
        ("1 = 1 + 1 = 0", 1, "2 is false: `1 + 1` and `0` differ"),
    ],
)
def test_the_first_false_step_is_named(cli, chain, status, fault):
    done = cli("verify", "-e", chain)
    assert done.status == status
    assert f"step {fault}" in done.err


def test_working_has_no_limit_on_its_inputs(cli):
    names = [f"x{k}" for k in range(40)]
    chain = f"F = ({' '.join(names)})' = " + " + ".join(f"{name}'" for name in names[::-1])
    assert cli("verify", "-e", chain).out.startswith("proved: the claim holds")
    assert "x0=0 x1=1" in cli("verify", "-e", chain.removesuffix(" + x0'")).err


@pytest.mark.parametrize(
    ("text", "variables", "minterms"),
    [
        ("S1'S0", "S1 S0", [1]),
        ("S0S1'", "S1 S0", [1]),
        ("x2x1'", "x1 x2", [1]),
        ("x10x2'", "x2 x10", [1]),
        ("B0'A1A0'", "A1 A0 B0", [4]),
    ],
)
def test_minterms_are_numbered_as_books_do(text, variables, minterms):
    found = nandnet.simplify(text)["out"]
    assert (found.variables, found.minterms) == (tuple(variables.split()), minterms)


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        ("y = sel & b | ~sel & a", "sel'a + selb"),
        ("y = en & (a | b)", "ena + enb"),
        ("y = A & X | B", "AX | B"),
        ("y = ce & d | ce & ~d", "~~ce"),
        ("F = w & ~x | y & z", "F' = (wx')'(yz)'"),
        ("F = x & y | x & ~y", "F = xy + xy' = x(y + y') = x."),
    ],
)
def test_a_right_answer_in_another_notation_is_marked_right(key, answer):
    assert nandnet.verify(key, answer)


@pytest.mark.parametrize(
    "remark", ["[by absorption]", "(De Morgan's law)", "(distributive).", "[Theorem 6]"]
)
def test_a_reason_after_a_step_is_skipped(remark):
    assert nandnet.parse(f"F = x + xy {remark.rstrip('.')}\n = x {remark}").source_names == [
        "x",
        "y",
    ]


def test_other_words_after_a_step_are_a_question_unless_they_are_operands():
    with pytest.raises(nandnet.NandnetError, match="a remark, or a factor"):
        nandnet.parse("F = x + y (final answer)")
    for text in ("y = a and (identity)", "y = a (door)", "y = a (door or door)"):
        assert nandnet.parse(text).input_bits == 2


@pytest.mark.parametrize(
    ("view", "ones", "formula"), [("zeros", 3, True), ("unringed", 3, False), ("blank", 0, False)]
)
def test_other_karnaugh_maps(tmp_path, view, ones, formula):
    nandnet.parse("F = A + B").draw(tmp_path / "map.dot", view=f"kmap-{view}")
    text = (tmp_path / "map.dot").read_text()
    assert sum("label=1 " in line and "fontsize=19" in line for line in text.splitlines()) == ones
    assert ("A + B" in text) == formula
