import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import assert_computes, evaluate, port_names
from nandnet.frontend import language

HALF_ADDER = "module half(a, b) -> (sum, c) { sum = a ^ b; c = a & b }\n"


def module(body, outputs="y[12]"):
    return f"module m(a[3], b[3], c) -> ({outputs}) {{\n{body}\n}}"


def rotated(value, distance):
    return (value * 0b1001 >> distance % 3) & 7


@pytest.mark.parametrize(
    ("expression", "function"),
    [
        ("a + b + c", lambda a, b, c: a + b + c),
        ("a - b", lambda a, b, c: (a - b) % 4096),
        ("c - 5", lambda a, b, c: (c - 5) % 4096),
        ("-a", lambda a, b, c: -a % 4096),
        ("a * b + 5 * c", lambda a, b, c: a * b + 5 * c),
        ("a * 0 + (a + 0)[3]", lambda a, b, c: 0),
        ("a << b", lambda a, b, c: a << b),
        ("a >> b", lambda a, b, c: a >> b),
        ("1 << a", lambda a, b, c: 1 << a),
        ("a << 2 | b << 2", lambda a, b, c: (a | b) << 2),
        ("a ^ a >> 1", lambda a, b, c: a ^ a >> 1),
        ("a >> 99", lambda a, b, c: 0),
        ("~a & 0b110 | 1", lambda a, b, c: ~a & 6 | 1),
        ("a & ~1", lambda a, b, c: a & ~1),
        ("a | 0xf0", lambda a, b, c: a | 0xF0),
        ("~0", lambda a, b, c: 0xFFF),
        ("a & b == 2", lambda a, b, c: a & b == 2),
        ("concat(a < b, a <= b, a > 4)", lambda a, b, c: 4 * (a < b) + 2 * (a <= b) + (a > 4)),
        ("concat(a >= c, a != b, a == 9)", lambda a, b, c: 4 * (a >= c) + 2 * (a != b)),
        ("not a == b and c or a > 6", lambda a, b, c: (a != b and c) or a > 6),
        ("!c && a[0] || b[2] & not c", lambda a, b, c: not c and (a & 1 or b >> 2)),
        ("c ? a : b == 1 ? 100 : 0", lambda a, b, c: a if c else 100 * (b == 1)),
        ("a if c else ~0", lambda a, b, c: a if c else 7),
        ("concat(any(a), all(a), parity(a))", lambda a, b, c: [0, 5, 5, 4, 5, 4, 4, 7][a]),
        ("popcount(concat(a, b, c))", lambda a, b, c: a.bit_count() + b.bit_count() + c),
        ("majority(a)", lambda a, b, c: a.bit_count() > 1),
        ("majority(a, b, 5)", lambda a, b, c: a & b | a & 5 | b & 5),
        ("concat(5, a[2:1], 0b00, 1, 0x0)", lambda a, b, c: 5 << 9 | a >> 1 << 7 | 1 << 4),
        ("repeat(a, 3)", lambda a, b, c: a * 0o111),
        ("rotr(a, 1) + 8 * rotl(a, 4)", lambda a, b, c: rotated(a, 1) + 8 * rotated(a, -4)),
        ("rotr(a, b) + 8 * rotl(a, b)", lambda a, b, c: rotated(a, b) + 8 * rotated(a, -b)),
        ("reversed(a)", lambda a, b, c: int(f"{a:03b}"[::-1], 2)),
        ("nand(a, b, 3) ^ NOR(a, b)", lambda a, b, c: (~(a & b & 3) ^ ~(a | b)) & 7),
        ("and(a, b) + or(a, b) + xnor(c, 1)", lambda a, b, c: a + b + c),
        ("a[b]", lambda a, b, c: a >> b & 1),
        ("[3, 1, 4, 1, 5, 9, 2, 600][a]", lambda a, b, c: [3, 1, 4, 1, 5, 9, 2, 600][a]),
        ("[a, b, 9][a[1:0]]", lambda a, b, c: [a, b, 9, 0][a & 3]),
        ("[[1, 2], [3, 4]][c][a[0]]", lambda a, b, c: 1 + 2 * c + a % 2),
        ("([7] + [1, 2] * 2)[a]", lambda a, b, c: [7, 1, 2, 1, 2, 0, 0, 0][a]),
        ("0xa5[a]", lambda a, b, c: 0xA5 >> a & 1),
        ("len(a) + clog2(9) + max(1, 2) + 0xab[7:4]", lambda a, b, c: 3 + 4 + 2 + 10),
    ],
)
def test_an_expression_means_what_it_does_in_python(expression, function):
    assert_computes(nandnet.parse(module(f"y = {expression}")), function)


