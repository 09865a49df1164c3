"""`nandnet.test`: a network beside the outputs that a Nand2Tetris script or a CSV file expects."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nandnet.api.constructors import as_network
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, load_circuit
from nandnet.ir import Network, Port, column_names
from nandnet.runtime import vectors
from nandnet.support.csv_reader import CsvBlock, Sheet, open_sheet
from nandnet.support.errors import Location, NandnetError, counted, printable, summarise
from nandnet.support.files import PathLike
from nandnet.support.garbage_collection import no_cycle_collection
from nandnet.support.numerals import DONT_CARE_MARKS, parse_integer

SCRIPT_SUFFIX, CHIP_SUFFIX = ".tst", ".hdl"


@dataclass(frozen=True, kw_only=True)
class Passed:
    rows: int
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"passed: {counted(self.rows, 'row')}"


@dataclass(frozen=True, kw_only=True)
class Failed:
    """The first cell that differs. Rows count from 1, below the header."""

    row: int
    column: str
    expected: str
    found: str
    at: Location
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        cell = f"row {self.row}, column `{self.column}` is {self.found}"
        lines = [f"failed: {cell}, and should be {self.expected}", f" --> {self.at}"]
        return "\n".join(map(printable, lines + self.at.excerpt()))


@checks_keywords()
def test(tests: PathLike, circuit: Circuit | None = None) -> Passed | Failed:  # noqa: PT028
    """Run a Nand2Tetris `.tst` script, or a CSV file of inputs and expected outputs.

    The circuit is given as to `verify`. A script needs none, since it names its chip. The answer is
    `Passed`, which alone is true, or `Failed`.
    """
    if Path(tests).suffix.lower() == SCRIPT_SUFFIX:
        return _run_script(Path(tests), circuit)
    if circuit is None:
        raise NandnetError(f"no circuit was given to test against {tests}")
    return _run_vectors(Path(tests), as_network(load_circuit(circuit)).with_scalar_ports())


test.__test__ = False  # type: ignore[attr-defined]  # pytest would take an import of it for a test.


@no_cycle_collection()
def _run_script(path: Path, circuit: Circuit | None) -> Passed | Failed:
    from nandnet.api.scripts import Script

    if circuit is None or (isinstance(circuit, Path) and circuit.suffix.lower() == CHIP_SUFFIX):
        script = Script(path, circuit)
    else:
        script = Script(path, as_network(load_circuit(circuit)))
    row = 0
    for row, (at, cells) in enumerate(script.rows(), 1):
        for column, expected, found, agrees in cells:
            if not agrees:
                cell = {"column": column, "expected": expected, "found": found}
                return Failed(row=row, **cell, at=at, notes=script.notes)
    return Passed(rows=row, notes=script.notes)


def _run_vectors(path: Path, network: Network) -> Passed | Failed:
    """The file is read twice: by `run` for its inputs, and here for its outputs."""
    if any(port.kind == "real" for port in network.outputs):
        raise NandnetError(f"`{network.name}` gives real numbers, which have no exact values")
    run, done = vectors.Run(network=network, file=path), 0
    names = column_names(network.inputs + network.outputs)
    with open_sheet(path, names) as sheet, closing(run.results()) as results:
        columns = [*_expected_columns(sheet, network)]
        if not columns:
            hint = f"the outputs are {summarise([port.name for port in network.outputs])}"
            raise NandnetError("no column holds an expected output", sheet.at(sheet.header), hint)
        unchecked = [x.name for x in network.outputs if all(x != port for _, port, _ in columns)]
        notes = (*network.notes, *[f"not tested: {summarise(unchecked)}"] * bool(unchecked))
        for rows, block in zip(sheet.blocks(vectors.block_rows(network)), results, strict=True):
            outputs = block.values("output")
            wrong = [x for each in columns for x in _differences(rows, outputs, *each)]
            if wrong:
                row, at, found = min(wrong)
                cell = {"column": sheet.names[at], "expected": rows.cells[at][row].strip()}
                where = rows.at(row, at)
                return Failed(row=done + row + 1, **cell, found=str(found), at=where, notes=notes)
            done += block.count
    return Passed(rows=done, notes=notes)


def _expected_columns(sheet: Sheet, network: Network) -> Iterator[tuple[int, Port, int | None]]:
    """Each with its port, and its bit if it holds only one."""
    for port in network.outputs:
        for bit, name in [(None, port.name), *enumerate(port.bit_names * (port.width > 1))]:
            if (at := sheet.find(name)) is not None:
                yield at, port, bit


def _differences(
    rows: CsvBlock, outputs: dict[str, np.ndarray], at: int, port: Port, bit: int | None
) -> Iterator[tuple[int, int, int]]:
    """The first in a column, if any: its row, the column, and the value that was found."""
    width, signed = (port.width, port.signed) if bit is None else (1, False)
    for row, (cell, value) in enumerate(zip(rows.cells[at], outputs[port.name], strict=True)):
        found = round(value) if isinstance(value, float) else int(value)
        found = found if bit is None else found >> bit & 1
        digits = cell.strip().lower().removeprefix("0b")
        try:
            if cell.strip() in DONT_CARE_MARKS:
                continue
            if cell.strip()[:2] == "0b" and "x" in digits and not digits.strip("01x"):
                pairs = enumerate(reversed(digits.zfill(width)))
                agrees = all(digit in ("x", str(found >> k & 1)) for k, digit in pairs)
            else:
                agrees = parse_integer(cell, rows.sheet.names[at], width, signed) == found
        except NandnetError as error:
            raise error.at(rows.at(row, at)) from None
        if not agrees:
            yield row, at, found
            return
