from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import nandnet
from gate_by_gate import sink_values
from nandnet import Counterexample, Proved, Unknown, verify
from nandnet.ir import Design
from nandnet.logic.budget import Budget
from nandnet.proof import abc_engines, clocked, induction, search
from nandnet.proof.equivalence import _miter
from nandnet.proof.pairing import pair_by_position
from nandnet.proof.satisfy import Impossible
from nandnet.runtime import states
from proof_cases import disguised, mutated, random_netlist

INDUCTION = Proved(method="induction over corresponding registers")
VISITED = Proved(method="visiting every reachable state")


needs_abc = pytest.mark.skipif(not search.abc_program(), reason="needs the `yosys` extra")


@pytest.fixture
def without_abc(monkeypatch):
    monkeypatch.setattr(search, "abc_program", lambda: None)


def counter(name="count", start=0, value=None, width=24):
    return f"""module m(enable) -> (value[{width}]) {{
        reg {name}[{width}] = {start}
        next {name} = enable ? ({name} + 1)[{width - 1}:0] : {name}
        value = {value or name}
    }}"""


def modulo_three(output):
    return f"""module m(go) -> (y) {{
        reg n[2] = 0
        next n = go ? (n == 2 ? 0 : (n + 1)[1:0]) : n
        y = {output}
    }}"""


def lock(opens):
    return f"""module m(key[32]) -> (open) {{
        reg first = 0
        reg second = 0
        next first = key == 0x600df00d
        next second = first & (key == 0x8badcafe)
        open = {opens}
    }}"""


def outputs_ever_differ(a, b):
    """Visit every pair of states that can be reached."""
    pending = [(tuple(a.initial_state), tuple(b.initial_state))]
    seen = set(pending)
    for state_a, state_b in pending:
        for inputs in [(0, 0), (0, 1), (1, 0), (1, 1)]:
            x, y = sink_values(a, inputs + state_a), sink_values(b, inputs + state_b)
            if x[:2] != y[:2]:
                return True
            if (following := (tuple(x[2:]), tuple(y[2:]))) not in seen:
                seen.add(following)
                pending.append(following)
    return False


def test_a_network_is_proved_against_its_source():
    assert verify(nandnet.compile(counter(), opt=0), counter()) == INDUCTION


def test_registers_are_matched_whatever_their_names():
    assert verify(counter("count"), counter("ticks")) == INDUCTION


def test_a_register_may_hold_the_complement():
    down = """module m(enable) -> (value[24]) {
        reg count[24] = 0xffffff
        next count = enable ? (count - 1)[23:0] : count
        value = ~count
    }"""
    assert verify(counter(), down) == INDUCTION


def test_another_initial_value_differs_at_once():
    found = verify(counter(), counter(start=5))
    assert (found.cycle, found.a.outputs, found.b.outputs) == (0, {"value": 0}, {"value": 5})


def test_a_difference_in_an_unreachable_state_is_never_reported():
    assert verify(modulo_three("n == 2"), modulo_three("n[1]")) == VISITED


def test_a_binary_and_a_one_hot_machine_are_proved_equal():
    one_hot = """module m(go) -> (y) {
        reg hot[3] = 1
        next hot = go ? rotl(hot, 1) : hot
        y = hot[2]
    }"""
    assert verify(modulo_three("n == 2"), one_hot) == VISITED
    assert verify(modulo_three("n == 1"), one_hot).cycle == 1


def gray_counter(step="enable", inputs="enable", width=10):
    return f"""module m({inputs}) -> (value[{width}]) {{
        reg gray[{width}] = 0
        for i in range({width}) {{ value[i] = parity(gray[{width - 1}:i]) }}
        more = (value + 1)[{width - 1}:0]
        next gray = {step} ? more ^ (more >> 1) : gray
    }}"""


def test_a_difference_deeper_than_the_bounded_search_is_found():
    wrong = gray_counter("enable and value != 200", width=8)
    assert verify(counter(width=8), gray_counter(width=8)) == VISITED
    assert verify(counter(width=8), wrong).cycle == 201


