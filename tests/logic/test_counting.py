"""Sums as comparisons."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nandnet.ir import DesignBuilder, Port
from nandnet.logic.cells import counting
from nandnet.logic.cells.counting import Counting, as_comparisons
from nandnet.logic.cells.linear import Divider
from nandnet.logic.cells.sums import add, is_positive
from nandnet.logic.cells.synthesis import synthesise
from random_netlists import by_gates

countings = st.builds(
    Counting,
    unary=st.booleans(),
    fan_in=st.sampled_from([2, 4, 7, 12, 1000]),
    weight=st.sampled_from([1, 2, 7, 100, 1 << 21]),
)
weights = st.integers(-9, 9) | st.integers(-(1 << 30), 1 << 30)


def sum_and_sign(weights, constant, width):
    builder = DesignBuilder("sum")
    terms = list(zip(weights, builder.input(Port("x", len(weights))), strict=True))
    builder.output(Port("sum", width), add(builder, terms, constant, width))
    builder.output(Port("sign"), [is_positive(builder, terms, constant)])
    return builder.design()


@settings(max_examples=40)
@given(st.lists(weights, min_size=1, max_size=9), weights, st.integers(1, 36), countings)
def test_the_comparisons_give_the_sum_and_keep_to_the_bounds(weights, constant, width, how):
    design = as_comparisons(sum_and_sign(weights, constant, width), how, lambda *_: False)
    bits = np.random.default_rng(0).integers(0, 2, (64, len(weights)))
    bits[0], bits[1] = np.greater(weights, 0), np.less(weights, 0)
    totals = bits @ weights + constant
    found = by_gates(synthesise(design), bits)
    assert np.array_equal(found[:, :-1], totals[:, None] >> np.arange(width) & 1)
    assert np.array_equal(found[:, -1], totals > 0)
    for sizes in (np.abs(each.cell.weights) for each in design.cells):
        assert len(sizes) <= how.fan_in
        assert sizes.max() <= how.weight
        assert 2 * sizes.sum() < 1 << 23


def test_a_number_reaches_the_same_threshold_by_one_comparison():
    builder = DesignBuilder("count")
    number, divider = counting.Linear.count(builder.input(Port("x", 8))), Divider(builder)
    halves, quarters = divider.divide(number, 2)[0], divider.divide(number, 4)[0]
    assert quarters.quotient == halves.quotient[1::2]
