import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nandnet.optimize.resynthesis.rewiring import Stage, rewire
from nandnet.optimize.resynthesis.starts import starts
from nandnet.support.jit import Backend
from specifications import FREE, computes, specification_of, table_of, tables

PYTHON, NUMBA = Backend(use_numba=False), Backend(use_numba=True)
HOT = [
    Stage(moves=30, temperature=3.0, **each)
    for each in ({}, {"pull": 2.0}, {"counts_relays": True})
]


def rewired(table, stages, backend):
    specification = specification_of(table)
    start = max(starts(specification, 10_000), key=lambda netlist: netlist.gate_count)
    return rewire(start, specification, stages, 1, backend)


@settings(max_examples=20)
@given(tables(most_inputs=4).filter(lambda table: (table != FREE).any()), st.integers(1, 3))
def test_rewiring_keeps_the_rows_that_matter_however_hot(table, stages):
    assert computes(rewired(table, HOT[:stages], PYTHON), table)


@pytest.mark.slow
def test_numba_and_plain_python_give_the_same_netlist_on_tables_of_many_words():
    table = table_of(lambda row: [row % 3 == 0, FREE if row % 5 else row >> 4 > row % 16], 10)
    first, second = (rewired(table, HOT, backend) for backend in (PYTHON, NUMBA))
    assert computes(first, table)
    assert np.array_equal(first.operands, second.operands)


@pytest.mark.parametrize(("count", "least"), [(2, 5), (3, 9)])
def test_adders_reach_their_known_least_sizes(count, least):
    table = table_of(lambda row: divmod(row.bit_count(), 2), count)
    stages = [Stage(moves=2_000, temperature=each) for each in (1.0, 0.6, 0.3, 0.1)]
    assert rewired(table, stages, NUMBA).gate_count == least
