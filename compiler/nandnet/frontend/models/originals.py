"""A model as its own framework runs it. No reading is believed until it is compared with that.

A model of few input bits is a truth table, whatever its layers. So where its structure cannot be
read, or gives another function, the table stands for it. A wider one is refused.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.frontend.models.coding import InputCoding
from nandnet.frontend.models.given_arrays import CLASS, Names, named_ports, port_widths
from nandnet.frontend.models.samples import MAX_TABLE_BITS, can_run, telling_inputs
from nandnet.frontend.models.tracer import (
    Unreadable,
    note_on_class,
    note_on_levels,
    note_on_threshold,
    with_doubt,
)
from nandnet.ir import (
    STEP,
    Cell,
    Design,
    DesignBuilder,
    Interface,
    Network,
    Port,
    bit_ranges,
    exact,
    forward,
)
from nandnet.logic.cells.dont_cares import dont_care_where
from nandnet.logic.cells.tables import RowTable
from nandnet.support import progress
from nandnet.support.arrays import Bits, Reals
from nandnet.support.errors import NandnetError, counted, summarise
from nandnet.support.packing import int_of_bits

_VALUES_AT_ONCE = 1 << 22
_RELATIVE, _ABSOLUTE = 1e-3, 1e-5
"""How far real outputs may be apart: a share of the largest, and a floor."""

REAL_OUTPUTS = "give --argmax for the class, or --threshold T for whether each output is above T"

Tensors = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True)
class Original:
    runtime: str
    call: Callable[[Reals], Tensors]
    """From (batch, input values) to each output by name. It raises only NandnetError."""
    inputs: InputCoding
    argmax: bool = False
    threshold: float | None = None
    """If given, each output is whether the model gives more. Then `argmax` is not used."""
    batch: int = 1024
    """The most inputs for one call."""
    output_levels: tuple[float, float] = (0, 1)
    """What a network's output bits stand for."""
    digits: int = 0
    """If the output is a whole number, such as a class, its width in bits."""
    is_exact: bool = False
    """Whether it is known that its rounding changes none of the network's bits."""
    close_calls: int = 0
    """How many of the network's steps it may round across their threshold."""

    def tensors(self, rows: Bits) -> Tensors:
        tensors = self.call(self.inputs.values(rows))
        if self.threshold is not None:  # A Python float takes the tensor's type, as in PyTorch.
            return {name: each > float(self.threshold) for name, each in tensors.items()}
        return {
            name: each[:, -1] if self.scores_each_token(each.shape) else each
            for name, each in tensors.items()
        }

    def scores_each_token(self, shape: tuple[int, ...]) -> bool:
        """Such a model answers at the last token."""
        return self.argmax and len(shape) == 3 and 1 < shape[1] == len(self.inputs.groups)

    def numbers(self, rows: Bits, *, alone: bool) -> Reals:
        """(batch, input bits) to (batch, outputs). The function is that of one input `alone`.

        A batch is quicker, but only right for a model that keeps the inputs in it apart.
        """
        size, parts = 1 if alone else self.batch, []
        with progress.task(f"running {self.runtime}", len(rows)) as advance:
            for start in range(0, len(rows), size):
                block = rows[start : start + size]
                parts.append(self._numbers(block))
                advance(len(block))
        if len({part.shape[1] for part in parts}) > 1:
            raise NandnetError("the size of this model's output depends on its input")
        numbers = np.concatenate(parts)
        return numbers.argmax(axis=1)[:, None] if self.argmax and numbers.shape[1] > 1 else numbers

    def encoded(self, numbers: Reals) -> Reals:
        """As a network's outputs."""
        if self.digits:
            return (numbers[:, :1].astype(np.int64) >> np.arange(self.digits) & 1) * 1.0
        low, high = self.output_levels
        return (numbers - low) / (high - low)

    def outputs(self, rows: Bits, *, alone: bool = True) -> Reals:
        return self.encoded(self.numbers(rows, alone=alone))

    def _numbers(self, block: Bits) -> Reals:
        if len(block) == 1:
            return np.concatenate([*self.tensors(block).values()], axis=None, dtype=float)[None]
        with suppress(NandnetError):
            tensors = self.tensors(block).values()
            if all(each.shape[:1] == (len(block),) for each in tensors):
                return np.hstack([each.reshape(len(block), -1) for each in tensors], dtype=float)
        return np.concatenate([self._numbers(row[None]) for row in block])


