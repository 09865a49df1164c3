from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nandnet
from gate_by_gate import evaluate, every_input

# Mano's example, whose two minimal sums differ on rows 0, 2 and 5.
KMAP = "F(w, x, y, z) = Σm(1, 3, 7, 11, 15) + d(0, 2, 5)"
ANSWERS = ["F(w, x, y, z) = yz + w'x'", "F(w, x, y, z) = yz + w'z"]


def marks(netlist):
    """A string for each output, with 0, 1 or x for each row."""
    rows = [
        (evaluate(netlist, **inputs), netlist.care and evaluate(netlist.care, **inputs))
        for inputs in every_input(netlist)
    ]
    return [
        "".join(str(row[port.name]) if not care or care[port.name] else "x" for row, care in rows)
        for port in netlist.outputs
    ]


@pytest.mark.parametrize(
    "terms",
    [
        "Σm(1) + d(0, 2)",
        "∑ m (1) + ∑ d (0, 2)",
        "m(1), dc(0, 2)",
        "Σ(1) + Σ_φ(0, 2)",
        "Σ(1)\n + X(0, 2)",
        "Σ(1)\nd(A, B) = Σ(0, 2)",
        "ΠM(3) · D(0, 2)",
        "ΠM(3) ΠD(0, 2)",
        "Π(3) + d(0, 2)",
    ],
)
def test_every_spelling_of_dont_care_terms(terms):
    assert marks(nandnet.parse(f"F(A, B) = {terms}")) == ["x1x0"]


@pytest.mark.parametrize(
    "text", ["c(A) = Σ(0); d(A) = Σ(1)", "F(A) = Σ(0); d(A) = Σ(1); output F, d"]
)
def test_a_function_d_is_otherwise_an_output(text):
    assert marks(nandnet.parse(text)) == ["10", "01"]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("f", "1100"), ("fd", "1xx0"), ("fr", "11x0"), ("fdr", "1xx0"), ("r", "1110"), ("dr", "1xx0")],
)
def test_each_type_of_pla_has_its_own_dont_cares(tmp_path, kind, expected):
    (path := tmp_path / "f.pla").write_text(f".i 2\n.o 1\n.type {kind}\n0- 1\n01 -\n10 -\n11 0\n")
    assert marks(nandnet.read(path)) == [expected]


def test_exdc_frees_an_output_but_not_the_logic_that_reads_it(tmp_path):
    (path := tmp_path / "f.blif").write_text(
        ".model m\n.inputs a b\n.outputs y z\n.names a b t\n11 1\n.names t y\n1 1\n"
        ".names y z\n0 1\n.exdc\n.names b t\n0 1\n.names a t y\n11 1\n.end\n"
    )
    assert marks(nandnet.read(path)) == ["00x1", "1110"]
    assert nandnet.verify(nandnet.compile_file(path), path)


def test_a_truth_file_may_have_dont_cares(tmp_path):
    (path := tmp_path / "f.truth").write_text("-1\nx0\n")
    assert marks(nandnet.read(path)) == ["1x", "0x"]


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        ("y = F'", ["x0x1"]),
        ("y = F A", ["00x0"]),
        ("y = F ^ F", ["0000"]),
        ("y = F A + F' A", ["0011"]),
        ("p = F A; q = F' A", ["0000", "0011"]),
        ("output F, y; y = F'", ["0100", "1011"]),
    ],
)
def test_a_dont_care_frees_only_a_single_output_that_it_can_change(logic, expected):
    assert marks(nandnet.parse(f"F(A, B) = Σm(1) + d(0, 2); {logic}")) == expected


@pytest.mark.parametrize("answer", ANSWERS)
def test_both_right_answers_equal_the_map(answer):
    for pair in ((KMAP, answer), (answer, KMAP)):
        verdict = nandnet.verify(*pair)
        assert verdict
        assert "don't-care" in verdict.notes[0]
    assert not nandnet.verify(*ANSWERS)


def test_the_care_set_is_a_netlist_like_any_other():
    assert nandnet.verify(nandnet.parse(KMAP).care, "F(w, x, y, z) = ΠM(0, 2, 5)")
    assert nandnet.parse(ANSWERS[0]).care is None


