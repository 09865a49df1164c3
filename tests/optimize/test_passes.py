from functools import partial

import numpy as np
import pytest
from hypothesis import given

import nandnet
from nandnet.logic.restructure import refactored, rewritten
from nandnet.optimize.anneal import Annealer, Objective
from nandnet.optimize.rebalance import rebalance
from nandnet.support.jit import Backend
from random_netlists import all_inputs, by_gates, netlists, random_netlist


def annealer(use_numba):
    return Annealer(Backend(use_numba), most_leaves=9, advance=lambda _: None)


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


@pytest.mark.parametrize("objective", Objective)
@given(netlists(most_inputs=12, most_steps=60))
def test_annealing_keeps_the_function_however_hot(objective, netlist):
    result, _ = annealer(use_numba=True).run(netlist, objective, moves=2000, temperature=2.0)
    assert_equal(netlist, result)
    assert objective is Objective.GATES or result.depth <= max(1, netlist.depth)


@pytest.mark.parametrize("objective", Objective)
def test_compiled_and_plain_kernels_make_the_same_moves(objective):
    netlist = nandnet.parse("module m(a[4], b[4]) -> (y[8]) { y = a * b }").pruned()
    plain, fast = (
        annealer(use_numba).run(netlist, objective, 500, 0.5)[0] for use_numba in (False, True)
    )
    assert str(plain) == str(fast) != str(netlist)
