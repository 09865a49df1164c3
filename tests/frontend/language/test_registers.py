import random

import pytest

import nandnet
from bool_sources import error_of
from gate_by_gate import port_names, trace

DELAY = "module delay[N = 1](d[N]) -> (q[N]) { reg held[N] = 1; next held = d; q = held }\n"


def outputs(text, rows):
    return [cycle["y"] for cycle in trace(nandnet.parse(text), rows)]


def test_outputs_see_the_state_before_the_clock_edge():
    text = "module m(a[4]) -> (y[4]) { y = r; next r = a; reg r[4] = 9 }"
    assert outputs(text, [{"a": 1}, {"a": 2}, {"a": 3}]) == [9, 1, 2]


def test_registers_change_together_and_may_be_set_in_parts():
    text = """module m() -> (y[4]) {
        reg p[2] = 1, q[2] = 2
        next p, q[0] = q, p[0]
        next q[1] = p[1]
        y = concat(p, q)
    }"""
    assert outputs(text, [{}] * 3) == [0b0110, 0b1001, 0b0110]


def test_each_call_has_its_own_registers():
    text = (
        DELAY
        + "module m(a[3]) -> (y[3]) { reg own; next own = 0; y = delay[3](t); t = delay[3](a) }"
    )
    assert outputs(text, [{"a": a} for a in (5, 6, 7, 0)]) == [1, 1, 5, 6]
    names = {register.name for register in nandnet.parse(text).registers}
    assert names == {"own", "delay[0].held", "delay[1].held"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = ~delay(y[0])", [0, 1, 0, 1]),
        ("t = ~delay(t); y = t", [0, 1, 0, 1]),
        ("d = (q + 2)[2:0]; q = delay[3](d); y = q", [1, 3, 5, 7]),
    ],
)
def test_feedback_through_a_called_modules_register_is_no_loop(body, expected):
    assert outputs(DELAY + f"module m() -> (y[3]) {{ {body} }}", [{}] * 4) == expected


def test_a_register_array_is_a_ram():
    netlist = nandnet.parse(
        """module ram(write, to[3], data[4], source[3]) -> (y[4]) {
            reg words[6][4] = [3, 1, 4]
            next words[to] = write ? data : words[to]
            y = words[source]
        }"""
    )
    assert port_names(netlist.registers) == " ".join(f"words[{i}][4]" for i in range(6))
    chance = random.Random(1)
    rows = [{p.name: chance.getrandbits(p.width) for p in netlist.inputs} for _ in range(200)]
    memory = [3, 1, 4, 0, 0, 0, 0, 0]
    for row, result in zip(rows, trace(netlist, rows), strict=True):
        assert result == {"y": memory[row["source"]]}
        if row["write"] and row["to"] < 6:
            memory[row["to"]] = row["data"]


def test_a_bus_can_pick_one_bit_of_a_register():
    text = "module m(a[2]) -> (y[4]) { reg seen[4]; next seen[a] = 1; y = seen }"
    assert outputs(text, [{"a": a} for a in (2, 0, 2, 1)]) == [0, 4, 5, 5]


def test_one_first_value_fills_every_word():
    netlist = nandnet.parse("module m() -> (y) { reg r[3][4] = ~1; next r = r; y = r[0][0] }")
    assert [register.initial for register in netlist.registers] == [14, 14, 14]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("reg r[2]", "the register `r` has no `next`"),
        ("reg r[2][2]; next r[0] = a", "`r[1][0]` has no `next`"),
        ("reg r[2]; next r = a; next r = 0", "`r` has two `next` values"),
        ("reg r[4][2]; next r[a] = a; next r[0] = 0", "two `next` values"),
        ("reg r[2]; r = a", "write `next r = …`"),
        ("reg r[2]; r <= a", "write `next q = …`"),
        ("wire t; next t = 0", "`next` needs a register"),
        ("next r = a", "`reg r[8]`"),
        ("reg r[2] = 4; next r = a", "has 3 bits"),
        ("reg r[2] = a; next r = a", "known at compile time"),
        ("reg r[2][2] = [1, 2, 3]; next r = r", "3 values, but `r` has 2 words"),
        ("reg r[2]; next r = r + 1", "`(r + 1)[1:0]`"),
        ("reg r[4][2]; next r[a][0] = 1", "write the whole word"),
        ("always @(posedge a) y = 1", "the clock is implicit"),
    ],
)
def test_a_misused_register_is_explained(body, words):
    assert words in str(error_of(f"module m(a[2]) -> (y) {{ y = 0\n{body}\n}}"))
