"""What a design means: its values in whole numbers, and the gates that a proof compares with.

The compile's own gates cannot serve, since a slip in making them would then be on both sides. So
tables become gates here in the plainest way. A sum needs the compile's adder tree, or SAT could
match nothing with it, so that is built again and `arithmetic` checks it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress

import numpy as np

from nandnet.ir import (
    FALSE,
    NO_WIRE,
    TRUE,
    Builder,
    Bus,
    Cell,
    CellInstance,
    Design,
    DesignBuilder,
    Netlist,
    Wire,
    Witness,
)
from nandnet.logic.cells.counting import ColumnCounter, Counting
from nandnet.logic.cells.dont_cares import care_of
from nandnet.logic.cells.sum_merging import merged_sums
from nandnet.logic.cells.sums import Comparison, Sum
from nandnet.logic.cells.tables import DONT_CARE, CubeTable, RowTable
from nandnet.proof.arithmetic import SumChecker, Unconfirmed, check_merges
from nandnet.support.arrays import Bits
from nandnet.support.errors import NandnetError
from nandnet.support.garbage_collection import no_cycle_collection
from nandnet.support.packing import int_of_bits

_Outputs = Callable[[Cell, Bus], Sequence[int]]


class CompilerFault(NandnetError):
    def __init__(self, message: str) -> None:
        hint = "this is a fault in nandnet, not in the circuit: please report it, and try -O0"
        super().__init__(f"{message}, so nothing was written", hint=hint)


def wire_values(
    design: Design,
    sources: Sequence[int],
    nand: Callable[[int, int], int],
    outputs: _Outputs,
    named: Callable[[Wire, int], int] = lambda _, value: value,
) -> list[int]:
    """A value for each wire, from those of FALSE, TRUE and the sources."""
    driven = dict(zip([FALSE, TRUE, *design.source_wires.tolist()], sources, strict=True))
    cells = {instance.outputs[0]: instance for instance in design.cells}
    values: list[int] = []
    for wire, (a, b) in enumerate(zip(*design.operands.T.tolist(), strict=True)):
        if b != NO_WIRE:
            values.append(nand(values[a], values[b]))
        elif a != NO_WIRE:
            values.append(named(wire, values[a]))
        else:
            if each := cells.get(wire):
                found = outputs(each.cell, tuple([values[x] for x in each.inputs]))
                driven.update(zip(each.outputs, found, strict=True))
            values.append(driven.pop(wire))
    return values


def evaluate(design: Design, vectors: Bits) -> Bits:
    """(batch, sources) to (batch, sinks). A wire is an int, with a bit for each vector."""
    batch, size = len(vectors), len(vectors) // 8 + 1
    true = (1 << batch) - 1

    def as_vectors(values: Sequence[int]) -> Bits:
        data = np.frombuffer(b"".join([x.to_bytes(size, "little") for x in values]), np.uint8)
        return np.unpackbits(data.reshape(-1, size), axis=1, count=batch, bitorder="little").T

    def outputs(cell: Cell, inputs: Bus) -> list[int]:
        return [*map(int_of_bits, cell.evaluate(as_vectors(inputs)).T)]

    sources = [0, true, *map(int_of_bits, vectors.T)]
    values = wire_values(design, sources, lambda a, b: a & b ^ true, outputs)
    return as_vectors([values[wire] for wire in design.output_wires.tolist()])


@no_cycle_collection()
def reference_gates(design: Design, kept: Collection[str] = ()) -> Netlist:
    """The design as gates, with its names and its care set.

    A constant drops out of a sum unless its wire is `kept`, and that changes the whole adder tree.
    """
    care = care_of(design)
    return replace(_gates(design, kept), care=_gates(care, ()) if care else None)


def _gates(design: Design, kept: Collection[str]) -> Netlist:
    return design.netlist or _gates(with_checked_gates(design, kept), ())


def with_checked_gates(
    design: Design, kept: Collection[str] = (), stays: Callable[[Cell], bool] = lambda _: False
) -> Design:
    """An equal design, with gates for every cell but those that stay."""
    builder = _CheckedBuilder(design.name)

    def outputs(cell: Cell, inputs: Bus) -> Sequence[Wire]:
        return builder.cell(cell, inputs) if stays(cell) else builder.gates_of(cell, inputs)

    try:
        builder.lower(design, outputs, lambda name, wire: wire <= TRUE and name in kept)
    except Unconfirmed:
        raise CompilerFault("the gates of a sum or a comparison failed their check") from None
    return builder.design()


def counted_reference(design: Design, counting: Counting, kept: Collection[str]) -> Design:
    """An equal design whose cells are all comparisons, or else Unconfirmed is raised."""
    design = replace(design, names={name: x for name, x in design.names.items() if name in kept})
    check_merges(design, merged := merged_sums(design))
    _check_unread(design, needed := design.with_cells(merged))
    builder = _CheckedBuilder(design.name)
    counter = ColumnCounter(builder, counting)

    def outputs(cell: Cell, inputs: Bus) -> Sequence[Wire]:
        is_sum = isinstance(cell, Sum | Comparison)
        return counter.outputs(cell, inputs) if is_sum else builder.gates_of(cell, inputs)

    builder.lower(needed, outputs, lambda *_: True)
    return builder.design()


def _check_unread(design: Design, needed: Design) -> None:
    """Raises Unconfirmed if a cell that was left out reaches a sink, or a cell that stayed."""
    lost = {x for each in design.cells for x in each.outputs}
    lost -= {x for each in needed.cells for x in each.outputs}
    for wire, operands in enumerate(design.operands.tolist() if lost else ()):
        if not lost.isdisjoint(operands):
            lost.add(wire)
    if lost & {*design.output_wires.tolist(), *(x for each in needed.cells for x in each.inputs)}:
        raise Unconfirmed


class _CheckedBuilder(DesignBuilder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._witnesses: list[Witness] = []

    def note(self, witness: Witness) -> None:
        self._witnesses.append(witness)

    def lower(
        self, design: Design, outputs: _Outputs, needs_buffer: Callable[[str, Wire], bool]
    ) -> None:
        """Copy a design, whose cells `outputs` builds. What it builds for a sum is checked."""
        labels = {wire: name for name, wire in design.names.items()}
        claims: list[tuple[CellInstance, list[Witness]]] = []

        @cache
        def built(cell: Cell, inputs: Bus) -> Bus:
            self._witnesses = []
            found = tuple(outputs(cell, inputs))
            if isinstance(cell, Sum | Comparison):
                claims.append((CellInstance(cell, inputs, found), self._witnesses))
            return found

        def named(buffer: Wire, wire: Wire) -> Wire:
            if (name := labels.get(buffer)) is None:
                return wire
            return (
                self.name(name, wire)
                if needs_buffer(name, wire)
                else Builder.name(self, name, wire)
            )

        sources = [FALSE, TRUE, *self.sources_like(design)]
        wires = wire_values(design, sources, self.nand, built, named)
        self.sinks_like(design, (wires[wire] for wire in design.output_wires.tolist()))
        if claims:
            checker = SumChecker(self._operands(), self._cells)
            for claim, witnesses in claims:
                checker.check(claim, witnesses)

    def gates_of(self, cell: Cell, inputs: Bus) -> Sequence[Wire]:
        if isinstance(cell, RowTable):
            return self._multiplexers(cell, inputs)
        if isinstance(cell, CubeTable):
            return self._sums_of_products(cell, inputs)
        return cell.to_gates(self, inputs, shallow=False)

    def _multiplexers(self, table: RowTable, inputs: Bus) -> Bus:
        """Rows that differ only in their last input are joined, until no input is left."""
        unlisted = (TRUE if table.default == 1 else FALSE,) * table.output_bits
        values = np.where(table.values == 1, TRUE, FALSE).tolist()
        words = dict(zip(map(bytes, table.cubes.tolist()), map(tuple, values), strict=True))

        @cache
        def choice(select: Wire, high: Bus, low: Bus) -> Bus:
            return tuple(map(partial(self.mux, select), high, low))

        for select in reversed(inputs):
            words = {
                row: choice(
                    select, words.get(row + b"\1", unlisted), words.get(row + b"\0", unlisted)
                )
                for row in dict.fromkeys(row[:-1] for row in words)
            }
        return words.get(b"", unlisted)

    def _sums_of_products(self, table: CubeTable, inputs: Bus) -> list[Wire]:
        products = [
            self.all(
                x if entry else self.not_(x)
                for x, entry in zip(inputs, cube, strict=True)
                if entry != DONT_CARE
            )
            for cube in table.cubes.tolist()
        ]
        sums = [self.any(compress(products, lines)) for lines in table.listed.T]
        return [*map(self.not_, sums)] if table.default == 1 else sums
