"""Forcing the neuron that `find` returns equals forcing that wire in the source."""

import itertools
import operator
import random

import numpy as np
import pytest

import nandnet
from nandnet.ir import Builder, Interface, Port
from nandnet.layout import join, lay_out
from nandnet.mapping import perceptrons

INPUTS = "abcd"
ROWS = np.array(list(itertools.product([0, 1], repeat=len(INPUTS))))
GATES = {
    "AND": ("{} & {}", operator.and_),
    "OR": ("{} | {}", operator.or_),
    "XOR": ("{} ^ {}", operator.xor),
    "NAND": ("~({} & {})", lambda a, b: 1 - (a & b)),
    "NOT": ("~{}", lambda a: 1 - a),
    "BUFF": ("{}", lambda a: a),
    "gnd": ("0", lambda: 0),
    "vdd": ("1", lambda: 1),
}


def random_program(seed):
    """So few inputs that many wires are equal, opposite or constant."""
    draw, wires = random.Random(seed), {}
    for number in range(draw.randint(3, 9)):
        [gate] = draw.choices(list(GATES), [4, 4, 4, 3, 4, 3, 1, 1])
        operands = draw.choices([*INPUTS, *wires, *wires], k=GATES[gate][0].count("{}"))
        wires[f"w{number}"] = gate, operands
    return wires, sorted({*draw.sample(list(wires), 2), f"w{number}"})


def as_bool(wires, outputs, seed):
    lines = [f"{name} = {GATES[gate][0].format(*xs)}" for name, (gate, xs) in wires.items()]
    if seed % 2:
        lines.reverse()
    return f"module m({', '.join(INPUTS)}) -> ({', '.join(outputs)}) {{ {'; '.join(lines)} }}"


def as_bench(wires, outputs, _seed):
    lines = [f"INPUT({name})" for name in INPUTS] + [f"OUTPUT({name})" for name in outputs]
    for name, (gate, operands) in wires.items():
        lines.append(f"{name} = {gate}" + f"({', '.join(operands)})" * bool(operands))
    return "\n".join(lines)


def source_forced(wires, outputs, forced, value):
    values = dict(zip(INPUTS, ROWS.T, strict=True))
    for name, (gate, operands) in wires.items():
        found = value if name == forced else GATES[gate][1](*map(values.get, operands))
        values[name] = np.broadcast_to(found, len(ROWS))
    return np.stack([values[name] for name in outputs], axis=1)


def network_forced(net, place, value):
    units = [ROWS]
    for number, layer in enumerate(net.layers):
        reads = np.hstack(units) if net.layout == "skip" else units[-1]
        sums = reads @ layer.weights.toarray().T + layer.biases
        units.append({"step": sums > 0, "relu": sums.clip(0), "linear": sums}[layer.activation])
        if number == place[0]:
            units[-1][:, place[1]] = value
    return np.hstack(units)[:, net.output_units]


