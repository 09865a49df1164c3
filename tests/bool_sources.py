"""Running .bool text in tests, gate by gate, with nothing of the compiler's but the netlist."""

from itertools import product

import pytest

import nandnet


def clock(netlist, state, **inputs):
    """One cycle: the outputs by name, and the next state as a list of bits."""
    wires = [0, 1]
    wires += [inputs[p.name] >> bit & 1 for p in netlist.inputs for bit in range(p.width)]
    wires += state
    for a, b in netlist.operands.tolist():
        wires.append(1 - (wires[a] & wires[b]))
    bits = iter(wires[wire] for wire in netlist.output_wires)
    outputs = {p.name: sum(next(bits) << bit for bit in range(p.width)) for p in netlist.outputs}
    return outputs, list(bits)


def evaluate(netlist, **inputs):
    return clock(netlist, [], **inputs)[0]


def trace(netlist, rows):
    """The outputs of each cycle, given the inputs of each."""
    state, outputs = netlist.initial_state, []
    for row in rows:
        result, state = clock(netlist, state, **row)
        outputs.append(result)
    return outputs


def every_input(circuit):
    names = [port.name for port in circuit.inputs]
    for values in product(*(range(2**port.width) for port in circuit.inputs)):
        yield dict(zip(names, values, strict=True))


def assert_computes(netlist, function):
    """On every input. `function` takes the inputs in order, and returns the outputs in order."""
    for inputs in every_input(netlist):
        expected = function(*inputs.values())
        expected = list(expected) if isinstance(expected, tuple) else [expected]
        assert list(evaluate(netlist, **inputs).values()) == expected, inputs


def error_of(text, **options):
    with pytest.raises(nandnet.NandnetError) as raised:
        nandnet.parse(text, **options)
    return raised.value


def port_names(ports):
    return " ".join(map(str, ports))