class Imported(Network):
    """A network that was read from a model."""

    original: Original | None = None
    """It is no field, so an edited or saved copy has none."""


class ImportedTable(Design):
    """A model that was read by running it."""

    original: Original


def imported(
    original: Original,
    by_structure: Callable[[], tuple[Network, Original]],
    *,
    name: str,
    inputs: Names | None = None,
    outputs: Names | None = None,
) -> Network | Design:
    """`by_structure` gives a network, and the original told what that network's outputs mean."""
    network = None
    try:
        network, original = by_structure()
        return _compared(network, original)
    except Unreadable as error:
        obstacle = error
    if (coding := original.inputs).count > 1 << MAX_TABLE_BITS:
        limit = f"a model is read by running it only up to {MAX_TABLE_BITS} input bits"
        hint = "\n".join(
            filter(None, [obstacle.hint, f"{limit}, and this one has {coding.bits:,}"])
        )
        raise NandnetError(obstacle.message, hint=hint)
    rows = coding.every_row()
    try:
        numbers = original.numbers(rows, alone=True)
    except NandnetError as error:
        raise NandnetError(obstacle.message, hint=error.message) from None
    bits = original.encoded(numbers)
    if network is not None and bits.shape[1] == network.output_bits and np.isin(bits, (0, 1)).all():
        ports, notes = network.outputs, []
        notes += [] if original.threshold is None else [note_on_threshold(original.threshold)]
    elif found := _output_coding(original, rows[:1], numbers):
        if original.threshold is None and found[0].threshold is not None:
            numbers = (numbers > found[0].threshold).astype(np.float64)
        original, names, notes = found
        ports = named_ports(outputs or names, sum(names.values()), "output")
    else:
        raise NandnetError(
            f"{obstacle.message}, so the model is read by running it, but its outputs are not bits",
            hint=REAL_OUTPUTS,
        )
    ran = f"the model was read as its table in {original.runtime}, because {obstacle.message}"
    sources = coding.ports(inputs) if network is None else network.inputs
    notes = [coding.note, *notes, ran]
    interface = Interface(name=name, inputs=sources, outputs=ports, notes=tuple(notes))
    cell = RowTable(rows, (original.encoded(numbers) == 1).view(np.uint8))
    design = cell_design(interface, cell, original)
    table = ImportedTable(**{each.name: getattr(design, each.name) for each in fields(design)})
    table.original = replace(original, is_exact=True)
    return table


def cell_design(interface: Interface, cell: Cell, original: Original | None = None) -> Design:
    """A design that is this one cell, with the don't-cares of the model that it stands for."""
    builder = DesignBuilder(interface.name)
    sinks = builder.cell(cell, sources := builder.sources_like(interface))
    if original and original.inputs.has_dont_cares:
        is_free = builder.not_(original.inputs.is_specified(builder, sources))
        sinks = tuple(dont_care_where(builder, is_free, wire) for wire in sinks)
    builder.sinks_like(interface, sinks)
    return builder.design()


