"""Arithmetic against Python's own integers. The oracle runs the same text, and never wraps."""

import random
from itertools import product

import numpy as np
import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import assert_computes, evaluate

WIDE = 96
"""Enough bits for any result here."""
BINARY = ["+", "+", "-", "-", "-", "*", "<", "<=", "==", "!=", ">", ">="]


def every_number(circuit):
    ranges = [
        range(-(2**p.width) // 2, 2**p.width // 2) if p.signed else range(2**p.width)
        for p in circuit.inputs
    ]
    for values in product(*ranges):
        yield {port.name: value for port, value in zip(circuit.inputs, values, strict=True)}


def result(netlist, inputs):
    """The output `signed y[WIDE]`."""
    return int.from_bytes(evaluate(netlist, **inputs)["y"].to_bytes(WIDE // 8), signed=True)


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
        f"{x} {chance.choice(['//', '%'])} {chance.choice(['3', '4', '(-5)', f'(2 * {y} - 1)'])}",
        f"{x} ** {chance.randint(0, 2)}",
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
    body = "\n".join(chance.sample(lines, len(lines))).replace("//", "/")
    a = chance.choice(["a[3]", "signed a[3]"])
    netlist = nandnet.parse(f"module m({a}, b[2], c) -> (signed y[{WIDE}]) {{\n{body}\n}}")
    program = compile("\n".join(lines), "program", "exec")
    for inputs in every_number(netlist):
        exec(program, values := dict(inputs))
        assert result(netlist, inputs) == values["y"], (lines, inputs)


def test_the_nand_perceptron_is_a_nand():
    netlist = nandnet.parse("module m(a, b) -> (y) { y = 3 - 2*a - 2*b > 0 }")
    assert_computes(netlist, lambda a, b: not (a and b))


def test_a_sum_that_dips_below_zero_comes_back():
    net = nandnet.compile(
        "module m(a[4], b[4], c[4]) -> (y[8], z) { y = a - b + c; z = a - b < 0 }", opt=0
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


@pytest.mark.parametrize("a", ["a[4]", "signed a[4]", "signed a"])
@pytest.mark.parametrize("b", ["b", "b[3]", "signed b", "signed b[3]"])
def test_products_quotients_and_remainders_on_every_input(a, b):
    for expression, function in {
        "a * b": lambda a, b: a * b,
        "a / b": lambda a, b: a // b if b else 0,
        "a % b": lambda a, b: a % b if b else 0,
        "-7 / b + a ** 3": lambda a, b: (-7 // b if b else 0) + a**3,
    }.items():
        netlist = nandnet.parse(f"module m({a}, {b}) -> (signed y[{WIDE}]) {{ y = {expression} }}")
        for inputs in every_number(netlist):
            assert result(netlist, inputs) == function(**inputs), (expression, inputs)


def test_addition_modulo_113_fits_seven_bits():
    net = nandnet.compile("module m(a[7], b[7]) -> (y[7]) { y = (a + b) % 113 }", opt=0)
    a, b = np.divmod(np.arange(128 * 128), 128)
    assert np.array_equal(net(a=a, b=b)["y"], (a + b) % 113)


def test_negative_numbers_go_in_and_come_out():
    net = nandnet.compile(
        "module m(signed a[8], signed b[8]) -> (signed y[16]) { y = a * b }", opt=0
    )
    assert net(a=-3, b=2) == {"y": -6}
    assert net(a=-128, b=-128) == {"y": 16384}


@pytest.mark.parametrize(
    ("body", "function"),
    [
        ("wire signed t[5] = a - b; y = t", lambda a, b: a - b),
        ("wire signed w[2][4]; w[0], w[1] = a, b; y = w[b[0]]", lambda a, b: b if b % 2 else a),
        ("y = negate(a) + negate(b[1:0])", lambda a, b: -a - b % 4),
        ("t = negate(a); y = t >> 1", lambda a, b: -a >> 1),
        ("y = signed(b)", lambda a, b: b - 8 if b > 3 else b),
        ("y = a[2:0]", lambda a, b: a & 7),
        ("y = ~a", lambda a, b: ~a),
        ("signed = b; y = signed + a", lambda a, b: a + b),
    ],
)
def test_a_sign_is_kept_by_wires_words_and_calls(body, function):
    netlist = nandnet.parse(
        f"""module negate(signed x[3]) -> signed n[4] {{ n = -x }}
        module m(signed a[3], b[3]) -> (signed y[{WIDE}]) {{ {body} }}"""
    )
    for inputs in every_number(netlist):
        assert result(netlist, inputs) == function(**inputs)


def test_a_signed_register_starts_negative_and_wraps_under_a_slice():
    text = """module m(signed x[4]) -> (signed y[5]) {
        reg signed total[4] = -6
        next total = (total + x)[3:0]
        y = total
    }"""
    stepper = nandnet.compile(text, opt=0).stepper()
    assert [stepper.step(x=x)["y"] for x in (-2, -1, 3, 0)] == [-6, -8, 7, -6]
    assert stepper.registers["total"] == -6


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y = b", "`b` can be 15, but `y` is signed, and holds 7 at most"),
        ("y = -a", "write `(-a)[3:0]`"),
        ("y = a + a", "write `(a + a)[3:0]`"),
        ("reg signed r[4] = 8", "holds 7 at most"),
        ("y = a[4]", "out of range"),
        ("y[4:0] = a", "out of range"),
        ("wire signed w[2][4], u[4]", "`u` may be signed"),
        ("wire u[2][4], signed w[2][4]; w = u", "words of different signs"),
        ("signed t[4] = a", "`wire signed t[8]`"),
        ("wire unsigned t[4]", "leave out `unsigned`"),
    ],
)
def test_a_sign_is_never_changed_silently(body, words):
    assert words in str(error_of(f"module m(signed a[4], b[4]) -> (signed y[4]) {{ {body} }}"))
