"""Verilog and SystemVerilog. Yosys turns the design into one-bit cells, and this wires them up.

An asynchronous set, reset or load acts within the cycle in which it is asserted: it overrides both
what the flip-flop shows and what it stores at the clock edge.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from nandnet import ir
from nandnet.frontend.formats import functions
from nandnet.frontend.formats.functions import Function, two_input_product
from nandnet.frontend.formats.wiring import Latch, Pin, Place, Wiring
from nandnet.frontend.verilog.yosys import Design, synthesise
from nandnet.frontend.verilog.yosys_script import REGISTER_MARK
from nandnet.ir import FALSE, TRUE, Builder, Port
from nandnet.support.errors import NandnetError

_Json = dict[str, Any]
_Bit = int | str
"""A wire's number, from 2 up, or one of the constants "0", "1", "x" and "z"."""

_CONSTANTS: dict[_Bit, int] = {"0": 0, "1": 1, "x": 0}
_GATES: dict[str, tuple[Function, str]] = {
    "$_BUF_": (functions.buffer, "A"),
    "$_NOT_": (Builder.not_, "A"),
    "$_AND_": (two_input_product(1, 1), "AB"),
    "$_OR_": (two_input_product(0, 0, inverted=True), "AB"),
    "$_XOR_": (Builder.xor, "AB"),
    "$_XNOR_": (functions.xnor, "AB"),
    "$_MUX_": (Builder.mux, "SBA"),
}
_FLIP_FLOP = re.compile(r"\$_(?:DFF|ALDFF|DFFSR)_([PN])([PN]*)([01]?)_")
_INVENTED = re.compile(r"^\$|\.\$|\$func\$")
_TRI_STATE_HINT = "a neuron is 0 or 1, never z: use a multiplexer, and separate inputs and outputs"


def read_verilog(paths: Sequence[Path], top: str | None, params: Mapping[str, int]) -> ir.Design:
    return _Reader(synthesise(paths, top, params)).netlist()


