"""A run as a pipeline. Each stage is a generator over blocks of rows."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.ir import Network, Port, find_port
from nandnet.runtime import Evaluator, Stepper
from nandnet.runtime.vectors.blocks import Block, Column, Constants, Role
from nandnet.runtime.vectors.inputs import empty_rows, read, sequence_rows
from nandnet.runtime.vectors.results import record
from nandnet.support import progress
from nandnet.support.arrays import Mask
from nandnet.support.errors import NandnetError

DEFAULT_CYCLE_LIMIT = 1_000_000


@dataclass(kw_only=True)
class Run:
    """The options of `nandnet run`, and how far it got. A row is a vector, or a cycle."""

    network: Network
    constants: Constants = field(default_factory=dict)
    """Inputs that are the same in every row, and the first values of registers."""
    clocks: Mapping[str, int] = field(default_factory=dict)
    """Those of the constants that toggle instead, each with the rows in its period."""
    sequences: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Inputs with a value for each row, in place of a file."""
    file: Path | None = None
    cycles: int | None = None
    until: str | None = None
    when: str | None = None
    show: Sequence[str] | None = None
    vcd: Path | None = None
    rows: int = field(default=0, init=False)
    reached: bool = field(default=False, init=False)
    """Whether `until` ended the run."""

    def __post_init__(self) -> None:
        network = self.network
        if not network.registers and (self.cycles or self.until or self.vcd):
            raise NandnetError(
                f"`{network.name}` has no registers, so it has no cycles",
                hint="leave out --cycles, --until and --vcd",
            )
        if network.registers and not (self.cycles or self.until or self.file or self.sequences):
            raise NandnetError(
                f"`{network.name}` has registers, so it runs cycle by cycle",
                hint="add --cycles N, --until OUTPUT, or --input FILE with a row for each cycle,"
                " or give an input a sequence: x=0,1,1",
            )
        if self.sequences and self.file:
            raise NandnetError("give sequences or a file of vectors, not both")
        if len({*map(len, self.sequences.values())}) > 1:
            lengths = [f"`{name}` has {len(each)}" for name, each in self.sequences.items()]
            raise NandnetError(f"the sequences must be equally long, and {', '.join(lengths)}")
        for name in filter(None, (self.until, self.when)):
            find_port(network.outputs, name, "output")
        for name, period in self.clocks.items():
            if find_port(network.inputs, name, "input").width > 1 or period < 2:
                raise NandnetError(f"the clock `{name}` needs one bit and a period of 2 or more")

    def results(self) -> Generator[Block]:
        network, constants = self.network, self.constants
        if self.file:
            blocks = read(network, self.file, constants)
        elif self.sequences:
            blocks = sequence_rows(network, self.sequences)
        else:
            blocks = empty_rows(network, self.cycles or (DEFAULT_CYCLE_LIMIT if self.until else 1))
        blocks = _toggle(self.clocks, blocks)
        constants = {name: value for name, value in constants.items() if name not in self.clocks}
        if network.registers:
            is_shown = bool(self.vcd or self.show) or any(x.states for x in network.registers)
            blocks = _clock(network, blocks, constants, with_registers=is_shown)
        else:
            blocks = _evaluate(network, blocks, constants)
        ended = self._to_the_end(blocks)
        # Closed here, since the collector would print a traceback if the waveforms' disk is full.
        with closing(record(network, ended, constants, self.vcd) if self.vcd else ended) as results:
            for block in results:
                kept = block.rows(_is_set(block, self.when)) if self.when else block
                yield _select(kept, self.show)

    def _to_the_end(self, blocks: Iterable[Block]) -> Generator[Block]:
        with progress.task("running", self.cycles) as advance:
            for block in blocks:
                count = min(block.count, self.cycles - self.rows) if self.cycles else block.count
                if self.until and (hits := _is_set(block, self.until)[:count]).any():
                    count, self.reached = int(hits.argmax()) + 1, True
                self.rows += count
                advance(count)
                yield block.rows(np.arange(block.count) < count)
                if self.reached or self.rows == self.cycles:
                    return


def _toggle(clocks: Mapping[str, int], blocks: Iterable[Block]) -> Iterator[Block]:
    """Each clock is low for the first half of its period."""
    done = 0
    for block in blocks:
        rows = np.arange(done, done := done + block.count)
        levels = [
            Column("input", Port(name), rows % period * 2 // period)
            for name, period in clocks.items()
        ]
        yield Block(block.count, levels + block.columns)


def _evaluate(network: Network, blocks: Iterable[Block], constants: Constants) -> Iterator[Block]:
    evaluator = Evaluator(network)
    for block in blocks:
        results = evaluator.call({**constants, **block.values("input")})
        outputs = [
            Column("output", port, _as_column(results[port.name], block.count))
            for port in network.outputs
        ]
        yield Block(block.count, block.columns + outputs)


def _clock(
    network: Network, blocks: Iterable[Block], constants: Constants, *, with_registers: bool
) -> Iterator[Block]:
    stepper = Stepper(Evaluator(_exposing_registers(network) if with_registers else network))
    held = {port.name: constants[port.name] for port in network.inputs if port.name in constants}
    for name in constants.keys() - held.keys():
        stepper.registers[name] = int(constants[name])
    sinks: list[tuple[Role, Port]] = [("output", port) for port in network.outputs]
    sinks += [("register", register) for register in network.registers]
    done = 0
    for block in blocks:
        results = stepper.run({**held, **block.values("input")}, block.count)
        cycles = Column("clock", Port("cycle"), np.arange(done, done + block.count))
        columns = [Column(*sink, each) for sink, each in zip(sinks, results.values(), strict=False)]
        yield Block(block.count, [cycles, *block.columns, *columns])
        done += block.count


def _exposing_registers(network: Network) -> Network:
    """The same weights with the state as further outputs, which the skip layout allows."""
    ports = enumerate(network.outputs + network.registers)
    state = np.arange(network.input_bits, network.source_count)
    return replace(
        network,
        layout="skip",
        outputs=tuple(Port(str(number), port.width, kind=port.kind) for number, port in ports),
        output_units=np.insert(network.output_units, network.output_bits, state),
    )


def _select(block: Block, names: Sequence[str] | None) -> Block:
    """The named columns or, by default, all but the registers whose states have no names."""
    if names is None:
        shown = [x for x in block.columns if x.role != "register" or x.names is not None]
        return Block(block.count, sorted(shown, key=lambda x: x.role == "output"))
    columns = dict(zip(block.headings(), block.columns, strict=True))
    known = [Port(heading) for heading in columns]
    return Block(block.count, [columns[find_port(known, name, "column").name] for name in names])


def _is_set(block: Block, output: str) -> Mask:
    """Where an output is not 0. A sigmoid's output counts as the nearer bit."""
    values = block.values("output")[output]
    return np.asarray((values > 0.5) | (values < -0.5))


def _as_column(values: Any, count: int) -> NDArray[Any]:
    """With no array among the inputs, a result is one Python number."""
    if isinstance(values, np.ndarray):
        return values
    return np.full(count, values, dtype=object if isinstance(values, int) else np.float64)