@pytest.mark.parametrize(
    "expression",
    [
        "2 + 3 * 4 ** 2 % 7 - 1",
        "2 ** 3 ** 2 - -2 ** 2",
        "1 << 2 + 1 | 6 & 12 ^ 5",
        "not 1 == 2 and 3 > 2 or 0",
        "5 if 1 | 2 == 3 else 6",
        "~5 & 0b1111_0000 >> 2",
    ],
)
def test_precedence_is_pythons(expression):
    netlist = nandnet.parse(f"module m() -> (y[12]) {{ y = {expression} }}")
    assert evaluate(netlist) == {"y": eval(expression)}


@pytest.mark.parametrize(
    ("body", "function"),
    [
        ("y = a + b + c", lambda a, b, c: a + b + c),
        ("y = (a * b) & 0xf", lambda a, b, c: a * b & 15),
        ("y = (a * b) >> 2", lambda a, b, c: a * b >> 2),
        ("y = [0x01, 0x0f][c]", lambda a, b, c: [1, 15][c]),
    ],
)
def test_bits_that_are_always_zero_need_no_slice(body, function):
    assert_computes(nandnet.parse(module(body, "y[4]")), function)


@pytest.mark.parametrize(
    ("body", "function"),
    [
        (
            "y = u + K; u = t ^ b; const K = J + 1; t = ~a; const J = 2",
            lambda a, b, c: (7 - a ^ b) + 3,
        ),
        ("y = t; t = a ^ t >> 1; wire t[3]", lambda a, b, c: a ^ a >> 1 ^ a >> 2),
        (
            "wire k[4]; y = concat(k[3], a ^ b ^ k[2:0])\n"
            "k[3:1] = a & b | (a ^ b) & k[2:0]; k[0] = c",
            lambda a, b, c: a + b + c,
        ),
        ("wire t[3] = (a + concat(t[1:0], 0))[2:0]; y = t", lambda a, b, c: -a % 8),
        ("s, k = half(a[0], b[0]); y, _ = half(b = k, a = s)", lambda a, b, c: (a | b) & 1),
        (
            "wire t[4]; y = t[3]; t[0] = c\n"
            "for i in reversed(range(3)) { u = ~a[i]; t[i + 1] = t[i] ^ u }",
            lambda a, b, c: (c + 3 - a.bit_count()) % 2,
        ),
        ("for i in range(12) { y[i] = i > 0 and i < 4 and a[i - 1] }", lambda a, b, c: 2 * a),
        ("for k in [2] { y = a << k }", lambda a, b, c: 4 * a),
        ("y = t\nif 1 > 2 { t = a }\nelif 0 { t = 0 }\nelse if 1\n{ t = b }", lambda a, b, c: b),
        ("wire w[2][3]; (w[0], w[1]) = a, b; y = w + w[c]", lambda a, b, c: a + 8 * b + [a, b][c]),
        ("in = a; next = in // the same\ny = next \\\n + b\n + c", lambda a, b, c: a + b + c),
    ],
)
def test_statements_come_in_any_order_and_depend_bit_by_bit(body, function):
    assert_computes(nandnet.parse(HALF_ADDER + module(body)), function)


def test_a_module_may_feed_itself_where_no_bit_does():
    text = """
        module pair(p, q) -> (not_p, not_q) { not_p = ~p; not_q = ~q }
        module m(a) -> (y) { t, y = pair(a, t) }"""
    assert_computes(nandnet.parse(text), lambda a: a)


def test_parameters_come_from_defaults_calls_and_the_caller():
    text = """
        const BASE = 2
        module scale[N, BY = N + BASE](a[N]) -> (y[8]) { y = a * BY }
        module look[T](a) -> y[8] { y = T[a] }
        module m[N = 2](a[N]) -> (x[8], y[8], z[8]) {
            x = scale[N](a); y = scale[BY = 3, N = N](a); z = look[[5, 6]](a[0])
        }"""
    assert_computes(nandnet.parse(text), lambda a: (4 * a, 3 * a, 5 + a % 2))
    assert_computes(nandnet.parse(text, params={"N": 3}), lambda a: (5 * a, 3 * a, 5 + a % 2))
    assert port_names(nandnet.parse(text, top="scale", params={"N": 5}).inputs) == "a[5]"
    assert "-p N=8" in error_of(text, top="scale").hint
    assert error_of(text, top="scael").hint == "did you mean `scale`?"
    assert error_of(text, params={"n": 3}).hint == "did you mean `N`?"
    assert "not a whole number" in error_of(text, params={"N": 2.5}).message


def test_a_parameter_keeps_the_width_that_it_is_written_with():
    text = """
        module tag[K](a) -> (y[8]) { y = concat(a, K) }
        module m[K = 0b001](a) -> (x[8], y[8]) { x = tag[K](a); y = tag[1](a) }"""
    assert evaluate(nandnet.parse(text), a=1) == {"x": 0b1001, "y": 0b11}
    assert evaluate(nandnet.parse(text, params={"K": 0}), a=1) == {"x": 0b1000, "y": 0b11}


