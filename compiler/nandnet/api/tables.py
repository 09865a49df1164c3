"""What `net.table()` returns, and the styles in which it is written."""

import csv
import html
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from nandnet.support.csv_reader import heading
from nandnet.support.errors import NandnetError, printable
from nandnet.support.numerals import any_number_of_digits, is_plain_number

Row = tuple[float | str, ...]

_MOST_SHOWN = 256
_LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "*": "{*}"}
_LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"} | {mark: f"${mark}$" for mark in "<>|"}


@dataclass(frozen=True, eq=False, repr=False)
class TruthTable:
    """Its rows are tuples, which are made as they are read. A notebook shows the first ones."""

    inputs: list[str]
    outputs: list[str]
    _rows: Callable[[], Iterator[Row]]
    _length: int
    _widths: list[int]
    """Of each column's longest value."""
    _prefix: str
    """What readers need not see before each number: `0b`, if all are binary."""

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        return self._rows()

    def __str__(self) -> str:
        return self.format()

    def format(self, style: str = "text") -> str:
        """As "text", "markdown", "latex", "csv" or "json"."""
        return "\n".join(self.lines(style))

    def lines(self, style: str = "text") -> Iterator[str]:
        """`format`, a line at a time."""
        styles = {"text": self._text, "markdown": self._markdown, "latex": self._latex}
        styles |= {"csv": self._csv, "json": self._json}
        if style not in styles:
            raise NandnetError(f"a table has no style `{style}`", hint=f"use {', '.join(styles)}")
        with any_number_of_digits():
            yield from styles[style]()

    def __repr__(self) -> str:
        return "\n".join([*islice(self.lines(), 2 + _MOST_SHOWN), self._rest]).rstrip()

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Iterable[str]) -> str:
            texts = [f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells]
            texts.insert(len(self.inputs), '<td style="padding: 0; border-left: 1px solid"></td>')
            return f"<tr>{''.join(texts)}</tr>"

        body = "".join(row("td", cells) for cells in islice(self._cells(), _MOST_SHOWN))
        return f"<table><thead>{row('th', self._names)}</thead>{body}</table>{self._rest}"

    @property
    def _names(self) -> list[str]:
        return [*map(printable, self.inputs + self.outputs)]

    @property
    def _rest(self) -> str:
        return f"… and {len(self) - _MOST_SHOWN:,} more rows" * (len(self) > _MOST_SHOWN)

    def _cells(self, marked: Collection[int] = ()) -> Iterator[list[str]]:
        for row in self:
            cells = [str(cell).removeprefix(self._prefix).removesuffix(".0") for cell in row]
            for column in marked:
                cells[column] = _with_its_base(row[column])
            yield cells

    def _in_doubt(self) -> set[int]:
        """The outputs that, like a column of 10 and 11, could be read as binary or as decimal."""

        def may_be_either(cell: float | str) -> bool:
            if isinstance(cell, str):
                return cell == "x" or is_plain_number(cell.removeprefix(self._prefix))
            return not str(cell).strip("01")

        columns = {k for k in range(len(self.inputs), len(self._widths)) if self._widths[k] > 1}
        past_a_bit: set[int] = set()
        for row in self:
            if not (columns := {k for k in columns if may_be_either(row[k])}):
                break
            past_a_bit |= {k for k in columns if row[k] not in (0, 1, "x")}
        return columns & past_a_bit

    def _needs_a_bar(self) -> bool:
        """Whether the values alone do not show which columns are the outputs."""
        if len(self.outputs) < 2 and not (self._prefix and self._widths[-1] > 1):
            return False
        is_a_bit = re.fullmatch("(0b0*)?[01]|-1", str(last := next(iter(self))[-1])) is not None
        return (
            not self.inputs
            or all(str(row[len(self.inputs)]).startswith(("x", "0bx")) for row in self)
            or (is_a_bit and all(row[-1] == last for row in self))
        )

    def _text(self) -> Iterator[str]:
        marked, split = self._in_doubt(), len(self.inputs)
        widths = [n + len(self._prefix or "+") * (k in marked) for k, n in enumerate(self._widths)]
        widths = [*map(max, map(len, self._names), widths)]

        def line(cells: list[str]) -> str:
            cells = [*map(str.rjust, cells, widths)]
            return " ".join([*cells[:split], "|", *cells[split:]])

        yield line(self._names)
        yield "".join("+" if char == "|" else "-" for char in line([""] * len(widths)))
        yield from map(line, self._cells(marked))

    def _markdown(self) -> Iterator[str]:
        names = [re.sub(r"[\\`*_\[\]<>|$~&]", r"\\\g<0>", name) for name in self._names]
        gap, split = [""] * self._needs_a_bar(), len(self.inputs)
        rule, rows = ["--:"] * len(names), self._cells(self._in_doubt())
        for number, cells in enumerate(chain([names, rule], rows)):
            cells[split:split] = ["-"] * len(gap) if number == 1 else gap
            yield f"| {' | '.join(cells)} |"

    def _latex(self) -> Iterator[str]:
        yield rf"\begin{{tabular}}{{{'c' * len(self.inputs)}|{'c' * len(self.outputs)}}}"
        names = (name.translate(str.maketrans(_LATEX)) for name in self._names)
        yield " & ".join(names) + r" \\ \hline"
        yield from (" & ".join(cells) + r" \\" for cells in self._cells())
        yield r"\end{tabular}"

    def _csv(self) -> Iterator[str]:
        marked, bar, split = self._in_doubt(), ["|"] * self._needs_a_bar(), len(self.inputs)
        csv.writer(header := io.StringIO()).writerow(map(heading, self.inputs + bar + self.outputs))
        yield header.getvalue().removesuffix("\r\n")
        for row in self:
            cells = [*map(str, row)]
            for column in marked:
                cells[column] = _with_its_base(row[column])
            cells[split:split] = bar
            yield ",".join(cells)

    def _json(self) -> Iterator[str]:
        inputs, outputs = json.dumps(self.inputs), json.dumps(self.outputs)
        yield f'{{"inputs": {inputs}, "outputs": {outputs}, "rows": ['
        for number, row in enumerate(self, 1):
            yield f"  {json.dumps(row)}{',' * (number < len(self))}"
        yield "]}"


def _with_its_base(cell: float | str) -> str:
    """Binary has its prefix already. A sign says decimal, and other programs still see a number."""
    return f"{cell:+}" if isinstance(cell, int) and cell > 1 else str(cell)
