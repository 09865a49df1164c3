"""Sums of products of which at most one is true.

A ReLU network adds up the rows of a table, or the branches of a multiplexer, with no neuron to say
that the result is a bit. The products themselves say so: each asks for other values of the wires
that they all read. Such a sum is then a choice by those wires, and as small as its largest weight.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from nandnet.ir import FALSE, Builder, Wire

Product = Mapping[Wire, bool]
"""The value that it asks of each wire."""


@dataclass
class _Run:
    """Products that differ on the wires that they share."""

    wires: list[Wire]
    shared: tuple[Wire, ...]
    rows: set[tuple[bool, ...]]


class Products:
    """The wires that are known to be products."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._products: dict[Wire, Product] = {}
        self._choices: dict[tuple[Wire, ...], Wire] = {}

    def record(self, wire: Wire, product: Product) -> None:
        if wire not in product:
            self._products.setdefault(wire, product)

    def runs(self, wires: Iterable[Wire]) -> Iterator[list[Wire]]:
        """Two or more products in a row, of which at most one is true."""
        run = _Run([], (), set())
        for wire in filter(self._products.__contains__, wires):
            if not self._extend(run, wire):
                if len(run.wires) > 1:
                    yield run.wires
                shared = tuple(self._products[wire])
                run = _Run([wire], shared, {self._row(wire, shared)})
        if len(run.wires) > 1:
            yield run.wires

    def any_of(self, wires: tuple[Wire, ...]) -> Wire:
        """The OR of some of a run, as a tree of multiplexers."""
        if wires not in self._choices:
            products = [self._products[wire] for wire in wires]
            shared = sorted(set(products[0]).intersection(*products))
            self._choices[wires] = self._chosen(products, shared, len(shared))
        return self._choices[wires]

    def _extend(self, run: _Run, wire: Wire) -> bool:
        shared = tuple(filter(self._products[wire].__contains__, run.shared))
        rows = run.rows if shared == run.shared else {self._row(w, shared) for w in run.wires}
        if not shared or len(rows) < len(run.wires) or (row := self._row(wire, shared)) in rows:
            return False
        run.shared, run.rows = shared, rows
        run.wires.append(wire)
        rows.add(row)
        return True

    def _row(self, wire: Wire, shared: tuple[Wire, ...]) -> tuple[bool, ...]:
        return tuple(map(self._products[wire].__getitem__, shared))

    def _chosen(self, products: list[Product], shared: list[Wire], undecided: int) -> Wire:
        """The latest wire is at the root, as the top bit of an address is in a table's gates."""
        builder = self._builder
        if not products:
            return FALSE
        if not undecided:
            [product] = products
            rest = product.keys() - shared
            return builder.all(w if product[w] else builder.not_(w) for w in sorted(rest))
        select = shared[undecided - 1]
        high = self._chosen([each for each in products if each[select]], shared, undecided - 1)
        low = self._chosen([each for each in products if not each[select]], shared, undecided - 1)
        return builder.mux(select, high, low)
