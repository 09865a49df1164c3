import re

import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import assert_computes, port_names

SPELLINGS = {
    "& && * · ⋅ ∧ /\\ . and AND And": lambda a, b: a & b,
    "nand NAND ↑ ⊼": lambda a, b: 1 - (a & b),
    "^ ⊕ ⊻ xor XOR != ≠": lambda a, b: a ^ b,
    "xnor ⊙ ~^ == <-> <=> ↔ ⇔ ≡ iff": lambda a, b: a == b,
    "| || + ∨ \\/ or OR": lambda a, b: a | b,
    "nor NOR ↓ ⊽": lambda a, b: 1 - (a | b),
    "-> => → ⇒ ⊃ implies": lambda a, b: a <= b,
}


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_every_spelling_of_an_operator(spellings):
    for spelling in spellings.split():
        assert_computes(nandnet.parse(f"a {spelling} b"), SPELLINGS[spellings])


@pytest.mark.parametrize("text", ["~a", "!a", "¬a", "not a", "NOT(a)", "a'", "a’", "a′", "a'''"])
def test_every_spelling_of_not(text):
    assert_computes(nandnet.parse(text), lambda a: 1 - a)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("nand(a, b, c)", lambda a, b, c: 1 - (a & b & c)),
        ("NOR(a, b, c)", lambda a, b, c: 1 - (a | b | c)),
        ("xnor(a, b, c)", lambda a, b, c: 1 - (a ^ b ^ c)),
        ("and(a, or(b, c)) xor xor(a, c)", lambda a, b, c: a & (b | c) ^ a ^ c),
        ("majority(a, b, c)", lambda *bits: sum(bits) >= 2),
        ("majority(a, b, c, d)", lambda *bits: sum(bits) >= 3),
        ("majority(a, b, c, d, e)'", lambda *bits: sum(bits) < 3),
        ("c ? a : b", lambda c, a, b: a if c else b),
        ("a if c else b", lambda a, c, b: a if c else b),
        ("a & TRUE | false | ~1 | (0 ? 1 : 0)", lambda a: a),
        ("F(A, B, C) = Σm(1, 3, 4)", lambda a, b, c: 4 * a + 2 * b + c in (1, 3, 4)),
        ("F(A, B, C) = m(6)", lambda a, b, c: 4 * a + 2 * b + c == 6),
        ("F(A, B, C) = Π M(0, 6)", lambda a, b, c: 4 * a + 2 * b + c not in (0, 6)),
        ("F(A, B) = A + B; G(A, B) = F(A, B)'", lambda a, b: 1 - (a | b)),
    ],
)
def test_gates_choices_constants_and_lists_of_terms(text, function):
    assert_computes(nandnet.parse(text), function)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("a | b ^ c & ~d", "out = a | (b ^ (c & ~d))"),
        ("a -> b -> c", "out = a -> (b -> c)"),
        ("a | b -> c <-> d", "out = ((a | b) -> c) <-> d"),
        ("a ? b : c ? d : e", "out = a ? b : (c ? d : e)"),
        ("not a and b", "out = ~a & b"),
        ("a nand b | c", "out = (a nand b) | c"),
        ("AB' + A'B", "out = (A & ~B) | (~A & B)"),
        ("¬AB + A¬B", "out = (~A & B) | (A & ~B)"),
        ("F(A,B,C,D) = AB + CD", "F = (A & B) | (C & D)"),
        ("F(A,B) = AB", "F = A & B"),
        ("F(A,B,Cin) = AB + ACin", "F = (A & B) | (A & Cin)"),
        ("input AB, A, B; y = AB + A B", "y = AB | (A & B)"),
        ("x1x2' + x1'x2", "out = (x1 & ~x2) | (~x1 & x2)"),
        ("(a + b)(c + d)", "out = (a | b) & (c | d)"),
        ("A(B + C)'", "out = A & ~(B | C)"),
        ("A[B + C(D + E)]'", "out = A & ~(B | (C & (D | E)))"),
        ("rain + sprinkler", "out = rain | sprinkler"),
        ("x1 + x2'", "out = x1 | ~x2"),
        ("input a, b; y = ab", "y = a & b"),
        ("A\u033f + B\u0304\u0304", "out = ~~A | ~~B"),
        ("C = AB + DE", "C = (A & B) | (D & E)"),
        ("māja + A + Cin", "out = māja | A | Cin"),
        ("input Ā; Ā'", "out = ~Ā"),
        ("EN & CLK", "out = EN & CLK"),
        ("A + EN", "out = A | EN"),
        ("AB & C", "out = AB & C"),
        ("ab || cd", "out = ab | cd"),
        ("y = lt | eq", "y = lt | eq"),
        ("AB | CD", "out = (A & B) | (C & D)"),
        ("(AB)'·C", "out = ~(A & B) & C"),
        ("QA QB' + QC", "out = (QA & ~QB) | QC"),
        ("AC + Enable", "out = (A & C) | Enable"),
        ("JQn' + K'Qn", "out = (J & ~Qn) | (~K & Qn)"),
        ("AB + CinA", "out = (A & B) | (Cin & A)"),
        ("A + B == B", "out = (A | B) xnor B"),
        ("F(A, B)' = A + B", "F = ~(A | B)"),
        ("F'(A, B) = Σm(1)", "F = ~Σm(1)"),
        ("F' = p ∧ q", "F = ~(p & q)"),
        ("F(A, B) = m1 + m_3", "F = Σm(1) | Σm(3)"),
        ("F(A, B) = Σm(0..2)'", "F = ~Σm(0, 1, 2)"),
        ("In1In2 + In3", "out = (In1 & In2) | In3"),
        ("/Y = A * B;", "Y = ~(A & B)"),
        ("A.\nB", "out = A & B"),
        ("y = a&~b  # costs $5", "y = a & ~b"),
        ("android or notes", "out = android | notes"),
        ("output = input & next", "output = input & next"),
        ("वर्षा + 雨天 + дождь", "out = वर्षा | 雨天 | дождь"),
        ("y = a & // both\n  b # and\n  | (c\n & d) /* end */", "y = (a & b) | (c & d)"),
    ],
)
def test_the_echo_shows_how_text_was_read(text, reading):
    assert nandnet.parse(text).notes == (f"read as {reading}",)


