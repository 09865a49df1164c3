"""The rows of a truth table or a state table.

Every column is a port of one network with no registers, which is run on a block of rows at a time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nandnet.api.tables import Row, TruthTable
from nandnet.ir import Interface, Netlist, Network, Port, bit_ranges, group_buses
from nandnet.layout import lay_out
from nandnet.mapping import perceptrons
from nandnet.runtime import Evaluator, small_state_space
from nandnet.support.arrays import Indices
from nandnet.support.errors import NandnetError, did_you_mean, summarise
from nandnet.support.numerals import any_number_of_digits, binary_digits

MAX_INPUT_BITS = 24
MAX_STATES, MAX_STATE_INPUT_BITS = 1_024, 10
_BLOCK = 1 << 16


def check_has_a_table(circuit: Interface) -> None:
    if any(port.kind == "real" for port in circuit.inputs):
        raise NandnetError("this network takes real numbers", hint="use `nandnet run`")
    if circuit.input_bits > MAX_INPUT_BITS:
        raise NandnetError(
            f"this table would have 2^{circuit.input_bits} rows,"
            f" and the limit is 2^{MAX_INPUT_BITS}",
            hint="use `nandnet run` on the rows that you want",
        )


def tabulate(net: Network, care: Netlist | None, wires: Sequence[str], binary: bool) -> TruthTable:
    """The columns are the state and the inputs, then the wires, the next state and the outputs."""
    states = np.zeros(1, dtype=np.int64)
    if net.registers:
        states = small_state_space(net, "table", MAX_STATES, MAX_STATE_INPUT_BITS).states
    net = net.with_scalar_ports()
    inner, units = _wire_columns(net, wires)
    opened = _without_registers(net, inner, units)
    cares = _without_registers(lay_out(perceptrons(care), "skip"), [], []) if care else None
    ports = [*net.registers, *net.inputs, *opened.outputs]
    in_binary = [port.width > 1 and (binary or port in inner) for port in ports]
    rows = partial(_rows, net, states, Evaluator(opened), cares, ports, in_binary)
    split, prefix = len(opened.inputs), "0b" * binary
    some_matter = [1 if care and place >= split else -1 for place in range(len(ports))]
    widest = map(_cells, ports, in_binary, [p.lowest or p.highest for p in ports], some_matter)
    with any_number_of_digits():
        widths = [len(str(cell).removeprefix(prefix)) for (cell,) in widest]
    names, length = [port.name for port in ports], len(states) << net.input_bits
    return TruthTable(names[:split], names[split:], rows, length, widths, prefix)


def _rows(
    net: Network,
    states: Indices,
    evaluator: Evaluator,
    cares: Network | None,
    ports: list[Port],
    in_binary: list[bool],
) -> Iterator[Row]:
    matters = Evaluator(cares) if cares else None
    for inputs in _input_blocks(net, states):
        values = [*inputs.values(), *evaluator.call(inputs).values()]
        masks = [*matters.call(inputs).values()] if matters else []
        masks[:0] = [-1] * (len(ports) - len(masks))
        yield from zip(*map(_cells, ports, in_binary, values, masks), strict=True)


def _wire_columns(net: Network, wires: Sequence[str]) -> tuple[list[Port], list[int]]:
    """The ports that show these wires and buses, and the unit of each of their bits."""
    named = {**net.probes, **net.names}
    units = {name.removeprefix(f"{net.name}."): unit for name, unit in named.items()}
    shown = {port.name for port in net.inputs + net.registers + net.outputs}
    bits: list[str] = []
    for wire in (each.removeprefix(f"{net.name}.") for each in wires if each not in shown):
        if not (found := [name for name in units if wire in (name, name.rpartition("[")[0])]):
            known = [port.name for port, _ in group_buses([*units]) if port.name not in shown]
            listing = f"the wires are {summarise(known)}; " * bool(known)
            advice = f"{listing}a compiled network has those that --keep or -O0 kept"
            raise NandnetError(
                f"there is no wire `{wire}`", hint=did_you_mean(wire, known) or advice
            )
        bits += [name for name in found if name not in bits]
    buses = group_buses(bits)
    return [port for port, _ in buses], [units[bits[k]] for _, places in buses for k in places]


def _without_registers(net: Network, inner: Sequence[Port], units: Sequence[int]) -> Network:
    if not (inner or net.registers):
        return net
    return replace(
        net,
        inputs=net.inputs + net.registers,
        outputs=(*inner, *net.next_state, *net.outputs),
        registers=(),
        layout="skip",
        output_units=np.array([*units, *np.roll(net.output_units, net.state_bits)]),
    )


def _input_blocks(net: Network, states: Indices) -> Iterator[dict[str, Any]]:
    """Rows count up, with the first column as the most significant."""
    spans = zip(net.registers, bit_ranges(net.registers).values(), strict=True)
    state = {port.name: _field(states, port, bits.start) for port, bits in spans}
    order = np.lexsort([states, *reversed(state.values())])
    for start in range(0, length := len(states) << net.input_bits, _BLOCK):
        numbers, shift = np.arange(start, min(start + _BLOCK, length)), net.input_bits
        inputs = {name: values[order[numbers >> shift]] for name, values in state.items()}
        for port in net.inputs:
            shift -= port.width
            inputs[port.name] = port.lowest + (numbers >> shift & (2**port.width - 1))
        yield inputs


def _field(states: Indices, port: Port, shift: int) -> Indices:
    return port.values_of(states >> shift & port.pattern_of(-1))


def _cells(port: Port, in_binary: bool, values: Any, matters: Any) -> list[Any]:
    """Each value, or `x` if no bit of it matters, or like `0b1x0` if only some do."""

    def cell(value: int, mask: int) -> int | str:
        if not (in_binary or port.pattern_of(~mask)):
            return value
        return f"0b{binary_digits(value, mask, range(port.width))}" if mask else "x"

    column: list[Any] = np.atleast_1d(values).tolist()
    if port.kind == "real" or (not in_binary and np.all(matters == -1)):
        return column
    return [*map(cell, column, np.broadcast_to(matters, len(column)).tolist())]