def network_outputs(network: Network, rows: Bits) -> Reals:
    """Where steps decide the outputs, they are the bits that a proof would find."""
    last = np.repeat([each == STEP for each in network.layer_activations], network.layer_sizes)
    is_bit = np.append(np.ones(network.source_count, dtype=np.bool_), last > 0)
    is_mixed = is_bit[network.output_units].all() and not is_bit.all() and not network.is_smooth
    run = exact.exact_outputs if is_mixed else forward.outputs
    parts = np.array_split(rows, 1 + len(rows) * network.unit_count // _VALUES_AT_ONCE)
    return np.concatenate([run(network, part) for part in parts if len(part)], dtype=float)


def mismatch(network: Network, original: Original, row: Bits, ours: Reals, theirs: Reals) -> str:
    """Words for one input on which the two differ."""
    given = _assignments(network.inputs + network.registers, row)
    sinks = network.outputs + network.next_state
    return (
        f"on {given}, {original.runtime} gives {_assignments(sinks, theirs)},"
        f" and the weights that nandnet read give {_assignments(sinks, ours)}"
    )


def _compared(network: Network, original: Original) -> Imported:
    is_every = can_run(network, (coding := original.inputs).count)
    is_doubtful = original.close_calls and not is_every
    if is_doubtful and coding.groups and coding.count <= 1 << MAX_TABLE_BITS:
        raise Unreadable("it has too many weights to compare them with it on every input")
    rows = coding.every_row() if is_every else coding.nearest_rows(telling_inputs(network))
    ours, theirs = network_outputs(network, rows), original.outputs(rows, alone=False)
    if ours.shape != theirs.shape:
        sizes = counted(theirs.shape[1], "output"), ours.shape[1]
        raise Unreadable(f"{original.runtime} gives {sizes[0]}, and nandnet read {sizes[1]:,}")
    # A large real output must not excuse a wrong bit beside it.
    largest = np.where(np.isin(ours, (0, 1)).all(axis=0), 1, np.abs(ours).max(initial=0))
    allowed = _ABSOLUTE + _RELATIVE * largest
    allowed += network.approximates.promised_error if network.approximates else 0
    for k in np.flatnonzero(~(np.abs(ours - theirs) <= allowed).all(axis=1)):
        if not (np.abs(ours[k] - (alone := original.outputs(rows[k, None])[0])) <= allowed).all():
            raise Unreadable(mismatch(network, original, rows[k], ours[k], alone))
    takes_bits = all(port.kind != "real" for port in network.inputs)
    extent = "every input" if is_every and takes_bits else counted(len(rows), "sample input")
    network = with_doubt(network, original.close_calls) if is_doubtful else network
    network = replace(network, check=f"against {original.runtime} on {extent}")
    compared = Imported(**{each.name: getattr(network, each.name) for each in fields(network)})
    compared.original = replace(original, is_exact=original.is_exact or is_every)
    return compared


def _output_coding(
    original: Original, row: Bits, numbers: Reals
) -> tuple[Original, dict[str, int], list[str]] | None:
    """How a table's numbers become bits, if they can; the output ports; the notes on them."""
    tensors = original.tensors(row)
    notes = [] if original.threshold is None else [note_on_threshold(original.threshold)]
    sizes, values = {name: each.size for name, each in tensors.items()}, np.unique(numbers)
    if original.argmax and (scores := sum(sizes.values())) > 1:
        digits = (scores - 1).bit_length()
        return replace(original, digits=digits), {CLASS: digits}, [*notes, note_on_class(scores)]
    ports = port_widths(sizes, "y")
    is_whole = all(each.dtype.kind in "iu" for each in tensors.values())
    if original.argmax and not is_whole:  # One score is a probability, or else a logit.
        level = 0.5 if values[0] >= 0 and values[-1] <= 1 else 0
        classifier = replace(original, digits=0, output_levels=(0, 1), threshold=level)
        return classifier, {CLASS: 1}, [note_on_threshold(level)]
    if np.isin(values, (0, 1)).all():
        return replace(original, digits=0, output_levels=(0, 1)), ports, notes
    if is_whole and numbers.shape[1] == 1 and values[0] >= 0:
        digits = int(values[-1]).bit_length()
        return replace(original, digits=digits), dict.fromkeys(ports, digits), notes
    if len(values) == 2 and np.isfinite(values).all():
        notes.append(note_on_levels("output", values))
        return replace(original, digits=0, output_levels=tuple(values)), ports, notes
    return None


def _assignments(ports: Sequence[Port], values: Reals | Bits) -> str:
    def text(port: Port, bits: range) -> str:
        own = values[bits.start : bits.stop]
        if port.kind == "real" or not np.isin(own, (0, 1)).all():
            return summarise([f"{each:.7g}" for each in own.tolist()])
        number = port.value_of(int_of_bits(own.astype(np.uint8)))
        return f"{number:#x}" if port.width > 16 else str(number)

    spans = zip(ports, bit_ranges(ports).values(), strict=True)
    return " ".join(f"{port.name}={text(port, bits)}" for port, bits in spans)
