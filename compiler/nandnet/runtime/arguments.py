"""What users pass in, checked: nothing is wrapped, rounded or guessed."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nandnet.ir import Network, Port, Values, bit_ranges, no_such_port, total_width
from nandnet.support.arrays import Bits, Mask, Reals, Words
from nandnet.support.errors import NandnetError, counted, summarise
from nandnet.support.numerals import integer_range
from nandnet.support.packing import (
    Integers,
    bits_of_int,
    bits_of_integers,
    int_of_bits,
    integers_of_bits,
)

Columns = list[NDArray[Any]]
"""For each port, (batch,) bit patterns or (batch, width) real numbers."""
_INTEGERS = (int, np.integer)


def by_name(values: Mapping[str, Any] | None, named: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a call that takes a mapping, keywords, or both."""
    if values is not None and not hasattr(values, "keys"):
        raise NandnetError(
            "inputs are given by name, like net(a=3, b=5)",
            hint="net.evaluate takes an array of bits",
        )
    return {**({} if values is None else values), **named}


def input_columns(network: Network, values: Mapping[str, Any]) -> tuple[Columns, tuple[int, ...]]:
    """The values in the order of the inputs, flattened, and the shape that they broadcast to."""
    names = dict.fromkeys(port.name for port in network.inputs)
    for name in values:
        if name not in names:
            raise no_such_port(network.inputs, str(name), "input")
    if missing := [f"`{name}`" for name in names if name not in values]:
        raise NandnetError(
            f"no value was given for {summarise(missing)}",
            hint=f"the inputs are {summarise(network.inputs)}",
        )
    columns = [
        _real_column(values[port.name], port)
        if network.carries_reals(port)
        else patterns(values[port.name], port)
        for port in network.inputs
    ]
    shapes = [each.shape[:-1] if each.dtype.kind == "f" else each.shape for each in columns]
    try:
        shape = np.broadcast_shapes(*set(shapes))
    except ValueError:
        listed = [f"`{name}` {each}" for name, each in zip(names, shapes, strict=True) if each]
        raise NandnetError(f"the shapes of the inputs do not match: {summarise(listed)}") from None
    return [_flattened(column, shape) for column in columns], shape


def rows_of_columns(network: Network, columns: Columns, batch: int) -> Values:
    """(batch, input bits), from columns that each have `batch` entries or one."""
    rows: Values = np.empty((batch, network.input_bits), dtype=network.value_type)
    for bits, column in zip(bit_ranges(network.inputs).values(), columns, strict=True):
        real = column.dtype.kind == "f"
        rows[:, bits.start : bits.stop] = column if real else bits_of_integers(column, len(bits))
    return rows


def output_values(network: Network, rows: Values) -> dict[str, NDArray[Any]]:
    """Each output's numbers."""
    results = {}
    for port, bits in zip(network.outputs, bit_ranges(network.outputs).values(), strict=True):
        part = rows[:, bits.start : bits.stop]
        if network.carries_reals(port):
            results[port.name] = (part[:, 0] if port.width == 1 else part).copy()
        else:
            results[port.name] = port.values_of(integers_of_bits(bus_bits(network, port, part)))
    return results


def bus_bits(network: Network, port: Port, values: Values) -> Mask:
    """A sigmoid network's activations are rounded. Any other's must be bits already."""
    if not network.is_smooth and (others := values[(values != 0) & (values != 1)]).size:
        raise NandnetError(
            f"a bit of `{port.name}` came out as {others[0]:g}, so the bus holds no number",
            hint="net.evaluate gives each output's real value",
        )
    return values > 0.5


