"""A `.truth` file, as the IWLS contests and ABC write them: a line of bits for each output.

A line's last character is row 0, and input 0 is the least significant bit of a row's number.
"""

import re
from pathlib import Path

import numpy as np

from nandnet.frontend.formats.lines import Lines
from nandnet.ir import Design, DesignBuilder, Port
from nandnet.logic.cells.tables import RowTable, entries
from nandnet.support.errors import Location, NandnetError, counted
from nandnet.support.packing import bits_of_integers

MAX_INPUTS = 20
_DONT_CARES = str.maketrans("xX", "--")


def read_truth_bits(path: Path) -> Design:
    outputs = _outputs(Lines.read(path))
    rows = len(outputs[0])
    width = rows.bit_length() - 1
    table = RowTable(bits_of_integers(np.arange(rows), width)[::-1, ::-1], entries(outputs, rows).T)
    builder = DesignBuilder(path.stem)
    inputs = [builder.input(Port(f"i{place}"))[0] for place in range(width)]
    for place, wire in enumerate(builder.cell(table, inputs[::-1])):
        builder.output(Port(f"o{place}"), [wire])
    return builder.design()


def _outputs(lines: Lines) -> list[str]:
    outputs: list[str] = []
    for number, line in lines.numbered(comment="#"):
        if not (bits := "".join(line.split()).translate(_DONT_CARES)):
            continue
        if bits.startswith("0-") and line.lstrip()[1] == "x":
            hint = "write a bit for each row, and `-` for a don't-care"
            raise lines.error("`0x` may begin a hexadecimal number, or be two rows", number, hint)
        if other := re.search("[^-01]", bits):
            raise lines.error(f"`{other[0]}` is not 0, 1, or `-` for a don't-care", number)
        has = f"this line has {counted(len(bits), 'bit')}"
        if outputs and len(bits) != len(outputs[0]):
            raise lines.error(f"{has}, and the first has {len(outputs[0]):,}", number)
        if len(bits) > 2**MAX_INPUTS:
            raise lines.error(f"{has}, and the limit is 2^{MAX_INPUTS}", number)
        if len(bits).bit_count() > 1:
            raise lines.error(f"{has}: one for each row would be a power of two", number)
        outputs.append(bits)
    if not outputs:
        raise NandnetError("this file has no line of bits", Location(str(lines.path)))
    return outputs
