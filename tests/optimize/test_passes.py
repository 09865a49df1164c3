from functools import partial

import numpy as np
import pytest
from hypothesis import given

import nandnet
from nandnet.logic.restructure import refactored, rewritten
from nandnet.optimize.anneal import Aim, Annealer
from nandnet.optimize.rebalance import rebalance
from random_netlists import all_inputs, by_gates, netlists, random_netlist


def annealer(use_jit):
    return Annealer(use_jit, most_leaves=9, advance=lambda _: None)


def assert_equal(before, after):
    count = before.input_bits
    bits = all_inputs(count) if count <= 12 else np.random.default_rng(0).random((999, count)) < 0.9
    assert np.array_equal(by_gates(after, bits), by_gates(before, bits))


@pytest.mark.parametrize("leap", [refactored, rewritten, partial(rebalance, margin=1)])
def test_a_leap_keeps_the_function_of_netlists_full_of_redundant_gates(leap):
    for seed in range(40):
        netlist = random_netlist(seed, inputs=2 + seed % 7, outputs=20, gates=3 + 5 * seed)
        assert_equal(netlist, leap(netlist))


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


@pytest.mark.parametrize("aim", Aim)
@given(netlists(most_inputs=12, most_steps=60))
def test_annealing_keeps_the_function_however_hot(aim, netlist):
    result, _ = annealer(use_jit=True).run(netlist, aim, moves=2000, heat=2.0)
    assert_equal(netlist, result)
    assert aim is Aim.GATES or result.depth <= max(1, netlist.depth)


@pytest.mark.parametrize("aim", Aim)
def test_compiled_and_plain_kernels_make_the_same_moves(aim):
    netlist = nandnet.parse("module m(a[4], b[4]) -> (y[8]) { y = a * b }").pruned()
    plain, fast = (annealer(use_jit).run(netlist, aim, 500, 0.5)[0] for use_jit in (False, True))
    assert str(plain) == str(fast) != str(netlist)
