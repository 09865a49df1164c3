"""For the tests of netlist files: writing one, reading it, and running the result gate by gate."""

from itertools import product

import pytest

from nandnet import formats
from nandnet.errors import NandnetError
from nandnet.ports import bit_ranges


def read(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return formats.read([path], **options)


def refusal(path, content, **options):
    """The error that reading gives. It must name the file."""
    with pytest.raises(NandnetError) as caught:
        read(path, content, **options)
    assert caught.value.location.file == str(path)
    return caught.value


def shape(ports):
    return " ".join(map(str, ports))


def run(netlist, cycles):
    """The outputs by name in each cycle, given the inputs by name in each cycle."""
    state, gates, results = netlist.initial_state, netlist.operands.tolist(), []
    for inputs in cycles:
        wires = [0, 1]
        wires += [inputs[port.name] >> k & 1 for port in netlist.inputs for k in range(port.width)]
        wires += state
        for a, b in gates:
            wires.append(1 - (wires[a] & wires[b]))
        sinks = [wires[wire] for wire in netlist.output_wires]
        state = sinks[netlist.output_bits :]
        results.append(
            {
                name: sum(sinks[at] << k for k, at in enumerate(bits))
                for name, bits in bit_ranges(netlist.outputs).items()
            }
        )
    return results


def call(netlist, **inputs):
    return run(netlist, [inputs])[0]


def assert_computes(netlist, function):
    """On every input. `function` takes the inputs in order, and gives the outputs in order."""
    names = [port.name for port in netlist.inputs]
    for values in product(*(range(1 << port.width) for port in netlist.inputs)):
        [outputs] = run(netlist, [dict(zip(names, values, strict=True))])
        assert list(outputs.values()) == list(function(*values)), values
