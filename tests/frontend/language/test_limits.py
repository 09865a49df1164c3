import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import evaluate

DEEP = 10_000
"""Ten times Python's limit on recursion."""


def as_module(body):
    return f"module m(a, b) -> (y) {{\n{body}\n}}"


both_forms = pytest.mark.parametrize("form", [str, as_module], ids=["equations", "module"])


@pytest.mark.slow
def test_a_chain_of_100_000_terms_compiles():
    net = nandnet.compile("y = " + "^".join("abc"[i % 3] for i in range(100_000)), opt=0)
    assert net(a=1, b=0, c=0) == {"y": 33_334 % 2}
    assert net(a=0, b=1, c=0) == {"y": 33_333 % 2}


@both_forms
@pytest.mark.slow
def test_10_000_nested_brackets_compile(form):
    netlist = nandnet.parse(form("y = " + "(a ^ " * (DEEP + 1) + "b" + ")" * (DEEP + 1)))
    assert [evaluate(netlist, a=a, b=1)["y"] for a in (0, 1)] == [1, 0]


@both_forms
@pytest.mark.slow
def test_a_long_chain_of_statements_compiles_in_reverse_order(form):
    steps = [f"t{i + 1} = ~t{i}" for i in reversed(range(DEEP // 2))]
    netlist = nandnet.parse(form("\n".join([f"y = t{DEEP // 2} & b", *steps, "t0 = a"])))
    assert [evaluate(netlist, a=a, b=1)["y"] for a in (0, 1)] == [0, 1]


def test_a_long_chain_of_bits_runs_against_the_order_of_a_bus():
    netlist = nandnet.parse(as_module(f"wire t[{DEEP}] = concat(a, ~t[{DEEP - 1}:1]); y = t[0]"))
    assert [evaluate(netlist, a=a, b=0)["y"] for a in (0, 1)] == [1, 0]


def test_a_module_may_call_itself_900_deep():
    text = "module f[N = 901](a) -> (y) { y = N == 0 ? a : ~f[N - 1](a) }"
    assert evaluate(nandnet.parse(text), a=1) == {"y": 0}


def test_a_long_loop_is_reported_briefly():
    error = error_of("\n".join(f"t{i} = ~t{(i + 1) % 2000}" for i in range(2000)))
    assert error.message.endswith("and 1,988 more")


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("for i in range(10**12) { }", "1,000,000 values"),
        ("for i in range(10**30, 0, -1) { }", "1,000,000 values"),
        ("for i in range(10**4) { for j in range(10**4) { } }", "1,000,000 passes"),
        ("y = 2**10**12", "65,536 bits"),
        ("y = 1 << 10**12", "65,536 bits"),
        ("y = 1[10**12:0]", "65,536 bits"),
        ("y = " + "9" * 5000, "too long"),
        ("y = a[2**60000]", "a 60,001-bit number"),
        ("wire t[10**12]", "1,048,576 bits"),
        ("reg t[10**6][10**6]", "1,048,576 bits"),
        ("y = repeat(a, 10**12)", "1,048,576 bits"),
        ("y = a << 10**12", "1,048,576 bits"),
        ("y = a << repeat(b, 32)", "slice the distance"),
        ("y = ([0] * 10**12)[a]", "1,048,576 bits"),
        ("t = repeat(a, 5000); y = (t * t)[0]", "8,000,000 gates"),
        ("t = repeat(a, 64); for i in range(10**5) { _ = t * t }", "8,000,000 gates"),
        ("y = a ** 10**12", "65,536 bits"),
        ("t = repeat(a, 10**5); y = (t + t)[0]", "65,536 bits"),
        ("t = repeat(a, 10**5); y = t < 5", "65,536 bits"),
        ("t = repeat(a, 5000); y = (t % t)[0]", "8,000,000 gates"),
        ("y = m(a, b)", "calls itself forever"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_too_large_is_refused_before_it_is_built(body, limit):
    assert limit in str(error_of(as_module(body)))


@pytest.mark.parametrize(
    ("calls", "limit"),
    [
        ("f[N + 1](a)", "1,000 deep"),
        ("f[N - 1](a) ^ f[N - 1](~a)", "passes the limit of 40,000,000 wires"),
        ("f[N - 1, 2 * K](a) ^ f[N - 1, 2 * K + 1](a)", "10,000 modules"),
    ],
)
def test_calls_that_never_end_are_refused(calls, limit):
    text = f"module f[N = 60, K = 0](a) -> (y) {{ y = N == 0 ? ~a : {calls} }}"
    assert limit in error_of(text).message


def test_too_much_text_is_refused_unread(tmp_path):
    text = "a" * (2**24 + 1)
    assert "16,777,216" in error_of(text).message
    (tmp_path / "long.bool").write_text(text)
    with pytest.raises(nandnet.NandnetError, match="16,777,216"):
        nandnet.read(tmp_path / "long.bool")
