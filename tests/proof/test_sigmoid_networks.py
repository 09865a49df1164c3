import pytest

import nandnet
from nandnet import GuaranteeWarning, Impossible, Unknown, solve, verify

pytestmark = pytest.mark.filterwarnings("error::nandnet.GuaranteeWarning")
# h is at least 1/2, so y is always 1. With a step for the sigmoid, y would be a.
ALWAYS_ONE = "h = sigmoid(0.1a); y = step(h - 0.4)"
WIDE_ALWAYS_ONE = ALWAYS_ONE.replace("0.1a", " + ".join(f"x{k}" for k in range(20)))


def test_a_small_network_is_judged_by_what_it_gives(cli):
    assert verify(ALWAYS_ONE, "y = a").inputs == {"a": 0}
    assert verify(ALWAYS_ONE, "y = a | !a")
    assert cli("verify", "-e", ALWAYS_ONE, "-e", "y = 1").out.startswith("proved: the circuits")
    assert solve(ALWAYS_ONE, y=1, a=0)
    none = solve(ALWAYS_ONE, y=0)
    assert isinstance(none, Impossible)
    assert "rounded to bits" in none.notes[-1]


def test_an_imported_network_is_too(tmp_path):
    (tmp_path / "one.bool").write_text(ALWAYS_ONE)
    (top := tmp_path / "top.bool").write_text(
        'import "one.bool"\nmodule top(a) -> (y) { y = one(a) }'
    )
    assert verify(top, "y = 1")


def test_a_solution_that_only_the_step_form_gives_is_withheld():
    with pytest.warns(GuaranteeWarning, match="not proved to equal its step form's"):
        wrong, right = solve(WIDE_ALWAYS_ONE, y=0), solve(WIDE_ALWAYS_ONE, y=1)
    assert isinstance(wrong, Unknown)
    assert right
    assert right.notes[-1].endswith("this is about its step form")


def test_a_softened_circuit_is_solved_with_no_warning():
    source = "module m(signed a[20]) -> (signed y[20], hit) { reg r; next r = 1; y = a; hit = r }"
    found = solve(nandnet.compile(source, opt=0, sigmoid=True), y=-5, hit=1)
    assert (found.inputs, len(found.trace)) == ({"a": -5}, 2)


def test_too_low_a_gain_keeps_the_step_form_and_is_warned_of():
    with pytest.warns(GuaranteeWarning):
        soft = nandnet.compile("a ^ b", opt=0).to_sigmoid(gain=0.1)
    with pytest.warns(GuaranteeWarning, match="on 2 of 4 inputs"):
        assert verify(soft, "a ^ b")
