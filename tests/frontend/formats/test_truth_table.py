import itertools
import random

import pytest

import nandnet
from nandnet import NandnetError

HALF_ADDER = "a,b,sum,carry\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n"


@pytest.fixture
def table(tmp_path):
    def compile_text(text, *outputs):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return nandnet.compile_file(tmp_path / "table.csv", output_columns=outputs or None, opt=0)

    return compile_text


@pytest.mark.parametrize(
    "text",
    [
        HALF_ADDER,
        "Half adder;;;\nInputs;;Outputs;\n" + HALF_ADDER.replace(",", ";"),
        "a,b,sum,carry\nT,T,F,T\nT,F,T,F\nF,T,T,F\nF,F,F,F\n",
        HALF_ADDER + "0,1,1,0\n" * 9,
        ",a,b,sum,carry\n0,0,0,0,0\n1,0,1,1,0\n2,1,0,1,0\n3,1,1,0,1\n",
        "a,b,sum,carry,why\n0,0,0,0,\n0,1,1,0,one\n1,0,1,0,one\n1,1,0,1,both\n",
    ],
)
def test_the_leading_columns_of_a_full_table_are_its_inputs(table, text):
    net = table(text)
    for a, b in itertools.product(range(2), repeat=2):
        assert net(a=a, b=b) == {"sum": a ^ b, "carry": a & b}


def test_a_shuffled_table_of_random_buses_is_reproduced(table):
    generator = random.Random(1)
    rows = [(a, b, generator.getrandbits(70)) for a in range(8) for b in range(4)]
    generator.shuffle(rows)
    net = table("a,b,y\n" + "".join(f"{a},{b},{y}\n" for a, b, y in rows))
    assert [str(port) for port in net.inputs] == ["a[3]", "b[2]"]
    assert [net(a=a, b=b)["y"] for a, b, _ in rows] == [y for *_, y in rows]


def test_bit_columns_make_a_bus_by_index(table):
    net = table("a[1],a[0],y[0],y[1]\n0,0,1,0\n0,1,0,1\n1,0,1,1\n1,1,0,0\n")
    assert [net(a=a)["y"] for a in range(4)] == [1, 2, 3, 0]


@pytest.mark.parametrize(
    "source",
    ["module m(a[3], b[2], c) -> (y[5], z) {\n y = a * b\n z = c\n}", "F(T, x) = T ^ x"],
)
def test_the_table_of_a_network_reads_back(cli, tmp_path, source):
    printed = cli("table", "-e", source, "-O0", "--csv").out
    (tmp_path / "t.csv").write_text(printed)
    assert cli("table", "t.csv", "-O0", "--csv").out == printed


def test_with_named_outputs_missing_rows_give_0(table):
    net = table("Y,key\n1,0xFFFFFFFFFFFFFFFFFF\n2,5\n", "y")
    assert [net(key=key)["Y"] for key in (2**72 - 1, 5, 4, 2**71)] == [1, 2, 0, 0]
    assert "give 0" in net.notes[0]


