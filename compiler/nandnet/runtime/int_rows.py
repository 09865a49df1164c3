"""The short way between integers by name and one row of bits, for a single call or cycle.

NumPy costs a microsecond a call, so the ports are joined in one Python int, and that is converted.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nandnet.ir import Port, bit_ranges, total_width
from nandnet.support.arrays import Bits
from nandnet.support.packing import bits_of_int, int_of_bits

_INTEGERS = (int, np.integer)


class IntRows:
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
