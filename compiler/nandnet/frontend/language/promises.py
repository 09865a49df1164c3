"""A builder that lets a wire be used before it is driven.

Such a wire is a promise. A gate that reads a promise is a promise too, and is only noted down.
Once every promise has a source, `settle` makes the real gates, each after those that it reads.
Dependencies are thus between single bits, and a loop is found only where there truly is one.
"""

from typing import NamedTuple

from nandnet.frontend.language.syntax import Span
from nandnet.ir import Builder, Wire
from nandnet.support.errors import NandnetError

FIRST_PROMISE = 1 << 31
_MOST_HOPS_SHOWN = 12


class Label(NamedTuple):
    name: str
    at: Span
    """The assignment that drives the wire."""
    is_kept: bool
    """Whether the netlist gets the name."""


class PromisingBuilder(Builder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._reads: list[tuple[Wire, ...]] = []
        """For each promise, the two operands of its gate, or the one wire that it stands for."""
        self._labels: dict[Wire, Label] = {}
        self._settled: dict[Wire, Wire] = {}

    def promise(self, *reads: Wire) -> Wire:
        self._reads.append(reads)
        return FIRST_PROMISE + len(self._reads) - 1

    def fulfil(self, promise: Wire, source: Wire, label: Label) -> None:
        self._reads[promise - FIRST_PROMISE] = (source,)
        self._labels[promise] = label

    def nand(self, a: Wire, b: Wire) -> Wire:
        if a < FIRST_PROMISE and b < FIRST_PROMISE:
            return Builder.nand(self, a, b)
        return self.promise(a, b)

    def real(self, wire: Wire) -> Wire:
        """After `settle`, the wire that a promise came to be."""
        return self._settled.get(wire, wire)

    def settle(self) -> None:
        for promise in range(FIRST_PROMISE, FIRST_PROMISE + len(self._reads)):
            if promise not in self._settled:
                self._settle(promise)

    def _settle(self, first: Wire) -> None:
        """A depth-first search. Each promise on the path reads the one after it."""
        settled, path, on_path = self._settled, [first], {first}
        while path:
            reads = [settled.get(wire, wire) for wire in self._reads[path[-1] - FIRST_PROMISE]]
            if (waiting := max(reads)) >= FIRST_PROMISE:
                if waiting in on_path:
                    raise self._loop_error(path[path.index(waiting) :])
                path.append(waiting)
                on_path.add(waiting)
                continue
            on_path.remove(promise := path.pop())
            settled[promise] = self.nand(*reads) if len(reads) == 2 else reads[0]
            if (label := self._labels.get(promise)) and label.is_kept:
                self.name(label.name, settled[promise])

    def _loop_error(self, loop: list[Wire]) -> NandnetError:
        hops = [self._labels[promise] for promise in loop if promise in self._labels]
        lines = [f"`{hops[0].name}` depends on itself, in a combinational loop:"]
        for hop, read in zip(hops[:_MOST_HOPS_SHOWN], [*hops[1:], hops[0]], strict=False):
            place = f"{hop.at.source.file}:{hop.at.location.line}"
            lines.append(f"  `{hop.name}` reads `{read.name}` at {place}: {hop.at.line.quote}")
        if len(hops) > _MOST_HOPS_SHOWN:
            lines.append(f"  and {len(hops) - _MOST_HOPS_SHOWN:,} more")
        return hops[0].at.error(
            "\n".join(lines), "to hold a value from one cycle to the next, use a module's `reg`"
        )