@pytest.mark.parametrize(
    ("text", "outputs", "cause"),
    [
        (HALF_ADDER + "0,1,1,1\n", (), "lines 3 and 6 have the same `a`, `b`, but disagree"),
        (HALF_ADDER + "0,1,1,1\n", ("sum", "carry"), "disagree on `carry`"),
        (HALF_ADDER.removesuffix("1,1,0,1\n"), (), "take 3 of their 4 combinations"),
        (HALF_ADDER.replace("1,0,1,0", "1,,1,0"), (), "`b` is empty"),
        (HALF_ADDER.replace("0,0,0,0", "0,,,0"), (), "`b` is empty"),
        (HALF_ADDER.partition("\n")[2], (), "no header"),
        (HALF_ADDER.replace("b,", "a,"), (), "two columns are called `a`"),
        (HALF_ADDER, ("cary",), "did you mean `carry`"),
        ("a,y,z\n0,1,\n1,0,\n", (), "`z` is empty"),
        ("a,y,z\n0,1,yes\n1,0,no\n", (), "`z` is `yes`"),
        ("a\n0\n1\n", (), "needs an input and an output"),
        ("a,y\n0,0\n1,0\n10,1\n11,1\n", ("y",), "may be binary"),
        ("a,y\n00,0\n01,0\n10,1\n11,1\n", (), "may be binary"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(table, text, outputs, cause):
    with pytest.raises(NandnetError) as error:
        table(text, *outputs)
    assert cause in str(error.value)
    assert "table.csv" in str(error.value)


def test_a_cut_or_changed_table_gives_a_circuit_or_a_located_error(tmp_path):
    generator, path, unlocated = random.Random(2), tmp_path / "t.csv", []
    for _ in range(400):
        text = list(HALF_ADDER[: generator.choice([None, generator.randrange(50)])])
        for _ in range(generator.randrange(4)):
            at = generator.randrange(len(text) + 1)
            text[at : at + generator.randrange(2)] = generator.choice(',;\t\n"0129xe.-[] \0')
        path.write_text("".join(text))
        try:
            nandnet.read(path, output_columns=generator.choice([None, ["sum"]]))
        except NandnetError as error:
            unlocated += [] if error.location else [error]
    assert unlocated == []


def test_the_same_remark_on_every_row_is_left_out(tmp_path):
    (path := tmp_path / "not.csv").write_text("a,y,Remarks\n0,1,checked\n1,0,checked\n")
    net = nandnet.compile_file(path)
    assert [net(a=0), net(a=1)] == [{"y": 1}, {"y": 0}]
    assert "Remarks" in net.notes[0]


def test_a_first_column_that_may_only_number_the_rows_is_noted(tmp_path):
    (path := tmp_path / "xor.csv").write_text("Row,A,B,F\n0,0,0,0\n1,0,1,1\n2,1,0,1\n3,1,1,0\n")
    assert "`Row` is the input" in nandnet.read(path).notes[0]


@pytest.mark.parametrize(
    "rows",
    ["0,0,1,1 0,1,0,1 1,0,0,1 1,1,1,1", "0,0,0,0 0,1,1,0 1,0,1,0 1,1,0,0", "0,1,1,1 1,1,1,1"],
)
def test_a_list_of_the_true_or_the_false_rows_is_not_taken_for_a_full_table(table, rows):
    with pytest.raises(NandnetError, match="which columns are the outputs"):
        table("\n".join(["a,b,cin,sum", *rows.split()]))


def test_a_list_of_the_true_rows_is_read_once_its_output_is_named(table):
    net = table("a,b,cin,sum\n0,0,1,1\n0,1,0,1\n1,0,0,1\n1,1,1,1\n", "sum")
    for a, b, cin in itertools.product((0, 1), repeat=3):
        assert net(a=a, b=b, cin=cin) == {"sum": (a + b + cin) % 2}


def test_a_column_with_negative_values_is_a_signed_port(table):
    net = table("a,y\n" + "".join(f"{a},{-3 * a}\n" for a in range(-4, 4)))
    assert [net(a=a)["y"] for a in range(-4, 4)] == [12, 9, 6, 3, 0, -3, -6, -9]


PRIORITY = "r2,r1,r0,,code1,code0\n1,X,X,,1,1\n0,1,X,,1,0\n0,0,1,,0,1\n0,0,0,,0,0\n"


@pytest.mark.parametrize(
    "text",
    [
        PRIORITY,
        PRIORITY.replace(",,", ","),
        PRIORITY.replace(",,", ",|,").replace("X", "-"),
        PRIORITY.replace("X", " – ").replace(",", ";"),
        PRIORITY + "1,1,x,,1,1\n",
    ],
)
def test_a_dont_care_input_is_both_values(table, text):
    net = table(text)
    for r in range(8):
        code = net(r2=r >> 2, r1=r >> 1 & 1, r0=r & 1)
        assert 2 * code["code1"] + code["code0"] == r.bit_length()


@pytest.mark.parametrize(
    "column", ["1xx 01x 001 000", "1-- 01- 001 000", "0b1xx 0b1x 1 0", "0b1XX 0b01X 0x1 0b000"]
)
def test_a_bus_may_have_dont_care_bits(table, column):
    rows = zip(column.split(), (3, 2, 1, 0), strict=True)
    net = table("r,code\n" + "".join(f"{r},{code}\n" for r, code in rows))
    assert [net(r=r)["code"] for r in range(8)] == [r.bit_length() for r in range(8)]


def test_a_wide_priority_encoder_takes_a_row_for_each_input(table):
    rows = [f"{'0' * (70 - n)}{'1' * (n > 0)}{'x' * (n - 1)},{n}\n" for n in range(71)]
    net = table("r,code\n" + "".join(rows))
    assert [net(r=r)["code"] for r in (0, 1, 5, 2**69 + 1)] == [0, 1, 3, 70]


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("Q,Q1,J,K\n0,0,0,X\n0,1,1,X\n1,0,X,1\n1,1,X,0\n", "Q Q1"),
        ("D0,D1,x,V\n0,0,X,0\n1,0,0,1\nX,1,1,1\n", "D0 D1"),
        ("s,a,b,y\n0,0,x,0\n0,1,x,1\n1,x,0,0\n1,x,1,1\n", "s a b"),
        ("a,b,y\n0,d,1\n1,d,0\n", "a b"),
        ("a,,b,y\n0,,x,1\n1,,x,0\n", "a"),
    ],
)
def test_inputs_are_told_from_outputs_among_dont_cares(table, text, inputs):
    assert [port.name for port in table(text).inputs] == inputs.split()


def test_an_empty_column_is_only_for_looks_in_a_table_with_no_dont_cares(table):
    assert table("a,y,,z\n0,1,,0\n1,0,,1\n")(a=1) == {"y": 0, "z": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PRIORITY + "X,1,1,,1,0\n", "lines 2 and 6 can have the same `r2`, `r1`, `r0`, but"),
        (PRIORITY + "1,1,1,,1,x\n", "disagree on `code0`"),
        (PRIORITY.replace("0,0,1,,0,1\n", ""), "no row has r2=0 r1=0 r0=1"),
        ("a,b,,y\n0,x,,1\nx,0,,1\n", "no row has a=1 b=1"),
        (PRIORITY.replace("0,0,0,,0,0\n", "").replace(",,", ","), "`r0` may be an output, or an"),
        (PRIORITY.partition("\n")[2], "no header"),
        ("a,y\n0,?\n1,1\n", "`y` is `?`"),
    ],
)
def test_dont_cares_that_leave_doubt_are_refused_with_the_cause(table, text, cause):
    with pytest.raises(NandnetError) as error:
        table(text)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "a,y,z\n0,x,0\n1,0b1x0,1\n2,5,x\n3,0,0\n",
        "a,y\n-2,-4\n-1,0b1x0\n0,x\n1,3\n",
        "a,b,y\n0,0,x\n0,1,x\n1,0,x\n1,1,x\n",
    ],
)
def test_a_table_with_dont_cares_prints_as_it_was_read(cli, tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    assert cli("table", "t.csv", "--csv").out == text
    (tmp_path / "t.txt").write_text(cli("table", "t.csv").out)
    assert cli("table", "t.txt", "--csv").out == text


@pytest.mark.parametrize(
    "title", ["Half adder, lab 2, part 1, by Ada", "One, two, three, four, five"]
)
def test_a_title_with_commas_is_not_the_header(table, title):
    assert table(f"{title}\n{HALF_ADDER}")(a=1, b=1) == {"sum": 0, "carry": 1}


@pytest.mark.parametrize(("cells", "values"), [("+10 +11", [10, 11]), ("0xA 0xB", [10, 11])])
def test_a_column_that_says_its_base_is_not_in_doubt(table, cells, values):
    net = table("a,y\n0,{}\n1,{}\n".format(*cells.split()))
    assert [net(a=a)["y"] for a in (0, 1)] == values


@pytest.mark.slow
def test_the_search_for_a_missing_row_gives_up(table, monkeypatch):
    """Ten pigeons in nine holes: every row has one with no hole, or two that share one."""
    monkeypatch.setattr("nandnet.logic.cells.cubes._CONFLICTS", 2_000)
    places = list(itertools.product(range(10), range(9)))
    cubes = [{place: "0" for place in places if place[0] == pigeon} for pigeon in range(10)]
    cubes += [{a: "1", b: "1"} for a, b in itertools.combinations(places, 2) if a[1] == b[1]]
    rows = [[f"p{pigeon}h{hole}" for pigeon, hole in places] + ["|", "y"]]
    rows += [[cube.get(place, "x") for place in places] + ["|", "1"] for cube in cubes]
    text = "\n".join(map(",".join, rows))
    with pytest.raises(NandnetError, match="too hard to tell"):
        table(text)
    assert "give 0" in table(text, "y").notes[0]
