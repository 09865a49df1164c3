import pytest

import nandnet
from gate_by_gate import assert_computes, port_names
from nandnet import NandnetError

LOGISIM = "# Truth table\n\nen n[2..0] | odd\n~~~~~~~~~~~~~~~~\n0 --- | 0\n1 --0 | 0\n1 --1 | 1\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "table.txt").write_bytes(text.encode())
        return nandnet.read(tmp_path / "table.txt")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        LOGISIM,
        "\ufeff" + LOGISIM.replace("\n", "  # note\r\n").replace(" | ", "\t|"),
        LOGISIM.replace("0 ---", "0 x").replace("-", "X"),
        "Odd numbers\n" + LOGISIM.replace(" |", ""),
        "| en | n[2..0] | odd |\n|--|:-:|--|\n| 0 | x | 0 |\n| 1 | xx0 | 0 |\n| 1 | xx1 | 1 |",
    ],
)
def test_a_table_in_text_is_not_taken_for_bristol_fashion(read, text):
    netlist = read(text)
    assert port_names(netlist.inputs) == "en n[3]"
    assert_computes(netlist, lambda en, n: en & n)


def test_a_bus_is_as_wide_as_its_heading_says_and_may_be_hexadecimal(read):
    netlist = read("a | y[9..0]\n0 | 0C3\n1 | 0000000101\n")
    assert port_names(netlist.outputs) == "y[10]"
    assert_computes(netlist, lambda a: 5 if a else 0xC3)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("1 --0", "1 -0", 6, "neither 3 bits nor 1 hexadecimal digit"),
        ("1 --0", "1 8", 6, "would fit"),
        ("1 --0", "--0", 6, "this row has 2 values, under 3 names"),
        ("1 --0", "1 0--", 7, "disagree on `odd`"),
    ],
)
def test_a_faulty_row_is_refused_with_its_line(read, old, new, line, cause):
    with pytest.raises(NandnetError, match=cause) as error:
        read(LOGISIM.replace(old, new))
    assert error.value.location.line == line


def test_rows_may_be_left_out_if_the_outputs_are_named(tmp_path):
    (path := tmp_path / "primes.txt").write_text("n[2..0] | prime\n010 | 1\n011 | 1\n1-1 | 1\n")
    with pytest.raises(NandnetError, match="--output-columns"):
        nandnet.read(path)
    net = nandnet.compile_file(path, output_columns=["prime"], opt=0)
    assert [n for n in range(8) if net(n=n)["prime"]] == [2, 3, 5, 7]


@pytest.mark.parametrize("bar", [" | ", " "])
@pytest.mark.parametrize(
    "title",
    ["The table of an OR gate with one inverted input", "An OR gate", "Lab 2, part 1\nIn | Out"],
)
def test_a_title_of_any_length_is_not_the_header(read, title, bar):
    netlist = read(f"{title}\na b|y\n0 0|1\n0 1|0\n1 0|1\n1 1|1\n".replace("|", bar))
    assert port_names(netlist.inputs + netlist.outputs) == "a b y"
    assert_computes(netlist, lambda a, b: a | (1 - b))


def test_names_that_look_like_values_may_stand_under_a_title(read):
    assert port_names(read("An inverter\nT | F\n0 | 1\n1 | 0\n").inputs) == "T"
