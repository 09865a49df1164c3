import os
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import product as vectors
from itertools import repeat
from random import Random

import numpy as np
import pytest

import nandnet
from abc_oracle import run_abc
from gate_by_gate import sink_values
from nandnet import Counterexample, Layer, NandnetError, Proved, Unknown, verify
from nandnet.logic.sat import candidates, sweeping
from nandnet.proof import satisfy
from proof_cases import HARD_PRODUCT, RIPPLE, disguised, mutated, product, random_netlist


def one_neuron(weights, bias):
    """`y` from `a`, `b` and `c`, through exactly these numbers."""
    net = nandnet.compile("y = a & b & c", opt=0, layout="skip")
    layers = [Layer(np.zeros(each.weights.shape), 0 * each.biases) for each in net.layers]
    layers[-1].weights[0, :3], layers[-1].biases[0] = weights, bias
    return net.with_layers(layers)


def test_only_a_proof_is_true():
    assert verify("!(a & b)", "!a | !b")
    assert not verify("a ^ b", "a | b")
    assert not Unknown(reason="")


def test_a_counterexample_holds_the_inputs_and_only_the_outputs_that_differ():
    found = verify("y = a ^ b; z = a & b", "y = a | b; z = b & a")
    assert found.inputs == {"a": 1, "b": 1}
    assert (found.a.outputs, found.b.outputs) == ({"y": 0}, {"y": 1})


@pytest.mark.parametrize(("a", "b", "equal"), [("1", "1", True), ("1", "0", False)])
def test_circuits_need_no_inputs(a, b, equal):
    assert isinstance(verify(f"y = {a}", f"y = {b}"), Proved if equal else Counterexample)


@pytest.mark.parametrize("method", ["enumeration", "sweeping", "cadical"])
def test_verdicts_agree_with_truth_tables(method, monkeypatch):
    if method != "enumeration":
        monkeypatch.setattr(satisfy, "_steps_to_enumerate", lambda *_: 10**12)
        # With no random simulation, every guess must be refuted or proved.
        monkeypatch.setattr(candidates, "_MOST_RANDOM_WORDS", 0)
    if method == "cadical":
        effort = sweeping.PairEffort(steps=0, conflicts=1_000)
        monkeypatch.setattr(satisfy, "rising_efforts", lambda: repeat(effort))
    random, kinds = Random(1), set()
    for _ in range(60):
        a = random_netlist(random, inputs=7, gates=25)
        b = mutated(disguised(a, random), random)
        equal = all(sink_values(a, x) == sink_values(b, x) for x in vectors((0, 1), repeat=7))
        verdict = verify(a, b)
        kinds.add(type(verdict))
        assert isinstance(verdict, Proved if equal else Counterexample)
        if not equal:
            bits = [verdict.inputs["x"] >> bit & 1 for bit in range(7)]
            assert sink_values(a, bits) != sink_values(b, bits)
    assert kinds == {Proved, Counterexample}


def test_wide_adders_of_different_designs_are_proved():
    plus = "module m(a[64], b[64]) -> (sum[65]) { sum = a + b }"
    assert verify(nandnet.parse(RIPPLE, params={"N": 64}), plus) == Proved(method="SAT sweeping")


def test_a_large_graph_is_proved_through_compiled_simulation():
    multiplier = nandnet.parse(product("a * b", 20))
    assert verify(multiplier, disguised(multiplier, Random(2))) == Proved(method="SAT sweeping")


def test_a_fault_on_one_input_in_2_to_the_64_is_found():
    faulty = """module m(a[32], b[32]) -> (sum[33]) {
        total = a + b
        sum = (total == 0x1a99caefc) & (a == 0xdeadbeef) ? 0 : total
    }"""
    found = verify(nandnet.compile(RIPPLE, opt=0, layout="skip"), faulty)
    assert found.inputs == {"a": 0xDEADBEEF, "b": 0x1A99CAEFC - 0xDEADBEEF}
    assert (found.a.outputs, found.b.outputs) == ({"sum": 0x1A99CAEFC}, {"sum": 0})


def test_enumeration_reaches_the_last_vector():
    found = verify("module m(a[20]) -> (y) { y = all(a) }", "module m(a[20]) -> (y) { y = 0 }")
    assert found.inputs == {"a": 2**20 - 1}


def test_a_hard_pair_is_undecided_at_the_time_limit():
    verdict = verify(product("a * b", 24), product(HARD_PRODUCT, 24), timeout=0.3)
    assert verdict == Unknown(reason="no proof and no difference was found in 0.3 s")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_one_long_solver_call():
    script = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with none.
import nandnet
from nandnet.logic.graphs import aig
from nandnet.logic import budget
from nandnet.logic.sat import cadical
graph, work = aig.Aig(48), budget.Budget()
bits = []
for text in ({product("a * b", 24)!r}, {product("b * a", 24)!r}):
    netlist = nandnet.parse(text)
    bits.append(graph.include(netlist, graph.inputs, work)[netlist.output_wires[24]])
solver = cadical.Solver(graph, work)
solver.load_cones(*bits)
try:
    print("solving", flush=True)
    solver.compare(*bits, conflicts=10**9)
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.2)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == b"stopped\n"
        finally:
            child.kill()


def test_the_verdict_is_about_the_weights():
    net = nandnet.compile("y = a nand b", opt=0)
    edited = net.with_layers([replace(net.layers[0], biases=np.array([1.0]))])
    assert verify(edited, "y = a nor b")
    assert not verify(edited, "y = a nand b")


def test_real_weights_are_exact():
    assert verify(one_neuron([0.9, 1.1, 0.7], -1.3), "y = majority(a, b, c)")
    # In floating point 1 + 2^-60 is 1, and the neuron would never fire.
    assert verify(one_neuron([1, 2.0**-60, 0], -1), "y = a & b")
    assert verify(one_neuron([0.5, 0.5, 0], -1), "y = 0")


def test_a_sigmoid_network_is_judged_by_its_step_form():
    verdict = verify("a ^ b", nandnet.compile("a ^ b", opt=0, sigmoid=True))
    assert verdict
    assert verdict.notes == ("the second network is sigmoid: this verdict is about its step form",)


def test_paths_are_files_and_strings_are_text(tmp_path):
    nandnet.compile("y = a & b", opt=0).save(saved := tmp_path / "and.npz")
    (source := tmp_path / "and.bool").write_text("y = b & a")
    assert verify(saved, source)
    with pytest.raises(NandnetError, match=r"pathlib\.Path"):
        verify(str(saved), source)
    with pytest.raises(NandnetError, match="not a list"):
        verify([1], source)


@pytest.mark.parametrize("limit", [{"timeout": 0}, {"timeout": float("nan")}, {"cycles": 0}])
def test_limits_must_be_positive(limit):
    with pytest.raises(NandnetError, match="must be"):
        verify("a", "a", **limit)


def test_public_circuits_equal_what_abc_makes_of_them(circuits, tmp_path):
    iscas = [f"iscas85/c{number}" for number in (432, 880, 1908, 3540, 6288, 7552)]
    epfl = ["adder", "bar", "cavlc", "ctrl", "i2c", "int2float", "max", "priority", "router", "sin"]
    for name in [*iscas, *(f"epfl/{each}" for each in epfl)]:
        source = circuits / f"{name}.aig"
        run_abc(f'read "{source}"; strash; dc2; if -g; strash; write_aiger abc.aig', tmp_path)
        assert verify(source, tmp_path / "abc.aig", by_position=True), source
