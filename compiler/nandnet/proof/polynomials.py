"""Sums and comparisons in a normal form, so that `a * (b + c)` is known to be `c * a + b * a`.

A cell adds up weighted wires. With NOT x as 1 - x, AND as a product and x · x as x, that is a
polynomial in wires. Where it reads the digits of an earlier sum as one number, that sum's own
polynomial takes their place. Every step keeps the value, modulo 2^width for a sum and exactly for a
comparison. So cells with one normal form are equal, and cells with two may still be.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from nandnet.ir import FALSE, TRUE, Bus, Cell, CellInstance, Design, DesignBuilder, Wire
from nandnet.logic.cells.sums import Comparison, Sum
from nandnet.proof.reference import wire_values

Product = frozenset[Wire]
Polynomial = dict[Product, int]

_ONE: Product = frozenset()
_AND_DEPTH = 3
_MOST_WORK, _WORK_AN_INPUT = 1_000_000, 20
"""In terms that are looked at. Once it is spent, cells are compared only as they are written."""


def with_shared_sums(design: Design) -> Design | None:
    """An equal design in which cells of one normal form are one cell, unless there are none."""
    sums = [each for each in design.cells if isinstance(each.cell, Sum | Comparison)]
    if len(sums) < 2:
        return None
    builder = _SharingBuilder(design.name, sums)
    sources = [FALSE, TRUE, *builder.sources_like(design)]
    wires = wire_values(design, sources, builder.nand, builder.shared_cell)
    builder.sinks_like(design, (wires[wire] for wire in design.output_wires.tolist()))
    return builder.design() if builder.has_shared else None


class _SharingBuilder(DesignBuilder):
    def __init__(self, name: str, sums: Sequence[CellInstance]) -> None:
        super().__init__(name)
        self.has_shared = False
        self._work = _MOST_WORK + _WORK_AN_INPUT * sum(len(each.inputs) for each in sums)
        self._made: dict[Hashable, Bus] = {}
        self._reads: dict[Wire, tuple[Wire, Wire]] = {}
        self._sum_of: dict[Wire, tuple[Bus, Sum, Polynomial]] = {}
        """By each digit: all the digits, the cell, and exactly what it adds up."""

    def nand(self, a: Wire, b: Wire) -> Wire:
        if (gate := super().nand(a, b)) > max(a, b, TRUE):
            self._reads.setdefault(gate, (b if a == TRUE else a, a if b == TRUE else b))
        return gate

    def shared_cell(self, cell: Cell, inputs: Bus) -> Bus:
        if (written := (cell, inputs)) in self._made:
            return self._made[written]
        if not isinstance(cell, Sum | Comparison) or max(inputs) <= TRUE or self._work < 0:
            return self._made.setdefault(written, self.cell(cell, inputs))
        terms = zip(cell.weights, map(self._polynomial, inputs), strict=True)
        total = _added([(cell.constant, {_ONE: 1}), *terms])
        modulus = 1 << cell.width if isinstance(cell, Sum) else 0
        form = modulus, frozenset(self._normal_form(total, modulus).items())
        if form in self._made:
            self.has_shared = True
        else:
            digits = self._made[form] = self.cell(cell, inputs)
            if isinstance(cell, Sum):
                self._sum_of |= dict.fromkeys(digits, (digits, cell, total))
        return self._made.setdefault(written, self._made[form])

    def _polynomial(self, wire: Wire, depth: int = _AND_DEPTH) -> Polynomial:
        """A NAND is a variable of its own, unless it is inverted."""
        if wire <= TRUE:
            return {_ONE: wire}
        a, b = self._reads.get(wire, (FALSE, TRUE))
        if a != b:
            return {frozenset({wire}): 1}
        if depth and a in self._reads:
            left, right = (self._polynomial(each, depth - 1) for each in self._reads[a])
            return _added((weight, _times(product, right)) for product, weight in left.items())
        return {_ONE: 1, frozenset({a}): -1}

    def _normal_form(self, total: Polynomial, modulus: int) -> Polynomial:
        """The latest sum goes first, since its polynomial may read earlier ones."""
        total, latest = _reduced(total, modulus), len(self._wires)
        while self._work >= 0:
            self._work -= len(total)
            read = (x for product in total for x in product if x < latest and x in self._sum_of)
            if (digit := max(read, default=None)) is None:
                break
            digits, cell, inner = self._sum_of[digit]
            total, latest = self._substituted(total, modulus, digits, cell, inner), digits[0]
        return total

    def _substituted(
        self, total: Polynomial, modulus: int, digits: Bus, cell: Sum, inner: Polynomial
    ) -> Polynomial:
        """With `inner` in the place of the digits, wherever they are a number times a product."""
        places, width = {digit: place for place, digit in enumerate(digits)}, cell.width
        multiples: defaultdict[Product, list[int]] = defaultdict(lambda: [0] * width)
        for product, weight in total.items():
            if len(own := [wire for wire in product if wire in places]) == 1:
                multiples[product - {*own}][places[own[0]]] = weight
        is_signed = cell.lowest < 0
        least = -(1 << width - 1) * is_signed
        is_exact = least <= cell.lowest and cell.highest < least + (1 << width)
        values = [1 << place for place in range(width)]
        values[-1] *= -1 if is_signed else 1
        number = {frozenset({digit}): value for digit, value in zip(digits, values, strict=True)}
        changes = [(1, total)]
        for factor, weights in multiples.items():
            scale = weights[0] * values[0]
            left_over = [x - scale * value for x, value in zip(weights, values, strict=True)]
            left_over.append(0 if is_exact else scale << width)  # What the digits lose.
            if not any(x % modulus if modulus else x for x in left_over) and self._work >= 0:
                changes += [(-scale, _times(factor, number)), (scale, _times(factor, inner))]
                self._work -= len(inner)
        return _reduced(_added(changes), modulus)


def _added(terms: Iterable[tuple[int, Polynomial]]) -> Polynomial:
    total = Counter[Product]()
    for scale, polynomial in terms:
        for product, weight in polynomial.items():
            total[product] += scale * weight
    return total


def _times(factor: Product, polynomial: Polynomial) -> Polynomial:
    return _added((weight, {product | factor: 1}) for product, weight in polynomial.items())


def _reduced(polynomial: Polynomial, modulus: int) -> Polynomial:
    """A modulus of 0 leaves the weights as they are."""
    weights = ((x, weight % modulus if modulus else weight) for x, weight in polynomial.items())
    return {product: weight for product, weight in weights if weight}
