"""Truth tables and state tables: the styles in which one is written, and then its rows.

Every column is a port of one network with no registers, which is run on a block of rows at a time.
"""

import csv
import html
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from operator import methodcaller
from typing import Any

import numpy as np

from nandnet.ir import Interface, Netlist, Network, Port, Register, bit_ranges, group_buses
from nandnet.layout import lay_out
from nandnet.mapping import perceptrons
from nandnet.runtime import Evaluator, small_state_space
from nandnet.support.arrays import Indices
from nandnet.support.csv_reader import heading
from nandnet.support.errors import NandnetError, did_you_mean, printable, summarise
from nandnet.support.numerals import any_number_of_digits, binary_digits, is_plain_number

Row = tuple[float | str, ...]

MAX_INPUT_BITS = 24
MAX_STATES, MAX_STATE_INPUT_BITS = 1_024, 10
_BLOCK = 1 << 16
_MOST_SHOWN = 256
_LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "*": "{*}"}
_LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"} | {mark: f"${mark}$" for mark in "<>|"}


@dataclass(frozen=True, eq=False, repr=False)
class TruthTable:
    """Its rows are tuples, which are made as they are read. A notebook shows the first ones."""

    inputs: list[str]
    outputs: list[str]
    _rows: Callable[..., Iterator[Row]]
    _length: int
    _widths: list[int]
    """Of each column's longest value."""
    _prefix: str
    """What readers need not see before each number: `0b`, if all are binary."""
    _named: Collection[int]
    """The columns that hold the names of states."""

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

    def _cells(
        self, marked: Collection[int] = (), escaped: Callable[[str], str] = str
    ) -> Iterator[list[str]]:
        for row in self:
            cells = [str(cell).removeprefix(self._prefix).removesuffix(".0") for cell in row]
            for column in marked:
                cells[column] = _with_its_base(row[column])
            for column in self._named:
                cells[column] = escaped(printable(str(row[column])))
            yield cells

    def _in_doubt(self) -> set[int]:
        """The outputs that, like a column of 10 and 11, could be read as binary or as decimal."""

        def may_be_either(cell: float | str) -> bool:
            if isinstance(cell, str):
                return cell == "x" or is_plain_number(cell.removeprefix(self._prefix))
            return not str(cell).strip("01")

        columns = {k for k in range(len(self.inputs), len(self._widths)) if self._widths[k] > 1}
        columns -= {*self._named}
        past_a_bit: set[int] = set()
        for row in self:
            if not (columns := {k for k in columns if may_be_either(row[k])}):
                break
            past_a_bit |= {k for k in columns if row[k] not in (0, 1, "x")}
        return columns & past_a_bit

    def _needs_a_bar(self) -> bool:
        """Whether the values alone do not show which columns are the outputs."""
        if self._named:
            return False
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
        escaped = partial(re.sub, r"[\\`*_\[\]<>|$~&]", r"\\\g<0>")
        names = [*map(escaped, self._names)]
        gap, split = [""] * self._needs_a_bar(), len(self.inputs)
        rule, rows = ["--:"] * len(names), self._cells(self._in_doubt(), escaped)
        for number, cells in enumerate(chain([names, rule], rows)):
            cells[split:split] = ["-"] * len(gap) if number == 1 else gap
            yield f"| {' | '.join(cells)} |"

    def _latex(self) -> Iterator[str]:
        yield rf"\begin{{tabular}}{{{'c' * len(self.inputs)}|{'c' * len(self.outputs)}}}"
        escaped = methodcaller("translate", str.maketrans(_LATEX))
        yield " & ".join(map(escaped, self._names)) + r" \\ \hline"
        yield from (" & ".join(cells) + r" \\" for cells in self._cells((), escaped))
        yield r"\end{tabular}"

    def _csv(self) -> Iterator[str]:
        marked, bar, split = self._in_doubt(), ["|"] * self._needs_a_bar(), len(self.inputs)
        yield ",".join(map(_as_csv_cell, self.inputs + bar + self.outputs))
        for row in self._rows(from_the_reset=True):  # That is how it reads back.
            cells = [*map(str, row)]
            for column in self._named:
                cells[column] = _as_csv_cell(cells[column])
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


def _as_csv_cell(text: str) -> str:
    csv.writer(line := io.StringIO()).writerow([text if text == "-" else heading(text)])
    return line.getvalue().removesuffix("\r\n")


def _with_its_base(cell: float | str) -> str:
    """Binary has its prefix already. A sign says decimal, and other programs still see a number."""
    return f"{cell:+}" if isinstance(cell, int) and cell > 1 else str(cell)


def check_has_a_table(circuit: Interface) -> None:
    if any(port.kind == "real" for port in circuit.inputs):
        raise NandnetError("this network takes real numbers", hint="use `nandnet run`")
    if circuit.input_bits > MAX_INPUT_BITS:
        raise NandnetError(
            f"this table would have 2^{circuit.input_bits} rows,"
            f" and the limit is 2^{MAX_INPUT_BITS}",
            hint="use `nandnet run` on the rows that you want",
        )


