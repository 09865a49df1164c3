"""The texts of notations.tsv, each against what its writer means, and those that get a question."""

import re
import unicodedata
from pathlib import Path

import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import evaluate, every_input

LINES = Path(__file__).with_name("notations.tsv").read_text(encoding="utf-8").splitlines()
MEANINGS = dict(line.replace("⏎", "\n").split("\t") for line in LINES if not line.startswith("#"))
DOUBTFUL = "y = sel'a + selb"


def has_meaning(text, meaning):
    netlist = nandnet.parse(text)
    formulas = dict(line.split(" = ") for line in meaning.split("; "))
    for inputs in every_input(netlist):
        bits = {unicodedata.normalize("NFKC", name): bit for name, bit in inputs.items()}
        if {*bits} != {*re.findall(r"\w+", " ".join(formulas.values()))}:
            return False
        expected = {name: eval(formula, {}, bits) & 1 for name, formula in formulas.items()}
        if evaluate(netlist, **inputs) != expected:
            return False
    return True


@pytest.mark.parametrize("text", [text for text in MEANINGS if text != DOUBTFUL])
def test_a_text_is_read_as_it_is_meant(text):
    assert has_meaning(text, MEANINGS[text])


@pytest.mark.parametrize(
    ("text", "as_product", "as_name"),
    [
        (DOUBTFUL, MEANINGS[DOUBTFUL], "y = ~sel & a | selb"),
        ("y = AB + EN", "y = A & B | E & N", "y = A & B | EN"),
        ("y = pq + rst", "y = p & q | r & s & t", "y = p & q | rst"),
        ("y = tv + radio", "y = t & v | radio", "y = tv | radio"),
        ("y = AEn + BEn", "y = A & En | B & En", "y = AEn | BEn"),
        ("y = ABEn + C", "y = A & B & En | C", "y = ABEn | C"),
        ("y = Ab + Ac", "y = A & b | A & c", "y = Ab | Ac"),
        ("y = GT + EQ", "y = G & T | E & Q", "y = GT | EQ"),
        ("y = CE·A", "y = C & E & A", "y = CE & A"),
        ("y = CBA + D", "y = A & B & C | D", "y = CBA | D"),
        ("y = AX | BZ", "y = A & X | B & Z", "y = AX | BZ"),
        ("y = ~ce", "y = ~c & e", "y = ~ce"),
        ("y = a & b ^ ab", "y = a & b ^ a & b", "y = a & b ^ ab"),
        ("y = (AB + C) & E", "y = (A & B | C) & E", "y = (AB | C) & E"),
        ("y = ab + asel + bsel", "y = a & b | (a | b) & sel", "y = a & b | asel | bsel"),
        ("G = AB; y = G + ASel", "y = A & B | A & Sel", "y = A & B | ASel"),
        ("y = SEL'A + SELB", "y = ~SEL & A | SEL & B", "y = ~SEL & A | SELB"),
    ],
)
def test_each_answer_to_a_question_gives_its_circuit(text, as_product, as_name):
    answers = re.findall("`(input .*?;)`", error_of(text).hint)
    for answer, meaning in zip(answers, (as_product, as_name), strict=True):
        assert has_meaning(answer + text, meaning)


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("A(t+1) = A'x", "A = ~A & x"),
        ("A(t+1) = A(t)x(t) + B(t)x(t); B(t+1) = A'(t)x(t)", "A = A & x | B & x; B = ~A & x"),
        ("Q+ = Qn + D", "Q = Qn | D"),
        ("Q+ = Q(t)x(t)'", "Q = Q & ~x"),
        ("Q' = S + R'Q", "Q = S | ~R & Q"),
        ("Qn+1 = JQn' + K'Qn", "Q = J & ~Q | ~K & Q"),
        (r"Q_{n+1} = T \oplus Q_n", "Q = T ^ Q"),
        ("S1' = S0; S0' = x nand S1", "S1 = S0; S0 = ~(x & S1)"),
        ("Q+ = (a -> Q) <-> b; z = Q b'", "Q = ~((~a | Q) ^ b)"),
    ],
)
def test_a_next_state_is_shown_as_a_module_that_means_the_same(text, states):
    machine = nandnet.compile(re.search(r"module machine[^}]*}", error_of(text).hint)[0], opt=0)
    clocked = machine.stepper()
    for inputs in 3 * [*every_input(machine)]:
        bits = {**inputs, **clocked.registers}
        clocked.step(**{port.name: inputs[port.name] for port in machine.inputs})
        formulas = (line.split(" = ") for line in states.split("; "))
        assert clocked.registers == {name: eval(x, {}, bits) & 1 for name, x in formulas}


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("S = x ⊕ y\nC = xy", ("read as S = x ^ y", "read as C = x & y")),
        ("S = x ⊕ y\nC = x·y", ()),
        ("F(A, B) = Σm(1, 2)", ()),
        (f"# {'-' * 400}\nF = AB + CD", ("read as products: AB = A & B, CD = C & D",)),
    ],
)
def test_a_file_says_how_it_was_read_if_a_name_was_split(text, notes, tmp_path):
    (path := tmp_path / "f.bool").write_text(text, encoding="utf-8")
    assert nandnet.read(path).notes == notes


def test_an_imported_file_has_its_note_and_its_working_checked(tmp_path):
    (top := tmp_path / "top.bool").write_text('import "f.bool"\nmodule m(a) -> (y) { y = f(a, a) }')
    (tmp_path / "f.bool").write_text("F = AB")
    assert nandnet.read(top).notes == ("f: read as F = A & B",)
    (tmp_path / "f.bool").write_text("F = AB = A")
    with pytest.raises(nandnet.NandnetError, match="step 1 is false"):
        nandnet.read(top)
