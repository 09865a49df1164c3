from hypothesis import given

import nandnet
from nandnet.logic.graphs.cuts import Cut, output_functions
from random_netlists import all_inputs, by_gates, netlists


@given(netlists())
def test_an_output_function_gives_what_the_gates_do(netlist):
    rows, functions = all_inputs(netlist.input_bits), output_functions(netlist, most=16)
    for bits, outputs in zip(rows.tolist(), by_gates(netlist, rows).tolist(), strict=True):
        for output, expected in enumerate(outputs):
            leaves, table = functions[output]
            row = sum(bits[leaf - 1] << place for place, leaf in enumerate(leaves))
            assert table >> row & 1 == expected


def test_an_input_that_makes_no_difference_is_no_leaf():
    netlist = nandnet.parse("module m(a, b, c) -> (y) { y = a & b & !c | a & !b & !c }")
    assert output_functions(netlist, most=3) == {0: Cut((1, 3), 0b0010)}


def test_an_output_of_too_many_inputs_is_left_out():
    assert list(output_functions(nandnet.parse("x = a & b & c; y = a & b"), most=2)) == [1]
