"""Single neurons and short sums, judged by their truth tables."""

from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from nandnet.mapping.search.identification import as_neuron, as_sums
from nandnet.mapping.search.inequalities import gather, look_ahead, reduced, substitute


def total(neuron, row):
    """Signal k + 1 is bit k of the row."""
    return sum(w * ((2 * row >> (x >> 1) ^ x) & 1) for w, x in neuron.terms())


def fires(neuron, row):
    return total(neuron, row) >= neuron.threshold


def table(neuron, count):
    return sum(fires(neuron, row) << row for row in range(1 << count))


@st.composite
def neurons(draw, signals, heaviest=6):
    terms = [(draw(st.integers(1, heaviest)), 2 * s + draw(st.booleans())) for s in signals]
    return gather(terms, draw(st.integers(1, sum(weight for weight, _ in terms))))


@pytest.mark.parametrize(("count", "published"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_the_threshold_functions_are_as_many_as_published(count, published):
    """OEIS A000609."""
    found = {rows: n for rows in range(1 << (1 << count)) if (n := as_neuron(rows, count))}
    assert len(found) == published
    assert all(table(neuron, count) == rows for rows, neuron in found.items())


@given(st.integers(5, 8).flatmap(lambda count: neurons(range(1, count + 1), heaviest=20)))
def test_a_neuron_is_found_again_from_its_table_and_is_no_heavier(neuron):
    count = len(neuron.literals)
    found = as_neuron(table(neuron, count), count)
    assert table(found, count) == table(neuron, count)
    assert sum(found.weights) <= sum(neuron.weights)


@pytest.mark.parametrize("pairs", [2, 4])
def test_a_unate_function_need_not_be_a_neuron(pairs):
    """ab + cd + …, which is small enough to be looked up, and then too large."""
    rows = [any(row >> 2 * k & 3 == 3 for k in range(pairs)) for row in range(4**pairs)]
    assert as_neuron(sum(value << row for row, value in enumerate(rows)), 2 * pairs) is None


def test_a_sum_is_the_bit_itself_with_no_step_after_it():
    others = [rows for rows in range(256) if not as_neuron(rows, 3)]
    assert all(as_sums(rows, 3) for rows in others)
    for rows, row in product(others, range(8)):
        for terms, threshold, _ in as_sums(rows, 3):
            assert sum(w * fires(term, row) for w, term in terms) - threshold + 1 == rows >> row & 1


@given(neurons([1, 2, 3, 4], heaviest=12))
def test_reducing_weights_keeps_the_function(neuron):
    assert table(reduced(neuron), 4) == table(neuron, 4)


@given(neurons([1, 2, 5]), neurons([2, 3, 4]))
def test_a_merged_neuron_computes_what_the_two_did(outer, inner):
    literal = outer.literals[-1]
    assume(merged := substitute(outer, literal, inner))
    for row in range(16):
        assert fires(merged, row) == fires(outer, row | (fires(inner, row) ^ literal & 1) << 4)


def test_weights_double_down_a_carry_chain():
    upper, lower = gather([(1, 8), (1, 10), (1, 12)], 2), gather([(1, 2), (1, 4), (1, 6)], 2)
    merged = substitute(upper, 12, lower)
    assert (merged.weights, merged.threshold) == ((1, 1, 1, 2, 2), 4)


@given(neurons([1, 2, 3, 4, 5]))
def test_looking_ahead_keeps_the_function(neuron):
    early = neuron.literals[:3]
    neuron = neuron._replace(weights=(*(12 * w for w in neuron.weights[:3]), *neuron.weights[3:]))
    for threshold in range(1, sum(neuron.weights), 5):
        whole = neuron._replace(threshold=threshold)
        if parts := look_ahead(whole, set(early)):
            generate, propagate, late = (table(part, 5) for part in parts)
            assert generate | propagate & late == table(whole, 5)
