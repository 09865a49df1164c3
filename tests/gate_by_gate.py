"""The tests' oracle: a netlist run one gate at a time, with none of the compiler's code."""

from itertools import product


def wire_values(netlist, bits):
    values = [0, 1, *bits]
    for a, b in netlist.operands.tolist():
        values.append(1 - (values[a] & values[b]))
    return values


def sink_values(netlist, bits):
    values = wire_values(netlist, bits)
    return [values[wire] for wire in netlist.output_wires]


def trace(netlist, cycles):
    """The outputs by name in each cycle, given the inputs by name in each cycle."""
    state, results = netlist.initial_state, []
    for inputs in cycles:
        bits = [inputs[port.name] >> k & 1 for port in netlist.inputs for k in range(port.width)]
        sinks = iter(sink_values(netlist, bits + state))
        results.append(
            {
                port.name: sum(next(sinks) << k for k in range(port.width))
                for port in netlist.outputs
            }
        )
        state = list(sinks)
    return results


def evaluate(netlist, **inputs):
    return trace(netlist, [inputs])[0]


def every_input(circuit):
    names = [port.name for port in circuit.inputs]
    for values in product(*(range(2**port.width) for port in circuit.inputs)):
        yield dict(zip(names, values, strict=True))


def assert_computes(netlist, function):
    """On every input. `function` takes the inputs in order, and returns the outputs in order."""
    for inputs in every_input(netlist):
        expected = function(*inputs.values())
        expected = list(expected) if isinstance(expected, tuple | list) else [expected]
        assert list(evaluate(netlist, **inputs).values()) == expected, inputs


def port_names(ports):
    return " ".join(map(str, ports))
