"""The witnesses of the optimiser's steps are enough when true, and of no use when false."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import nandnet
from nandnet.ir import (
    GATE,
    SAME,
    WINDOW,
    Bands,
    Builder,
    Interface,
    Matches,
    Merges,
    Port,
    Rewrites,
)
from nandnet.logic.effort import AnnealingEffort
from nandnet.logic.graphs.passes import rewritten
from nandnet.optimize import bands
from nandnet.optimize.annealer import Annealer, Objective
from nandnet.optimize.prefix_trees import rebalance
from nandnet.optimize.redundancy import swept
from nandnet.proof import rewrites, steps
from nandnet.proof.miters import miter_of
from nandnet.support.jit import Backend
from proof_cases import RIPPLE, with_rare_fault
from random_netlists import all_inputs, by_gates


def annealed(netlist, objective, **regions):
    effort = AnnealingEffort(moves=0, backend=Backend(use_numba=False), **regions)
    return Annealer(effort, lambda _: None).run(netlist, objective, 400, 0.6)[0]


@pytest.mark.parametrize("regions", [{}, {"fewest_to_split": 20, "region_gates": 15}])
@pytest.mark.parametrize("objective", [Objective.GATES, Objective.NEURONS])
def test_the_log_of_an_anneal_leads_to_its_very_gates(objective, regions):
    source = nandnet.parse("module m(a[4], b[4]) -> (y[8]) { y = a * b }").pruned()
    result = annealed(source, objective, **regions)
    assert any(miter_of(source, result)[0].goals)
    assert not any(miter_of(rewrites.rewritten_by(source, result.witness), result)[0].goals)


@pytest.mark.parametrize("is_compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_changed_log_is_refused_or_still_gives_an_equal_netlist(is_compiled, monkeypatch):
    monkeypatch.setattr(rewrites, "_WORTH_COMPILING", 0 if is_compiled else 10**9)
    random, rows, refused = Random(0), all_inputs(8), 0
    source = nandnet.parse("module m(a[4], b[4]) -> (y[8]) { y = a * b }").pruned()
    log = annealed(source, Objective.GATES).witness.log
    for _ in range(40):
        changed, place = log.copy(), random.randrange(len(log))
        changed[place] = random.choice([log[place] ^ 1, log[place] + 2, 0, GATE, SAME, WINDOW])
        if found := rewrites.rewritten_by(source, Rewrites(changed)):
            assert np.array_equal(by_gates(found, rows), by_gates(source, rows))
        refused += not found
    assert refused > 10


def test_a_claim_that_fails_on_the_last_row_of_a_wide_window_is_refused():
    source = nandnet.parse("module m(a[10]) -> (y) { y = a == 1023 }").pruned()
    leaves, [output] = 2 * np.arange(2, 12), source.output_wires
    claim = np.r_[WINDOW, leaves, SAME, 2 * output, 0]
    assert rewrites.rewritten_by(source, Rewrites(claim)) is None


def test_a_pass_in_bands_is_proved_but_does_not_vouch_for_a_wrong_result(monkeypatch):
    monkeypatch.setattr(bands, "_LEVELS", 8)
    source = nandnet.parse(RIPPLE).pruned()
    right = bands.in_bands(rewritten, source)
    assert isinstance(right.witness, Bands)
    assert steps.proved_steps(source, [source, right]) == 2
    for wrong in (
        replace(with_rare_fault(right), witness=right.witness),
        bands.in_bands(with_rare_fault, source),
    ):
        assert steps.proved_steps(source, [source, wrong]) == 1


def test_claimed_merges_are_checked_and_vouch_for_nothing_else():
    zero = "(a[0] & (a[1] | a[2])) ^ (a[0] & a[1] | a[0] & a[2])"
    source = nandnet.parse(RIPPLE.replace("carry[0] = 0", f"carry[0] = {zero}")).pruned()
    right = swept(source, 100_000)
    assert right.gate_count < source.gate_count
    assert steps.proved_steps(source, [source, right]) == 2
    all_constant = Merges(np.zeros(10 * source.wire_count, dtype=np.int64))
    assert steps.proved_steps(source, [source, replace(right, witness=all_constant)]) == 2
    for witness in (right.witness, all_constant):
        wrong = replace(with_rare_fault(right), witness=witness)
        assert steps.proved_steps(source, [source, wrong]) == 1


def test_claimed_matches_are_checked_and_vouch_for_nothing_else():
    source = nandnet.parse(RIPPLE).pruned()
    right = rebalance(source, margin=1)
    assert right.depth < source.depth
    shuffled = Matches(np.random.default_rng(0).permutation(right.witness.wires))
    for witness in (right.witness, shuffled):
        assert steps.proved_steps(source, [source, replace(right, witness=witness)]) == 2
        wrong = replace(with_rare_fault(right), witness=witness)
        assert steps.proved_steps(source, [source, wrong]) == 1


def test_a_cut_point_that_drives_itself_proves_nothing():
    """With y = t and t = t, any value of y would be consistent."""
    builder, ports = Builder("m"), Interface(name="m", inputs=(Port("a"),), outputs=(Port("y"),))
    builder.sources_like(ports)
    builder.sinks_like(ports, 2 * builder.cut(("t",)))
    assert steps.proved_steps(nandnet.parse("input a; y = 0"), [builder.finish()]) == 0


def test_a_witness_cannot_bring_its_own_dont_cares(monkeypatch):
    monkeypatch.setattr(bands, "_LEVELS", 8)
    source = nandnet.parse(RIPPLE).pruned()
    wrong = bands.in_bands(with_rare_fault, source)
    opened, result = wrong.witness
    nothing_matters = replace(opened, output_wires=0 * opened.output_wires)
    forged = Bands(replace(opened, care=nothing_matters), result)
    assert steps.proved_steps(source, [source, replace(wrong, witness=forged)]) == 1


def test_a_step_must_keep_the_ports():
    source, swapped = (nandnet.parse(f"input {a}, {b}; y = {a} & ~{b}") for a, b in ("ab", "ba"))
    assert steps.proved_steps(source, [source, swapped]) == 1