@pytest.mark.parametrize(
    ("text", "inputs", "outputs"),
    [
        ("y = t | c; z = ~t; t = b & a", "c b a", "y z"),
        ("input a, b, unused; y = b & a", "a b unused", "y"),
        ("output t, y\ny = ~t\nt = a & b\nspare = a", "a b", "t y"),
        ("F(C, B, A) = A + B", "C B A", "F"),
        ("t = a & b; t | c", "a b c", "out"),
        ("y = 1", "", "y"),
        ("y = caf\u00e9 & cafe\u0301", "café", "y"),
    ],
)
def test_ports_are_inferred_or_declared(text, inputs, outputs):
    netlist = nandnet.parse(text)
    assert (port_names(netlist.inputs), port_names(netlist.outputs)) == (inputs, outputs)


def test_wires_keep_their_bare_names():
    netlist = nandnet.parse("y = t ^ c; t = a & b")
    assert (netlist.name, set(netlist.names)) == ("circuit", {"t", "y"})


def test_a_run_of_one_operator_is_a_balanced_tree():
    assert nandnet.parse(" ^ ".join(f"x{i}" for i in range(64))).depth == 3 * 6


def test_a_doubt_between_a_name_and_a_product_is_a_question():
    assert str(error_of("y = AB + EN")) == (
        "`EN` may be one name, or the product `E·N`\n"
        " --> <text>:1:10\n"
        "  |\n"
        "1 | y = AB + EN\n"
        "  |          ^^\n"
        "help: for `E·N`, start with `input A, B, E, N;`\n"
        "      for `EN`, start with `input A, B, EN;`"
    )


@pytest.mark.parametrize(
    "text",
    [
        "RdEn + WrEn",
        "InA + InB",
        "A + Alarm",
        "SensorA + SensorB",
        "a + alarm + armed",
        "DoorOpen + Door'",
    ],
)
def test_a_word_that_only_holds_a_letter_is_one_name(text):
    assert port_names(nandnet.parse(text).inputs).split() == re.findall(r"\w+", text)


