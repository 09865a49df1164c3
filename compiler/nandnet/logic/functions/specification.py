"""What some outputs must be, as truth tables over the same inputs. Other rows are don't-cares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from nandnet.ir import Builder, Bus, Netlist, Port, Wire
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.graphs.cuts import cone_functions
from nandnet.logic.truth_tables import Table, cofactors


class TooLarge(Exception):
    """A way to build a function has given up, since it would take too long."""


class PartialFunction(NamedTuple):
    """The rows in which a function must be 1, and those in which it must be 0."""

    on: Table
    off: Table

    def __invert__(self) -> "PartialFunction":
        return PartialFunction(self.off, self.on)

    def admits(self, table: Table) -> bool:
        return self.on & table == self.on and not self.off & table

    def cofactors(self, count: int, variable: int) -> tuple["PartialFunction", "PartialFunction"]:
        low, high = zip(*(cofactors(rows, count, variable) for rows in self), strict=True)
        return PartialFunction(*low), PartialFunction(*high)


@dataclass(frozen=True)
class Specification:
    input_count: int
    outputs: tuple[PartialFunction, ...]

    def is_met_by(self, netlist: Netlist) -> bool:
        return all(map(PartialFunction.admits, self.outputs, output_tables(netlist)))


def output_tables(netlist: Netlist) -> list[Table]:
    """Each output as a function of all the sources."""
    aig = Aig(netlist.source_count)
    roots = aig.sinks_of(netlist, aig.inputs)
    cuts = cone_functions(aig, [*roots, *aig.inputs], aig.cone(roots))
    return [cut.table for cut in cuts[: len(roots)]]


def netlist_of(input_count: int, build: Callable[[Builder, Bus], Iterable[Wire]]) -> Netlist:
    """A netlist with one bus in and one out, whose gates `build` makes."""
    builder = Builder("function")
    outputs = list(build(builder, builder.input(Port("x", input_count))))
    builder.output(Port("y", len(outputs)), outputs)
    return builder.finish()
