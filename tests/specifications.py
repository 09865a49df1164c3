"""Functions with don't-cares, as lists of rows, and whether a netlist computes them."""

import numpy as np
from hypothesis import strategies as st

from nandnet.logic.functions.specification import PartialFunction, Specification
from random_netlists import all_inputs, by_gates

FREE = 2


@st.composite
def tables(draw, most_inputs=5):
    """(outputs, rows) of 0, 1 or FREE. Some depend only on how many of the first inputs are 1."""
    count, outputs = draw(st.integers(1, most_inputs)), draw(st.integers(1, 3))
    random = np.random.default_rng(draw(st.integers(0, 1 << 16)))
    table = random.choice(
        draw(st.sampled_from([(0, 1), (0, 0, 1), (0, 1, FREE)])), (outputs, 2**count)
    )
    low = 2 ** draw(st.integers(0, count))
    flipped = draw(st.integers(0, low - 1))
    return table[
        :, [row // low * low + (row % low ^ flipped).bit_count() for row in range(2**count)]
    ]


def table_of(function, count):
    """`function` takes a row's number, and returns the outputs."""
    return np.transpose([function(row) for row in range(2**count)]).astype(int)


def specification_of(table):
    def rows(values, value):
        return sum(1 << row for row in np.flatnonzero(values == value).tolist())

    outputs = (PartialFunction(rows(values, 1), rows(values, 0)) for values in table)
    return Specification(table.shape[1].bit_length() - 1, tuple(outputs))


def computes(netlist, table):
    values = by_gates(netlist, all_inputs(netlist.source_count)[:, ::-1]).T
    return bool(((values == table) | (table == FREE)).all())
