"""The cells that list a function: by cubes, as a PLA does, or row by row, as a ROM does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import FALSE, TRUE, Builder, Bus, Cell, DesignBuilder, Wire
from nandnet.logic.functions.two_level import SumsOfProducts, cube_of
from nandnet.support.arrays import Bits, Mask
from nandnet.support.packing import bits_of_integers, integer_type

DONT_CARE, UNSAID = 2, 3
"""The entries of a table, beside 0 and 1."""
_SPELLING = np.frombuffer(b"01-~", np.uint8)
_READING = bytes.maketrans(b"01-~", bytes(range(4)))


@dataclass(frozen=True, eq=False)
class TableCell(Cell):
    """An output that no line gives a value has the `default`. Don't-cares become 0 in gates."""

    cubes: Bits
    """(lines, inputs): 0, 1 or DONT_CARE."""
    values: Bits
    """(lines, outputs): 0, 1, DONT_CARE or UNSAID, for the inputs that the line's cube matches."""
    default: int = 0
    """0, 1 or DONT_CARE."""

    @property
    def output_bits(self) -> int:
        return int(self.values.shape[1])

    @property
    def has_dont_cares(self) -> bool:
        return self.default == DONT_CARE or bool((self.values == DONT_CARE).any())

    def dont_cares(self, builder: DesignBuilder, inputs: Bus) -> list[Wire]:
        """For each output, a wire that is 1 where it is free. As in Espresso, a line that says so
        overrides one that says 1, but not one that says 0."""

        def listed_as(entry: int) -> Sequence[Wire]:
            table = replace(self, values=(self.values == entry).view(np.uint8), default=0)
            return builder.cell(table, inputs)

        free = listed_as(DONT_CARE)
        if self.default == DONT_CARE:
            free = [*map(builder.or_, free, map(builder.not_, listed_as(1)))]
        return [*map(builder.and_, free, map(builder.not_, listed_as(0)))]


class CubeTable(TableCell):
    """A table whose cubes may overlap."""

    @property
    def listed(self) -> Mask:
        """(lines, outputs): where a line's value differs from that of a row that is not listed."""
        return self.values == 1 if self.default != 1 else np.isin(self.values, (0, DONT_CARE))

    def evaluate(self, vectors: Bits) -> Bits:
        literals = np.hstack([self.cubes == 0, self.cubes == 1])
        broken = csr_array(literals, dtype=np.int32) @ np.hstack([vectors, 1 - vectors]).T
        is_listed = csr_array(self.listed.T, dtype=np.int32) @ (broken == 0) > 0
        return np.asarray(is_listed.T ^ (self.default == 1), dtype=np.uint8)

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        """For each output, the sum of the cubes in which it differs from the default."""
        cubes = [cube_of(cube.tobytes().decode()) for cube in _SPELLING[self.cubes]]
        sums = SumsOfProducts(builder, inputs)
        return [sums.build([*compress(cubes, each)], self.default != 1) for each in self.listed.T]


class RowTable(TableCell):
    """Each line is a different row of the truth table, with no DONT_CARE in it and none UNSAID."""

    def evaluate(self, vectors: Bits) -> Bits:
        lines = {row.tobytes(): line for line, row in enumerate(self.cubes.astype(np.uint8))}
        words = np.vstack([self.values, np.full(self.output_bits, self.default)]) == 1
        return np.asarray(words[[lines.get(x.tobytes(), -1) for x in vectors]], dtype=np.uint8)

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        """A decision diagram of multiplexers, with the first input at its root.

        Sorted rows that differ only in their last input are joined, until no input is left.
        `nodes[row, output]` is the wire that gives that output once the row's inputs are known,
        and `splits[row]` is the first input in which the row differs from the one before.
        """
        unlisted = TRUE if self.default == 1 else FALSE
        if not len(self.cubes):
            return [unlisted] * self.output_bits
        rows = np.lexsort(self.cubes.T[::-1]) if inputs else np.arange(1)
        cubes, nodes = self.cubes[rows], np.where(self.values[rows] == 1, TRUE, FALSE)
        agreed = np.logical_and.accumulate(cubes[1:] == cubes[:-1], axis=1).sum(axis=1)
        splits, rows = np.concatenate([[-1], agreed]), np.arange(len(cubes))
        for level in reversed(range(len(inputs))):
            leads = splits[rows] < level
            halves = np.full((2, leads.sum(), self.output_bits), unlisted, dtype=np.int64)
            halves[cubes[rows, level], np.cumsum(leads) - 1] = nodes
            pairs, inverse = np.unique(halves[1] << 32 | halves[0], return_inverse=True)
            joined = [builder.mux(inputs[level], *divmod(pair, 1 << 32)) for pair in pairs.tolist()]
            nodes, rows = np.array(joined)[inverse].reshape(halves[0].shape), rows[leads]
        return list(nodes[0].tolist())


def entries(lines: Sequence[str], width: int) -> Bits:
    """Lines such as `1-0~` as a table's entries: `-` is DONT_CARE, and `~` UNSAID."""
    codes = "".join(lines).encode().translate(_READING)
    return np.frombuffer(codes, np.uint8).reshape(len(lines), width)


def look_up(builder: DesignBuilder, words: Sequence[int], width: int, index: Bus) -> Bus:
    """A ROM: the low `width` bits of `words[index]`, or 0 past the end."""
    count = min(len(words), 1 << len(index))
    addresses = bits_of_integers(np.arange(count), len(index))[:, ::-1]
    low = [word % (1 << width) for word in words[:count]]
    values = bits_of_integers(np.array(low, integer_type(width)), width)
    return builder.cell(RowTable(addresses, values), index[::-1])