def test_names_are_paths_with_the_outermost_first():
    netlist = nandnet.parse(
        HALF_ADDER
        + """module top(a[2], b) -> (y[2], z) {
            for i in range(2) { t, y[i] = half(a[i], b) }
            for i in range(1) { t = a[i] | b; z = t }
        }"""
    )
    assert netlist.name == "top"
    assert [name for name, wire in netlist.names.items() if wire == netlist.output_wires[1]] == [
        "top.y[1]",
        "top.half[1].c",
    ]
    assert {"top.t[0]", "top.t[1]", "top.t#2[0]"} < set(netlist.names)
    assert "top.half[0].a" not in netlist.names


@pytest.mark.parametrize(
    "body", ["t = a[0] & b[0]; y = t | c", "y = t | c; t = u & b[0]; u = a[0]"]
)
def test_a_named_wire_is_really_read(body):
    net = nandnet.compile(module(body, "y"), opt=0, layout="skip")
    assert net.names["m.t"] in net.weights.indices


@pytest.mark.parametrize(
    ("expression", "cells"),
    [
        ("a + b - 2 * c + popcount(a) - (a * b << 1)", ["Sum"]),
        ("3 - 2 * a - 2 * b > c", ["Comparison"]),
        ("[3, 1, 4, 1, 5][a]", ["RowTable"]),
        ("a ^ b", []),
    ],
)
def test_arithmetic_and_tables_reach_the_design_whole(expression, cells):
    design = language.parse(module(f"y = {expression}"), top=None, params={})
    assert [type(instance.cell).__name__ for instance in design.cells] == cells


def test_a_sum_under_a_slice_is_only_as_wide_as_the_slice():
    design = language.parse(module("y = (a + b + 5 * c)[1:0]"), top=None, params={})
    assert [len(instance.outputs) for instance in design.cells] == [2]


def test_an_index_that_can_pass_the_end_is_noted():
    (note,) = nandnet.parse(module("const T = [1, 2, 3]; y = T[a[1:0]]")).notes
    assert note == "`T` has 3 entries, and its index 2 bits: reading past the end gives 0"
    assert nandnet.parse(module("y = [1, 2][c]")).notes == ()


def test_a_wider_value_shows_the_slice_to_write():
    assert str(error_of(module("    y = a + b", "y[3]"))) == (
        "`a + b` has 4 bits, but `y` has 3 bits\n"
        " --> <text>:2:9\n"
        "  |\n"
        "2 |     y = a + b\n"
        "  |         ^^^^^\n"
        "help: to keep the low 3 bits, write `(a + b)[2:0]`"
    )


def test_a_loop_is_followed_through_calls():
    error = error_of(HALF_ADDER + module("wire t[2]\nt[0], y = half(t[1], c)\nt[1] = ~t[0]"))
    assert error.message.split("\n")[1:] == [
        "  `m.t[1]` reads `m.t[0]` at <text>:5: t[1] = ~t[0]",
        "  `m.t[0]` reads `m.half.sum` at <text>:4: t[0], y = half(t[1], c)",
        f"  `m.half.sum` reads `m.t[1]` at <text>:1: {HALF_ADDER.strip()}",
    ]


def test_an_error_in_a_called_module_names_the_call():
    error = error_of("module f[N](a[N]) -> (y) { y = a[2] }\n" + module("y = f[2](c)"))
    assert error.hint.endswith("this is in `f[N = 2]`, called at <text>:3:5")


