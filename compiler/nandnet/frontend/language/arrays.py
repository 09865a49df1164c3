"""`a[3]`, `a[7:4]`, an array or a list indexed by a bus, and `Σm`, which is a table too."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest

import numpy as np

from nandnet.frontend.language import syntax
from nandnet.frontend.language.bits import Bits, Bounds, Slots, constant, significant
from nandnet.frontend.language.bitwise import MUX_GATES, multiplexers
from nandnet.frontend.language.modules import Site
from nandnet.frontend.language.operands import (
    Operand,
    Sized,
    Value,
    check_number,
    check_width,
    show,
    width_error,
)
from nandnet.frontend.language.syntax import Span
from nandnet.ir import FALSE, TRUE, Builder, Bus, DesignBuilder, Wire
from nandnet.logic.cells.tables import DONT_CARE, RowTable, look_up
from nandnet.support.errors import counted
from nandnet.support.packing import int_of_bits


def pick(site: Site, base: Operand, index: Operand) -> Value:
    value, place = base.value, index.value
    if not isinstance(place, int):
        return _select(site, base, index)
    _check_range(base, index, place)
    if isinstance(value, Bits):
        stride = value.stride
        return value.part(value.slots[place * stride : (place + 1) * stride], value.element[1:])
    return Sized(value >> place & 1, 1) if isinstance(value, int) else value[place]


def cut(base: Operand, high_end: Operand, low_end: Operand, at: Span) -> Value:
    value = base.value
    high, low = (end.number("the end of a slice") for end in (high_end, low_end))
    if 0 <= high < low:
        raise at.error(
            f"a slice runs from high to low, and this one is [{show(high)}:{show(low)}]",
            f"write `[{show(low)}:{show(high)}]` for both ends,"
            f" or `[{show(low - 1)}:{show(high)}]` for what Python would take",
        )
    is_result = isinstance(base.node, syntax.Operation | syntax.Ternary)
    if is_result and isinstance(value, Bits) and base.word().signed and 0 <= low <= high:
        check_width(high + 1, at)
        return Bits(value.resized(high + 1)[low:])
    _check_range(base, high_end, high)
    _check_range(base, low_end, low)
    if isinstance(value, Bits):
        return value.part(
            value.slots[low * value.stride : (high + 1) * value.stride], value.element
        )
    if isinstance(value, int):
        check_number(width := high - low + 1, at)
        return Sized(value >> low & (1 << width) - 1, width)
    return value[low : high + 1]


def overwritten(site: Site, array: Operand, index: Operand, new: Slots) -> Slots:
    """An array with one word replaced."""
    whole = array.as_array()
    address = _address(site, array, whole.count, index, "writing past the end does nothing")
    width = len(whole.slots)
    site.spend(slots=whole.count * len(address))
    return site.compute(_write_port, (whole.slots, address, new), width, MUX_GATES * width)


def _select(site: Site, base: Operand, index: Operand) -> Bits:
    array = base.as_array()
    address = _address(site, base, array.count, index, "reading past the end gives 0")
    slots, width = array.slots, array.stride
    gates = sum(MUX_GATES if slot > TRUE else 1 for slot in slots) + width * len(address)
    result = site.compute(partial(_read_port, width), (slots, address), width, gates)
    # Zeros at the top of every word stay known, so that a table in hexadecimal fits seven bits.
    live = max(
        len(significant(slots[start : start + width])) for start in range(0, len(slots), width)
    )
    array = replace(array, known=array.known and Bounds.around([0, *array.known]))
    return array.part((*result[:live], *slots[live:width]), array.element[1:])


def _address(site: Site, base: Operand, count: int, index: Operand, outcome: str) -> Slots:
    """An index as unsigned bits, on which a negative one lies past the end."""
    bits = index.word()
    low, high = bits.bounds
    if low < 0 or high >= count:
        reach = "can be negative" if low < 0 else counted(high.bit_length(), "bit")
        site.note(f"`{base.at.quote}` has {_entries(count)}, and its index {reach}: {outcome}")
    return bits.resized(max(len(bits.slots), count.bit_length() + 1)) if low < 0 else bits.slots


def _read_port(width: int, builder: DesignBuilder, array: Bus, address: Bus) -> Bus:
    """One word of an array, or zero past its end: a table, or else a tree of multiplexers."""
    words = [array[start : start + width] for start in range(0, len(array), width)]
    if max(array) <= TRUE:
        return look_up(builder, [*map(int_of_bits, words)], width, address)
    for wire in address:
        pairs = zip_longest(words[1::2], words[::2], fillvalue=(FALSE,) * width)
        words = [multiplexers(builder, (wire,), odd, even) for odd, even in pairs]
    return words[0]


def _write_port(builder: Builder, array: Bus, address: Bus, new: Bus) -> list[Wire]:
    result: list[Wire] = []
    for place, start in enumerate(range(0, len(array), len(new))):
        differs = builder.any(map(builder.xor, address, constant(place, len(address))))
        is_here = FALSE if place >> len(address) else builder.not_(differs)
        result += multiplexers(builder, (is_here,), new, array[start : start + len(new)])
    return result


def listed_rows(terms: syntax.Minterms, builder: DesignBuilder, variables: Bus) -> Bus:
    """The table that has one value on the listed rows, and the other on all but don't-cares."""
    rows, places = terms.rows + terms.dont_cares, range(len(variables))[::-1]
    bits = [[row.value >> place & 1 for place in places] for row in rows]
    cubes = np.array(bits, dtype=np.uint8).reshape(-1, len(variables))  # The lists may be empty.
    values = np.full((len(cubes), 1), DONT_CARE, dtype=np.uint8)
    values[: len(terms.rows)] = terms.value
    return builder.cell(RowTable(cubes, values, default=1 - terms.value), variables)


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"


def _check_range(base: Operand, index: Operand, place: int) -> None:
    value = base.value
    count = None
    if not isinstance(value, int):
        count = value.count if isinstance(value, Bits) else len(value)
    if place >= 0 and (count is None or place < count):
        return
    text, shown = base.at.quote, show(place)
    which = f"index {shown}" if index.at.text == shown else f"`{index.at.quote}` is {shown}, which"
    hint = None
    if count is not None:
        size = _entries(count)
        if isinstance(value, Bits):
            size = counted(count, "word" if value.element else "bit")
        hint = f"`{text}` has {size}"
        hint += f", numbered 0 to {count - 1}" if count > 1 else ""
    raise width_error(index.at, f"{which} is out of range for `{text}`", hint)
