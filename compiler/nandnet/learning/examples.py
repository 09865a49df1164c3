"""What a network is trained toward: the rows of a CSV file, or the answers of another circuit.

A clocked network learns one cycle: its registers are further inputs, and `next NAME` further
outputs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nandnet.ir import (
    Netlist,
    Network,
    Port,
    column_names,
    forward,
    port_bits,
    port_columns,
    summarise,
)
from nandnet.learning.gain import to_step
from nandnet.logic.tables import DONT_CARE
from nandnet.logic.truth_tables import every_row
from nandnet.mapping import lay_out, perceptrons
from nandnet.support.arrays import Bits, Indices, Mask, Reals
from nandnet.support.csv_reader import CsvBlock, open_sheet
from nandnet.support.errors import NandnetError, counted
from nandnet.support.files import PathLike
from nandnet.support.numerals import DONT_CARE_MARKS

MAX_WORK = 10_000_000
"""Examples times the network's units and weights."""

_CELLS_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class Examples:
    sources: Reals
    """(examples, input and state bits)."""
    targets: Bits
    """(examples, output and state bits): 0, 1 or DONT_CARE."""
    origin: str
    """Completes "trained on …"."""


def from_sheet(network: Network, path: PathLike) -> Examples:
    ins = network.inputs + network.registers
    outs = [
        *network.outputs,
        *(replace(each, name=f"next {each.name}") for each in network.registers),
    ]
    sources, targets = [], []
    with open_sheet(path, column_names([*ins, *outs])) as sheet:
        for block in sheet.blocks():
            sources.append(np.hstack([_soft_bits(block, port) for port in ins]))
            targets.append(np.hstack([_target_bits(block, port) for port in outs]))
            _check_work(network, sum(map(len, targets)))
    origin = f"{counted(sum(map(len, targets)), 'row')} of {sheet.file}"
    return Examples(np.vstack(sources), np.vstack(targets), origin)


def from_arrays(network: Network, sources: object, targets: object) -> Examples:
    x, y = np.array(sources, dtype=np.float64), np.array(targets, dtype=np.float64)
    widths = network.source_count, len(network.output_units)
    if not x.size or x.shape[1:] != widths[:1] or y.shape != (len(x), widths[1]):
        raise NandnetError(
            f"the examples have the shapes {x.shape} and {y.shape},"
            f" and must have (rows, {widths[0]}) and (rows, {widths[1]})"
        )
    if not (_near_bits(x).all() and np.isin(y, (0, 1)).all()):
        raise NandnetError("inputs must be from -0.5 to 1.5, and outputs must be 0 or 1")
    _check_work(network, len(x))
    return Examples(x, y.astype(np.uint8), counted(len(x), "example"))


def from_circuit(
    network: Network, circuit: Netlist | Network, most: int, random: np.random.Generator
) -> Examples:
    """Every input vector or, if there are more than `most`, that many at random."""
    teacher, bits = _as_step_network(circuit), network.source_count
    ins = _pair(teacher.source_names, network.source_names, "inputs")
    outs = _pair(network.sink_names, teacher.sink_names, "outputs")
    _check_work(network, min(2**bits, most))
    if 2**bits <= most:
        sources = every_row(bits)
        origin = f"all {counted(2**bits, 'input')} of {teacher.name}"
    else:
        sources = random.integers(0, 2, (most, bits))
        origin = f"a sample of {most:,} from the 2^{bits} inputs of {teacher.name}"
    targets = _answers(teacher, sources[:, ins])
    if isinstance(circuit, Netlist) and circuit.care:
        targets[_answers(_as_step_network(circuit.care), sources[:, ins]) == 0] = DONT_CARE
    return Examples(sources.astype(np.float64), targets[:, outs], origin)


def _as_step_network(circuit: Netlist | Network) -> Network:
    return to_step(
        lay_out(perceptrons(circuit), "skip") if isinstance(circuit, Netlist) else circuit
    )


def _answers(teacher: Network, sources: Indices) -> Bits:
    chunks = np.array_split(sources, 1 + len(sources) * teacher.unit_count // _CELLS_AT_ONCE)
    return np.vstack([forward.outputs(teacher, chunk) for chunk in chunks]).astype(np.uint8)


def _pair(wanted: Sequence[str], offered: Sequence[str], role: str) -> list[int]:
    """Where each wanted bit is among those offered. A lone bit needs no name to find its twin."""
    if len(wanted) == len(offered) == 1:
        return [0]
    if unpaired := sorted(set(wanted) ^ set(offered)):
        raise NandnetError(
            f"the network and the circuit to learn have different {role}:"
            f" only one has {summarise(unpaired)}",
            hint="ports are paired by name",
        )
    places = {name: place for place, name in enumerate(offered)}
    return [places[name] for name in wanted]


def _target_bits(block: CsvBlock, port: Port) -> Bits:
    """A cell may be a don't-care, as in a truth table."""
    columns, free = list(block.cells), []
    for at in port_columns(block.sheet, port):
        free.append([cell.strip() in DONT_CARE_MARKS for cell in columns[at]])
        columns[at] = [
            "0" if is_free else cell for is_free, cell in zip(free[-1], columns[at], strict=True)
        ]
    return np.where(np.transpose(free), DONT_CARE, port_bits(replace(block, cells=columns), port))


def _soft_bits(block: CsvBlock, port: Port) -> Reals | Bits:
    """A single bit may be a real number, as it may when the network runs."""
    if port.width > 1 or port.signed:
        return port_bits(block, port)
    column = block.sheet.column(port.name)
    values = block.reals(column)
    if (far := ~_near_bits(values)).any():
        row = int(far.argmax())
        raise NandnetError(
            f"`{port.name}` is {values[row]:g}, which is not near a bit",
            block.at(row, column),
            "a one-bit input is a number from -0.5 to 1.5",
        )
    return values[:, None]


def _near_bits(values: Reals) -> Mask:
    return np.abs(values - 0.5) <= 1


def _check_work(network: Network, examples: int) -> None:
    size = network.unit_count + network.weights.nnz
    if examples * size > MAX_WORK:
        raise NandnetError(
            f"this job is too large: {counted(examples, 'example')} times {size:,} units and"
            f" weights is over the limit of {MAX_WORK:,}",
            hint="use fewer examples, or train in PyTorch: see net.to_torch(), or"
            " `nandnet export NET -o NET.safetensors`",
        )
