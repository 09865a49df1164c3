from dataclasses import replace
from random import Random

import numpy as np
import pytest

import nandnet
from nandnet import Counterexample, NandnetError, Proved, verify
from nandnet.ir import Builder, Port
from nandnet.optimize import forms
from nandnet.proof import equivalence, miters
from proof_cases import product, with_rare_fault

WIDTH = 64


def parity(order):
    builder = Builder("parity")
    bits, total = builder.input(Port("a", WIDTH)), 0
    for bit in order:
        total = builder.xor(total, bits[bit])
    builder.output(Port("y", 1), [total])
    return nandnet.Netlist.of(builder.finish())


def reordered(*_):
    """SAT cannot prove a shuffled chain of XORs, but can prove each of the shuffle's steps."""
    random, order = Random(1), list(range(WIDTH))
    netlist = parity(order)
    for step in range(12):
        for start in range(step % 2 * 2, WIDTH - 3, 4):
            order[start : start + 4] = random.sample(order[start : start + 4], 4)
        netlist = parity(order).after(netlist)
    return netlist


@pytest.fixture(scope="module")
def source():
    return parity(range(WIDTH))


@pytest.fixture(scope="module")
def hinted(source):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forms, "optimize", reordered)
        patch.setattr(miters, "_STEPS", 40_000)
        return nandnet.compile(source, opt=1, layout="skip")


@pytest.fixture(autouse=True)
def hints_at_once(monkeypatch):
    monkeypatch.setattr(equivalence, "_QUICK_STEPS", 0)


def test_a_hard_proof_goes_through_the_steps_and_saves_them(hinted, source, tmp_path):
    assert (hinted.check, hinted.notes) == ("proved equal to its source", ())
    hinted.save(tmp_path / "parity.npz")
    loaded = nandnet.load(tmp_path / "parity.npz")
    assert [*map(str, loaded.hints)] == [*map(str, hinted.hints)] != []
    assert isinstance(verify(loaded, source), Proved)


def test_an_easy_proof_saves_no_hints():
    assert nandnet.compile("y = a ^ b ^ c").hints == ()


def test_a_hint_does_not_vouch_for_a_wrong_network(source):
    wrong = nandnet.compile(with_rare_fault(source), opt=0, layout="skip")
    assert isinstance(verify(replace(wrong, hints=(source,)), source), Counterexample)


def test_a_wrong_hint_does_not_vouch_for_a_wrong_source(source):
    net, wrong = nandnet.compile(source, opt=0, layout="skip"), with_rare_fault(source)
    tampered = replace(net, hints=(wrong, source))
    assert isinstance(verify(wrong, tampered), Counterexample)
    assert isinstance(verify(source, tampered), Proved)


def test_a_hint_that_is_no_netlist_is_refused(hinted, tmp_path):
    hinted.save(path := tmp_path / "parity.npz")
    arrays = dict(np.load(path))
    for place, wire in [(0, 10**6), (0, -1), (-1, 10**6)]:
        wires = arrays["hint_0"].copy()
        wires[place] = wire
        np.savez(path, **arrays | {"hint_0": wires})
        with pytest.raises(NandnetError, match="damaged"):
            nandnet.load(path)


def test_sums_that_were_taken_whole_are_proved_and_verified():
    net = nandnet.compile(product("a * b", 14), neurons="threshold", opt=0)
    assert net.check == "proved equal to its source"
    assert isinstance(verify(net, product("a * b", 14), timeout=30), Proved)
    assert isinstance(verify(net, product("a * b + 1", 14)), Counterexample)


def test_a_kept_constant_changes_the_adders_and_is_still_proved():
    text = """module m(a[12], b[12], c[12]) -> (y[24]) {
        wire k[24] = 0x5a3c96
        y = (a * b + k + c)[23:0]
    }"""
    net = nandnet.compile(text, opt=0, layout="skip")
    assert net.check == "proved equal to its source"
    assert isinstance(verify(net, text, timeout=30), Proved)
    assert isinstance(verify(net, text.replace("c96", "c97")), Counterexample)
