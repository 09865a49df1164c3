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

from nandnet.frontend.models.given_arrays import CLASS, Names, named_ports, port_widths
from nandnet.frontend.models.samples import (
    MAX_TABLE_BITS,
    can_run_every_input,
    every_input,
    telling_inputs,
)
from nandnet.frontend.models.tracer import note_on_class, note_on_levels
from nandnet.ir import (
    STEP,
    Design,
    DesignBuilder,
    Interface,
    Network,
    Port,
    bit_ranges,
    exact,
    forward,
)
from nandnet.logic.cells.tables import RowTable
from nandnet.support import progress
from nandnet.support.arrays import Bits, Mask, Reals
from nandnet.support.errors import NandnetError, counted, summarise
from nandnet.support.packing import int_of_bits

_VALUES_AT_ONCE = 1 << 22
_RELATIVE, _ABSOLUTE = 1e-3, 1e-5
"""How far real outputs may be apart: a share of the largest, and a floor."""

Tensors = Mapping[str, NDArray[Any]]


class Unreadable(NandnetError):
    """The model's structure gives no network, or a wrong one. It may still be run."""


@dataclass(frozen=True, kw_only=True)
class Original:
    runtime: str
    call: Callable[[Reals], Tensors]
    """From (batch, input values) to each output by name. It raises only NandnetError."""
    input_sizes: Mapping[str, int]
    levels: tuple[float, float]
    argmax: bool
    batch: int = 1024
    """The most inputs for one call."""
    output_levels: tuple[float, float] = (0, 1)
    """What a network's output bits stand for."""
    digits: int = 0
    """If the output is a whole number, such as a class, its width in bits."""
    is_exact: bool = False
    """Whether it is known that its rounding changes none of the network's bits."""

    def input_ports(self, names: Names | None) -> tuple[Port, ...]:
        sizes = self.input_sizes
        return named_ports(names or port_widths(sizes, "x"), sum(sizes.values()), "input")

    def tensors(self, rows: Bits) -> Tensors:
        return self.call(np.take(self.levels, rows))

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
    if (count := sum(original.input_sizes.values())) > MAX_TABLE_BITS:
        limit = f"a model is read by running it only up to {MAX_TABLE_BITS} input bits"
        hint = "\n".join(filter(None, [obstacle.hint, f"{limit}, and this one has {count:,}"]))
        raise NandnetError(obstacle.message, hint=hint)
    rows = every_input(count)
    try:
        numbers = original.numbers(rows, alone=True)
    except NandnetError as error:
        raise NandnetError(obstacle.message, hint=error.message) from None
    bits = original.encoded(numbers)
    if network is not None and bits.shape[1] == network.output_bits and np.isin(bits, (0, 1)).all():
        ports, notes = network.outputs, [note_on_levels("input", original.levels)]
    elif coding := _coding(original, rows[:1], numbers):
        original, names, notes = coding
        ports = named_ports(outputs or names, sum(names.values()), "output")
    else:
        hint = "its outputs are not bits; if they are scores, --argmax reads the class"
        raise NandnetError(obstacle.message, hint=hint)
    ran = f"the model was read as its table in {original.runtime}, because {obstacle.message}"
    sources = original.input_ports(inputs) if network is None else network.inputs
    interface = Interface(name=name, inputs=sources, outputs=ports, notes=(*notes, ran))
    return table_design(interface, rows, original.encoded(numbers) == 1)


def table_design(interface: Interface, rows: Bits, outputs: Mask) -> Design:
    builder = DesignBuilder(interface.name)
    sources = builder.sources_like(interface)
    builder.sinks_like(interface, builder.cell(RowTable(rows, outputs.view(np.uint8)), sources))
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
    is_every = can_run_every_input(network)
    rows = every_input(network.source_count) if is_every else telling_inputs(network)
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
    network = replace(network, check=f"against {original.runtime} on {extent}")
    compared = Imported(**{each.name: getattr(network, each.name) for each in fields(network)})
    compared.original = replace(original, is_exact=original.is_exact or is_every)
    return compared


def _coding(
    original: Original, row: Bits, numbers: Reals
) -> tuple[Original, dict[str, int], list[str]] | None:
    """How a table's numbers become bits, if they can; the output ports; the notes on both."""
    tensors, notes = original.tensors(row), [note_on_levels("input", original.levels)]
    sizes, values = {name: each.size for name, each in tensors.items()}, np.unique(numbers)
    if original.argmax and (scores := sum(sizes.values())) > 1:
        digits = (scores - 1).bit_length()
        return replace(original, digits=digits), {CLASS: digits}, [*notes, note_on_class(scores)]
    ports = port_widths(sizes, "y")
    if np.isin(values, (0, 1)).all():
        return replace(original, digits=0, output_levels=(0, 1)), ports, notes
    is_whole = all(each.dtype.kind in "iu" for each in tensors.values())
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
