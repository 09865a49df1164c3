import numpy as np
import pytest

import nandnet
from nandnet.logic.cells.sum_merging import merged_sums
from nandnet.logic.cells.synthesis import synthesise
from random_netlists import all_inputs, by_gates


@pytest.mark.parametrize(
    ("body", "expected", "sums"),
    [
        ("y = ((a + b)[2:0] + c)[2:0]", lambda a, b, c: a + b + c, 1),
        ("y = (c - 2 * (a + b + 1)[1:0])[2:0]", lambda a, b, c: c - 2 * (a + b + 1), 1),
        ("y = ((a + b)[1:0] + c)[2:0]", lambda a, b, c: (a + b) % 4 + c, 2),
        ("y = ((a + b)[3:1] + c)[2:0]", lambda a, b, c: (a + b) // 2 + c, 2),
        ("y = (((a - b)[2:0] ^ 1) + c)[2:0]", lambda a, b, c: (a - b ^ 1) + c, 2),
    ],
)
def test_a_sum_is_merged_just_where_its_lost_bits_do_not_matter(body, expected, sums):
    design = nandnet.parse(f"module m(a[3], b[3], c[3]) -> (y[3]) {{ {body} }}").design
    design = design.with_cells(merged_sums(design))
    assert len(design.cells) == sums
    bits = all_inputs(9)
    words = (bits.reshape(-1, 3, 3) @ [1, 2, 4]).T
    assert np.array_equal(by_gates(synthesise(design), bits) @ [1, 2, 4], expected(*words) % 8)
