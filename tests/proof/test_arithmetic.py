"""The checker of sums takes every true witness, and no altered one that has become false."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nandnet
from nandnet.ir import DesignBuilder, Port
from nandnet.logic.cells import counting, linear, sums
from nandnet.logic.cells.counting import Counting
from nandnet.proof.arithmetic import Unconfirmed, check_merges
from nandnet.proof.reference import counted_reference, evaluate, reference_gates
from random_netlists import all_inputs, by_gates

INPUTS = 5
VECTORS = all_inputs(INPUTS)
terms = st.lists(st.tuples(st.integers(-40, 40), st.integers(0, 10**3)), min_size=1, max_size=14)
cells = st.lists(st.tuples(terms, st.integers(-40, 40), st.integers(0, 7)), min_size=1, max_size=3)


def design_and_values(cells):
    """Sums, or comparisons for a width of 0, of wires that are related in every way."""
    builder = DesignBuilder("sums")
    wires = [0, 1, *builder.input(Port("x", INPUTS))]
    values = [np.zeros(2**INPUTS, int), np.ones(2**INPUTS, int), *VECTORS.T.astype(int)]
    for a, b in [(2, 2), (2, 3), (3, 4), (7, 3)]:
        wires += [builder.nand(wires[a], wires[b]), builder.xor(wires[a], wires[b])]
        values += [1 - values[a] * values[b], values[a] ^ values[b]]
    last = []
    for chosen, constant, width in cells:
        chosen = [(weight, place % len(wires)) for weight, place in chosen]
        chosen += [(1 << k, place) for k, place in enumerate(last)]
        total = constant + sum(weight * values[place] for weight, place in chosen)
        on_wires, first = [(weight, wires[place]) for weight, place in chosen], len(wires)
        if width:
            wires += sums.add(builder, on_wires, constant, width)
            values += [total >> k & 1 for k in range(width)]
        else:
            wires.append(sums.is_positive(builder, on_wires, constant))
            values.append(total > 0)
        last = range(first, len(wires))
    builder.output(Port("y", len(last)), wires[first:])
    return builder.design(), np.array(values[first:]).T


@given(cells)
def test_the_gates_and_the_direct_values_are_those_of_python(cells):
    design, expected = design_and_values(cells)
    assert np.array_equal(by_gates(reference_gates(design), VECTORS), expected)
    assert np.array_equal(evaluate(design, VECTORS), expected)


@given(cells, st.booleans(), st.sampled_from([2, 5, 12, 1000]), st.sampled_from([2, 8, 1000]))
def test_every_way_of_counting_is_confirmed(cells, unary, fan_in, weight):
    design, expected = design_and_values(cells)
    counted = counted_reference(design, Counting(unary, fan_in, weight), kept=())
    assert np.array_equal(evaluate(counted, VECTORS), expected)


def with_lookahead(design):
    """In blocks of two columns, however narrow the sum."""
    limits = {"_MOST_RIPPLED_BLOCKS": 0, "_MOST_COLUMNS_OF_GATES": 0, "_MOST_UNARY_COLUMNS": 2}
    with patch.multiple(counting, **limits, _BLOCK_OF_LOOKAHEAD=(2, 2)):
        return counted_reference(design, Counting(unary=True), kept=())


@given(cells)
def test_a_lookahead_is_confirmed(cells):
    design, expected = design_and_values(cells)
    assert np.array_equal(evaluate(with_lookahead(design), VECTORS), expected)


@pytest.mark.parametrize("fault", ["generate", "propagate", "gates"])
def test_each_part_of_a_lookahead_is_checked(fault, monkeypatch):
    design = nandnet.parse("module m(a[6], b[6]) -> (y[7]) { y = a + b }").design
    with_lookahead(design)

    def divide(self, number, divisor, late=0, right=linear.Divider.divide):
        """The remainder agrees with the wrong carry, so only its cases can give that away."""
        division, remainder = right(self, number, divisor, late)
        if not division.cases:
            return division, remainder
        [(generate, propagate)] = division.cases
        cases = {"generate": (0, propagate), "propagate": (generate, 1)}.get(fault)
        carry = self._builder.or_(cases[0], self._builder.and_(late, cases[1])) if cases else late
        division = replace(division, quotient=(carry,), cases=(cases or (generate, propagate),))
        weights = number.plus(linear.Linear.count([carry]), -divisor).weights
        return division, replace(remainder, weights=weights, terms=((1, division),))

    monkeypatch.setattr(linear.Divider, "divide", divide)
    with pytest.raises(Unconfirmed):
        with_lookahead(design)


def test_a_narrow_sum_is_not_taken_for_its_terms_in_a_wider_one():
    builder = DesignBuilder("sums")
    bits = builder.input(Port("x", 4))
    low = builder.cell(sums.Sum((1, 1, 1, 1), 0, 2), bits)
    builder.output(Port("y", 3), builder.cell(sums.Sum((1, 2), 1, 3), low))
    inner, outer = (design := builder.design()).cells
    with pytest.raises(Unconfirmed):
        check_merges(design, [inner, replace(outer, cell=sums.Sum((1,) * 4, 1, 3), inputs=bits)])