@pytest.mark.parametrize(
    ("body", "marked", "words"),
    [
        ("y[0] = c + c", "c + c", "OR is `|`"),
        ("y = 4096", "4096", "has 13 bits"),
        ("y = a & c", "c", "`repeat(c, 3)`"),
        ("y = -2049", "-2049", "has 13 bits"),
        ("y[2:0] = a - b", "a - b", "`(a - b)[2:0]`"),
        ("y = concat(a, -1)", "-1", "has no width"),
        ("y = a << -1", "a << -1", "is negative"),
        ("y = a + ~1", "~1", "has no width"),
        ("y = concat(a, 5)", "5", "the width of `5` matters"),
        ("y = rotl(1, a)", "1", "the width of `1` matters"),
        ("y[0] = (a) if c else (b)", "(a) if c else (b)", "`((a) if c else (b))[0]`"),
        ("y[0] = (a ^ b)", "(a ^ b)", "`(a ^ b)[0]`"),
        ("if ~1 { }", "~1", "has no width"),
        ("y = a[3]", "3", "`a` has 3 bits, numbered 0 to 2"),
        ("y = [1, 2][2]", "2", "has 2 entries"),
        ("for i in range(3) { y[i] = a[i - 1] }", "i - 1", "`i - 1` is -1, which is out of range"),
        ("y = a[0:2]", "a[0:2]", "`[2:0]` for both ends, or `[1:0]`"),
        ("y = a[b:0]", "b", "known at compile time"),
        ("y = not a", "a", "`any(a)`"),
        ("y = a ? 1 : 2", "a", "a condition takes one bit"),
        ("y = 1 < a < 5", "1 < a < 5", "`1 < a and a < 5` or `(1 < a) < 5`"),
        ("y = not(c) & a[0]", "not(c) &", "as in Python"),
        ("const H = len(a) // 2", "//", "write `#` for a comment, or `/`"),
        ("const N = 4\ny = a[N // 2:0]", "//", "divide as in Python"),
        ("y = a / 0", "a / 0", "divides by zero"),
        ("y = 2 ** a", "a", "an exponent must be known at compile time"),
        ("y = a ** -1", "a ** -1", "is negative"),
        ("y = 1 / 0", "1 / 0", "divides by zero"),
        ("y = 0101", "0101", "`0b0101` or `101`"),
        ("total = a; y = totl", "totl", "did you mean `total`?"),
        ("y = popcnt(a)", "popcnt", "did you mean `popcount`?"),
        ("for i in range(3) { t = a[i] }; y = t", "t", "belongs to one pass"),
        ("t[0] = c", "t", "`wire t[8]`"),
        ("yy = a", "y", "is `yy` a misspelling"),
        ("y[3:0] = a", "y", "nothing drives `y[4]`, nor 7 more"),
        ("y = a; wire t", "t", "nothing drives `t`"),
        ("y = a\ny[5] = c", "y[5]", "`y[5]` is driven twice"),
        ("for i in range(3) { y = a[i] }", "y", "an earlier pass of this loop"),
        ("a = b", "a", "is an input"),
        ("const K = 1; K = a", "K", "is a constant"),
        ("wire a", "a", "declared twice"),
        ("wire t[0]", "0", "1 or more"),
        ("const K = a", "a", "is a signal"),
        ("const K = J; const J = K", "K", "in terms of itself"),
        ("t = a ^ t >> 1; y = t", "t", "`wire t[8]`"),
        ("y = (y + 1)[11:0]", "y", "combinational loop"),
        ("y[a] = c", "a", "only `next` can write"),
        ("y = [a, b]", "[a, b]", "is a list"),
        ("y = half(c, c)", "y", "has 2 outputs, and this names 1"),
        ("y = ~half(c, c)", "half(c, c)", "`sum, c = half(c, c)`"),
        ("y, _ = half(c)", "half(c)", "no value for its input `b`"),
        ("y, _ = half(c, c, c)", "c", "has 2 inputs"),
        ("y, _ = half[1](c, c)", "1", "has 0 parameters"),
        ("y, _ = half(a, c)", "a", "the input `a` of `half` has 1 bit"),
        ("if c { y = a }", "c", "`y = c ? a : b`"),
        ("for i in 3 { }", "3", "`range(3)`"),
        ("y = a b", "b", "AND is `&`"),
        ("y = a'", "'", "NOT is `~a`"),
        ("y = a xor b", "xor", "`a ^ b`"),
        ("y = 8'hFF", "'", "`0xff`"),
        ("y = {a, b}", "{", "`concat(high, low)`"),
        ("y = a[:2]", ":", "both ends"),
        ("y = &a", "&", "`all(a)`"),
        ("y += a", "+", "one value"),
        ("assign y = a;", "y", "leave out `assign`"),
        ("wire [7:0] t;", "t", "`wire x[8]`"),
        ("for i in range(3):", ":", "in braces"),
        ("for (i = 0; i < 3; i++) { }", "for", "`for i in range(8)"),
    ],
)
def test_an_error_marks_its_cause_and_says_what_to_do(body, marked, words):
    error = error_of(HALF_ADDER + module(body))
    start = error.location.column - 1
    assert error.location.text[start : start + error.location.length] == marked
    assert words in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("module m(input a, output y);\n  assign y = a;\nendmodule", "looks like Verilog"),
        ("module m(a) { y = a }", "a module starts like this"),
        ("module m(a[7:0]) -> (y) { y = a }", "declare a width"),
        (HALF_ADDER + "y = a & b", "equations or modules, not both"),
        (HALF_ADDER * 2, "two modules called `half`"),
        ("module parity(a[4]) -> (y) { y = parity(a) }", "hides the built-in `parity`"),
        ("module m(a[a]) -> (y) { y = a }", "in terms of itself"),
        ("const N = 4", "no module here"),
    ],
)
def test_a_file_of_the_wrong_shape_is_explained(text, words):
    assert words in str(error_of(text))
