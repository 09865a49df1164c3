from hypothesis import given
from hypothesis import strategies as st

from nandnet.logic.functions.two_level import irredundant

LEAVES = (1, 2, 3, 4)


def rows_in(cubes):
    """Leaf k is bit k - 1 of a row."""
    return {
        row
        for row in range(16)
        for cube in cubes
        if all((2 * row >> (literal >> 1) ^ literal) & 1 for literal in cube)
    }


@given(st.sets(st.integers(0, 15)), st.sets(st.integers(0, 15)))
def test_a_cover_has_the_needed_rows_may_have_the_free_ones_and_has_no_spare_cube(needed, free):
    tables = (sum(1 << row for row in rows) for rows in (needed, needed | free))
    cubes = set(irredundant(*tables, LEAVES))
    assert needed <= rows_in(cubes) <= needed | free
    assert not any(needed <= rows_in(cubes - {cube}) for cube in cubes)
