"""How bits stand for the numbers that a model takes and gives.

An input is a bit at one of two levels, a token's number, or a one-hot group. The last two become a
bus that holds the number. A number on such a bus that is no token is a don't-care.
"""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import block_diag, csr_array

from nandnet.frontend.models.given_arrays import Names, named_ports, port_widths
from nandnet.frontend.models.samples import every_input
from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.tracer import Levels, Tracer, checked_levels, note_on_levels
from nandnet.ir import STEP, Builder, Interface, Matrix, Netlist, Port, Wire
from nandnet.logic.cells.inequality import Inequalities
from nandnet.support.arrays import Bits, Indices, Mask, Reals
from nandnet.support.errors import NandnetError, counted, summarise

Groups = int | range | str | Sequence[int | range]
"""How many tokens there are, or which: for every place, or for each. As text, `10,10,10:11`."""

_MOST_TOKENS = 1 << 20


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """What the user says of a model."""

    levels: Levels | None = None
    tokens: Groups | None = None
    one_hot: Groups | None = None
    argmax: bool = False
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.tokens is not None and (self.one_hot is not None or self.levels is not None):
            raise NandnetError("--tokens gives a model numbers, so not --one-hot or --levels too")
        if self.threshold is None:
            return
        if self.argmax:
            raise NandnetError("give --argmax or --threshold, not both")
        if not (isinstance(self.threshold, int | float | np.number) and abs(self.threshold) < 1e38):
            raise NandnetError(f"the threshold must be a number, not {self.threshold!r}")

    @cached_property
    def groups(self) -> tuple[range, ...]:
        """One that is alone stands for every place."""
        given = self.one_hot if self.tokens is None else self.tokens
        if given is None:
            return ()
        try:
            groups = tuple(_ranges(given))
        except (TypeError, ValueError):
            groups = ()
        if not groups or not all(
            each.step == 1 and 0 <= each.start < each.stop <= _MOST_TOKENS for each in groups
        ):
            raise NandnetError(
                f"the {'one-hot groups' if self.tokens is None else 'tokens'} cannot be {given!r}",
                hint="say how many there are, as 113, or how many in each place, as [10, 4]",
            )
        return groups


