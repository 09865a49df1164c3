import json
import random

import pytest

import nandnet
from netlist_files import refusal

LONG = "state,x,next,y\na,0,a,0\na,1,b,0\nb,0,c,0\nb,1,b,0\nc,0,a,0\nc,1,b,1\n"
FINDS_101 = "module m(x) -> (y) { reg p, q; next p, q = x, p; y = x & ~p & q }"
KISS = ".i 2\n.o 2\n.r go\n1- stop go 1-\n0- stop stop 00\n-1 go stop 01 # note\n10 * go 1-\n.e\n"


def write(folder, text, name="m.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "state,x,Output,next\na,0,0,a\na,1,0,b\nb,0,0,c\nb,1,0,b\nc,0,0,a\nc,1,1,b\n",
        "Present state,Next state,,y,\nq2q1,x=0,x=1,x=0,x=1\n"
        "00,00,01,0,0\n01,10,01,0,0\n10,00,01,0,1\n11,dd,dd,d,d",
        LONG.replace("y\n", "y\n,(V),,[mA]\n"),
        LONG.replace("x,next,y\n", "Input,next,Output\n,x,,y\n"),
        "\n".join(f",{line}" for line in LONG.splitlines()),
        "state,,x=0,x=1\na,,a/0,b/0\nb,,c/0,b/0\nc,,a/0,b/1\n",
        "\n".join(",".join(line.split(",")[::-1]) for line in LONG.splitlines()),
        "Lab 4\nx;Present State;Next State;y\n0;c;a;0\n1;;b;1\n0;-> a;a;0\n1;;b;0\n0;b;c;0\n1;;b;0",
        "PS,x=0,x=1\n1,1/0,2/0\n2,3/0,2/0\n3,1/0,2/1\n",
        'state,0,1\nS0,"S0, 0","S1, 0"\nS1,"S2, 0","S1, 0"\nS2,"S0, 0","S1, 1"\n',
        "Present state,Next state,,y,\n,x = 0,x = 1,x = 0,x = 1\na,a,b,0,0\nb,c,b,0,0\nc,a,b,0,1\n",
        "state,y (x=0),y (x=1),next (x=0),next (x=1)\n11,0,0,11,01\n01,0,0,10,01\n10,0,1,11,01\n",
        "Present state,,Input,Next state,,Output\nA,B,x,A,B,y\n0,0,0,0,0,0\n0,0,1,0,1,0\n"
        "0,1,0,1,0,0\n0,1,1,0,1,0\n1,0,0,0,0,0\n1,0,1,0,1,1\n",
    ],
)
def test_the_layouts_of_books(tmp_path, text):
    assert nandnet.verify(write(tmp_path, text), FINDS_101)


def test_a_next_state_of_dd_is_open(tmp_path):
    machine = nandnet.read(write(tmp_path, "state,x=0,x=1,z\n00,00,01,0\n01,dd,00,1"))
    assert machine.state_bits == 2


def test_a_moore_table_with_two_inputs(tmp_path):
    path = write(tmp_path, "state,JK=00,JK=01,JK=11,JK=10,Q\nlo,lo,lo,hi,hi,0\nhi,hi,lo,lo,hi,1\n")
    assert nandnet.verify(path, "module m(J, K) -> (Q) { reg q; next q = q ? ~K : J; Q = q }")


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (None, [0, 1, 2]),
        ("gray", [0, 1, 3]),
        ("one-hot", [1, 2, 4]),
        ("a=11, b=00, c=10", [3, 0, 2]),
        ({"a": "10", "b": "01", "c": "00"}, [2, 1, 0]),
    ],
)
def test_codes(tmp_path, codes, expected):
    machine = nandnet.read(write(tmp_path, LONG), codes=codes)
    assert machine.registers[0].states == tuple(zip("abc", expected, strict=True))
    assert nandnet.verify(machine, FINDS_101)


def test_unused_codes_are_dont_cares_in_the_equations(tmp_path):
    found = nandnet.simplify(write(tmp_path, LONG))
    assert {name: each.sum_of_products for name, each in found.items()} == {
        "y": "state[1]·x",
        "next state[0]": "x",
        "next state[1]": "state[0]·x'",
    }


def test_names_show_in_a_run_a_table_and_the_pictures_of_a_saved_network(tmp_path, cli):
    write(tmp_path, LONG.replace("b", "<b>"))
    assert cli("compile", "m.csv", "-O0", "--no-diagram").status == 0
    done = cli("run", "m.npz", "x=1,0,1", "--timing", "t.svg")
    assert done.out == "cycle,x,state,y\n0,1,a,0\n1,0,<b>,0\n2,1,c,1\n"
    assert json.loads(cli("run", "m.npz", "x=1", "state=c", "--cycles", 1, "--json").out)[0]["y"]
    assert cli("table", "m.npz", "--csv").out.splitlines()[2] == "a,1,<b>,0"
    assert cli("draw", "m.npz", "--view", "states", "-o", "s.svg").status == 0
    assert all(">&lt;b&gt;<" in (tmp_path / name).read_text() for name in ("t.svg", "s.svg"))


