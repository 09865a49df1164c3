"""What a compile says of its proof, and what it does with a step that is not proved."""

import pytest

import nandnet
from nandnet import parse
from nandnet.mapping import Mapped, perceptrons
from nandnet.mapping.perceptrons import PerceptronMapper
from nandnet.optimize import forms
from nandnet.proof import miters
from proof_cases import RIPPLE, SECRET, product, with_rare_fault

PROVED = "proved equal to its source"
ADDER = "module m(a[32], b[32]) -> (y[33]) { y = a + b }"


def right_on_the_secret(net):
    a, b = SECRET % 2**32, SECRET >> 32
    return net(a=a, b=b) == {"y": a + b}


@pytest.mark.parametrize(
    "options",
    [{"opt": 0}, {"opt": 1}, {"opt": 1, "keep": ["carry"]}, {"opt": 0, "neurons": "threshold"}],
)
def test_a_circuit_too_wide_to_enumerate_is_proved(options):
    assert nandnet.compile(RIPPLE, params={"N": 14}, **options).check == PROVED


def test_the_report_says_that_dont_cares_were_not_compared():
    assert (
        nandnet.compile("F(A, B) = Σm(1) + d(3)").check == PROVED + ", wherever an output matters"
    )


def test_a_step_that_is_wrong_on_one_input_in_2_to_the_64_is_not_taken(monkeypatch):
    def optimize(source, others, options):
        good = [*others][-1].pruned().after(source)
        return with_rare_fault(good).after(good)

    monkeypatch.setattr(forms, "optimize", optimize)
    net = nandnet.compile(ADDER, opt=1)
    assert net.check == PROVED
    assert right_on_the_secret(net)
    assert "could not be proved" in net.notes[-1]
    assert len(net.layers) < 32, "the step before it, to a prefix adder, is still taken"


@pytest.mark.parametrize("stage", ["resynthesised", "optimize"])
def test_a_faulty_stage_that_records_no_steps_is_left_out_whole(stage, monkeypatch):
    faults = {
        "resynthesised": lambda _design, gates, _options: [with_rare_fault(gates)],
        "optimize": lambda gates, _others, _options: with_rare_fault(gates),
    }
    monkeypatch.setattr(forms, "optimize", lambda gates, _others, _options: gates.pruned())
    monkeypatch.setattr(forms, stage, faults[stage])
    assert right_on_the_secret(nandnet.compile(ADDER, opt=1))


def test_a_step_that_is_right_but_too_hard_to_prove_is_not_taken(monkeypatch):
    monkeypatch.setattr(miters, "_STEPS", 0)
    monkeypatch.setattr(forms, "optimize", lambda *_: parse(product("b * a", 16)).pruned())
    net = nandnet.compile(product("a * b", 16), opt=1, layout="skip")
    assert net.check == PROVED
    assert "could not be proved" in net.notes[-1]


def test_few_inputs_are_enumerated_even_with_no_budget_for_sweeping(monkeypatch):
    monkeypatch.setattr(miters, "_STEPS", 0)
    assert nandnet.compile(product("a * b", 5), goal="flat").check == PROVED


def test_a_mapping_that_is_not_proved_is_not_called_proved(monkeypatch):
    monkeypatch.setattr(miters, "_STEPS", 0)
    monkeypatch.setattr(
        PerceptronMapper, "map", lambda *_: Mapped(perceptrons(parse(product("b * a", 16))))
    )
    net = nandnet.compile(product("a * b", 16), opt=0, layout="skip")
    assert net.check == "on 4,096 random vectors; no proof was found"
