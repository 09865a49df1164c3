import copy
import math

import numpy as np
import pytest

import nandnet
from nandnet import NandnetError
from random_netlists import random_netlist, run_cycles

ACCUMULATOR = """
module accumulator(add[70]) -> (before[70], odd) {
    reg total[70] = 5
    next total = (total + add)[69:0]
    before = total
    odd = total[0]
}
"""


@pytest.fixture
def accumulator():
    return nandnet.compile(ACCUMULATOR, opt=0, layout="skip")


@pytest.mark.usefixtures("every_way")
class TestEveryWay:
    @pytest.mark.parametrize(("cycles", "batch"), [(40, 1), (9, 70), (3, 4200)])
    def test_runs_are_independent_and_start_from_the_initial_state(self, cycles, batch):
        netlist = random_netlist(2, outputs=30, state=12)
        bits = np.random.default_rng(0).integers(0, 2, (cycles, batch, 7), dtype=np.uint8)
        start = np.repeat(np.array([netlist.initial_state], dtype=bool).T, batch, axis=1)
        expected, _ = run_cycles(netlist, bits.swapaxes(1, 2) == 1, start)
        net = nandnet.compile(netlist, opt=0)
        for threads in 1, 2:
            assert np.array_equal(net.simulate(bits, threads=threads), expected.swapaxes(1, 2))

    def test_no_cycles_or_no_runs_give_nothing(self, accumulator):
        assert accumulator.simulate(np.zeros((0, 3, 70))).shape == (0, 3, 71)
        assert accumulator.simulate(np.zeros((3, 0, 70))).shape == (3, 0, 71)
        assert accumulator.stepper().run({"add": 1}, 0)["before"].shape == (0,)

    def test_outputs_come_from_the_state_before_the_edge(self, accumulator):
        stepper = accumulator.stepper()
        assert stepper.step(add=2**69 + 1) == {"before": 5, "odd": 1}
        assert stepper.step({"add": np.uint8(1)}) == {"before": 2**69 + 6, "odd": 0}
        assert (stepper.cycle, dict(stepper.registers)) == (2, {"total": 2**69 + 7})

    def test_the_state_carries_on_between_runs_and_steps(self, accumulator):
        stepper = accumulator.stepper()
        assert stepper.run({"add": 10}, 3)["before"].tolist() == [5, 15, 25]
        assert stepper.run({"add": [1, 2]}, 2)["before"].tolist() == [35, 36]
        assert stepper.step(add=0)["before"] == 38
        assert stepper.cycle == 6

    def test_steppers_of_one_network_do_not_share_a_state(self, accumulator):
        first, second = accumulator.stepper(), accumulator.stepper()
        second.registers["total"] = 1000
        seen = [(first.step(add=1)["before"], second.step(add=2)["before"]) for _ in range(3)]
        assert seen == [(5, 1000), (6, 1002), (7, 1004)]

    def test_a_stepper_copies_with_its_state(self, accumulator):
        stepper = accumulator.stepper()
        stepper.step(add=1)
        branch = copy.deepcopy(stepper)
        branch.step(add=100)
        assert (stepper.registers["total"], branch.registers["total"]) == (6, 106)

    @pytest.mark.parametrize("sigmoid", [False, True])
    def test_a_counter_counts(self, examples, sigmoid):
        net = nandnet.compile_file(examples / "counter.bool", opt=0, sigmoid=sigmoid)
        expected = [cycle % 16 for cycle in range(20)]
        assert net.stepper().run({"enable": 1}, 20)["value"].tolist() == expected
        assert (net.simulate(np.ones((20, 1, 1)))[:, 0].round() @ [1, 2, 4, 8]).tolist() == expected


def test_the_cpu_finds_a_greatest_common_divisor(examples):
    net = nandnet.compile_file(
        examples / "cpu.bool", opt=0, params={"PROGRAM": 1, "X": 91, "Y": 35}
    )
    trace = net.stepper().run({}, 5000)
    assert trace["out"][trace["valid"] == 1].tolist() == [math.gcd(91, 35)]


def test_registers_are_set_by_name_and_reset(accumulator):
    stepper = accumulator.stepper()
    stepper.registers["total"] = 2**70 - 1
    assert stepper.run({"add": 1}, 2)["before"].tolist() == [2**70 - 1, 0]
    assert accumulator.stepper().registers == {"total": 5}
    stepper.reset()
    assert (stepper.cycle, stepper.registers) == (0, {"total": 5})
    assert "sum" not in stepper.registers
    assert stepper.registers.get("sum") is None


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.registers["totl"], "did you mean `total`"),
        (lambda s: s.registers.__setitem__("sum", 1), "there is no register `sum`"),
        (lambda s: s.registers.__setitem__("total", 2**70), "does not fit `total`"),
        (lambda s: s.registers.__setitem__("total", [1, 2]), "takes one number"),
        (lambda s: s.step(), "no value was given for `add`"),
        (lambda s: s.step(add=-1), "-1 does not fit `add`"),
        (lambda s: s.run({"add": [1, 2]}, 3), "for a run of 3 cycles"),
        (lambda s: s.run({"add": 1}, -1), "`cycles` must be a whole number from 0 up"),
        (lambda s: s.run({"add": 1}, 10**12), "too many to hold"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(accumulator, mistake, message):
    stepper = accumulator.stepper()
    with pytest.raises(NandnetError, match=message):
        mistake(stepper)
    assert (stepper.cycle, stepper.registers) == (0, {"total": 5})


def test_evaluating_a_clocked_network_points_to_simulate(accumulator):
    for attempt in (
        lambda: accumulator(add=1),
        lambda: accumulator.evaluate(np.zeros((1, 70))),
        lambda: accumulator.evaluate_packed(np.zeros((70, 1), dtype=np.uint64)),
    ):
        with pytest.raises(NandnetError, match=r"use net\.simulate"):
            attempt()


def test_activations_take_the_inputs_and_then_the_state(examples):
    net = nandnet.compile_file(examples / "counter.bool", opt=0)
    three, four = [1, 1, 0, 0], [0, 0, 1, 0]
    assert net.activations([[1, *three]])[-1].tolist() == [three + four]
