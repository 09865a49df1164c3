from functools import partial

import numpy as np
import pytest
from hypothesis import given

import nandnet
from nandnet.logic.effort import AnnealingEffort
from nandnet.logic.graphs.passes import refactored, rewritten
from nandnet.optimize.annealer import Annealer, Objective
from nandnet.optimize.prefix_trees import rebalance
from nandnet.support.jit import Backend
from random_netlists import all_inputs, by_gates, netlists, random_netlist

SMALL_REGIONS = {"fewest_to_split": 4, "region_gates": 12}


def annealer(use_numba, **settings):
    effort = AnnealingEffort(moves=0, leaves=(6, 9), backend=Backend(use_numba), **settings)
    return Annealer(effort, lambda _: None)


def assert_equal(before, after):
    count = before.input_bits
    bits = all_inputs(count) if count <= 12 else np.random.default_rng(0).random((999, count)) < 0.9
    assert np.array_equal(by_gates(after, bits), by_gates(before, bits))


@pytest.mark.parametrize("restructure", [refactored, rewritten, partial(rebalance, margin=1)])
def test_a_restructuring_pass_keeps_the_function_of_netlists_full_of_redundant_gates(restructure):
    for seed in range(40):
        netlist = random_netlist(seed, inputs=2 + seed % 7, outputs=20, gates=3 + 5 * seed)
        assert_equal(netlist, restructure(netlist))


@given(netlists(most_inputs=10, most_steps=60))
def test_rebalancing_keeps_the_function(netlist):
    assert_equal(netlist, rebalance(netlist, margin=1))


@pytest.mark.parametrize("step", ["({} & x{i})", "({} ^ x{i})", "(g{i} | p{i} & {})"])
def test_a_chain_becomes_a_tree(step):
    text = "start"
    for i in range(128):
        text = step.format(text, i=i)
    chain = nandnet.parse(text)
    tree = rebalance(chain, margin=2)
    assert_equal(chain, tree)
    assert tree.depth < 32 < 256 <= chain.depth


@pytest.mark.parametrize("negate", ["", "~"])
def test_a_chain_that_forks_at_every_step_becomes_a_tree(negate):
    """Each step is the majority of the last and two inputs, and reads the last one twice."""
    steps = (f"c{i + 1} = {negate}(c{i} & a[{i}] | (c{i} | a[{i}]) & b[{i}])" for i in range(64))
    chain = nandnet.parse(f"module m(c0, a[64], b[64]) -> (c64) {{ {'; '.join(steps)} }}")
    tree = rebalance(chain, margin=2)
    assert_equal(chain, tree)
    assert tree.depth < 32 < 128 <= chain.depth


@pytest.mark.parametrize("objective", Objective)
@given(netlists(most_inputs=12, most_steps=60))
def test_annealing_keeps_the_function_however_hot(objective, netlist):
    result, _ = annealer(use_numba=True).run(netlist, objective, moves=2000, temperature=2.0)
    assert_equal(netlist, result)
    assert objective.allows_any_depth or result.depth <= max(1, netlist.depth)


@pytest.mark.parametrize("objective", Objective)
def test_compiled_and_plain_kernels_make_the_same_moves(objective):
    netlist = nandnet.parse("module m(a[4], b[4]) -> (y[8]) { y = a * b }").pruned()
    plain, fast = (
        annealer(use_numba).run(netlist, objective, 500, 0.5)[0] for use_numba in (False, True)
    )
    assert str(plain) == str(fast) != str(netlist)


@pytest.mark.parametrize("objective", Objective)
def test_annealing_in_regions_keeps_the_function_and_the_depth(objective, monkeypatch):
    monkeypatch.setattr("nandnet.optimize.regions._OFTEN", 2)  # Or no small region sees out.
    for seed in range(3):
        redundant = random_netlist(seed, inputs=4 + seed, outputs=20, gates=150)
        netlist = nandnet.compile(redundant, opt=0, layout="skip").to_netlist()
        result, _ = annealer(True, **SMALL_REGIONS).run(netlist, objective, 400, temperature=2.0)
        assert_equal(netlist, result)
        assert objective.allows_any_depth or result.depth <= max(1, netlist.depth)


def test_the_result_does_not_depend_on_the_number_of_cores(monkeypatch):
    netlist = nandnet.parse("module m(a[4], b[4]) -> (y[8]) { y = a * b }").pruned()
    results = set()
    for cores in (1, 3):
        monkeypatch.setattr("nandnet.optimize.annealer.PROCESSORS", cores)
        result, _ = annealer(True, **SMALL_REGIONS).run(netlist, Objective.NEURONS, 900, 0.5)
        results.add(str(result))
    assert len(results - {str(netlist)}) == 1


@pytest.mark.parametrize(("least_gain", "share"), [(0, 1), (0.001, 0.25)])
def test_a_region_that_gains_nothing_is_left_alone(monkeypatch, least_gain, share):
    """A chain of NANDs over different inputs cannot be made smaller."""
    text = "x0"
    for i in range(1, 60):
        text = f"~({text} & x{i})"
    moves = []

    def count(graph, window, mffc, terms, log, sweep):
        moves.append(sweep.moves)

    monkeypatch.setattr("nandnet.optimize.annealer.visit_gates", count)
    idle = annealer(False, least_gain=least_gain, **SMALL_REGIONS)
    idle.run(nandnet.parse(text), Objective.GATES, 10_000, 0.2)
    assert sum(moves) / 10_000 == pytest.approx(share, abs=0.15)
