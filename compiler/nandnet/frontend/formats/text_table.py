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
from nandnet.support.numerals import DONT_CARE_MARKS, is_number, is_plain_number

_BUS = re.compile(r"(.+)\[([0-9]{1,6})\.\.0\]")
_RULE = "-+=~_:| \t"
_ROW = re.compile(r"[|\s]*[-+0-9bxXTF]+[|\s][-+\w|\s]+|\s*\|[-+\w\s]+")
_PATTERN = re.compile("[-01xX]+")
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
    rows = {n: words for n, line in enumerate(lines.split("#"), 1) if (words := _words(line))}
    start = _header_line(rows)
    header, rows = rows[start], {number: row for number, row in rows.items() if number > start}
    for number, words in rows.items():
        if len(words) != len(header):
            problem = f"this row has {counted(_count(words), 'value')}"
            hint = "give each column a value, and each row the header's `|`"
            raise lines.error(f"{problem}, under {counted(_count(header), 'name')}", number, hint)
    header = [_heading(name, {row[k] for row in rows.values()}) for k, name in enumerate(header)]
    yield from ["\n"] * (start - 1)
    yield "\t".join(name for word in header for name in _bit_names(word)) + "\n"
    for number in range(start + 1, max(rows, default=0) + 1):
        try:
            pairs = zip(header, rows.get(number, ()), strict=False)
            yield "\t".join(bit for pair in pairs for bit in _bits(*pair)) + "\n"
        except NandnetError as error:
            raise error.at(lines.locate(number)) from None


def _words(line: str) -> list[str]:
    """Markdown has bars around every cell, so there an empty cell stands for the bar."""
    if not line.strip(_RULE):
        return []
    if (line := line.strip()).endswith(BAR):
        line = re.sub(r"\\(\W|_)", r"\1", line.strip(BAR))
        if "" in (cells := [cell.strip() for cell in line.split(BAR)]):
            return [cell or BAR for cell in cells]
    return line.replace(BAR, f" {BAR} ").split()


def _count(words: list[str]) -> int:
    return len(words) - words.count(BAR)


def _header_line(rows: dict[int, list[str]]) -> int:
    """The line above the first row of values. Names such as `1` or `T` pass for values."""
    last, above = rows[max(rows)], 0
    for number, words in rows.items():
        if _count(words) == _count(last) and any(map(_BUS.fullmatch, words)):
            return number
        if _count(words) == _count(last) < 2 * sum(map(_is_value, words)):
            names = rows.get(above, [])
            fits = BAR in names or (BAR not in words and len(names) == len(words))
            return above if fits else number
        above = number
    return min(rows)


def _is_value(word: str) -> bool:
    return is_number(word) or bool(_PATTERN.fullmatch(word.removeprefix("0b")))


def _heading(name: str, values: set[str]) -> str:
    """A column such as `00`, `01`, `10` is a bus in binary, as `table --binary` prints it."""
    values = values - DONT_CARE_MARKS
    width, *others = {*map(len, values)} or {0}
    are_bits = width > 1 and not others and all(map(_PATTERN.fullmatch, values))
    is_binary = are_bits and not all(map(is_plain_number, values))
    return f"{name}[{width - 1}..0]" if is_binary and not _BUS.fullmatch(name) else name


def _bit_names(name: str) -> list[str]:
    bus = _BUS.fullmatch(name)
    return [f"{bus[1]}[{bit}]" for bit in range(int(bus[2]), -1, -1)] if bus else [name]


def _bits(name: str, value: str) -> list[str]:
    """As in Logisim, the length of a bus's value says whether it is binary or hexadecimal."""
    if not (bus := _BUS.fullmatch(name)):
        return [value]
    width = int(bus[2]) + 1
    if value in DONT_CARE_MARKS and value.lower() != "d":  # That is a hexadecimal digit.
        return ["x"] * width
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
