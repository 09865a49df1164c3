"""`a[3]`, `a[7:4]`, and an array or a list indexed by a bus."""

from functools import partial

from nandnet.frontend.language import circuits
from nandnet.frontend.language.modules import ElaboratedModule, Slots
from nandnet.frontend.language.operands import (
    Bits,
    Operand,
    Sized,
    Value,
    as_array,
    bus,
    check_number,
    number,
    show,
    significant,
    width_error,
)
from nandnet.frontend.language.operators import MUX_GATES
from nandnet.frontend.language.syntax import Span
from nandnet.ir import TRUE
from nandnet.support.errors import counted


def pick(module: ElaboratedModule, base: Operand, index: Operand, at: Span) -> Value:
    value, place = base.value, index.value
    if not isinstance(place, int):
        return _select(module, base, bus(index), at)
    _check_range(base, index, place)
    if isinstance(value, Bits):
        stride = value.stride
        return Bits(value.slots[place * stride : (place + 1) * stride], value.element[1:])
    return Sized(value >> place & 1, 1) if isinstance(value, int) else value[place]


def cut(base: Operand, high_end: Operand, low_end: Operand, at: Span) -> Value:
    value = base.value
    high, low = (number(end, "the end of a slice") for end in (high_end, low_end))
    if 0 <= high < low:
        raise at.error(
            f"a slice runs from high to low, and this one is [{show(high)}:{show(low)}]",
            f"write `[{show(low)}:{show(high)}]` for both ends,"
            f" or `[{show(low - 1)}:{show(high)}]` for what Python would take",
        )
    _check_range(base, high_end, high)
    _check_range(base, low_end, low)
    if isinstance(value, Bits):
        return Bits(value.slots[low * value.stride : (high + 1) * value.stride], value.element)
    if isinstance(value, int):
        check_number(width := high - low + 1, at)
        return Sized(value >> low & (1 << width) - 1, width)
    return value[low : high + 1]


def overwritten(
    module: ElaboratedModule, array: Operand, index: Operand, word: Slots, at: Span
) -> Slots:
    """An array with one word replaced."""
    whole, stages = as_array(array), bus(index)
    _note_overrun(module, array, whole.count, stages, "writing past the end does nothing")
    width = len(whole.slots)
    module.spend(at, slots=whole.count * len(stages))
    return module.compute(
        circuits.overwrite, (whole.slots, stages, word), width, MUX_GATES * width, at
    )


def _select(module: ElaboratedModule, base: Operand, stages: Slots, at: Span) -> Bits:
    array = as_array(base)
    _note_overrun(module, base, array.count, stages, "reading past the end gives 0")
    slots, width = array.slots, array.stride
    gates = sum(MUX_GATES if slot > TRUE else 1 for slot in slots) + width * len(stages)
    result = module.compute(partial(circuits.select, width), (slots, stages), width, gates, at)
    # Zeros at the top of every word stay known, so that a table in hexadecimal fits seven bits.
    live = max(
        len(significant(slots[start : start + width])) for start in range(0, len(slots), width)
    )
    return Bits((*result[:live], *slots[live:width]), array.element[1:])


def _note_overrun(
    module: ElaboratedModule, base: Operand, count: int, index: Slots, outcome: str
) -> None:
    width = len(significant(index))
    if width >= count.bit_length():
        entries, bits = _entries(count), counted(width, "bit")
        module.notes[f"`{base.at.quote}` has {entries}, and its index {bits}: {outcome}"] = None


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
