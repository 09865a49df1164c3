"""Random programs, each made together with a Python function that says what it means."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nandnet
from gate_by_gate import assert_computes, every_input
from nandnet import pack_bits, unpack_bits
from nandnet.ir import forward
from nandnet.runtime.native import Kernel

LARGE_BATCH = 5_000


@dataclass(frozen=True)
class Term:
    text: str
    value: Callable[[dict], int]
    level: int = 0
    """How loosely a formula binds, or the width of a bus."""


@dataclass(frozen=True)
class Program:
    text: str
    steps: dict[str, Term]

    def outputs(self, inputs, ports):
        values = dict(inputs)
        for name, term in self.steps.items():
            values[name] = int(term.value(values))
        return {port.name: values[port.name] for port in ports}

    def __repr__(self):
        return self.text


def named(name, level=0):
    return Term(name, lambda values: values[name], level)


def combined(text, function, terms, level):
    return Term(text, lambda values: int(function(*(t.value(values) for t in terms))), level)


# Each row: spellings, meaning, looseness, and whether the left operand may be as loose.
CONNECTIVES = [
    (["&", "&&", "*", "·", "∧", "AND", ""], operator.and_, 1, True),
    (["nand", "↑"], lambda a, b: not (a and b), 1.5, False),
    (["^", "⊕", "xor"], operator.xor, 2, True),
    (["xnor", "⊙"], operator.eq, 2, True),
    (["|", "+", "∨", "or"], operator.or_, 3, True),
    (["nor", "↓"], lambda a, b: not (a or b), 3.5, False),
    (["->", "⇒"], operator.le, 4, False),
    (["<->", "≡"], operator.eq, 5, True),
]


def within(term, level):
    """A formula's text, in brackets only if it is looser than `level`."""
    return term.text if term.level <= level else f"({term.text})"


@st.composite
def formulas(draw, names, depth):
    kind = draw(st.sampled_from(["binary"] * 4 + ["not", "choice", "gate", "name"]))
    if depth == 0 or kind == "name":
        constants = [Term("false", lambda _: 0), Term("TRUE", lambda _: 1)]
        return draw(st.sampled_from([named(name) for name in names] * 3 + constants))
    a = draw(formulas(names, depth - 1))
    if kind == "not":
        form = draw(st.sampled_from(["~{}", "¬{}", "not {}", "{}'"]))
        return combined(form.format(within(a, 0)), operator.not_, [a], 0)
    b = draw(formulas(names, depth - 1))
    if kind == "binary":
        spellings, function, level, chains = draw(st.sampled_from(CONNECTIVES))
        tighter = int(level) - 0.5
        left, right = within(a, level if chains else tighter), within(b, tighter)
        text = f"{left} {draw(st.sampled_from(spellings))} {right}"
        return combined(text, function, [a, b], level)
    c = draw(formulas(names, 0))
    if kind == "choice":
        text = f"{within(a, 5)} ? {c.text} : {b.text}"
        return combined(text, lambda a, b, c: c if a else b, [a, b, c], 6)
    text = f"majority({a.text}, {b.text}, {c.text})"
    return combined(text, lambda *bits: sum(bits) > 1, [a, b, c], 0)


@st.composite
def equations(draw):
    inputs, steps = ["A", "B", "c", "x1"], {}
    for number in range(draw(st.integers(1, 4))):
        steps[f"t{number}"] = draw(formulas(inputs + list(steps), 3))
    lines = [f"input {', '.join(inputs)}", *(f"{name} = {t.text}" for name, t in steps.items())]
    return Program("\n".join(draw(st.permutations(lines))), steps)


def rotate_left(value, distance, width):
    return (value * (2**width + 1) << distance % width) >> width & 2**width - 1