class _Reader:
    """A place is a position in `self.places`. Wires that Yosys lacks get negative numbers."""

    def __init__(self, design: Design) -> None:
        self.module = design.module
        self.twice_driven = design.twice_driven
        self.places = ["", ""]
        self.fresh = count(-1, -1)
        self.nets = _source_nets(design.module)
        self.names: dict[int, list[str]] = {}
        self.initial: dict[_Bit, bool] = {}
        self.states: dict[_Bit, int] = {}
        """For each flip-flop's output, the wire that holds what it has stored."""
        self.constants = {0: FALSE, 1: TRUE}
        self.wiring = Wiring[int](
            design.name,
            lambda place: design.sources.locate_attribute(self.places[place]),
            names=self.names,
            constants=self.constants,
            notes=design.notes,
        )

    def netlist(self) -> ir.Design:
        self._read_nets()
        for name, cell in self.module["cells"].items():
            self._read_cell(name, cell)
        for name, port in self.module["ports"].items():
            self._read_port(name, port)
        if self.twice_driven:
            name = self.twice_driven[0]
            place = self._place(self.nets[name]) if name in self.nets else 0
            raise self.wiring.error(f"the wire `{name}` is driven twice", place)
        self._name_registers()
        return self.wiring.finish()

    def _read_nets(self) -> None:
        for name, net in self.nets.items():
            for bit_name, bit in zip(_port(name, net).bit_names, net["bits"], strict=True):
                if isinstance(bit, int):
                    self.names.setdefault(bit, []).append(bit_name)
        for name, net in self.module["netnames"].items():
            if "$rdmux" in name:  # Nothing drives a read past the end of a memory.
                self.constants |= {bit: FALSE for bit in net["bits"] if bit not in self.names}
            digits = reversed(net["attributes"].get("init", ""))
            pairs = zip(net["bits"], digits, strict=False)
            self.initial |= {bit: digit == "1" for bit, digit in pairs if digit in "01"}

    def _read_port(self, name: str, port: _Json) -> None:
        place = self._place(self.module["netnames"][name])
        if port["direction"] == "inout" or "z" in port["bits"]:
            raise self.wiring.error(f"the port `{name}` is tri-state", place, _TRI_STATE_HINT)
        pins = self.wiring.inputs if port["direction"] == "input" else self.wiring.outputs
        keys = [_CONSTANTS.get(bit, bit) for bit in port["bits"]]
        pins.append(Pin(_port(name, port), keys, place))

    def _read_cell(self, name: str, cell: _Json) -> None:
        kind, place = cell["type"], self._place(cell)
        pins = {
            pin: _CONSTANTS.get(bits[0], bits[0])
            for pin, bits in cell["connections"].items()
            if bits
        }
        if "z" in pins.values():
            raise self._refusal(name, "$_TBUF_", pins, place)
        if kind in _GATES:
            function, operands = _GATES[kind]
            self.wiring.gates.append((pins["Y"], function, [pins[pin] for pin in operands], place))
        elif match := _FLIP_FLOP.fullmatch(kind):
            self.wiring.clocks.setdefault((pins["C"], match[1] == "P"), place)
            self._read_flip_flop(pins, match[2], match[3], place)
        else:
            raise self._refusal(name, kind, pins, place)

    def _read_flip_flop(self, pins: dict[str, int], polarities: str, reset: str, at: Place) -> None:
        shown = pins["Q"]
        stored = self.states[shown] = next(self.fresh) if polarities else shown
        forced = {"S": 1, "R": int(reset or 0), "L": pins.get("AD", 0)}
        controls = [pin for pin in "SRL" if pin in pins]

        def overridden(wire: int) -> int:
            for pin, polarity in zip(controls, polarities, strict=True):
                choices = (forced[pin], wire) if polarity == "P" else (wire, forced[pin])
                wire = next(self.fresh)
                self.wiring.gates.append((wire, Builder.mux, (pins[pin], *choices), at))
            return wire

        if controls:
            self.wiring.gates.append((shown, functions.buffer, [overridden(stored)], at))
        self.wiring.latches[stored] = Latch(overridden(pins["D"]), self.initial.get(shown), at)

    def _name_registers(self) -> None:
        """A declared register stays whole if all its bits are still flip-flops."""
        for name, net in self.nets.items():
            if REGISTER_MARK in net["attributes"]:
                self.wiring.registers += self._register_pins(_port(name, net), net["bits"])
        for position, bit in enumerate(list(self.states)):
            name = self.names[bit][0] if bit in self.names else f"l{position}"
            self.wiring.registers += self._register_pins(Port(name), [bit])

    def _register_pins(self, port: Port, bits: list[_Bit]) -> Iterator[Pin[int]]:
        found: dict[str, int] = {}
        for name, bit in zip(port.bit_names, bits, strict=True):
            if bit in self.states:
                found[name] = self.states.pop(bit)
        whole = len(found) == port.width
        parts = [(port, [*found.values()])] if whole else [(Port(n), [k]) for n, k in found.items()]
        for part, keys in parts:
            yield Pin(part, keys, self.wiring.latches[keys[0]].place)

    def _refusal(self, name: str, kind: str, pins: dict[str, int], place: Place) -> NandnetError:
        error, spell = self.wiring.error, self.wiring.spell
        if kind == "$_TBUF_":
            wire = spell(pins.get("Y", pins.get("Q", 0)))
            return error(f"the wire {wire} is tri-state", place, _TRI_STATE_HINT)
        if kind.startswith(("$_DLATCH", "$_SR")):
            hint = "assign it on every path through its block, or on a clock edge"
            return error(f"{spell(pins['Q'])} is a level-sensitive latch", place, hint)
        if kind.startswith("$mem"):
            hint = "write it on one edge of one clock"
            return error(f"the memory `{name}` has several clocks, or none", place, hint)
        return error(f"the cell `{kind}` cannot be made of gates", place)

    def _place(self, item: _Json) -> Place:
        self.places.append(item["attributes"].get("src", ""))
        return len(self.places) - 1


def _source_nets(module: _Json) -> dict[str, _Json]:
    """The wires that the source named, best first: outermost, then in natural order."""

    def rank(name: str) -> tuple[int, str]:
        return name.count("."), re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name)

    nets = module["netnames"]
    return {name: nets[name] for name in sorted(nets, key=rank) if not _INVENTED.search(name)}


def _port(name: str, net: _Json) -> Port:
    """`[8:1]` starts at bit 1 and counts up; `[0:7]` starts at bit 7 and counts down."""
    width, offset = len(net["bits"]), net.get("offset", 0)
    if width == 1:
        return Port(name)
    if net.get("upto"):
        return Port(name, width, offset + width - 1, -1)
    return Port(name, width, offset)
