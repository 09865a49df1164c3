"""What a network is trained toward: the rows of a CSV file, or the answers of another circuit.

A clocked network learns one cycle: its registers are further inputs, and `next NAME` further
outputs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nandnet.ir import (
    Interface,
    Netlist,
    Network,
    Port,
    PortKind,
    column_names,
    forward,
    port_bits,
    port_columns,
)
from nandnet.layout import lay_out
from nandnet.learning.gain import to_step
from nandnet.logic.cells.tables import DONT_CARE
from nandnet.logic.truth_tables import every_row
from nandnet.mapping import perceptrons
from nandnet.support.arrays import Bits, Indices, Mask, Reals
from nandnet.support.csv_reader import CsvBlock, open_sheet, read_reals
from nandnet.support.errors import NandnetError, counted, summarise
from nandnet.support.files import PathLike
from nandnet.support.numerals import DONT_CARE_MARKS

MAX_WORK = 10_000_000
"""Examples times the network's units and weights."""

_CELLS_AT_ONCE = 1 << 22
_MOST_POINTS_DRAWN = 500
_MINUS_ONE = re.compile(r"\s*[-−–]1([.,]0*)?\s*")


Data = PathLike | Netlist | Network | tuple[ArrayLike, ArrayLike]
"""A CSV file, a circuit, or arrays of inputs and of outputs."""


class Learnt(NamedTuple):
    """What a rule gives back. The last two are the perceptron rule's: see `nandnet.Training`."""

    network: Network
    losses: list[float]
    period: int = 0
    equations: tuple[str, ...] = ()


class Accuracy(NamedTuple):
    """The share of examples with every output right, as a step network and as a sigmoid one."""

    step: float
    sigmoid: float


@dataclass(frozen=True, eq=False)
class Examples:
    sources: Reals
    """(examples, input and state bits)."""
    targets: Bits
    """(examples, output and state bits): 0, 1 or DONT_CARE."""
    origin: str
    """Completes "trained on …"."""

    def accuracy(self, network: Network) -> Accuracy:
        """The step form of a network of bits reads soft bits as the nearest hard ones."""
        rounded = self.sources if network.has_real_ports else self.sources > 0.5
        hard = forward.outputs(to_step(network), rounded)
        soft = forward.outputs(network, self.sources) > 0.5
        right = ((bits == self.targets) | (self.targets == DONT_CARE) for bits in (hard, soft))
        return Accuracy(*(float(bits.all(axis=1).mean()) for bits in right))

    def recorded_in(self, network: Network, accuracy: Accuracy) -> Network:
        """With a `check` that names them and, for the boundary view, points in its plane."""
        right = counted(round(accuracy.step * len(self.targets)), "example")
        check = f"trained on {self.origin}; its step form was right on {right}"
        if (self.sources.shape[1], self.targets.shape[1]) != (2, 1):
            return replace(network, check=check, samples=())
        rows = np.hstack([self.sources, self.targets])[self.targets[:, 0] != DONT_CARE]
        points = np.random.default_rng(0).permutation(rows)[:_MOST_POINTS_DRAWN]
        return replace(network, check=check, samples=tuple(map(tuple, points.tolist())))


def ports_of(data: Data, inputs: int, outputs: int) -> Interface:
    """For a fresh network. Its inputs are bits if the examples have nothing else."""
    if isinstance(data, Interface):
        return Interface(
            name=data.name, inputs=data.inputs, outputs=data.outputs, registers=data.registers
        )
    if isinstance(data, tuple):
        name, sources = "data", np.atleast_2d(_numbers(data[0]))
        inputs = sources.shape[-1]
        names = [f"x{k}" for k in range(inputs)] + [f"y{k}" for k in range(outputs)]
    else:
        with open_sheet(data) as sheet:
            name, names = Path(data).stem, [name for name in sheet.names if name]
            if len(names) != inputs + outputs:
                raise NandnetError(
                    f"the layers ask for {counted(inputs, 'input')} and then"
                    f" {counted(outputs, 'output')}, and the columns are {summarise(names)}",
                    sheet.at(sheet.header),
                )
        sources = read_reals(data, names[:inputs])
    kind: PortKind = "unsigned" if np.isin(sources, (0, 1)).all() else "real"
    ins, outs = (Port(each, kind=kind) for each in names[:inputs]), map(Port, names[inputs:])
    return Interface(name=name, inputs=tuple(ins), outputs=tuple(outs))


def examples_of(data: Data, network: Network, most: int, random: np.random.Generator) -> Examples:
    if isinstance(data, tuple):
        return _from_arrays(network, *data)
    if isinstance(data, Interface):
        return _from_circuit(network, data, most, random)
    return _from_sheet(network, data)


