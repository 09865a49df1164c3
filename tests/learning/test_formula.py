import math
import re

import numpy as np
import pytest

from nandnet import NandnetError
from nandnet.learning.formula import parse_constant, parse_formula

X = 0.7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^3", X**3),
        ("x**3", X**3),
        ("2^3^x", 2 ** (3**X)),
        ("-x^2", -(X**2)),
        ("2x^2", 2 * X**2),
        ("1 - x - 2", 1 - X - 2),
        ("8/x/2", 8 / X / 2),
        ("e^-x^2", math.exp(-(X**2))),
        ("2e-1x", 0.2 * X),
        ("xsin(2pix)", X * math.sin(2 * math.pi * X)),
        ("(x+1)(x-1)", X**2 - 1),
        ("||x - 1| - 2|", abs(abs(X - 1) - 2)),
        ("y = 3×X² − π", 3 * X**2 - math.pi),
        ("np.exp(x) + math.log(x)", math.exp(X) + math.log(X)),
        ("max(0, x, 1 - x)", X),
        ("cot(x) + sec(x)", 1 / math.tan(X) + 1 / math.cos(X)),
        ("5", 5),
        pytest.param("+".join(["x"] * 900), 900 * X, id="long"),
        pytest.param("(" * 900 + "x" + ")" * 900, X, id="deep"),
    ],
)
def test_a_formula_means_what_it_does_on_paper(text, expected):
    assert parse_formula(text)(np.array([X])) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/2x", "write 1/(2x) or 1/2*x"),
        ("e^2x", "write e^(2x) or e^2*x"),
        ("sin x", "`sin` needs its argument in brackets"),
        ("sqr(x)", "did you mean `sqrt`?"),
        ("t^2", "the variable is x"),
        ("x2", "put an operator before it"),
        ("0,5x", "write decimals with a point"),
        ("sin(x", "still open"),
        ("log(x, 2)", "`log` takes one argument"),
        ("|2|x|-1|", "how the bars pair up"),
        ("", "ends too soon"),
        ("__import__('os')", "`__import__` is not known"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(NandnetError, match=re.escape(message)):
        parse_formula(text)


def test_an_end_of_the_range_is_a_formula_without_x():
    assert parse_constant("-2pi") == -math.tau
    with pytest.raises(NandnetError, match="cannot depend on x"):
        parse_constant("2x")
