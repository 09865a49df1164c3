import numpy as np
import pytest

from nandnet import NandnetError, Port
from nandnet.ir import column_names, port_bits
from nandnet.support.csv_reader import open_sheet, read_reals
from nandnet.support.numerals import parse_integer, parse_real

PORTS = [Port("a", 4), Port("en")]
BITS = [[1, 1, 0, 0, 1], [0, 0, 1, 1, 0]]  # a=3 en=1, and a=12 en=0


def read_bits(path, ports):
    with open_sheet(path, column_names(ports)) as sheet:
        return np.block([[port_bits(block, port) for port in ports] for block in sheet.blocks()])


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        path = tmp_path / "données 1.CSV"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "a,en\n3,1\n12,0\n",
        "a;en\n3;1\n12;0",
        "a\ten\n3\t1\n12\t0\n",
        "\ufeffa,en\r\n3,1\r\n12,0\r\n",
        "a,en\r3,1\r12,0\r",
        "Vectors for a, rev. 2\n\na;en\n3;1\n12;0\n",
        "sep=;\na;en\n3;1\n12;0\n",
        "Run,7\nInputs,\na,en\n3,1\n12,0\n",
        "\n" * 300 + "a,en\n\n3,1\n,\n \n12,0\n,\n",
        " EN , A \n1 , 3\n0 , 12\n",
        ',a,note,en\n0,3,"x, ""y""\nz",1\n1,12,,0\n',
        "a,en,,\n3,1,,\n12,0\n",
        '"a","en"\n"3", "1"\n"12", "0"\n',
        "a,en\n0x3,TRUE\n0B1100,false\n",
        "a,en\n3.0,T\n1.200000000000000000e+01,F\n",
        "a;en\n3,0;1,00\n12,0;0,00\n",
        "a[3],a[2],a[1],a[0],en\n0,0,1,1,1\n1,1,0,0,0\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(sheet, text):
    assert read_bits(sheet(text), PORTS).tolist() == BITS


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("a,enb\n3,1\n", ":1", "did you mean `enb`"),
        ("a[0],a[1],a[3],en\n0,0,0,1\n", ":1", "no column `a[2]`"),
        ("a,en,a\n3,1,3\n", ":1:6", "two columns are called `a`"),
        ("title\na,en\n\n3,1\n4,\n", ":5:3", "`en` is empty"),
        ("a,en\n3\n", ":2:3", "`en` is empty"),
        ("a,en\n3,1\n16,1\n", ":3:1", "does not fit in 4 bits"),
        ("a,en\n3,2\n", ":2:3", "does not fit in 1 bit"),
        ("a,en\n-1,1\n", ":2:1", "unsigned"),
        ("a,en\n1.23E+19,1\n", ":2:1", "spreadsheet may have rounded"),
        ("a,en\n0101,1\n", ":2:1", "may be binary"),
        ("a,en\n1.000,1\n", ":2:1", "thousands"),
        ("a,en\n2.5,1\n", ":2:1", "not a whole number"),
        ("a,en\n3,maybe\n", ":2:3", "not a number"),
        ("a,en\n1,0,1\n", ":2:5", "beyond the 2 columns"),
        ('a,en,note\n3,1,"open\n4,1,\n', ":2", "quotation mark"),
        ("a,en\n", ":1", "no rows"),
        ("\n \n", "", "empty"),
        ("a,en\n3,1\n".encode("utf-16"), "", "save it as UTF-8"),
        (b"a,en\n" + b"3,1\n" * 9000 + b"\xe9", "", "save it as UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_slip_is_named_with_its_place(sheet, text, place, cause):
    path = sheet(text)
    with pytest.raises(NandnetError) as error:
        read_bits(path, PORTS)
    assert cause in str(error.value)
    assert str(error.value.location) == f"{path}{place}"


def test_letter_case_matters_where_ports_differ_only_by_it(sheet):
    ports = [Port("a"), Port("A")]
    assert read_bits(sheet("A,a\n1,0\n"), ports).tolist() == [[0, 1]]
    with pytest.raises(NandnetError, match="no column `A`"):
        read_bits(sheet("a,b\n1,0\n"), ports)


def test_a_header_may_be_all_numbers(sheet):
    assert read_bits(sheet("c17\n2,1\n0,1\n"), [Port("1"), Port("2")]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    "text", ["x,y\n0.5,-1e-3\n1,2.25\n", "Samples\n\nx;y\n0,5;-0,001\n1;2,250\n"]
)
def test_real_columns_take_a_decimal_point_or_comma(sheet, text):
    assert read_reals(sheet(text)).tolist() == [[0.5, -0.001], [1, 2.25]]


def test_samples_without_a_header_do_not_lose_their_first_row(sheet):
    with pytest.raises(NandnetError, match="no header"):
        read_reals(sheet("0,0.5\n1,0.25\n"))


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "1,234", "", "1/2"])
def test_what_is_no_clear_real_number_is_refused(text):
    with pytest.raises(NandnetError, match="`x` is"):
        parse_real(text, "x")


def test_integers_may_have_more_digits_than_python_converts():
    assert parse_integer("1" + "0" * 5000, "a", 20_000) == 10**5000


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_header_may_be_longer_than_any_one_cell(sheet, delimiter):
    names = [f"a_signal_with_a_long_name_{number:04}" for number in range(5000)]
    rows = [names, ["0"] * 4999 + ["7"]]
    assert read_reals(sheet("\n".join(map(delimiter.join, rows))), names[-1:]).tolist() == [[7]]
