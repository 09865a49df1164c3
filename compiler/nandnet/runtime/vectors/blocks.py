"""What flows between the stages: a block of rows, held as named columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

from numpy.typing import NDArray

from nandnet.ir import Network, Port, Register
from nandnet.support.arrays import Mask

Role = Literal["output", "input", "register", "clock", "given"]
"""A `given` column is text from the user's file, on its way through."""
Constants = Mapping[str, int | float]

_RANKS = {role: rank for rank, role in enumerate(get_args(Role))}
_MOST_ROWS = 1 << 13
_MOST_BITS = 1 << 22


@dataclass(frozen=True, eq=False)
class Column:
    role: Role
    port: Port
    values: NDArray[Any]
    """Integers, which are Python's own past 64 bits, or real numbers, or text."""

    @property
    def patterns(self) -> NDArray[Any]:
        """The same, with a negative integer as its two's complement."""
        return self.port.patterns_of(self.values)

    @property
    def names(self) -> list[str] | None:
        """The name of each state, if they have names."""
        if not (isinstance(self.port, Register) and self.port.states):
            return None
        return [self.port.name_of(code) or str(code) for code in self.values.tolist()]


@dataclass(frozen=True, eq=False)
class Block:
    count: int
    columns: list[Column]

    def values(self, role: Role) -> dict[str, NDArray[Any]]:
        return {column.port.name: column.values for column in self.columns if column.role == role}

    def headings(self) -> list[str]:
        """A distinct name for each column. A name goes to the role that is listed first."""
        headings: dict[str, int] = {}
        for at in sorted(range(len(self.columns)), key=lambda at: _RANKS[self.columns[at].role]):
            heading = self.columns[at].port.name
            while heading in headings:
                heading = f"{heading} ({self.columns[at].role})".lstrip()
            headings[heading] = at
        return sorted(headings, key=headings.__getitem__)

    def rows(self, kept: Mask) -> Self:
        columns = [replace(column, values=column.values[kept]) for column in self.columns]
        return replace(self, count=int(kept.sum()), columns=columns)


def block_rows(network: Network) -> int:
    """Enough rows to pay for a call of the evaluator, and few enough to keep memory small."""
    return max(64, min(_MOST_ROWS, _MOST_BITS // (network.source_count + network.output_bits + 1)))
