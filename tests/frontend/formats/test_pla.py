import pytest

from gate_by_gate import assert_computes, port_names
from nandnet.logic.cells.tables import DONT_CARE, UNSAID
from netlist_files import read, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.pla"


@pytest.mark.parametrize(
    "cubes",
    [
        ".p 2\n1-0 10\n011 11\n.e\nanything",
        "120|1~\n011|41",
        "1 - 0   1 -\n0 1 1   1 1",
        "1-\n0\n12\n01\n# between\n1 11\n.end",
        ".type fr\n1-0 10# first\n011 11 # second\n000 00",
    ],
)
def test_ways_to_spell_the_same_cubes(path, cubes):
    netlist = read(path, f"a title\n.i 3\n.o 2\n{cubes}")
    assert (port_names(netlist.inputs), port_names(netlist.outputs), netlist.notes) == (
        "i0 i1 i2",
        "o0 o1",
        (),
    )
    assert_computes(netlist, lambda a, b, c: [(a & ~c) | (~a & b & c), ~a & b & c])


def test_names_make_buses_and_may_run_over_lines(path):
    netlist = read(path, ".i 3\n.o 2\n.ilb a[1] en\n a[0]\n.ob y[1] y[0]\n110 10\n")
    assert (port_names(netlist.inputs), port_names(netlist.outputs)) == ("a[2] en", "y[2]")
    assert_computes(netlist, lambda a, en: [2 * (a == 2 and en)])


@pytest.mark.parametrize(("kind", "ones"), [("r", {1, 2, 3}), ("dr", {1, 2})])
def test_a_type_without_an_on_set_implies_one(path, kind, ones):
    netlist = read(path, f".i 2\n.o 1\n.type {kind}\n00 0\n11 -\n")
    assert_computes(netlist, lambda a, b: [2 * a + b in ones])


def test_equal_sub_products_are_shared(path):
    netlist = read(path, ".i 8\n.o 3\n11111--- 100\n1111-1-- 010\n1111--1- 001\n")
    assert netlist.gate_count == 2 * (3 + 3)  # Three ANDs for the shared four, and one for each.


def test_counts_that_disagree_are_noted(path):
    netlist = read(path, ".i 2\n.o 1\n.ilb a\n.p 2\n11 1\n")
    assert netlist.notes == (
        ".ilb has 1 name, and .i is 2: the rest are numbered",
        "the file has 1 cube, and .p says 2",
    )


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (".o 1\n11 1", "no .i line", 2),
        (".i 2\n11 1", "no .o line", 2),
        (".i 2\n.e", "no .o line", None),
        (".i 2\n.o 1\n11 1\n10", "cut off: it has 2 characters, and .i and .o ask for 3", 4),
        (".i 2\n.o 1\n10\n.e", "cut off", 3),
        (".i 2\n.o 1\n1 1\n10 1", "cut off, or runs on to line 4", 3),
        (".i 2\n.o 1\n101 1", "too long", 3),
        (".i 2\n.o 1\n1x 1", "not a cube", 3),
        (".i 2\n.o 1\n.ilb a b c", ".ilb has 3 names, and .i is 2", 3),
        (".i 2\n.o 1\n11 1\n.i 3", "already given on line 1", 4),
        (".i 2\n.o 1\n.type esop", "unknown type `esop`", 3),
        (".mv 3 2 4", "unknown keyword `.mv`", 1),
        (".i 1000000000000", "the limit", 1),
    ],
)
def test_errors_give_the_cause_and_line(path, text, cause, line):
    error = refusal(path, text)
    assert cause in error.message
    assert error.location.line == line


@pytest.mark.parametrize(("kind", "ones"), [("r", {0, 1, 2}), ("dr", {0, 1, 2}), ("fd", set())])
def test_a_3_among_the_outputs_is_a_0_as_in_espresso(path, kind, ones):
    netlist = read(path, f".i 2\n.o 1\n.type {kind}\n11 3\n")
    assert_computes(netlist, lambda a, b: [2 * a + b in ones])


@pytest.mark.parametrize("cube", ["13 1", "41 1", "1~ 1"])
def test_an_outputs_mark_is_no_input(path, cube):
    assert "an input in a cube" in refusal(path, f".i 2\n.o 1\n{cube}\n").message


def test_outputs_that_espresso_complemented_are_named_in_a_note(path):
    netlist = read(path, ".i 2\n.o 3\n.ob p q r\n#.phase 010\n00 111\n")
    assert "the complement's cubes for p, r:" in netlist.notes[0]
    assert_computes(netlist, lambda a, b: [a + b == 0] * 3)
    assert read(path, ".i 2\n.o 2\n#.phase 11\n00 11\n").notes == ()


@pytest.mark.parametrize(
    ("kind", "values", "default"),
    [
        ("f", [1, UNSAID, UNSAID, UNSAID], 0),
        ("fd", [1, UNSAID, DONT_CARE, UNSAID], 0),
        ("fr", [1, 0, UNSAID, UNSAID], DONT_CARE),
        ("dr", [UNSAID, 0, DONT_CARE, UNSAID], 1),
    ],
)
def test_the_design_keeps_the_sets_that_the_type_lists(path, kind, values, default):
    [table] = read(path, f".i 2\n.o 4\n.type {kind}\n1- 10-~\n").design.cells
    assert (table.cell.cubes.tolist(), table.cell.values.tolist()) == ([[1, DONT_CARE]], [values])
    assert table.cell.default == default


@pytest.mark.parametrize("kind", ["fr", "fdr"])
@pytest.mark.parametrize(
    ("cubes", "row"),
    [("10 ~1\n1- ~0", "10"), ("-1 ~0\n0- 11", "01"), ("11 1~\n11 ~1\n11 ~0", "11")],
)
def test_a_row_cannot_be_in_both_the_on_set_and_the_off_set(path, kind, cubes, row):
    error = refusal(path, f".i 2\n.o 2\n.ob y z\n.type {kind}\n{cubes}\n")
    assert f"the row {row} is in both the on-set and the off-set of `z`" in error.message
    assert error.message.endswith(f"on line {error.location.line - 1}")


def test_cubes_may_overlap_where_only_one_of_them_gives_a_value(path):
    netlist = read(path, ".i 2\n.o 2\n.type fr\n1- 1~\n11 ~0\n11 1-\n0- 01\n")
    assert_computes(netlist, lambda a, b: [a, 1 - a])
