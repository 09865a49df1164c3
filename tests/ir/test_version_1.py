"""The files in version_1/ were written by the release that had that format."""

from dataclasses import astuple
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import nandnet
from nandnet.ir import Port


@pytest.fixture
def opened(tmp_path):
    """An old file, after it has also been saved in today's format."""

    def load(name):
        nandnet.load(Path(__file__).parent / "version_1" / f"{name}.npz").save(tmp_path / "new.npz")
        return nandnet.load(tmp_path / "new.npz")

    return load


@pytest.mark.parametrize(
    ("name", "layout", "activation", "gain", "probes"),
    [
        ("step", "layered", "step", None, {"sum": 21, "carry": 20}),
        ("skip", "skip", "step", None, {"sum": 11, "carry": 10}),
        ("sigmoid", "layered", "sigmoid", 5, {"sum": 21, "carry": 20}),
    ],
)
def test_a_full_adder_opens_whole(opened, name, layout, activation, gain, probes):
    net = opened(name)
    assert (net.layout, net.gain, net.probes, net.names) == (layout, gain, probes, {})
    assert [layer.activation for layer in net.layers] == [activation] * 6
    assert net.inputs == (Port("a"), Port("b"), Port("cin"))
    assert net.to_step().check == "on all 8 input vectors"
    for a, b, cin in product((0, 1), repeat=3):
        carry, total = divmod(a + b + cin, 2)
        assert net(a=a, b=b, cin=cin) == pytest.approx({"sum": total, "carry": carry}, abs=0.01)


def test_a_counter_opens_whole(opened):
    net = opened("clocked")
    stepper = net.stepper()
    assert [stepper.step(enable=1)["value"] for _ in range(18)] == [n % 16 for n in range(18)]
    assert net.registers == (nandnet.Register("count", 4),)
    assert net.labels[-1][0] == "value[0]"


def test_an_approximation_opens_with_real_ports_and_its_range(opened):
    net, x = opened("approximation"), np.linspace(0, 3, 50)
    assert [layer.activation for layer in net.layers] == ["sigmoid", "linear"]
    assert net.inputs + net.outputs == (Port("x", kind="real"), Port("y", kind="real"))
    assert astuple(net.approximates)[:3] == ("sin(x)", ((0, 3),), 0.00937)
    np.testing.assert_allclose(net(x=x)["y"], np.sin(x), atol=0.01)