@pytest.mark.slow
def test_a_netlist_compiles_like_its_source():
    direct, parsed = (nandnet.compile(source) for source in (KMAP, nandnet.parse(KMAP)))
    assert (direct.weights != parsed.weights).nnz == 0


def test_a_counterexample_shows_only_a_row_and_outputs_that_matter():
    spec = "P(A, B) = Σm(3) + d(0); Q(A, B) = Σm(3) + d(0, 1)"
    verdict = nandnet.verify(spec, "input A, B; Q = A' + B; P = A' + B")
    assert (verdict.inputs, verdict.a.outputs, verdict.b.outputs) == (
        {"A": 0, "B": 1},
        {"P": 0},
        {"P": 1},
    )


def test_with_dont_cares_on_both_sides_only_rows_that_matter_to_both_count():
    first = "F(A, B) = Σm(1, 2) + d(0)"
    assert nandnet.verify(first, "F(B, A) = Σm(0, 1) + d(2)")
    assert nandnet.verify(first, "F(B, A) = Σm(0, 2) + d(3)").inputs == {
        "A": 1,
        "B": 0,
    }


def test_a_clocked_output_may_be_free_but_the_next_state_is_not(tmp_path):
    def machine(name, next_state, output, exdc=""):
        (tmp_path / name).write_text(
            f".model m\n.inputs a\n.outputs y\n.latch n q 0\n.names a q n\n{next_state}\n"
            f".names a q y\n{output}\n{exdc}.end\n"
        )
        return tmp_path / name

    spec = machine("spec.blif", "1- 1", "11 1", ".exdc\n.names a q y\n01 1\n.names q n\n1 1\n")
    assert nandnet.verify(spec, machine("good.blif", "1- 1", "-1 1"))
    assert nandnet.verify(spec, machine("early.blif", "1- 1", "1- 1")).cycle == 0
    assert nandnet.verify(spec, machine("stuck.blif", "10 1", "11 1")).cycle >= 2
    assert nandnet.verify(spec, nandnet.compile_file(spec))


@pytest.mark.parametrize("options", [{"opt": 0}, {"keep": ["F"]}, {"opt": 0, "goal": "flat"}])
def test_as_written_a_dont_care_gives_0(options):
    assert nandnet.verify(nandnet.compile(KMAP, **options), KMAP.partition("+")[0])


def test_the_compile_still_checks_the_rows_that_matter(monkeypatch):
    wrong = nandnet.parse("F(w, x, y, z) = yz")
    monkeypatch.setattr("nandnet.optimize.forms.optimize", lambda *_, **__: wrong)
    net = nandnet.compile(KMAP)
    assert net(w=0, x=0, y=0, z=1) == {"F": 1}
    assert "could not be proved" in net.notes[-1]


@settings(max_examples=6)
@given(
    st.text("01x", min_size=8, max_size=8).filter(lambda rows: "1" in rows and "x" in rows),
    st.sampled_from([{}, {"neurons": "threshold"}, {"goal": "flat"}]),
)
def test_a_network_is_its_source_with_one_value_for_each_dont_care(rows, options):
    ones, free = (", ".join(str(k) for k in range(8) if rows[k] == mark) for mark in "1x")
    terms = f"Σm({ones}) + d({free})"
    text = f"F(A, B, C) = {terms}; G(A, B, C) = {terms}; p = G A; q = G' + B"
    net = nandnet.compile(text, **options)
    for mark, (a, b, c) in zip(rows, product((0, 1), repeat=3), strict=True):
        values = (0, 1) if mark == "x" else (int(mark),)
        allowed = [{"F": f, "p": g & a, "q": (1 - g) | b} for f in values for g in values]
        assert net(A=a, B=b, C=c) in allowed


@pytest.mark.parametrize("read", [Path, nandnet.read])
def test_training_asks_nothing_of_a_dont_care(tmp_path, read):
    (path := tmp_path / "t.csv").write_text("a,b,y\n0,0,0\n0,1,x\n1,0,-\n1,1,1\n")
    right, wrong = (
        nandnet.train(nandnet.compile(text, sigmoid=True), read(path))
        for text in ("y = a | b", "y = a ^ b")
    )
    assert (right.step_accuracy_before, wrong.step_accuracy_before) == (1, 0.75)
    assert nandnet.verify(wrong.network.to_step(), path)