def source_values(network: Network, values: Mapping[str, float]) -> Reals:
    """The value of each source bit. A register that is not named has its initial value."""
    state: dict[str, float] = {register.name: register.initial for register in network.registers}
    named = (state.keys() & values.keys()) - {port.name for port in network.inputs}
    state |= {name: values[name] for name in named}
    columns, shape = input_columns(network, {k: v for k, v in values.items() if k not in named})
    held = [patterns(state[register.name], register) for register in network.registers]
    if shape or any(value.ndim for value in held):
        raise NandnetError("a picture shows one value of each input, not an array")
    bits = [
        bits_of_integers(value.ravel(), register.width)
        for value, register in zip(held, network.registers, strict=True)
    ]
    return np.hstack([rows_of_columns(network, columns, 1), *bits], dtype=np.float64).ravel()


def patterns(value: Any, port: Port) -> Integers:
    """The bit patterns of a whole number, or of an array of them, that must fit the port."""
    array = _whole_numbers(value, f"`{port.name}`")
    for extreme in (int(array.min(initial=0)), int(array.max(initial=0))):
        if not port.holds(extreme):
            bits = counted(port.width, "signed bit" if port.signed else "bit")
            wrap = f"declare it signed, or pass its two's complement: the value % 2**{port.width}"
            raise NandnetError(
                f"{_shown(extreme)} does not fit `{port.name}`,"
                f" which has {bits} and holds {integer_range(port.width, port.signed)}",
                hint=wrap if extreme < 0 and port.width > 1 and not port.signed else None,
            )
    return port.patterns_of(array)


def reals(value: ArrayLike, subject: str) -> Reals:
    array = _array(value, subject)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise NandnetError(f"{subject} must be finite real numbers")
    return array.astype(np.float64, copy=False)


def shaped(value: ArrayLike, axes: Sequence[str], ports: Sequence[Port]) -> NDArray[Any]:
    """An array with these axes, and then an axis for the bits of the ports."""
    array, width = _array(value, "the inputs"), total_width(ports)
    if array.shape == (0,) and len(axes) == 1:
        return array.reshape(0, width)
    if array.ndim != len(axes) + 1 or array.shape[-1] != width:
        raise NandnetError(
            f"expected an array of shape ({', '.join(axes)}, {width}), and got {array.shape}",
            hint=f"the last axis is the bits of {summarise(ports)}, least significant first"
            if ports
            else None,
        )
    return array


def checked_rows(network: Network, rows: NDArray[Any]) -> Values:
    """Zeros and ones as bytes, or outside logic any real numbers."""
    return checked_bits(rows) if network.is_logic else reals(rows, "the inputs")


def checked_bits(rows: NDArray[Any]) -> Bits:
    if rows.dtype.kind not in "biufO":
        raise NandnetError(f"input bits must be the numbers 0 and 1, not {rows.dtype.name} values")
    # Read as unsigned, a negative number is large, so one quick pass clears most arrays.
    valid = rows.dtype.kind in "biu" and _unsigned(rows).max(initial=0) <= 1
    if not valid and (wrong := rows[(rows != 0) & (rows != 1)]).size:
        raise NandnetError(
            f"input bits must be 0 or 1, and one is {wrong.item(0)!r}",
            hint="to pass whole numbers, call the network: net(a=..., b=...)",
        )
    return rows.astype(np.uint8, copy=False)


def checked_words(value: ArrayLike, input_bits: int) -> Words:
    words = _array(value, "the words")
    if words.dtype != np.uint64:
        raise NandnetError(
            f"packed words must be uint64, not {words.dtype}",
            hint="`evaluate` takes an array with one bit in each entry",
        )
    if words.ndim != 2 or len(words) != input_bits:
        raise NandnetError(
            f"expected an array of shape ({input_bits}, words), and got {words.shape}",
            hint="each input bit has a row",
        )
    return words


def output_words(out: object, output_bits: int, words: Words) -> Words:
    """An array for the results of `words`: the caller's `out`, which machine code will write to."""
    shape = output_bits, words.shape[1]
    if out is None:
        return np.empty(shape, dtype=np.uint64)
    if not isinstance(out, np.ndarray) or (out.dtype, out.shape) != (np.uint64, shape):
        raise NandnetError(f"`out` must be a uint64 array of shape {shape}")
    if not out.flags.writeable or not out[:1].flags.c_contiguous:
        raise NandnetError("`out` must be writeable, with the words of a row side by side")
    if np.shares_memory(out, words):
        raise NandnetError("`out` must not overlap the input words")
    return out


