import pytest

from gate_by_gate import assert_computes, port_names, trace
from netlist_files import read, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.aig"


def test_ascii_may_be_out_of_order_and_have_gaps(path):
    netlist = read(path, "aag 20 2 0 2 3\n8\n2\n40\n12\n40 13 15\n12 2 8\n14 3 9\n")
    assert (port_names(netlist.inputs), port_names(netlist.outputs)) == ("i0 i1", "o0 o1")
    assert_computes(netlist, lambda a, b: [a ^ b, a & b])
    assert not netlist.names


def test_outputs_may_be_constants_inputs_and_repeats(path):
    netlist = read(path, "aag 2 2 0 5 0\n2\n4\n0\n1\n4\n5\n5\n")
    assert_computes(netlist, lambda _, b: [0, 1, b, 1 - b, 1 - b])


def test_some_symbols_and_a_comment(path):
    text = b"aig 4 3 0 1 1\n8\n\x02\x04i2 a[0]\ni0 a[1]\no0 the result\nc\ni1 \xff\xfe"
    netlist = read(path, text)
    assert (port_names(netlist.inputs), port_names(netlist.outputs)) == ("a[2] i1", "the result")
    assert_computes(netlist, lambda a, _: [a == 3])


@pytest.mark.parametrize("byte", b"\t\n\x0b\x0c\r \x00")
def test_binary_bytes_that_look_like_white_space(path, byte):
    netlist = read(path, b"aig 101 100 0 1 1\n202\n" + bytes([byte or 2, byte]))
    literals = [202 - (byte or 2), 202 - (byte or 2) - byte]
    inputs = {f"i{k}": 0 for k in range(100)} | {f"i{x // 2 - 1}": 1 - x % 2 for x in literals}
    flipped = inputs | {f"i{literals[1] // 2 - 1}": literals[1] % 2}
    assert trace(netlist, [inputs, flipped]) == [{"o0": 1}, {"o0": 0}]


@pytest.mark.parametrize(
    "text", ["aag 3 0 3 3 0\n2 3\n4 5 1\n6 7 6\n2\n4\n6\n", "aig 3 0 3 3 0\n3\n5 1\n7 6\n2\n4\n6\n"]
)
def test_latch_resets(path, text):
    netlist = read(path, text)
    assert [list(cycle.values()) for cycle in trace(netlist, [{}] * 2)] == [[0, 1, 0], [1, 0, 1]]
    assert netlist.notes == ("1 register without an initial value will start at 0: l2",)


def test_a_1_9_header_gives_its_safety_properties_as_outputs(path):
    netlist = read(path, "aag 3 2 0 0 1 1 1 1 1\n2\n4\n6\n3\n2\n2\n4\n5\n6 2 4\nb0 bad\nj0 live\n")
    assert port_names(netlist.outputs) == "bad c0"
    assert_computes(netlist, lambda a, b: [a & b, 1 - a])
    assert len(netlist.notes) == 2


@pytest.mark.parametrize(
    ("text", "cause", "where"),
    [
        ("aag 3 2 0 1 1\n2\n4\n6\n", "cut off: an AND is missing", ":5"),
        ("aag 3 2 0 1 1\n2\n4\n6\n6 2", "expected an AND, which is 3 numbers", ":5"),
        ("aag 3 2 0 1 1\n2\n4\n6\n6 2 8\n", "the literal 8 is out of range", ":5"),
        ("aag 3 2 0 1 1\n2\n4\n6\n7 2 4\n", "the literal 7 cannot be defined", ":5"),
        ("aag 4 2 0 1 1\n2\n4\n6\n6 2 8\n", "nothing drives the wire `8`", ":5"),
        ("aag 3 1 0 1 2\n2\n6\n6 2 5\n4 7 2\n", "`6` reads `4`", ":4"),
        ("aag 3 1 0 1 2\n2\n6\n6 2 2\n6 3 3\n", "`6` is driven twice", ":5"),
        ("aag 1 0 1 1 0\n2 3 3\n2\n", "resets to 0, 1 or its own literal", ":2"),
        ("aag 1 1 0 1 0\n2\n2\ni1 b\n", "`i1`, which the header lacks", ":4"),
        ("aag 3 1 0 1 1\n2\n4\n4 2 2\n6 2 2\n", "expected a symbol", ":5"),
        ("module m;\n", "this is not AIGER", ":1"),
        (b"aig 3 2 0 1 1\n6\n\x02", "cut off after 0 of its 1 ANDs", ", byte 17"),
        (b"aig 9 9 0 1 0\n1", "cut off in the middle of a line", ", byte 14"),
        (b"aig 3 2 0 1 1\n6\n\x02\x09", "out of range", ", byte 16"),
        (b"aig 3 2 0 1 1\n6\n\x00\x02", "out of range", ", byte 16"),
        (b"aig 3 2 0 1 1\n6\n\x82\x80\x80\x80\x80\x01\x02", "out of range", ", byte 16"),
        (b"aig 999999999 2 0 1 999999997\n6\n", "promises more than a file of 32", ", byte 0"),
        (b"aig 999999999 999999999 0 1 0\n6\n", "more than 1,000,000, the limit", ", byte 0"),
    ],
)
def test_errors_give_the_cause_and_place(path, text, cause, where):
    error = refusal(path, text)
    assert cause in error.message
    assert str(error.location) == f"{path}{where}"
