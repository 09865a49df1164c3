import json

import numpy as np
import pytest

import nandnet
from nandnet import Impossible, NandnetError, Unknown
from nandnet.logic.cells.sums import Sum
from nandnet.proof import search

PRODUCT = "module m(a[8], b[8]) -> (y[16]) { y = a * b }"
LOCK = """module lock(key[4], on) -> (open, never) {
    reg at[2]; reg stuck
    next at = on & (key == [7, 2, 9, 0][at]) ? (at + 1)[1:0] : 0
    next stuck = stuck & on
    open = at == 3; never = stuck
}"""


def test_a_product_is_factored_or_proved_prime(cli):
    assert sorted(nandnet.solve(PRODUCT, y=60491).inputs.values()) == [241, 251]
    found = cli("solve", "-e", PRODUCT, "y=60491", "a=241")
    assert (found.status, found.out) == (0, "a=241\nb=251\n")
    prime = cli("solve", "-e", PRODUCT, "y=257", "--json")
    assert (prime.status, json.loads(prime.out)["verdict"]) == (1, "impossible")


def test_every_input_may_be_fixed_and_values_may_be_signed():
    text = "module m(signed a[4]) -> (signed y[6]) { y = 3 * a }"
    assert nandnet.solve(text, y=-21).inputs == {"a": -7}
    assert nandnet.solve(text, y=-21, a=-7)
    assert isinstance(nandnet.solve(text, y=-21, a=7), Impossible)


def test_a_dont_care_is_no_solution_and_the_answer_says_so(cli):
    outcome = cli("solve", "-e", "F(A, B) = Σm(0, 1, 2) + d(3)", "F=0")
    assert outcome.out.startswith("impossible: no inputs are specified to give these outputs")


def test_it_gives_up_when_the_time_is_out(cli):
    text = "module m(a[32], b[32]) -> (y[64]) { y = a * b }"
    outcome = cli("solve", "-e", text, f"y={2**61 - 1}", "--timeout", 0.01)
    assert (outcome.status, outcome.out[:9]) == (3, "undecided")


def test_a_trace_replays_in_run(cli, tmp_path):
    (tmp_path / "trace.csv").write_text(cli("solve", "-e", LOCK, "open=1", "on=1").out)
    header, *_, last = cli("run", "-e", LOCK, "--input", "trace.csv").out.splitlines()
    assert dict(zip(header.split(","), last.split(","), strict=True))["open"] == "1"
    assert isinstance(nandnet.solve(LOCK, never=1), Impossible)


def test_a_trace_that_is_too_long_is_not_called_impossible():
    text = "module m(up) -> (y) { reg n[40]; next n = (n + up)[39:0]; y = n == 2**39 }"
    answer = nandnet.solve(text, y=1, cycles=4, timeout=0.5)
    assert isinstance(answer, Unknown)


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
@pytest.mark.parametrize("activation", ["step", "relu"])
def test_a_property_of_a_wide_network_is_settled_by_running_it(activation, tmp_path):
    random = np.random.default_rng(0)
    first, last = random.choice([-1, 1], (60, 100)), random.normal(size=(8, 60)).round(1) * 10
    layers = [(first, np.full(60, 0.5), activation), (last.round(), np.arange(8) / 8)]
    nandnet.from_layers(layers, argmax=True).save(tmp_path / "n.npz")
    path = tmp_path / "p.bool"
    path.write_text('import "n.npz"\nmodule p(i[4]) -> (y[3]) { y = n(1 << i) }')
    sums = first[:, :16].T + 0.5
    hidden = sums > 0 if activation == "step" else np.maximum(sums, 0)
    classes = (hidden @ layers[1][0].T + layers[1][1]).argmax(axis=1)
    reached, missed = classes[-1], min(set(range(8)) - set(classes))
    assert classes[nandnet.solve(path, y=reached).inputs["i"]] == reached
    none = nandnet.solve(path, y=missed)
    assert (type(none), none.method) == (Impossible, "enumeration")
    path.write_text(path.read_text().replace(") }", f"); assert y != {missed} }}"))
    assert nandnet.verify(path).method == "enumeration"
    found = nandnet.verify(path, f"module p(i[4]) -> (y[3]) {{ y = {reached} }}")
    assert found.a.outputs["y"] == classes[found.inputs["i"]] != reached


def test_the_time_limit_stops_the_building_of_gates(monkeypatch):
    def endless(self, builder, inputs, *, shallow):
        wire = inputs[0]
        while True:
            wire = builder.nand(wire, inputs[1])

    monkeypatch.setattr(Sum, "to_gates", endless)
    monkeypatch.setattr(search, "_GRACE_SECONDS", 0)
    assert isinstance(nandnet.solve(PRODUCT, y=6, timeout=0.05), Unknown)
    assert isinstance(nandnet.verify(PRODUCT, PRODUCT.replace("*", "+"), timeout=0.05), Unknown)


@pytest.mark.parametrize(
    ("values", "message"),
    [({"a": 1}, "no output"), ({"yy": 1}, "did you mean `y`"), ({"y": 2**16}, "does not fit")],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(NandnetError, match=message):
        nandnet.solve(PRODUCT, values)