@pytest.mark.parametrize("layout", ["layered", "skip"])
@pytest.mark.parametrize(
    "options",
    [
        {"opt": 0},
        {"opt": 1},
        {"opt": 2, "goal": "depth"},
        {"opt": 0, "neurons": "threshold"},
        {"opt": 1, "neurons": "threshold"},
        {"opt": 0, "neurons": "relu"},
        {"opt": 1, "neurons": "relu"},
        {"goal": "flat"},
    ],
    ids=str,
)
def test_forcing_a_found_neuron_is_forcing_the_wire(tmp_path, layout, options):
    for seed in range(12 if options.get("opt") == 0 else 4):
        wires, outputs = random_program(seed)
        suffix, write = [("bool", as_bool), ("bool", as_bool), ("bench", as_bench)][seed % 3]
        (path := tmp_path / f"m.{suffix}").write_text(write(wires, outputs, seed))
        keep = random.Random(seed).sample(list(wires), seed % 4 // 2 * 2)
        net = nandnet.compile_file(path, layout=layout, keep=keep, **options)
        promised = list(wires) if options.get("opt") == 0 else keep
        if layout == "layered" and options.get("goal") != "flat":
            promised += outputs
        for name in wires:
            try:
                place = net.find(name)
            except nandnet.NandnetError:
                assert name not in promised
                continue
            for value in (0, 1):
                expected = source_forced(wires, outputs, name, value)
                assert np.array_equal(network_forced(net, place, value), expected), (seed, name)


def test_a_borrowed_inverter_is_copied_and_adds_no_layer():
    net = nandnet.compile("output y, z; t = !a; y = t & c; z = a | d", opt=0, layout="skip")
    assert (net.neuron_count, len(net.layers), net.relays.sum()) == (6, 3, 0)


def test_a_bus_is_kept_whole_and_the_optimiser_works_round_it():
    text = "module m(a[2], b[2]) -> (y[2]) { wire t[2] = a & b | a & ~b; y = t & b | t & b & a }"
    net = nandnet.compile(text, keep="t", layout="skip")
    assert [net.labels[k][i] for k, i in map(net.find, ["t[0]", "t[1]"])] == ["m.t[0]", "m.t[1]"]
    assert (net.neuron_count, net.relays.sum()) == (6, 2)


def test_an_output_that_another_borrows_is_refused_until_it_is_kept(examples):
    options = {"neurons": "threshold", "layout": "skip"}
    smallest = nandnet.compile_file(examples / "full_adder.bool", **options)
    with pytest.raises(nandnet.NandnetError, match="not be forcing that wire"):
        smallest.find("carry")
    net = nandnet.compile_file(examples / "full_adder.bool", keep=["carry"], **options)
    assert (smallest.neuron_count, net.neuron_count, net.find("carry")[0]) == (2, 3, 0)


def test_the_outputs_of_a_file_without_wire_names_can_be_kept(tmp_path):
    (path := tmp_path / "m.aag").write_text(
        "aag 5 4 0 2 1\n2\n4\n6\n8\n11\n11\n10 2 4\no0 y\no1 z\n"
    )
    net = nandnet.compile_file(path, layout="skip", keep=["y"])
    assert network_forced(net, net.find("y"), 0).tolist() == [[0, 1 - a * b] for a, b, *_ in ROWS]


def test_the_command_keeps_wires(cli):
    text = "output y; t = a; u = t; v = u; y = v & t & u"
    assert cli("compile", "-e", text, "--keep", "t,u", "--keep", "v", "-o", "m.npz").status == 0
    assert len(set(map(nandnet.load("m.npz").find, "tuv"))) == 3


def test_a_neuron_that_only_equals_a_wire_is_found_for_probing_and_says_so():
    net = nandnet.compile("output y; t = !(a & b); y = !(t & c)")
    with pytest.raises(nandnet.NandnetError, match="not be forcing that wire") as raised:
        net.find("t")
    assert 'keep=["t"]' in raised.value.hint
    layer, neuron = net.find("t", probe=True)
    assert net.labels[layer][neuron] == "equals t"


def test_keeping_a_wire_that_is_not_there_suggests_one(examples):
    with pytest.raises(nandnet.NandnetError, match="no wire `cary`") as raised:
        nandnet.compile_file(examples / "adder.bool", keep=["cary"])
    assert "`carry`" in raised.value.hint


def test_a_driver_that_is_wired_to_its_own_kept_wire_in_vain_makes_no_loop():
    builder = Builder("m")
    a, b, *_ = (builder.input(Port(name))[0] for name in INPUTS)
    [t] = builder.cut(("t",))
    ports = Interface(name="m", inputs=(), outputs=(Port("y"),))
    builder.sinks_like(ports, [builder.and_(t, b), builder.xor(builder.xor(a, t), t)])
    net = nandnet.Network.of(lay_out(join(perceptrons(builder.finish()), "skip", {"t"}), "skip"))
    assert np.array_equal(net.evaluate(ROWS)[:, 0], ROWS[:, 0] & ROWS[:, 1])
    assert np.array_equal(network_forced(net, net.find("t"), 1)[:, 0], ROWS[:, 1])
