"""A truth table in plain text, as Logisim exports it and as `nandnet table` prints it.

Spaces part the columns, and a bar parts the inputs from the outputs. The lines are rewritten as a
sheet, in which Logisim's bus `n[1..0]` has a column for each bit.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nandnet.frontend.formats.lines import Lines
from nandnet.frontend.formats.table_columns import BAR
from nandnet.frontend.formats.truth_table import design_of_sheet
from nandnet.ir import Design
from nandnet.support.csv_reader import Sheet
from nandnet.support.errors import NandnetError, counted

_BUS = re.compile(r"(.+)\[([0-9]{1,3})\.\.0\]")
_RULE = "-+=~_:| \t"
_ROW = re.compile(r"[|\s]*[-0-9xXTF]+[|\s][-\w|\s]+")
_NUMBERS_FIRST = re.compile(r"\s*[0-9]+[ \t]+[0-9]+[ \t]*\n")
_DIGITS = {f"{digit:x}": f"{digit:04b}" for digit in range(16)} | {"x": "xxxx", "-": "xxxx"}


def is_text_table(path: Path) -> bool:
    """Bristol Fashion shares the extension, and starts with two numbers. A table ends in a row."""
    lines = Lines.read(path)
    if _NUMBERS_FIRST.match(lines.text):
        return False
    rows = [line for line in lines.split(comment="#") if line.strip(_RULE)]
    return len(rows) > 1 and bool(_ROW.fullmatch(rows[-1]))


def read_text_table(path: Path, output_columns: Sequence[str] | None) -> Design:
    sheet = Sheet(str(path), _as_sheet(Lines.read(path)), output_columns or ())
    return design_of_sheet(sheet, path.stem, output_columns)


def _as_sheet(lines: Lines) -> Iterator[str]:
    """A line for each of the file's, so that errors keep their place. A title is left out."""
    rows = [_words(line) for line in lines.split(comment="#")]
    width = len(next(words for words in reversed(rows) if words))
    header: list[str] = []
    for number, words in enumerate(rows, 1):
        cells = []
        if words and not header and len(words) >= width:
            header, cells = words, [name for word in words for name in _bit_names(word)]
        elif words and header:
            if len(words) != len(header):
                problem = f"this row has {counted(len(words) - words.count(BAR), 'value')}"
                names = len(header) - header.count(BAR)
                hint = "give each column a value, and each row the header's `|`"
                raise lines.error(f"{problem}, under {counted(names, 'name')}", number, hint)
            try:
                cells = [bit for pair in zip(header, words, strict=True) for bit in _bits(*pair)]
            except NandnetError as error:
                raise error.at(lines.locate(number)) from None
        yield "\t".join(cells) + "\n"


def _words(line: str) -> list[str]:
    return line.strip().strip(BAR).replace(BAR, f" {BAR} ").split() if line.strip(_RULE) else []


def _bit_names(name: str) -> list[str]:
    bus = _BUS.fullmatch(name)
    return [f"{bus[1]}[{bit}]" for bit in range(int(bus[2]), -1, -1)] if bus else [name]


def _bits(name: str, value: str) -> list[str]:
    """As in Logisim, the length of a bus's value says whether it is binary or hexadecimal."""
    if not (bus := _BUS.fullmatch(name)):
        return [value]
    width = int(bus[2]) + 1
    if len(value) == width and not value.strip("01xX-"):
        return list(value)
    if len(value) == (digits := -(-width // 4)) and set(value.lower()) <= _DIGITS.keys():
        bits = "".join(_DIGITS[digit] for digit in value.lower())
        if "1" not in bits[:-width]:
            return list(bits[-width:])
    raise NandnetError(
        f"`{name}` is `{value}`, which is neither {counted(width, 'bit')}"
        f" nor {counted(digits, 'hexadecimal digit')} that would fit in them"
    )
