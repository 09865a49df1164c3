import json
import pickle

import pytest

import nandnet
from nandnet import Counterexample, NandnetError, Proved, Unknown, verify


def counter(*checks):
    return """module m(up, key[16]) -> (y[4]) {{
        reg n[4]; next n = (n + up)[3:0]; y = n
        {}
    }}""".format("\n".join(checks))


def test_assertions_are_proved_or_broken_by_the_shortest_trace(cli):
    assert cli("verify", "-e", counter("assert n < 16", "assert y == n")).out.startswith(
        "proved: 2 assertions hold, by "
    )
    found = verify(counter("assert n < 16", "assert n != 9 or key != 4321"))
    assert found.assertions == ("`assert n != 9 or key != 4321` at <text>:4",)
    assert (found.cycle, found.inputs["key"], found.a.outputs) == (9, 4321, {"y": 9})


def test_a_failure_is_status_1_with_a_command_that_shows_it(cli):
    outcome = cli("verify", "-e", counter("assert n != 2"))
    assert outcome.status == 1
    assert outcome.out.startswith("failed: `assert n != 2` at <text>:3 in cycle 2\n")
    report = json.loads(cli("verify", "-e", counter("assert n != 2"), "--json").out)
    assert (report["cycle"], len(report["assertions"])) == (2, 1)


def test_an_assumption_holds_in_every_cycle_up_to_the_failure():
    verdict = verify(counter("assume !up or n < 5", "assert n <= 5"))
    assert isinstance(verdict, Proved)
    assert "given `assume !up or n < 5` at <text>:3" in verdict.notes
    assert verify(counter("assume !up or n < 5", "assert n < 5")).cycle == 5


def test_a_failure_counts_though_an_assumption_must_fail_later():
    assert verify(counter("assume up and n < 3", "assert n != 2")).cycle == 2


def test_assumptions_that_no_run_keeps_are_reported():
    with pytest.raises(NandnetError, match="no input meets the assumptions"):
        verify(counter("assume key > 9", "assume key < 9", "assert 0"))
    with pytest.raises(NandnetError, match="no input meets the assumptions"):
        verify("module m(a) -> (y) { y = a; assume a; assume !y; assert 0 }")
    assert verify("module m(a) -> (y) { y = a; assume a; assert y }")
    verdict = verify(counter("assume up and n < 3", "assert n != 7"))
    assert "no run keeps the assumptions for more than 3 cycles" in verdict.notes


def test_each_call_and_each_pass_of_a_loop_is_checked():
    text = """module pass_on(x) -> (y) { y = x; assert !x }
    module m(a[3]) -> (y[2]) {
        y[0] = pass_on(a[0] & !a[0]); y[1] = pass_on(a == 5)
        for i in range(2) { assert a != 5 * i or i == 0 }
    }"""
    assert set(verify(text).assertions) == {
        "`assert !x` at <text>:1 in `pass_on[1]`",
        "`assert a != 5 * i or i == 0` at <text>:4 in pass [1]",
    }


def test_an_assertion_must_hold_whatever_a_dont_care_becomes(tmp_path):
    (tmp_path / "f.bool").write_text("F(A, B) = Σm(0) + d(3)", encoding="utf-8")
    path = tmp_path / "p.bool"
    text = 'import "f.bool"\nmodule m(a, b) -> (y) {{ y = f(a, b); assert {} }}'.format
    path.write_text(text("!(a & y)"))
    assert isinstance(verdict := verify(path), Unknown)
    assert "don't-care" in verdict.reason
    path.write_text(text("!(a & !b & y)"))
    assert verify(path)


def test_a_compile_says_that_it_leaves_them_out(cli):
    text = "module m(a[4], b[4]) -> (y) {{ y = a[0] ^ b[0]{} }}".format
    plain, asserting = nandnet.compile(text("")), nandnet.compile(text("; assert a * b < 200"))
    assert asserting.unit_count == plain.unit_count
    assert "`nandnet verify` checks them" in asserting.notes[0]
    read = pickle.loads(pickle.dumps(nandnet.parse(text("; assert a * b < 200"))))
    assert isinstance(verify(read), Counterexample)


def test_the_keywords_are_still_good_names():
    text = "module m(assume) -> (assert[2]) { assert[0] = assume; assert[1] = !assume }"
    assert nandnet.compile(text)(assume=1) == {"assert": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (counter("assume up"), "no assertion"),
        (counter("assert n"), "a condition"),
        ("y = a | b\nassert y", "module"),
        ("y = a | b\nassume (a)", "module"),
    ],
)
def test_what_cannot_be_checked_is_an_error(text, message):
    with pytest.raises(NandnetError, match=message):
        verify(text)