@st.composite
def bus_terms(draw, buses):
    """One operation on buses, with a width that is enough to hold its result."""
    a, b, c = (draw(st.sampled_from(buses)) for _ in range(3))
    wide, narrow = max(a.level, b.level), min(a.level, b.level)
    k, bit = draw(st.integers(0, 9)), draw(st.integers(0, a.level - 1))
    table = draw(st.lists(st.integers(0, 15), min_size=1, max_size=5))
    cut, low = f"[{narrow - 1}:0]", 2**narrow - 1
    choices = [
        ("{a} + {b}", lambda a, b, c: a + b, wide + 1),
        (f"{{a}} + {k} + {{b}} + {{c}}", lambda a, b, c: a + k + b + c, 8),
        ("{a} - {b} + 31", lambda a, b, c: a - b + 31, 6),
        ("{a} * {b}", lambda a, b, c: a * b, a.level + b.level),
        (f"{{a}}{cut} & ~{{b}}{cut}", lambda a, b, c: a & ~b & low, narrow),
        (f"{{a}}{cut} ^ {{b}}{cut} | {k}", lambda a, b, c: (a ^ b) & low | k, 5),
        ("{a} << {b}[0] >> {c}", lambda a, b, c: a << b % 2 >> c, a.level + 1),
        ("{a} < {b} or {a} == {c}", lambda a, b, c: a < b or a == c, 1),
        (f"{{a}} >= {k} and not any({{b}})", lambda a, b, c: a >= k and not b, 1),
        (f"{{a}}[{bit}] ? {{b}} : {{c}}", lambda a, b, c: b if a >> bit & 1 else c, 5),
        ("popcount({a}) + parity({b})", lambda a, b, c: a.bit_count() + b.bit_count() % 2, 4),
        ("concat({a}, {b})", lambda x, y, _: x << b.level | y, a.level + b.level),
        ("rotl({a}, {b})", lambda x, y, _: rotate_left(x, y, a.level), a.level),
        (f"{table}[{{a}}]", lambda a, b, c: table[a] if a < len(table) else 0, 4),
        (f"gray[{a.level}]({{a}})", lambda a, b, c: a ^ a >> 1, a.level),
    ]
    form, function, width = draw(st.sampled_from(choices))
    return combined(form.format(a=a.text, b=b.text, c=c.text), function, [a, b, c], width)


GRAY = """module gray[N](x[N]) -> (g[N]) {
    for i in range(N) { if i == N - 1 { g[i] = x[i] } else { g[i] = x[i] ^ x[i + 1] } }
}
"""


@st.composite
def modules(draw):
    buses = [named(name, draw(st.integers(1, most))) for name, most in {"a": 4, "b": 3}.items()]
    heading = f"module m({', '.join(f'{bus.text}[{bus.level}]' for bus in buses)})"
    steps, lines, outputs = {}, [], []
    for number in range(draw(st.integers(1, 5))):
        term = draw(bus_terms(buses))
        width = min(term.level, draw(st.integers(1, 5)))
        whole, name = f"w{number}", f"t{number}"
        lines += [f"wire {whole}[{term.level}]", f"{whole} = {term.text}"]
        lines.append(f"{name} = {whole}[{width - 1}:0]")
        steps[name] = combined("", lambda value, width=width: value % 2**width, [term], width)
        buses.append(named(name, width))
        outputs.append(f"{name}[{width}]")
    body = "\n".join(draw(st.permutations(lines)))
    return Program(f"{GRAY}{heading} -> ({', '.join(outputs)}) {{\n{body}\n}}", steps)


programs = equations() | modules()


def as_bits(ports, rows):
    bits = [[row[p.name] >> bit & 1 for p in ports for bit in range(p.width)] for row in rows]
    return np.array(bits, dtype=np.uint8)


def by_one_line(net, x):
    for layer in net.layers:
        x = layer.weights @ x + layer.biases > 0
    return x


def by_machine_code(net, bits):
    """A small circuit would be interpreted, so this asks for the kernel by name."""
    logic, words = net.to_netlist(), pack_bits(bits)
    outputs = np.empty((net.output_bits, words.shape[1]), dtype=np.uint64)
    Kernel(logic, logic.output_wires).run(words[None], outputs[:0], outputs[None])
    return unpack_bits(outputs, len(bits))


@settings(max_examples=100)
@given(programs)
def test_the_netlist_agrees_with_python(program):
    netlist = nandnet.parse(program.text)
    names = [port.name for port in netlist.inputs]

    def meaning(*values):
        inputs = dict(zip(names, values, strict=True))
        return tuple(program.outputs(inputs, netlist.outputs).values())

    assert_computes(netlist, meaning)


@settings(max_examples=30)
@given(programs)
@pytest.mark.slow
def test_every_evaluator_agrees_with_python_in_both_layouts(program):
    for opt, layout in [(0, "layered"), (0, "skip"), (1, "layered"), (1, "skip")]:
        net = nandnet.compile(program.text, opt=opt, layout=layout)
        rows = list(every_input(net))
        bits = as_bits(net.inputs, rows)
        expected = as_bits(net.outputs, [program.outputs(row, net.outputs) for row in rows])
        batch = np.random.default_rng(0).integers(len(rows), size=LARGE_BATCH)
        assert np.array_equal(forward.outputs(net, bits), expected)
        assert np.array_equal(net.evaluate(bits[batch]), expected[batch])
        assert np.array_equal(by_machine_code(net, bits[batch]), expected[batch])
        if layout == "layered":
            for row in batch[:4]:
                assert np.array_equal(by_one_line(net, bits[row]), expected[row])
