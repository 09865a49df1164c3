"""A netlist as BLIF, AIGER or structural Verilog, under its own port and register names.

A character that a format cannot spell becomes `_`. Where a format has one name space and two
different things would share a name, the later one is numbered: inputs come first, then outputs,
registers and inner wires.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from nandnet.ir import FIRST_INPUT, TRUE, Netlist, Port, bit_names, bit_ranges, distinct_names
from nandnet.support.verilog_names import identifier, spellable

_NOT_IN_BLIF = re.compile(r"[\s#\x00-\x1f]|\\$")
_NOT_IN_AIGER = re.compile(r"[\x00-\x1f]")


def blif(netlist: Netlist) -> bytes:
    def spell(name: str) -> str:
        return _NOT_IN_BLIF.sub("_", name)

    sources, outputs = _blif_ports(netlist, spell)
    sinks = netlist.output_wires.tolist()
    wanted = dict(zip(sinks[: len(outputs)][::-1], outputs[::-1], strict=True))
    false, true, clock = distinct_names(["$false", "$true", "clk"], sources + outputs)
    # With no clock, a latch is what ABC writes, and what other tools take for a rising edge.
    clocks, control = ([clock], f"fe {clock} ") if netlist.clock_edge == "falling" else ([], "")
    inner = _gate_names(netlist, spell, [false, true, *clocks, *sources, *outputs])
    names = [false, true, *sources]
    names += [wanted.get(wire, name) for wire, name in enumerate(inner, netlist.first_gate)]

    lines = [f".model {spell(netlist.name)}"]
    lines += _blif_list(".inputs", clocks + sources[: netlist.input_bits])
    lines += _blif_list(".outputs", outputs)
    state = sources[netlist.input_bits :], sinks[len(outputs) :], netlist.initial_state
    lines += [f".latch {names[d]} {q} {control}{bit}" for q, d, bit in zip(*state, strict=True)]
    for constant in sorted({wire for wire in sinks if wire <= TRUE}):
        lines.append(f".names {names[constant]}" + "\n1" * constant)
    for y, a, b in _gates(netlist, names):
        lines.append(f".names {a} {y}\n0 1" if a == b else f".names {a} {b} {y}\n11 0")
    for name, wire in zip(outputs, sinks, strict=False):
        if name != names[wire]:
            lines.append(f".names {names[wire]} {name}\n1 1")
    return _text([*lines, ".end"])


def _blif_ports(netlist: Netlist, spell: Callable[[str], str]) -> tuple[list[str], list[str]]:
    """Names for the sources and the outputs. An output that just shows its namesake shares it."""
    sources, outputs = netlist.source_names, bit_names(netlist.outputs)
    wires = {name: wire for wire, name in enumerate(sources, FIRST_INPUT)}
    pairs = zip(outputs, netlist.output_wires.tolist(), strict=False)
    keys = [(name, wire if wires.get(name) == wire else None) for name, wire in pairs]
    source_keys = [(name, wire) for wire, name in enumerate(sources, FIRST_INPUT)]
    ranked = dict.fromkeys([*source_keys[: netlist.input_bits], *keys, *source_keys])
    names = dict(zip(ranked, distinct_names([spell(name) for name, _ in ranked]), strict=True))
    return [names[key] for key in source_keys], [names[key] for key in keys]


def _blif_list(keyword: str, names: list[str]) -> list[str]:
    lines = textwrap.wrap(" ".join(names), 90, break_long_words=False, break_on_hyphens=False)
    return [f"{keyword} " + " \\\n  ".join(lines)] if names else []


def aiger(netlist: Netlist, *, binary: bool) -> bytes:
    """A NAND is an AND read through an inverted edge, and a NOT is only the edge."""
    sources = netlist.source_count
    literals = [0, 1, *range(2, 2 * sources + 1, 2)]
    ands: list[tuple[int, int, int]] = []
    for a, b in netlist.operands.tolist():
        if a != b:
            own = 2 * (sources + len(ands) + 1)
            ands.append((own, max(literals[a], literals[b]), min(literals[a], literals[b])))
        literals.append((literals[a] if a == b else ands[-1][0]) ^ 1)
    sinks = [literals[wire] for wire in netlist.output_wires.tolist()]

    inputs, outputs = netlist.input_bits, netlist.output_bits
    counts = sources + len(ands), inputs, netlist.state_bits, outputs, len(ands)
    lines = [_words("aig" if binary else "aag", *counts)]
    lines += [] if binary else map(str, range(2, 2 * inputs + 1, 2))
    for position, initial in enumerate(netlist.initial_state):
        own_literal = [] if binary else [2 * (inputs + position + 1)]
        lines.append(_words(*own_literal, sinks[outputs + position], *[1] * initial))
    lines += map(str, sinks[:outputs])
    if binary:
        body = _seven_bits_a_byte(step for own, a, b in ands for step in (own - a, a - b))
    else:
        body = _text(_words(*gate) for gate in ands)
    sections = {"i": netlist.inputs, "l": netlist.registers, "o": netlist.outputs}
    symbols = (
        f"{kind}{position} {_NOT_IN_AIGER.sub('_', name)}"
        for kind, ports in sections.items()
        for position, name in enumerate(bit_names(ports))
    )
    return _text(lines) + body + _text(symbols)


def _seven_bits_a_byte(numbers: Iterable[int]) -> bytes:
    data = bytearray()
    for number in numbers:
        while number > 0x7F:
            data.append(number & 0x7F | 0x80)
            number >>= 7
        data.append(number)
    return bytes(data)


def verilog(netlist: Netlist) -> bytes:
    """One module of `nand` and `not` primitives. Registers get a clock input, `clk`."""
    inputs, outputs, registers, clock = _verilog_ports(netlist)
    taken = [clock, *(port.name for port in inputs + outputs + registers)]
    inner = [identifier(name) for name in _gate_names(netlist, spellable, taken)]
    names = ["1'b0", "1'b1", *verilog_bits(inputs + registers), *inner]
    sinks = [names[wire] for wire in netlist.output_wires.tolist()]

    directions = ["input"] * len(inputs) + ["output"] * len(outputs)
    ports = list(zip(directions, inputs + outputs, strict=True))
    if registers:
        ports.insert(0, ("input", Port(clock)))
    body = [f"{direction} {declared(port)};" for direction, port in ports]
    for port, register in zip(registers, netlist.registers, strict=True):
        body.append(f"reg {declared(port)} = {port.width}'h{port.pattern_of(register.initial):x};")
    body += [f"wire {name};" for name in inner]
    for y, a, b in _gates(netlist, names):
        body.append(f"not ({y}, {a});" if a == b else f"nand ({y}, {a}, {b});")
    pairs = list(zip(verilog_bits(outputs + registers), sinks, strict=True))
    body += [f"assign {y} = {wire};" for y, wire in pairs[: netlist.output_bits] if y != wire]
    edge = "negedge" if netlist.clock_edge == "falling" else "posedge"
    body += [f"always @({edge} {clock}) {q} <= {d};" for q, d in pairs[netlist.output_bits :]]
    return module_text(netlist.name, [port for _, port in ports], body)


def module_text(name: str, ports: list[Port], body: list[str]) -> bytes:
    # ABC reads only the older style of header, which lists the ports and declares them below.
    header = ",\n".join(f"  {identifier(port.name)}" for port in ports)
    opening = f"module {identifier(spellable(name))} (\n{header}\n);"
    return _text([opening, *(f"  {line}" for line in body), "endmodule"])


def _verilog_ports(netlist: Netlist) -> tuple[list[Port], list[Port], list[Port], str]:
    """Inputs, outputs, registers and clock, named. An output can be the register that it shows."""
    sinks = netlist.output_wires.tolist()
    places = bit_ranges(netlist.outputs)
    shown = {
        (*port.bit_names,): sinks[places[port.name].start : places[port.name].stop]
        for port in netlist.outputs
    }
    first = FIRST_INPUT + netlist.input_bits
    wires = {
        name: [first + bit for bit in at] for name, at in bit_ranges(netlist.registers).items()
    }
    hidden = [reg for reg in netlist.registers if shown.get((*reg.bit_names,)) != wires[reg.name]]
    ports = [*netlist.inputs, *netlist.outputs, *hidden]
    *names, clock = distinct_names([*(spellable(port.name) for port in ports), "clk"])
    renamed = (replace(port, name=name) for port, name in zip(ports, names, strict=True))
    inputs = [next(renamed) for _ in netlist.inputs]
    outputs = {port.name: next(renamed) for port in netlist.outputs}
    registers = outputs | {register.name: next(renamed) for register in hidden}
    return inputs, [*outputs.values()], [registers[reg.name] for reg in netlist.registers], clock


def declared(port: Port) -> str:
    last = port.first + port.step * (port.width - 1)
    bounds = f"[{last}:{port.first}] " if port.width > 1 else ""
    return "signed " * port.signed + bounds + identifier(port.name)


def verilog_bits(ports: list[Port]) -> list[str]:
    return bit_names(replace(port, name=identifier(port.name)) for port in ports)


def _gate_names(netlist: Netlist, spell: Callable[[str], str], taken: list[str]) -> list[str]:
    """Each gate's best name from the source, or else `n` and its number."""
    best = {wire: name for name, wire in reversed(list(netlist.names.items()))}
    gates = enumerate(range(netlist.first_gate, netlist.wire_count))
    return distinct_names([spell(best[w]) if w in best else f"n{n}" for n, w in gates], taken)


def _gates(netlist: Netlist, names: list[str]) -> Iterator[tuple[str, str, str]]:
    for wire, (a, b) in enumerate(netlist.operands.tolist(), netlist.first_gate):
        yield names[wire], names[a], names[b]


def _words(*words: object) -> str:
    return " ".join(map(str, words))


def _text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


WRITERS: dict[str, Callable[[Netlist], bytes]] = {
    ".blif": blif,
    ".aig": partial(aiger, binary=True),
    ".aag": partial(aiger, binary=False),
    ".v": verilog,
}