def test_a_loop_lists_each_hop_with_its_line():
    assert error_of("q = s nor qn\n\nqn = r nor q").message == (
        "`q` depends on itself, in a combinational loop:\n"
        "  `q` reads `qn` at <text>:1: q = s nor qn\n"
        "  `qn` reads `q` at <text>:3: qn = r nor q"
    )


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("F(A, B) = AB + ACin", "ACin", "add its factors"),
        ("F(A, B) = AB + AE", "AE", "add its factors"),
        ("not AB", "not AB", "`(not A)B` or `not (AB)`"),
        ("input A, B, AB, BA; y = ABA + B", "ABA", "`A·BA`"),
        ("a nand b nand c", "a nand b nand c", "`(a nand b) nand c` or `a nand (b nand c)`"),
        ("x & a nor b | c", "x & a nor b | c", "needs brackets"),
        ("A B nand C", "A B nand C", "needs brackets"),
        ("p v q", "v", "the operator `∨`"),
        ("C\u0304in + A", "C\u0304in", "may mean NOT"),
        ("A\u0305B\u0305 + C", "A\u0305B\u0305", "`(A B)'` for one bar"),
        ("x + T = T", "T", "may be a constant"),
        ("P ∨ T", "T", "write `true`, or start with `input P, T;`"),
        ("x = x + xy", "x", "`(x) = …`"),
        ("a + b = a; a b = b", "a b = b", "only one claim"),
        ("carry total = a & b", "=", "one name"),
        ("a[0] & a[1]", "a[0]", "no buses"),
        ("y = a & b == c", "& b ==", "`(a & b) == c` or `a & (b == c)`"),
        ("y = a != b == c", "!= b ==", "needs brackets"),
        ("y = a ==", "", "expected a value after `==`"),
        ("A / B", "/", "or a division"),
        ("A $ B", "$", "write XOR as `^`"),
        ("$A$ $ B $ C", "$", "write XOR as `^`"),
        (r"\bar{A} + ~B", "~", "is a space"),
        ("F = (A + B)\n(C + D)", "(C + D)", "may go on with `F`"),
        ("F = a ≡ b ≡ c", "≡", "a step of working, or an XNOR"),
        ("F = m1 + m3", "m3", "`F(A, B, C) = …`"),
        ("F(A, B) = Σm(3-1)", "3-1", "from low to high"),
        ("F(A, B) = Σm(0-99999999)", "0-99999999", "at most 65,536"),
        ("F(A, B) = Σm(2-4)", "4", "the last row is 3"),
        ("C_{i+1} = A_i + C_i", "C_", "no arithmetic"),
        ("ITE(a, b)", "ITE(a, b)", "cannot take 2 arguments"),
        ("A(t+1) = A'x", "A(t+1)", "next A = ~A & x"),
        ("Q' = S + R'Q", "Q'", "next Q = S | (~R & Q)"),
        ("S1' = S0; S0' = x", "S1'", "needs a register"),
        ("Q⁺ = D", "Q⁺", "needs a register"),
        ("Qn+1 = JQn' + K'Qn", "Qn+1", "reg Q = 0"),
        ("Ci+1 = Gi + PiCi", "Ci", "no arithmetic"),
        ("Q* = D", "Q*", "needs a register"),
        ("Q_{n+1} = D", "Q_{n+1}", "needs a register"),
        ("A - B", "-", "or a subtraction"),
        ("y = A\n  - B", "-", "or a subtraction"),
        (r"\overline{A} \cup B", "\\", "LaTeX"),
        ("if a then b", "if", "`a -> b`"),
        ("y = a &", "", "expected a value after `&`"),
        ("y = (a & b\nz = c", "(", "never closed"),
        ("a & b)", ")", "closes nothing"),
        ("y = a, z = b", ",", "`;` between them"),
        ("assign y = a & b;", "assign", "have no `assign`"),
        ("reg q = 0", "reg", "go in a module"),
        ("y = a & 2", "2", "the constants are 0 and 1"),
        ("y = a & 1.0", ".", "has no meaning"),
        ("input alpha; y = alpah", "alpah", "did you mean `alpha`?"),
        ("input a, a; y = a", "a", "listed twice"),
        ("input a, b; a = b; y = a", "a", "is an input"),
        ("output carry; cary = a", "carry", "did you mean `cary`?"),
        ("y = a\ny = b", "y", "driven twice"),
        ("out & a", "out", "name the result"),
        ("a & b\nc | d", "c | d", "only one expression"),
        ("majorty(a, b, c)", "majorty", "did you mean `majority`?"),
        ("invert(a)", "invert", "no gate `invert`"),
        ("nand(a)", "nand(a)", "cannot take 1 argument"),
        ("F(A, B) = A + B; G = F(B, A)", "F(B, A)", "make it a module"),
        ("Σm(1, 2)", "Σm(1, 2)", "needs the variables"),
        ("F(A, B) = Σm(4)", "4", "the last row is 3"),
        ("F(A, B) = A B + d(2)", "d(2)", "straight after a list of terms"),
        ("F(A, B) = Σm(1) ^ Σd(2)", "Σd(2)", "straight after a list of terms"),
        ("F(A, B) = Σm(1, 2) + d(0, 2)", "2", "both a term and a don't-care"),
        ("F(A, B) = Σm(1) + d(4)", "4", "the last row is 3"),
        ("# nothing", "", "no equation"),
    ],
)
def test_an_error_marks_its_cause_and_says_what_to_do(text, marked, words):
    error = error_of(text)
    start = error.location.column - 1
    assert error.location.text[start : start + error.location.length] == marked
    assert words in str(error)


@pytest.mark.parametrize("text", ["adder.bool", "my circuits/c432.BENCH"])
def test_a_file_name_is_not_taken_for_an_expression(text):
    assert "compile_file" in error_of(text).hint


def test_equations_have_no_parameters():
    assert "no parameters" in error_of("a & b", params={"N": 3}).message


@pytest.mark.parametrize(
    ("terms", "column"), [("Σm()", [0, 0]), ("ΠM()", [1, 1]), ("Σm() + d(1)", [0, "x"])]
)
def test_a_list_of_terms_may_be_empty_as_simplify_prints_it(terms, column):
    assert [value for _, value in nandnet.parse(f"F(A) = {terms}").table()] == column
