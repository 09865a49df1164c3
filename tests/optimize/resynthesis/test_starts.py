import numpy as np
from hypothesis import given, settings

from nandnet.optimize.resynthesis.starts import starts
from specifications import FREE, computes, specification_of, table_of, tables


def fewest_gates(function, count):
    table = table_of(function, count)
    found = starts(specification_of(table), 10_000)
    assert all(computes(netlist, table) for netlist in found)
    return min(netlist.gate_count for netlist in found)


@settings(max_examples=40)
@given(tables())
def test_every_start_has_the_rows_that_matter(table):
    found = starts(specification_of(table), 10_000)
    assert len(found) >= 3
    assert all(computes(netlist, table) for netlist in found)


def test_a_count_of_seven_bits_is_four_full_adders_even_with_some_negated():
    def count(row):
        return [(row ^ 0b0100010).bit_count() >> place & 1 for place in range(3)]

    assert fewest_gates(count, 7) <= 4 * 9 + 2


def test_a_formula_that_reads_each_input_once_is_found_in_any_order_of_the_inputs():
    def formula(row):
        a, e, c, g, b, h, d, f = (row >> place & 1 for place in range(8))
        return [(a & b ^ c & d) & (e & f ^ g & h)]

    nands, xors, ands = 4, 2, 1  # NOT x ^ NOT y is x ^ y, so the inner ANDs need no NOT.
    assert fewest_gates(formula, 8) <= nands + 4 * xors + 2 * ands + 4


def test_sifting_puts_the_selects_of_a_multiplexer_first():
    assert fewest_gates(lambda row: [row >> 3 + row % 8 & 1], 11) <= 3 * 7 + 3


def test_outputs_share_a_divisor():
    def outputs(row):
        a, b, c, d, e = (row >> place & 1 for place in range(5))
        return [1 - (a & c | b & c), 1 - (a & d | b & d), 1 - (a & e | b & e)]

    assert fewest_gates(outputs, 5) == 3 + 3  # One OR, and a NAND for each output.


def test_dont_cares_leave_only_the_inputs_that_are_needed():
    assert fewest_gates(lambda row: [{0b0000: 0, 0b0111: 0, 0b1101: 1}.get(row, FREE)], 4) == 0


def test_every_method_gives_up_on_a_function_far_larger_than_the_gates_to_beat():
    table = np.random.default_rng(0).integers(2, size=(4, 2**14))
    assert starts(specification_of(table), 10) == []