def checked_count(value: object, name: str, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise NandnetError(f"`{name}` must be a whole number from {least} up, not {value!r}")
    return int(value)


def _real_column(value: ArrayLike, port: Port) -> Reals:
    array = reals(value, f"`{port.name}`")
    if port.width > 1 and array.shape[-1:] != (port.width,):
        raise NandnetError(f"`{port.name}` takes {port.width:,} numbers along its last axis")
    return array if port.width > 1 else array[..., None]


def _flattened(column: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    width = column.shape[-1:] if column.dtype.kind == "f" else ()
    return np.broadcast_to(column, shape + width).reshape(-1, *width)


def _array(value: ArrayLike, subject: str) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except ValueError:
        raise NandnetError(f"the rows of {subject} differ in length") from None


def _unsigned(array: Integers) -> Integers:
    return array.view(f"{array.dtype.byteorder}u{array.itemsize}")


def _whole_numbers(value: Any, subject: str) -> Integers:
    array = _array(value, subject)
    if array.dtype.kind in "biu":
        return array
    if array.dtype.kind == "f" and not isinstance(value, list | tuple):
        exact = np.abs(array) <= 2.0 ** (np.finfo(array.dtype).nmant + 1)
        for wrong in array[~exact | (array != np.rint(array))][:1]:
            _whole_number(wrong, subject)
        return array.astype(np.int64)
    # NumPy rounds a list of large ints to floats, so go back to the list.
    items = np.asarray(value, dtype=object)
    whole = [item if type(item) is int else _whole_number(item, subject) for item in items.flat]
    return np.array(whole, dtype=object).reshape(items.shape)


def _whole_number(item: Any, subject: str) -> int:
    if isinstance(item, Integral | np.bool_):
        return int(item)
    if not isinstance(item, float | np.floating) or not item.is_integer():
        shown = item if isinstance(item, Real) else repr(item)
        raise NandnetError(f"{subject} takes whole numbers, not {shown}")
    if abs(float(item)) > 2.0 ** (np.finfo(type(item)).nmant + 1):
        raise NandnetError(
            f"{subject} was given {item}, a float so large that it may have been rounded",
            hint="pass an int",
        )
    return int(item)


def _shown(number: int) -> str:
    bits = number.bit_length()
    return str(number) if bits <= 128 else f"a {'negative ' * (number < 0)}number of {bits:,} bits"


class IntRows:
    """The short way between integers by name and one row of bits, for a single call or cycle.

    NumPy costs a microsecond a call, so the ports are joined in one Python int, which is converted.
    """

    def __init__(self, ports: Sequence[Port]) -> None:
        self._width = total_width(ports)
        self._fields = [
            (port.name, bits.start, port.pattern_of(-1), port.lowest)
            for port, bits in zip(ports, bit_ranges(ports).values(), strict=True)
        ]

    def row(self, values: Mapping[str, Any]) -> Bits | None:
        """(1, bits), if the values are just one integer that fits each port."""
        if len(values) != len(self._fields):
            return None
        number = 0
        for name, shift, mask, lowest in self._fields:
            value = values.get(name)
            if not isinstance(value, _INTEGERS) or not 0 <= int(value) - lowest <= mask:
                return None
            number |= (int(value) & mask) << shift
        return bits_of_int(number, self._width)[None]

    def values(self, row: Bits) -> dict[str, int]:
        """Each port's bits are read as the one number with that pattern from `lowest` up."""
        number = int_of_bits(row)
        return {
            name: lowest + (((number >> shift) - lowest) & mask)
            for name, shift, mask, lowest in self._fields
        }
