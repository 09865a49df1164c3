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
    assert len(found) >= 2
    assert all(computes(netlist, table) for netlist in found)


def test_a_count_of_seven_bits_is_four_full_adders_even_with_some_negated():
    def count(row):
        return [(row ^ 0b0100010).bit_count() >> place & 1 for place in range(3)]

    assert fewest_gates(count, 7) <= 4 * 9 + 2


def test_an_xor_of_products_is_found_by_davio_expansions():
    def inner_product(row):
        return [(row & row >> 4 & 15).bit_count() % 2]

    assert fewest_gates(inner_product, 8) <= 4 * 2 + 3 * 4  # Four ANDs and three XORs.


def test_sifting_puts_the_selects_of_a_multiplexer_first():
    assert fewest_gates(lambda row: [row >> 3 + row % 8 & 1], 11) <= 3 * 7 + 3


def test_outputs_share_a_divisor():
    def outputs(row):
        a, b, c, d, e = (row >> place & 1 for place in range(5))
        return [1 - (a & c | b & c), 1 - (a & d | b & d), 1 - (a & e | b & e)]

    assert fewest_gates(outputs, 5) == 3 + 3  # One OR, and a NAND for each output.


def test_a_decimal_digit_is_eight_or_more_where_its_top_bit_is_set():
    assert fewest_gates(lambda row: [row >= 8 if row < 10 else FREE], 4) == 0


def test_every_method_gives_up_on_a_function_far_larger_than_the_gates_to_beat():
    table = np.random.default_rng(0).integers(2, size=(4, 2**14))
    assert starts(specification_of(table), 10) == []
