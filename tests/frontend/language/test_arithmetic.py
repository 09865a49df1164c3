"""Arithmetic against Python's own integers. The oracle runs the same text, and never wraps."""

import random

import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import assert_computes, evaluate, every_input

WIDE = 96
"""Enough bits for any result here."""
BINARY = ["+", "+", "-", "-", "-", "*", "<", "<=", "==", "!=", ">", ">="]


def as_signed(pattern):
    return int.from_bytes(pattern.to_bytes(WIDE // 8), signed=True)


def random_expression(chance, names, depth):
    """Text that means the same in Python."""
    if depth == 0 or chance.random() < 0.15:
        return chance.choice(
            [*names, *names, str(chance.randint(0, 9)), f"(-{chance.randint(1, 9)})"]
        )
    x, y, z = (random_expression(chance, names, depth - 1) for _ in range(3))
    forms = [
        *(f"{x} {operator} {y}" for operator in BINARY),
        f"{x} - {y} + {z}",
        f"-{x}",
        f"~(a - {x})",
        f"(b - {x}) {chance.choice('&|^')} {y}",
        f"{x} {chance.choice(['<<', '>>'])} {chance.choice(['c', '2', '(3 - b)'])}",
        f"{x} if {y} < {z} else {y}",
        f"[{x}, {y}][c]",
    ]
    return f"({chance.choice(forms)})"


@pytest.mark.parametrize("seed", range(60))
def test_a_random_program_agrees_with_python(seed):
    chance, names, lines = random.Random(seed), ["a", "b", "c"], []
    for name in "tuy":
        lines.append(f"{name} = {random_expression(chance, names, 2)}")
        names.append(name)
    body = "\n".join(chance.sample(lines, len(lines)))
    netlist = nandnet.parse(f"module m(a[3], b[2], c) -> (y[{WIDE}]) {{\n{body}\n}}")
    program = compile("\n".join(lines), "program", "exec")
    for inputs in every_input(netlist):
        exec(program, values := dict(inputs))
        assert as_signed(evaluate(netlist, **inputs)["y"]) == values["y"], (lines, inputs)


def test_the_nand_perceptron_is_a_nand():
    netlist = nandnet.parse("module m(a, b) -> (y) { y = 3 - 2*a - 2*b > 0 }")
    assert_computes(netlist, lambda a, b: not (a and b))


def test_a_sum_that_dips_below_zero_comes_back():
    net = nandnet.compile(
        "module m(a[4], b[4], c[4]) -> (y[8], z) { y = a - b + c; z = a - b < 0 }"
    )
    assert net(a=2, b=5, c=7) == {"y": 4, "z": 1}


@pytest.mark.parametrize(
    ("width", "body", "function"),
    [
        (4, "y = a - b", lambda a, b, c: (a - b) & 15),
        (3, "y = (a - b)[2:0]", lambda a, b, c: (a - b) & 7),
        (1, "y = (a - b)[3]", lambda a, b, c: a < b),
        (8, "y = (a - b)[7:0]", lambda a, b, c: (a - b) & 255),
        (4, "y = c ? a - b : a + b", lambda a, b, c: (a - b if c else a + b) & 15),
        (8, "y = -3", lambda a, b, c: 253),
        (8, "wire t[4] = a - b; y = t", lambda a, b, c: (a - b) & 15),
        (8, "y = same(a - b)", lambda a, b, c: (a - b) & 31),
        (8, "y = concat(c, a - b)", lambda a, b, c: c << 4 | (a - b) & 15),
        (8, "y = popcount(a - b)", lambda a, b, c: ((a - b) & 15).bit_count()),
        (8, "y = (a - b) & ~1", lambda a, b, c: (a - b) & ~1 & 255),
        (8, "y = majority(a - b, b - a, -1)", lambda a, b, c: ((a - b) | (b - a)) & 255),
        (3, "y = rotl(0b001, a - b)", lambda a, b, c: 1 << (a - b) % 3),
        (8, "y = 1 << a - b", lambda a, b, c: 1 << a - b if a >= b else 0),
        (8, "y = range(1, 17)[a - b]", lambda a, b, c: 1 + a - b if a >= b else 0),
    ],
)
def test_where_a_negative_value_becomes_bits(width, body, function):
    text = f"""module same(x[5]) -> (y[5]) {{ y = x }}
        module m(a[3], b[3], c) -> (y[{width}]) {{ {body} }}"""
    assert_computes(nandnet.parse(text), function)


def test_a_distance_that_can_be_negative_is_noted():
    text = "module m(a[4], n[2]) -> (y[4]) {{ y = a >> {} - n }}"
    assert nandnet.parse(text.format(3)).notes == ()
    assert "`2 - n` can be negative" in nandnet.parse(text.format(2)).notes[0]


def test_a_wire_that_feeds_itself_is_not_guessed_to_be_unsigned():
    text = """module delay(d) -> (q) { reg r; next r = d; q = r }
        module m() -> (y) { t = -delay(t < 0); y = t < 0 }"""
    assert "its width cannot be worked out" in error_of(text).message


def test_a_long_chain_of_differences_compiles():
    netlist = nandnet.parse("module m(a, b) -> (y[12]) { y = a" + " - b + a" * 600 + " }")
    assert_computes(netlist, lambda a, b: (601 * a - 600 * b) & 4095)
