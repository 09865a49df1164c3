from dataclasses import replace
from random import Random

import pytest

import nandnet
from gate_by_gate import sink_values
from nandnet import Counterexample, Proved, Unknown, verify
from nandnet.proof import clocked
from nandnet.runtime import states
from proof_cases import disguised, mutated, random_netlist

INDUCTION = Proved(method="induction over corresponding registers")
VISITED = Proved(method="visiting every reachable state")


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


def test_the_search_goes_as_far_as_it_is_told(monkeypatch):
    monkeypatch.setattr(states, "_MANY_ROUNDS", 5)
    late = counter(value="count == 40 ? 0 : count")
    assert isinstance(verify(counter(), late, cycles=40), Unknown)
    found = verify(counter(), late, cycles=41)
    assert found.a.trace[:40] == ({"enable": 1},) * 40
    assert (found.cycle, found.a.outputs, found.b.outputs) == (40, {"value": 40}, {"value": 0})


def test_a_trace_that_chance_would_miss_is_found_and_replays():
    found = verify(lock("second"), lock("0"))
    assert [inputs["key"] for inputs in found.a.trace[-3:-1]] == [0x600DF00D, 0x8BADCAFE]
    stepper = nandnet.compile(lock("second"), opt=0).stepper()
    assert [stepper.step(inputs) for inputs in found.a.trace][-1] == {"open": 1}


def test_a_clocked_circuit_compares_with_one_without_registers():
    assert verify(lock("0"), "module m(key[32]) -> (open) { open = 0 }") == INDUCTION


def test_unrolling_stops_at_its_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(clocked, "MAX_UNROLLED_GATES", 500)
    monkeypatch.setattr(states, "MAX_STATE_BITS", 3)
    verdict = verify(modulo_three("n == 2"), modulo_three("n[1]"), cycles=100)
    assert verdict.reason.endswith("as far as these circuits unroll")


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
