from dataclasses import replace

import numpy as np
import pytest

import nandnet
from nandnet import (
    Counterexample,
    GuaranteeWarning,
    Impossible,
    NandnetError,
    Unknown,
    solve,
    verify,
)

# h is at least 1/2, so y is always 1. With a step for the sigmoid, y would be a.
ALWAYS_ONE = "h = sigmoid(0.1a); y = step(h - 0.4)"
WIDE_ALWAYS_ONE = ALWAYS_ONE.replace("0.1a", " + ".join(f"x{k}" for k in range(24)))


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


def test_a_wide_network_is_never_taken_for_its_step_form(cli):
    any_input = "y = " + " | ".join(f"x{k}" for k in range(24))
    found = verify(any_input, WIDE_ALWAYS_ONE)
    assert (set(found.inputs.values()), found.a.outputs, found.b.outputs) == (
        {0},
        {"y": 0},
        {"y": 1},
    )
    undecided = cli("verify", "-e", WIDE_ALWAYS_ONE, "-e", "y = 1")
    assert (undecided.status, "no bound ties it" in undecided.out) == (3, True)
    assert isinstance(solve(WIDE_ALWAYS_ONE, y=0), Unknown)
    assert solve(WIDE_ALWAYS_ONE, y=1, x3=1).inputs["x3"] == 1
    assert isinstance(solve(WIDE_ALWAYS_ONE, {f"x{k}": 0 for k in range(20)}, y=0), Impossible)
    with pytest.raises(NandnetError, match="so it has no logic"):
        nandnet.compile(WIDE_ALWAYS_ONE, neurons="nand")


def test_a_difference_in_a_dont_care_is_no_counterexample():
    wide = f"h = sigmoid(0.1a + 0.1b + {' + '.join(f'x{k}' for k in range(24))}); y = step(h - 0.4)"
    assert isinstance(verify(wide, "y(a, b) = Σ(0, 1, 2) + d(3)"), Unknown)
    assert isinstance(verify(wide, "y(a, b) = Σ(0, 1) + d(3)"), Counterexample)


@pytest.mark.filterwarnings("ignore:.*float32 rounds it across")
def test_a_wide_network_whose_weights_are_large_enough_is_proved():
    layers = [(np.full((1, 24), 40), [-20]), ([[1]], [-0.9], "step")]
    net = nandnet.from_layers(layers, activation="sigmoid")
    assert verify(net, "module m(x[24]) -> (y) { y = x != 0 }")


def test_the_bound_is_taken_from_the_weights_and_not_from_what_a_network_says():
    source = "module m(a[24]) -> (y) { reg r; next r = a[0] ^ r; y = r ^ a[1] }"
    soft = nandnet.compile(source, opt=0, sigmoid=True)
    assert verify(replace(soft, check=None, gain=None), source)
    weak = replace(soft, weights=soft.weights / 100, biases=soft.biases / 100)
    found = verify(weak, source)
    *_, outputs = map(weak.stepper().step, found.a.trace)
    assert round(outputs["y"]) == found.a.outputs["y"] != found.b.outputs["y"]


def test_a_softened_circuit_is_solved_with_no_warning():
    source = "module m(signed a[20]) -> (signed y[20], hit) { reg r; next r = 1; y = a; hit = r }"
    found = solve(nandnet.compile(source, opt=0, sigmoid=True), y=-5, hit=1)
    assert (found.inputs, len(found.trace)) == ({"a": -5}, 2)


def test_with_too_low_a_gain_a_circuit_is_judged_by_what_it_gives():
    with pytest.warns(GuaranteeWarning):
        soft = nandnet.compile("a ^ b", opt=0).to_sigmoid(gain=0.1)
    a, b = verify(soft, "a ^ b").inputs.values()
    assert round(soft(a=a, b=b)["out"]) != a ^ b


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
def test_the_bound_never_lets_a_step_form_stand_for_other_outputs():
    """Only 4 of the 24 inputs are read, so the test can try them all, and `verify` cannot."""
    random, rows, proofs = np.random.default_rng(0), np.zeros((16, 24)), 0
    rows[:, :4] = np.arange(16)[:, None] >> np.arange(4) & 1
    for gain in np.geomspace(0.3, 30, 40):
        shapes = [(3, 4), (3, 3), (1, 3)]
        layers = [
            [gain * random.integers(-2, 3, shape), gain * (random.integers(-2, 2, shape[0]) + 0.5)]
            for shape in shapes
        ]
        layers[0][0] = np.pad(layers[0][0], [(0, 0), (0, 20)])
        net = nandnet.from_layers(layers, activation="sigmoid")
        outputs = (net.evaluate(rows)[:, 0] > 0.5).tolist()
        table = sum(bit << k for k, bit in enumerate(outputs))
        verdict = verify(net, f"module m(x[24]) -> (y) {{ y = (({table} + 65536) >> x[3:0])[0] }}")
        assert not isinstance(verdict, Counterexample)
        proofs += bool(verdict)
    assert 10 < proofs < 35