def test_wide_inputs_are_left_to_the_solver():
    def keyed(step):
        return gray_counter(step, "key[32]", width=6)

    binary = counter(width=6).replace("(enable)", "(key[32])").replace("enable", "key == 0xc0ffee")
    assert verify(binary, keyed("key == 0xc0ffee")) == VISITED
    found = verify(binary, keyed("key == 0xc0ffee or value == 50 and key == 77777"))
    assert [inputs["key"] for inputs in found.a.trace[49:51]] == [0xC0FFEE, 77777]


def test_a_long_chain_of_states_is_finished_at_once(monkeypatch):
    monkeypatch.setattr(states, "_MANY_ROUNDS", 5)
    wrong = gray_counter("enable and value != 50", width=6)
    assert verify(counter(width=6), gray_counter(width=6)) == VISITED
    assert verify(counter(width=6), wrong).a.trace[:51] == ({"enable": 1},) * 51


def test_simulation_finds_a_late_difference_and_the_trace_is_the_shortest(without_abc):
    found = verify(counter(), counter(value="count == 40 ? 0 : count"), cycles=4)
    assert found.a.trace[:40] == ({"enable": 1},) * 40
    assert (found.cycle, found.a.outputs, found.b.outputs) == (40, {"value": 40}, {"value": 0})


def late_lock(opens="n == 40 and key == 0x600df00d"):
    return f"""module m(key[32]) -> (open) {{
        reg n[70]; next n = (n + 1)[69:0]; open = {opens}
    }}"""


@pytest.mark.slow
def test_the_search_goes_as_far_as_it_is_told(without_abc):
    verdict = verify(late_lock(), late_lock("0"), cycles=40)
    assert (type(verdict), verdict.cycles) == (Unknown, 40)
    assert "pip install pyosys" in verdict.reason
    assert verify(late_lock(), late_lock("0"), cycles=41).cycle == 40


@needs_abc
def test_what_is_left_goes_to_abc_which_is_named():
    found = verify(late_lock(), late_lock("0"), cycles=4)
    assert (found.cycle, found.inputs) == (40, {"key": 0x600DF00D})
    assert found.notes[0].startswith("ABC's")
    text = """module m(x[40]) -> (y) {
        reg a[40] = 1, b[40] = 2; y = a == b
        next a = x < b ? x : a; next b = b | x
    }"""
    assert nandnet.solve(text, y=1, cycles=4).method.startswith("ABC's")


@needs_abc
@pytest.mark.parametrize("engine", ["pdr", "dprove", "&cec"])
def test_each_engine_proves_and_refutes(engine):
    def ask(goal):
        state = "r = 5" if engine == "&cec" else "reg r[3] = 5; next r = (r + 2 * a)[2:0]"
        question = nandnet.parse(f"module m(a[2]) -> (y) {{ {state}; y = {goal} }}")
        return abc_engines.ask_abc(question, engine, Budget.lasting(60))

    assert ask("(r + 2 * a) == 6") == Impossible(f"ABC's {engine}")
    assert ask("r + a == 6 and a == 1")[-1].tolist() == [1, 0]


@needs_abc
def test_a_trace_from_abc_that_does_not_replay_is_dropped(monkeypatch):
    question = nandnet.parse("module m(a[2]) -> (y) { reg r; next r = r; y = r }")
    monkeypatch.setitem(abc_engines._SCRIPTS, "pdr", "init -o; zero; pdr")
    assert abc_engines.ask_abc(question, "pdr", Budget.lasting(60)) is None


@pytest.mark.parametrize("stages", [1, 2])
def test_a_retimed_adder_is_proved_without_abc(without_abc, stages):
    def adder(body):
        return f"""module delay[N](d[N]) -> (q[N]) {{ reg r[N]; next r = d; q = r }}
        module late[N](d[N]) -> (q[N]) {{ q = {"delay[N](" * stages}d{")" * stages} }}
        module m(a[16], b[16]) -> (y[17]) {{ y = {body} }}"""

    verdict = verify(adder("late[17](a + b)"), adder("late[16](a) + late[16](b)"))
    assert verdict.method == f"{stages}-step induction over corresponding signals"


