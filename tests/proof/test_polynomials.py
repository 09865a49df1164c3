from random import Random

import numpy as np
import pytest

import nandnet
from nandnet import Counterexample, verify
from nandnet.logic.truth_tables import every_row
from nandnet.proof.polynomials import with_shared_sums
from nandnet.proof.reference import evaluate

NORMAL_FORM = "a normal form of sums and products"


def circuit(expression, sign=""):
    ports = ", ".join(f"{sign}{name}[16]" for name in "abc")
    return f"module m({ports}) -> ({sign}y[50]) {{ y = {expression} }}"


@pytest.mark.parametrize("sign", ["", "signed "])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("a * b", "b * a"),
        ("a * (b + c)", "c * a + b * a"),
        ("(a * b) * c", "a * (c * b)"),
        ("a * b > c * c", "c * c < b * a"),
        ("(a * b)[15:0] * c % 2**16", "(b * c)[15:0] * a % 2**16"),
    ],
)
def test_the_laws_of_arithmetic_are_proved_on_wide_words(left, right, sign):
    verdict = verify(circuit(left, sign), circuit(right, sign), timeout=20)
    assert verdict.method.startswith(NORMAL_FORM)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("a * (b + c)[15:0]", "a * b + a * c"),
        ("(a + b)[15:0] > c", "a + b > c"),
        ("a * ~b", "a * b"),
    ],
)
def test_a_lost_carry_or_an_inversion_is_a_difference(left, right):
    assert isinstance(verify(circuit(left), circuit(right)), Counterexample)


def test_products_of_corresponding_registers_are_proved():
    piped = """module m(a[16], b[16]) -> (y[32]) {{
        reg p[16], q[16] = {}, r[32]
        next p = a; next q = b; next r = {}; y = r
    }}""".format
    assert verify(piped(1, "p * q"), piped(1, "q * p"), timeout=20).method.startswith(NORMAL_FORM)
    assert verify(piped(1, "p * q + q"), piped(2, "q + q * p")).cycle == 1


def test_sharing_never_changes_a_function():
    """Narrow words, where many sums are equal only modulo a width, or only without a sign."""
    random, shared = Random(0), 0

    def expression(depth):
        if not depth:
            return random.choice(["a", "b", "c", "~a", "3"])
        text = f"({expression(depth - 1)} {random.choice('+-**>')} {expression(depth - 1)})"
        return random.choice([text, text, f"({text} + 8 * c)[{random.randrange(3)}:0]"])

    vectors = every_row(5).astype(np.uint8)
    for _ in range(12):
        body = "; ".join(f"y[{k}] = {expression(random.randrange(1, 3))}" for k in range(25))
        text = f"module m(a[2], signed b[2], c) -> (signed y[25][24]) {{ {body} }}"
        design = nandnet.parse(text).design
        if other := with_shared_sums(design):
            shared += len(design.cells) - len(other.cells)
            assert np.array_equal(evaluate(other, vectors), evaluate(design, vectors))
    assert shared > 15
