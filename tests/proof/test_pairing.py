import pytest

from nandnet import NandnetError, Netlist, Port, Proved, verify
from nandnet.ir import Builder

BUS = "module m(a[2]) -> (y) { y = a[0] & !a[1] }"


def first_and_not_second(*ports):
    builder = Builder("m")
    first, second = (wire for port in ports for wire in builder.input(port))
    builder.output(Port("y"), [builder.and_(first, builder.not_(second))])
    return Netlist.of(builder.finish())


def test_the_order_of_ports_does_not_matter():
    verdict = verify("input a, b; x = a & !b; y = a | b", "input b, a; y = a | b; x = a & !b")
    assert verdict == Proved(method="structural hashing")


def test_by_position_ignores_names():
    assert verify("y = a & !b", "z = p & !q", by_position=True)
    found = verify("y = a & !b", "y = b & !a | !b & a", by_position=True)
    assert (found.a.trace, found.b.trace) == (({"a": 0, "b": 1},), ({"b": 0, "a": 1},))


@pytest.mark.parametrize("form", ["a[{}]", "a{}", "a_{}", "a_{}_", "a<{}>", "a({})", "a0{}"])
def test_a_bus_pairs_with_separate_bits(form):
    low, high = Port(form.format(0)), Port(form.format(1))
    assert verify(BUS, first_and_not_second(low, high))
    found = verify(BUS, first_and_not_second(high, low))
    assert found.inputs["a"] == found.b.trace[0][low.name] + 2 * found.b.trace[0][high.name]


def test_a_bus_that_counts_from_one_is_the_same_number():
    verdict = verify(BUS, first_and_not_second(Port("a", 2, first=1)))
    assert verdict
    assert verdict.notes == ("paired `a[0]` with `a[1]`, `a[1]` with `a[2]`",)


def test_a_reversed_bus_pairs_by_index_and_says_so():
    backwards = first_and_not_second(Port("a", 2, first=1, step=-1))
    verdict = verify("module m(a[2]) -> (y) { y = a[1] & !a[0] }", backwards)
    assert verdict
    assert "opposite directions" in verdict.notes[0]


def test_an_ambiguous_spelling_is_not_guessed():
    with pytest.raises(NandnetError, match="`a0`, `a_0`"):
        verify(BUS, first_and_not_second(Port("a0"), Port("a_0")))


def test_an_input_of_one_circuit_alone_takes_every_value():
    absorption = verify("a | a & b", "a")
    assert absorption
    assert absorption.notes == ("only the first circuit has `b`; every value counts",)
    found = verify("a", "a & !b")
    assert (found.a.trace, found.b.trace) == (({"a": 1},), ({"a": 1, "b": 1},))


def test_unpaired_inputs_are_listed():
    with pytest.raises(NandnetError) as error:
        verify("y = a & cin", "y = a & carry")
    assert str(error.value) == (
        "the circuits' inputs have different names\n"
        "  only in the first: `cin`\n"
        "  only in the second: `carry`\n"
        "help: give both circuits the same inputs, or pair the bits in order with --by-position"
    )


def test_a_lone_output_pairs_whatever_its_name_and_the_inputs_still_pair_by_theirs():
    verdict = verify("F = a & !b", "input b, a; f = !b & a")
    assert verdict
    assert verdict.notes == ("paired `F` with `f`",)
    assert not verify("F = a & !b", "input b, a; f = b & !a")
    adder = "module m(a[2], b[2]) -> ({0}[3]) {{ {0} = a + b }}"
    assert verify(adder.format("sum"), adder.format("total"))


def test_the_last_of_several_outputs_is_not_paired_by_elimination():
    with pytest.raises(NandnetError, match="only in the second: `z`"):
        verify("x = a; y = !a", "x = a; z = !a")


def test_no_output_goes_unchecked():
    with pytest.raises(NandnetError, match="only in the second: `z`"):
        verify("y = a", "y = a; z = !a")


def test_buses_of_different_widths_are_refused():
    with pytest.raises(NandnetError, match="`a` has 2 bits in the first circuit and 3 in the"):
        verify(BUS, BUS.replace("a[2]", "a[3]"))
    with pytest.raises(NandnetError, match="has 2 input bits, and the second has 3"):
        verify(BUS, BUS.replace("a[2]", "a[3]"), by_position=True)


def test_a_port_that_is_signed_on_one_side_is_noted():
    unsigned = "module m(a[4]) -> (y) { y = a[3] }"
    verdict = verify(unsigned, "module m(signed a[4]) -> (y) { y = a < 0 }")
    assert verdict
    assert verdict.notes == ("only one circuit has a sign on `a`; bits were compared",)