def tabulate(net: Network, care: Netlist | None, wires: Sequence[str], binary: bool) -> TruthTable:
    """The columns are the state and the inputs, then the wires, the next state and the outputs."""
    states = np.zeros(1, dtype=np.int64)
    if net.registers:
        states = small_state_space(net, "table", MAX_STATES, MAX_STATE_INPUT_BITS).states
        if named_states := net.registers[0].states:  # They are all listed, and no unused code.
            states = np.array(sorted(dict(named_states).values(), key=lambda x: x != states[0]))
    net = net.with_scalar_ports()
    inner, units = _wire_columns(net, wires)
    opened = _without_registers(net, inner, units)
    cares = _without_registers(lay_out(perceptrons(care), "skip"), [], []) if care else None
    ports = [*net.registers, *net.inputs, *opened.outputs]
    if binary:  # The codes, in place of the states' names.
        ports = [replace(x, states=()) if isinstance(x, Register) else x for x in ports]
    in_binary = [port.width > 1 and (binary or port in inner) for port in ports]
    rows = partial(_rows, net, states, Evaluator(opened), cares, ports, in_binary)
    split, prefix = len(opened.inputs), "0b" * binary
    some_matter = [1 if care and place >= split else -1 for place in range(len(ports))]
    widest = map(_cells, ports, in_binary, [p.lowest or p.highest for p in ports], some_matter)
    with any_number_of_digits():
        widths = [len(str(cell).removeprefix(prefix)) for (cell,) in widest]
    named = [at for at, port in enumerate(ports) if isinstance(port, Register) and port.states]
    for at in named:
        widths[at] = max(len(name) for name, _ in net.registers[0].states)
    names, length = [port.name for port in ports], len(states) << net.input_bits
    return TruthTable(names[:split], names[split:], rows, length, widths, prefix, named)


def _rows(
    net: Network,
    states: Indices,
    evaluator: Evaluator,
    cares: Network | None,
    ports: list[Port],
    in_binary: list[bool],
    from_the_reset: bool = False,
) -> Iterator[Row]:
    matters = Evaluator(cares) if cares else None
    for inputs in _input_blocks(net, states, from_the_reset):
        values = [*inputs.values(), *evaluator.call(inputs).values()]
        masks = [*matters.call(inputs).values()] if matters else []
        masks[:0] = [-1] * (len(ports) - len(masks))
        yield from zip(*map(_cells, ports, in_binary, values, masks), strict=True)


def _wire_columns(net: Network, wires: Sequence[str]) -> tuple[list[Port], list[int]]:
    """The ports that show these wires and buses, and the unit of each of their bits."""
    named = {**net.probes, **net.names}
    units = {name.removeprefix(f"{net.name}."): unit for name, unit in named.items()}
    shown = {port.name for port in net.inputs + net.registers + net.outputs}
    bits: list[str] = []
    for wire in (each.removeprefix(f"{net.name}.") for each in wires if each not in shown):
        if not (found := [name for name in units if wire in (name, name.rpartition("[")[0])]):
            known = [port.name for port, _ in group_buses([*units]) if port.name not in shown]
            listing = f"the wires are {summarise(known)}; " * bool(known)
            advice = f"{listing}a compiled network has those that --keep or -O0 kept"
            raise NandnetError(
                f"there is no wire `{wire}`", hint=did_you_mean(wire, known) or advice
            )
        bits += [name for name in found if name not in bits]
    buses = group_buses(bits)
    return [port for port, _ in buses], [units[bits[k]] for _, places in buses for k in places]


def _without_registers(net: Network, inner: Sequence[Port], units: Sequence[int]) -> Network:
    if not (inner or net.registers):
        return net
    return replace(
        net,
        inputs=net.inputs + net.registers,
        outputs=(*inner, *net.next_state, *net.outputs),
        registers=(),
        layout="skip",
        output_units=np.array([*units, *np.roll(net.output_units, net.state_bits)]),
    )


def _input_blocks(net: Network, states: Indices, from_the_reset: bool) -> Iterator[dict[str, Any]]:
    """Rows count up, the first column being the most significant. Named states keep their order."""
    spans = zip(net.registers, bit_ranges(net.registers).values(), strict=True)
    state = {port.name: _field(states, port, bits.start) for port, bits in spans}
    listed = [code for register in net.registers for _, code in register.states]
    keys = [np.array([*map([*listed, *states].index, states)])] if listed else [*state.values()]
    order = np.lexsort([states, *reversed(keys), from_the_reset & (states != states[0])])
    for start in range(0, length := len(states) << net.input_bits, _BLOCK):
        numbers, shift = np.arange(start, min(start + _BLOCK, length)), net.input_bits
        inputs = {name: values[order[numbers >> shift]] for name, values in state.items()}
        for port in net.inputs:
            shift -= port.width
            inputs[port.name] = port.lowest + (numbers >> shift & (2**port.width - 1))
        yield inputs


def _field(states: Indices, port: Port, shift: int) -> Indices:
    return port.values_of(states >> shift & port.pattern_of(-1))


def _cells(port: Port, in_binary: bool, values: Any, matters: Any) -> list[Any]:
    """Each value, or `x` if no bit of it matters, or like `0b1x0` if only some do."""

    def cell(value: int, mask: int) -> int | str:
        if not (in_binary or port.pattern_of(~mask)):
            return value
        return f"0b{binary_digits(value, mask, range(port.width))}" if mask else "x"

    column: list[Any] = np.atleast_1d(values).tolist()
    if isinstance(port, Register) and port.states:
        names = {code: name for name, code in port.states}
        pairs = zip(column, np.broadcast_to(matters, len(column)).tolist(), strict=True)
        return [names.get(code, code) if mask else "-" for code, mask in pairs]
    if port.kind == "real" or (not in_binary and np.all(matters == -1)):
        return column
    return [*map(cell, column, np.broadcast_to(matters, len(column)).tolist())]