def _from_sheet(network: Network, path: PathLike) -> Examples:
    ins = network.inputs + network.registers
    outs = network.outputs + network.next_state
    sources, targets = [], []
    with open_sheet(path, column_names([*ins, *outs])) as sheet:
        for block in sheet.blocks():
            sources.append(np.hstack([_soft_bits(block, port) for port in ins]))
            targets.append(np.hstack([_targets(block, port) for port in outs]))
            _check_work(network, sum(map(len, targets)))
    origin = f"{counted(sum(map(len, targets)), 'row')} of {sheet.file}"
    return Examples(np.vstack(sources), _as_bits(np.vstack(targets), network, origin), origin)


def _from_arrays(network: Network, sources: ArrayLike, targets: ArrayLike) -> Examples:
    x, y = _numbers(sources), _numbers(targets)
    widths = network.source_count, len(network.output_units)
    if not x.size or x.shape[1:] != widths[:1] or y.shape != (len(x), widths[1]):
        raise NandnetError(
            f"the examples have the shapes {x.shape} and {y.shape},"
            f" and must have (rows, {widths[0]}) and (rows, {widths[1]})"
        )
    if not (np.isfinite(x) if network.has_real_ports else _near_bits(x)).all():
        raise NandnetError("inputs must be numbers, and those for bits from -0.5 to 1.5")
    if not np.isin(y, (-1, 0, 1)).all():
        raise NandnetError("outputs must be 0 or 1, or else -1 or 1")
    _check_work(network, len(x))
    origin = counted(len(x), "example")
    return Examples(x, _as_bits(y, network, origin), origin)


def _numbers(rows: ArrayLike) -> Reals:
    try:
        return np.array(rows, dtype=np.float64)
    except (TypeError, ValueError):
        raise NandnetError("the examples must be rows of numbers, all of one length") from None


def _as_bits(targets: Reals, network: Network, origin: str) -> Bits:
    """A target of -1 says that the neuron should not fire, as 0 does."""
    if (mixed := (targets == -1).any(axis=0) & (targets == 0).any(axis=0)).any():
        raise NandnetError(
            f"`{network.sink_names[mixed.argmax()]}` is both -1 and 0 in the {origin}",
            hint="an output has two values: 0 and 1, or else -1 and 1",
        )
    return np.maximum(targets, 0).astype(np.uint8)


def _from_circuit(
    network: Network, circuit: Netlist | Network, most: int, random: np.random.Generator
) -> Examples:
    """Every input vector or, if there are more than `most`, that many at random."""
    teacher, bits = _as_teacher(circuit), network.source_count
    ins = _pair(teacher.source_names, network.source_names, "inputs")
    outs = _pair(network.sink_names, teacher.sink_names, "outputs")
    _check_work(network, min(2**bits, most))
    if 2**bits <= most:
        sources = every_row(bits)[:, ::-1]  # In a truth table's order.
        origin = f"all {counted(2**bits, 'input')} of {teacher.name}"
    else:
        sources = random.integers(0, 2, (most, bits))
        origin = f"a sample of {most:,} from the 2^{bits} inputs of {teacher.name}"
    targets = _answers(teacher, sources[:, ins])
    if isinstance(circuit, Netlist) and circuit.care:
        targets[_answers(_as_teacher(circuit.care), sources[:, ins]) == 0] = DONT_CARE
    return Examples(sources.astype(np.float64), targets[:, outs], origin)


def _as_teacher(circuit: Netlist | Network) -> Network:
    """A network that gives bits."""
    if isinstance(circuit, Netlist):
        return lay_out(perceptrons(circuit), "skip")
    return circuit if circuit.is_logic else to_step(circuit)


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


def _targets(block: CsvBlock, port: Port) -> Reals:
    """A cell may be a don't-care, as in a truth table, and that of a single bit may be -1."""
    columns, marks = list(block.cells), []
    for at in port_columns(block.sheet, port):
        marks.append([_mark(cell, port) for cell in columns[at]])
        columns[at] = ["0" if x else cell for x, cell in zip(marks[-1], columns[at], strict=True)]
    return np.transpose(marks).astype(np.float64) + port_bits(replace(block, cells=columns), port)


def _mark(cell: str, port: Port) -> int:
    if port.width == 1 and not port.signed and _MINUS_ONE.fullmatch(cell):
        return -1
    return DONT_CARE if cell.strip() in DONT_CARE_MARKS else 0


def _soft_bits(block: CsvBlock, port: Port) -> Reals | Bits:
    """A single bit may be a real number, as it may when the network runs."""
    if port.width > 1 or port.signed:
        return port_bits(block, port)
    column = block.sheet.column(port.name)
    values = block.reals(column)
    if port.kind != "real" and (far := ~_near_bits(values)).any():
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