def test_induction_over_signals_never_proves_what_a_walk_refutes(monkeypatch):
    """With almost no simulation, the solver must refute every false guess by itself."""
    zeros = np.zeros((1, 2, 1), dtype=np.uint64)
    monkeypatch.setattr(induction, "random_inputs", lambda *_: [zeros])
    random, outcomes = Random(5), Counter()
    for _ in range(60):
        a = random_netlist(random, inputs=2, gates=14, state=4)
        b = mutated(disguised(a, random), random)
        miter = _miter(Design.of(a), Design.of(b), pair_by_position(a, b)).netlist
        outcomes[
            induction.over_signals(miter, Budget()) is not None, outputs_ever_differ(a, b)
        ] += 1
    assert not outcomes[True, True]
    assert min(outcomes[True, False], outcomes[False, True]) > 10


def test_a_trace_that_chance_would_miss_is_found_and_replays():
    found = verify(lock("second"), lock("0"))
    assert [inputs["key"] for inputs in found.a.trace[-3:-1]] == [0x600DF00D, 0x8BADCAFE]
    stepper = nandnet.compile(lock("second"), opt=0).stepper()
    assert [stepper.step(inputs) for inputs in found.a.trace][-1] == {"open": 1}


def test_a_clocked_circuit_compares_with_one_without_registers():
    assert verify(lock("0"), "module m(key[32]) -> (open) { open = 0 }")


def test_unrolling_stops_at_its_limit(monkeypatch, without_abc):
    monkeypatch.setattr(clocked, "MAX_UNROLLED_GATES", 10_000)
    verdict = verify(late_lock(), late_lock("0"), cycles=100)
    assert 0 < verdict.cycles < 40
    assert f"the first {verdict.cycles} cycles" in verdict.reason


def test_verdicts_agree_with_a_walk_of_the_states():
    random, kinds = Random(3), set()
    for _ in range(80):
        a = random_netlist(random, inputs=2, gates=12, state=3)
        renamed = tuple(replace(each, name=f"s{random.random()}") for each in a.registers)
        b = replace(mutated(disguised(a, random), random), registers=renamed)
        verdict = verify(a, b, cycles=12)
        kinds.add(type(verdict))
        assert isinstance(verdict, Counterexample) == outputs_ever_differ(a, b)
    assert kinds == {Proved, Counterexample}


@pytest.mark.parametrize("name", ["s298", "s1196"])
def test_public_circuits_are_proved_without_their_register_names(circuits, name):
    source = nandnet.read(circuits / "iscas89" / f"{name}.bench")
    unnamed = tuple(replace(each, name=f"r{k}") for k, each in enumerate(source.registers))
    assert verify(source, replace(disguised(source, Random(4)), registers=unnamed)) == INDUCTION


def test_registers_that_share_a_name_keep_their_own_next_states():
    machine = "module m(x) -> (y) {{ reg s[{}] = {}; next s = {}; y = s == {} }}".format
    binary = machine(2, 0, "x ? [1, 2, 0, 0][s] : s", 2)
    assert verify(binary, machine(3, 1, "x ? rotl(s, 1) : s", 4)) == VISITED
    # These first differ later than the search on random inputs goes.
    counter, stuck = machine(8, 0, "(s + x)[7:0]", 200), machine(8, 0, "(s + x)[6:0]", 200)
    assert isinstance(verify(counter, stuck, cycles=10), Counterexample)


@needs_abc
@pytest.mark.slow
@pytest.mark.parametrize("name", ["s298", "s344"])
def test_verdicts_on_mutants_are_those_of_pdr(circuits, name):
    from benchmarks.clocked import mutant, optimised, verdicts

    other = optimised(source := nandnet.read(circuits / "iscas89" / f"{name}.bench"))
    assert verdicts(source, other) == ("proved", "proved")
    for seed in range(8):
        ours, theirs = verdicts(mutant(source, seed), other)
        assert ours == theirs != "undecided"
