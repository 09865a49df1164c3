import numpy as np
import pytest

from nandnet.ir import Builder, Port
from nandnet.logic.arithmetic import Arithmetic, equal
from random_netlists import all_inputs, by_gates

OPERATIONS = {
    "add": (lambda words, a, b: words.add(a, b), lambda a, b, _: a + b),
    "subtract": (lambda words, a, b: words.subtract(a, b), lambda a, b, n: (a - b) % 2 ** (n + 1)),
    "multiply": (lambda words, a, b: words.multiply(a, b), lambda a, b, _: a * b),
    "less_than": (lambda words, a, b: [words.less_than(a, b)], lambda a, b, _: a < b),
    "equal": (lambda words, a, b: [equal(words.builder, a, b)], lambda a, b, _: a == b),
    "popcount": (
        lambda words, a, b: words.popcount(a + b),
        lambda a, b, _: np.bitwise_count(a) + np.bitwise_count(b),
    ),
}


def build(name, widths, shallow):
    builder = Builder(name)
    a, b = (builder.input(Port(port, width)) for port, width in zip("ab", widths, strict=True))
    result = OPERATIONS[name][0](Arithmetic(builder, shallow), a, b)
    builder.output(Port("y", len(result)), result)
    return builder.finish()


def number(bits):
    return bits @ (1 << np.arange(bits.shape[1]))


@pytest.mark.parametrize("shallow", [False, True])
@pytest.mark.parametrize("widths", [(1, 1), (2, 5), (5, 2), (7, 7)])
@pytest.mark.parametrize("name", OPERATIONS)
def test_both_forms_agree_with_python(name, widths, shallow):
    bits = all_inputs(sum(widths))
    expected = OPERATIONS[name][1](*map(number, np.hsplit(bits, widths[:1])), max(widths))
    assert np.array_equal(number(by_gates(build(name, widths, shallow), bits)), expected)


def test_a_ripple_adder_is_a_half_adder_and_full_adders():
    assert build("add", (128, 128), shallow=False).gate_count == 5 + 127 * 9


@pytest.mark.parametrize("name", ["add", "less_than"])
def test_the_shallow_form_has_logarithmic_depth(name):
    assert build(name, (128, 128), shallow=True).depth <= 2 * 7 + 6