def test_a_missing_row_is_open_in_the_table_and_has_no_arrow(tmp_path):
    machine = nandnet.read(write(tmp_path, LONG.replace("c,0,a,0\n", "")), codes="one-hot")
    assert [*machine.table()][4:] == [("c", 0, "-", "x"), ("c", 1, "b", 1)]
    machine.draw(tmp_path / "s.dot", view="states")
    assert (tmp_path / "s.dot").read_text().count("->") == 5 + 1


def test_nothing_is_compared_after_a_step_that_has_no_next_state(tmp_path):
    key = write(tmp_path, "state,x=0,x=1,y\na,a,b,0\nb,-,b,1\n")
    rows = {"stays": "b,b,b,1", "returns": "b,a,b,1", "open": "b,-,b,1", "drops": "b,b,a,1"}
    paths = [write(tmp_path, f"state,x=0,x=1,y\na,a,b,0\n{rows[x]}", f"{x}.csv") for x in rows]
    assert [*map(bool, nandnet.mark(key, paths))] == [True, True, True, False]
    assert nandnet.verify(paths[0], key).only_where_specified
    assert nandnet.mark(paths[1], [key])[0].verdict == "wrong"


@pytest.mark.parametrize(
    "source",
    [
        "module m(up, d[2]) -> (y[2]) { reg s[2] = 2; next s = up ? d : s; y = s }",
        "module m(x) -> (y) { reg p = 1, signed q[2] = -1; next p, q = x, p ? -2 : 1; y = q < 0 }",
    ],
)
def test_what_table_writes_reads_back(tmp_path, source):
    assert nandnet.verify(write(tmp_path, nandnet.parse(source).table().format("csv")), source)


def test_kiss2_keeps_the_order_of_its_bits(tmp_path):
    machine = nandnet.read(write(tmp_path, KISS, "m.kiss2"))
    assert machine.registers[0].name_of(machine.registers[0].initial) == "go"
    assert {("go", 0, 1, "stop", 0, 1), ("stop", 1, 0, "go", 1, "x")} < {*machine.table()}


def test_equivalent_states(tmp_path, cli):
    rows = "a,a/0,b/0 b,c/0,d/0 c,a/0,d/0 d,e/0,f/1 e,a/0,f/1 f,g/0,f/1 g,a/0,f/1"
    write(tmp_path, "\n".join(["state,x=0,x=1", *rows.split()]))
    assert cli("simplify", "m.csv").out.endswith("equivalent states: d = f; e = g\n")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", LONG + "b,-,b,0\n", "lines 4 and 8 .* disagree on the next `state`"),
        ("m.csv", LONG.replace("y\n", "y\n,V,,mA\n"), "this state is empty"),
        ("m.csv", LONG.replace(",y", ","), "this column has no name"),
        ("m.csv", LONG + "d,0\n", "this state is empty"),
        ("m.csv", LONG + "d,0,a\n", "`y` is empty"),
        ("m.csv", LONG + "d,0,a,0,1\n", "beyond the 4 columns"),
        ("m.csv", "state,code,x,next\na,0,0,b\nb,0,0,a\n", "the same code"),
        ("m.kiss2", KISS.replace(".e", "11 go stop 11"), "lines 6 and 8 .* disagree on `o0`"),
        ("m.kiss2", KISS.replace("0- ", "0 "), "`0` is not 2 digits"),
        ("m.kiss2", KISS.replace(".r go", ".r og"), "no state `og`"),
        ("m.kiss2", KISS.replace(".i 2", ""), "must come before the rows"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, name, text, message):
    with pytest.raises(nandnet.NandnetError, match=message):
        raise refusal(tmp_path / name, text)


def test_sequences(cli):
    assert cli("run", "-e", "y = a & b", "a=0,1", "b=1").out == "a,y\n0,0\n1,1\n"
    assert "equally long" in cli("run", "-e", "y = a & b", "a=0,1", "b=1,1,1").err


def test_a_timing_diagram_from_python(tmp_path):
    net = nandnet.compile("module m(d[4], e) -> (y) { reg r[4]; next r = d; y = e & r[0] }", opt=0)
    net.draw_timing(tmp_path / "t.svg", {"d": [13, 11], "e": 1})
    picture = (tmp_path / "t.svg").read_text()
    assert [picture.count(f">{text}<") for text in ("13", "11", "e", "clock")] == [2, 1, 1, 1]


@pytest.mark.slow
def test_each_public_machine_follows_its_table_on_a_random_walk(circuits):
    paths, choose = sorted(circuits.glob("kiss2/*.kiss2")), random.Random(0).choice
    assert paths
    for path in paths:
        lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
        rows = [words for words in lines if words[0][0] != "."]
        state = next((words[1] for words in lines if words[0] == ".r"), rows[0][1])
        stepper = nandnet.compile_file(path, opt=1, layout="skip").stepper()
        for _ in range(2000):
            cube, _, state, wanted = choose([row for row in rows if row[1] == state])
            bits = [int(choose("01") if bit == "-" else bit) for bit in cube]
            found = stepper.step({f"i{k}": bit for k, bit in enumerate(bits)})
            assert all(bit in ("-", str(found[f"o{k}"])) for k, bit in enumerate(wanted)), path