@dataclass(frozen=True)
class InputCoding:
    sizes: Mapping[str, int]
    """The entries of each input tensor."""
    levels: tuple[float, float] = (0, 1)
    groups: tuple[range, ...] = ()
    """The numbers that each token, or each one-hot group, may hold. Bits have none."""
    is_one_hot: bool = False

    @classmethod
    def of(cls, sizes: Mapping[str, int], options: ModelOptions) -> Self:
        entries, groups = sum(sizes.values()), options.groups
        is_one_hot = options.one_hot is not None
        lengths = [len(each) if is_one_hot else 1 for each in groups]
        if groups and entries % lengths[0] == 0 and len(groups) == 1:
            groups *= entries // lengths[0]
        elif groups and sum(lengths) != entries:
            given = f"--one-hot covers {sum(lengths)}" if is_one_hot else f"--tokens {len(groups)}"
            raise NandnetError(f"the model has {counted(entries, 'input')}, and {given}")
        if groups and all(len(each) == 1 for each in groups):
            raise NandnetError("every input has only one value, so the model is a constant")
        return cls(sizes, checked_levels(options.levels), groups, is_one_hot)

    @property
    def bits(self) -> int:
        return sum(self._widths) if self.groups else sum(self.sizes.values())

    @property
    def count(self) -> int:
        """How many different inputs there are."""
        return math.prod(map(len, self.groups)) if self.groups else 1 << self.bits

    @property
    def has_dont_cares(self) -> bool:
        return self.count < 1 << self.bits

    @property
    def note(self) -> str:
        if not self.groups:
            return note_on_levels("input", self.levels)
        spans = summarise([*dict.fromkeys(f"{x[0]} to {x[-1]}" for x in self.groups if x[1:])])
        what = "the place of the hot entry in a group" if self.is_one_hot else "a token"
        return f"each input is {what}: {spans}" + "; others are don't-cares" * self.has_dont_cares

    def ports(self, names: Names | None) -> tuple[Port, ...]:
        """A token has a bus of its own, unless it is always the same."""
        if not self.groups:
            return named_ports(names or port_widths(self.sizes, "x"), self.bits, "input")
        widths = [width for width in self._widths if width]
        names = names or [f"x{k}" for k, width in enumerate(self._widths) if width]
        if not isinstance(names, str | Mapping):
            tokens = named_ports(names, len(widths), "input")
            names = {port.name: width for port, width in zip(tokens, widths, strict=True)}
        return named_ports(names, self.bits, "input bit")

    def every_row(self) -> Bits:
        if not self.groups:
            return every_input(self.bits)
        places = np.indices([len(each) for each in self.groups if each[1:]])
        numbers = np.zeros((self.count, len(self.groups)), dtype=np.int64)
        numbers[:, np.flatnonzero(self._widths)] = places.reshape(len(places), -1).T
        return self._rows(numbers + np.array([each.start for each in self.groups]))

    def nearest_rows(self, rows: Bits) -> Bits:
        """With the nearest token in the place of each don't-care."""
        if not self.groups:
            return rows
        return self._rows(
            self._numbers(rows).clip(*np.transpose([[x[0], x[-1]] for x in self.groups]))
        )

    def are_specified(self, rows: Bits) -> Mask:
        return np.asarray((rows == self.nearest_rows(rows)).all(axis=1))

    def values(self, rows: Bits) -> Reals:
        """(batch, input bits) to what the model takes."""
        if self.groups and not self.is_one_hot:
            return self._numbers(rows).astype(np.float64)
        if self.groups:
            owners, numbers = self._entries
            rows = (self._numbers(rows)[:, owners] == numbers).view(np.uint8)
        return np.take(self.levels, rows)

    def signal(self, tracer: Tracer) -> Signal:
        """What the model takes. A one-hot entry is a neuron that knows its number."""
        tracer.notes.append(self.note)
        bits = Signal.of_units(0, (self.bits,))
        if self.groups and not self.is_one_hot:
            return bits.times(self._place_values, (len(self.groups),)).shifted(self._fixed)
        if self.groups:
            owners, numbers = self._entries
            weights = self._place_values[owners].tocoo()
            is_set = numbers[weights.row] & weights.data.astype(np.int64) > 0
            weights.data = 2.0 * is_set - 1
            ones = np.bincount(weights.row, is_set, len(owners))
            bits = tracer.layer(
                bits.times(csr_array(weights), owners.shape).shifted(1 - ones), STEP
            )
        return bits.two_valued(*self.levels)

    def is_specified(self, builder: Builder, sources: Sequence[Wire]) -> Wire:
        at_least, wires, tests = Inequalities(builder).at_least, iter(sources), []
        for group, width in zip(self.groups, self._widths, strict=True):
            if bus := {next(wires): 1 << k for k in range(width)}:
                tests += [at_least(bus, group.start), builder.not_(at_least(bus, group.stop))]
        return builder.all(tests)

    def care(self, interface: Interface) -> Netlist | None:
        """The care set of a circuit with these inputs."""
        if not self.has_dont_cares:
            return None
        builder = Builder(interface.name)
        matters = self.is_specified(builder, builder.sources_like(interface))
        builder.sinks_like(interface, [matters] * interface.sink_count)
        return builder.finish()

    @cached_property
    def _widths(self) -> list[int]:
        return [each[-1].bit_length() if each[1:] else 0 for each in self.groups]

    @cached_property
    def _fixed(self) -> Indices:
        return np.array([0 if each[1:] else each[0] for each in self.groups])

    @cached_property
    def _place_values(self) -> Matrix:
        """Groups × bits."""
        return csr_array(block_diag([2.0 ** np.arange(width)[None] for width in self._widths]))

    @cached_property
    def _entries(self) -> tuple[Indices, Indices]:
        """The group of each one-hot entry, and its number."""
        owners = np.repeat(np.arange(len(self.groups)), [*map(len, self.groups)])
        return owners, np.concatenate(self.groups)

    def _numbers(self, rows: Bits) -> Indices:
        return np.asarray((self._place_values @ rows.T).T + self._fixed, dtype=np.int64)

    def _rows(self, numbers: Indices) -> Bits:
        places = self._place_values.tocoo()
        return np.asarray(numbers[:, places.row] & places.data.astype(np.int64) > 0, np.uint8)


def _ranges(given: Groups) -> Iterable[range]:
    if isinstance(given, str):
        return (range(*map(int, each.split(":"))) for each in given.split(","))
    parts = [given] if isinstance(given, int | np.integer | range) else given
    return (each if isinstance(each, range) else range(operator.index(each)) for each in parts)
