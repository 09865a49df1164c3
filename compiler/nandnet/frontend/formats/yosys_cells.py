"""Yosys's one-bit cells, such as `$_XOR_` and `$_SDFFE_PP0P_`, as BLIF and Verilog files use them.

A flip-flop's name gives its family, then a P or N for each control pin that is active high or
low, and among those the value to which it resets.
"""

import re
from collections.abc import Mapping

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.functions import Function, lookup_table, two_input_product
from nandnet.frontend.formats.wiring import Key, Latch, Level, Place, Wiring
from nandnet.ir import Builder

_GATES: dict[str, tuple[Function, str]] = {
    "$_BUF_": (functions.buffer, "A"),
    "$_NOT_": (Builder.not_, "A"),
    "$_AND_": (two_input_product(1, 1), "AB"),
    "$_NAND_": (two_input_product(1, 1, inverted=True), "AB"),
    "$_OR_": (two_input_product(0, 0, inverted=True), "AB"),
    "$_NOR_": (two_input_product(0, 0), "AB"),
    "$_ANDNOT_": (two_input_product(1, 0), "AB"),
    "$_ORNOT_": (two_input_product(0, 1, inverted=True), "AB"),
    "$_XOR_": (functions.xor, "AB"),
    "$_XNOR_": (functions.xnor, "AB"),
    "$_MUX_": (Builder.mux, "SBA"),
    "$_NMUX_": (lookup_table("10101100"), "ABS"),
    "$_AOI3_": (lookup_table("11100000"), "ABC"),
    "$_OAI3_": (lookup_table("11111000"), "ABC"),
    "$_AOI4_": (lookup_table("1110111011100000"), "ABCD"),
    "$_OAI4_": (lookup_table("1111100010001000"), "ABCD"),
}
_STORAGE = re.compile(r"\$_(FF|SR|DLATCH(?:SR)?|(?:S?DFF|DFFSR|ALDFF)E?|SDFFCE)_(?:([PN01]+)_)?")


def is_yosys_cell(kind: str) -> bool:
    return kind in _GATES or bool(_STORAGE.fullmatch(kind))


def add_yosys_cell(
    wiring: Wiring[Key], kind: str, pins: Mapping[str, Key], place: Place
) -> Latch[Key] | None:
    """Add a gate. For a cell that stores a bit, add its logic and return the latch behind `Q`."""
    try:
        if kind not in _GATES:
            return _storage(wiring, kind, pins, place)
        function, operands = _GATES[kind]
        wiring.gates.append((pins["Y"], function, [pins[pin] for pin in operands], place))
    except (KeyError, ValueError):
        raise wiring.error(f"these are not the pins of `{kind}`", place) from None
    return None


def _storage(wiring: Wiring[Key], kind: str, pins: Mapping[str, Key], place: Place) -> Latch[Key]:
    _, family, letters, *_ = *kind.split("_"), ""
    order = [pin for pin in ("CSRLE" if "DFF" in family else "ESR") if pin in pins]
    polarities = zip(order, re.findall("[PN]", letters), strict=True)
    controls = {pin: Level(pins[pin], letter == "P") for pin, letter in polarities}
    stored = pins["Q"]

    def forced(pin: str) -> Key:
        if pin in "LE":
            return pins["AD" if pin == "L" else "D"]
        is_one = pin == "S" or "1" in letters
        return wiring.add(functions.one if is_one else functions.zero, (), place)

    if "FF" not in family:
        loads = tuple((level, forced(pin)) for pin, level in controls.items())
        return Latch(stored, None, place, loads=loads)
    data = pins["D"]
    for pin in {"SDFF": "R", "SDFFE": "ER", "SDFFCE": "RE"}.get(family, "E"):
        if level := controls.pop(pin, None):
            active, otherwise = (data, stored) if pin == "E" else (forced(pin), data)
            data = wiring.choose(level, active, otherwise, place)
    clock = controls.pop("C", None)
    loads = tuple((level, forced(pin)) for pin, level in controls.items())
    return Latch(data, None, place, clock, loads)
