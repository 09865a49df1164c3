"""The checker of sums: whether the wires that were built for a sum are its digits.

SAT cannot show that an adder tree adds. But each full adder, and each division that comes out even,
is a linear form over wires that is always 0. The sum less its digits must be a total of those,
modulo 2^width. That is checked in whole numbers, by code that nothing which builds a sum shares.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import gcd
from typing import NamedTuple

from nandnet.ir import (
    FALSE,
    NO_WIRE,
    TRUE,
    Bus,
    CellInstance,
    Design,
    Division,
    FullAdder,
    NoRemainder,
    TopDigit,
    Wire,
    Witness,
)
from nandnet.logic.cells.sums import Comparison, Sum, Term
from nandnet.support.arrays import Indices

Form = dict[Wire, int]
"""A weight for each wire. That of TRUE is the constant."""

_VARIABLES, _EVERY_ROW = (0xAA, 0xCC, 0xF0), 0xFF
_XOR_DEPTH = 3


class Unconfirmed(Exception):
    """A witness does not show what it should."""


def _confirm(fact: bool) -> None:
    if not fact:
        raise Unconfirmed


def total(terms: Iterable[tuple[int, Form]]) -> Form:
    """Σ factor · form."""
    found: Form = defaultdict(int)
    for factor, form in terms:
        for wire, weight in form.items():
            found[wire] += factor * weight
    return found


def _bounds(form: Form) -> tuple[int, int]:
    constant = form.get(TRUE, 0)
    weights = [weight for wire, weight in form.items() if wire != TRUE]
    return constant + sum(w for w in weights if w < 0), constant + sum(w for w in weights if w > 0)


class Constraint(NamedTuple):
    """Σ weight · wire ≥ threshold, in lowest terms, so that equal ones are written alike."""

    weights: frozenset[tuple[Wire, int]]
    threshold: int

    @classmethod
    def of(cls, form: Form, threshold: int) -> "Constraint":
        lowest, highest = _bounds(form)
        if not lowest < threshold <= highest:
            return cls(frozenset(), int(threshold > highest))
        weights = {wire: weight for wire, weight in form.items() if weight and wire != TRUE}
        common = gcd(*weights.values())
        reduced = frozenset([(wire, weight // common) for wire, weight in weights.items()])
        return cls(reduced, -((form.get(TRUE, 0) - threshold) // common))

    def __invert__(self) -> "Constraint":
        return Constraint(frozenset([(x, -w) for x, w in self.weights]), 1 - self.threshold)


class _Number(NamedTuple):
    """A form, and bounds that are proved for it."""

    form: Form
    lowest: int
    highest: int


class SumChecker:
    """Checks claims about the gates and comparisons of one design. Those are by their outputs."""

    def __init__(self, operands: Indices, comparisons: Mapping[Wire, CellInstance]) -> None:
        self._operands, self._comparisons = operands.tolist(), comparisons
        self._remainders: dict[Division, _Number] = {}

    def check(self, instance: CellInstance, witnesses: Sequence[Witness]) -> None:
        """Raises Unconfirmed, unless the instance's outputs are what its cell says."""
        cell, inputs, outputs = instance.cell, instance.inputs, instance.outputs
        assert isinstance(cell, Sum | Comparison)
        value = self._value(cell.weights, cell.constant, inputs)
        if isinstance(cell, Sum):
            _confirm(len(outputs) == cell.width)
            self._check_digits(value, outputs, witnesses)
        elif witnesses and isinstance(top := witnesses[-1], TopDigit):
            self._check_top_digit(Constraint.of(value, 1), instance, top, witnesses)
        else:
            _confirm(len(outputs) == 1 and self._tells(outputs[0], Constraint.of(value, 1)))

    def _check_digits(self, value: Form, digits: Bus, witnesses: Sequence[Witness]) -> None:
        modulus = 1 << len(digits)
        terms = [(-1 << place, digit) for place, digit in enumerate(digits)]
        zeros = []
        for each in witnesses:
            if isinstance(each, FullAdder):
                self._check_adder(each, drops_carry=each.place == len(digits) - 1)
                weight = 1 << each.place
                terms += [(-weight, wire) for wire in each.inputs]
                terms += [(weight, each.digit), (2 * weight, each.carry)]
            elif isinstance(each, NoRemainder):
                zero = self._remainder(each.division)
                _confirm(zero.lowest == zero.highest == 0)
                zeros.append((-1 << each.place, zero.form))
        error = total([(1, value), (1, self._form(terms)), *zeros])
        _confirm(not any(weight % modulus for weight in error.values()))

    def _check_top_digit(
        self, wanted: Constraint, instance: CellInstance, top: TopDigit, rest: Sequence[Witness]
    ) -> None:
        value, half = (
            self._value(top.weights, top.constant, instance.inputs),
            1 << len(top.digits) - 1,
        )
        self._check_digits(value, top.digits, rest)
        lowest, highest = _bounds(value)
        _confirm(lowest >= 0 and highest < 2 * half)
        digit, output = self._literal(top.digits[-1]), self._literal(*instance.outputs)
        told = Constraint.of(value, half)
        _confirm((output, wanted) in ((digit, told), (digit ^ 1, ~told)))

    def _check_adder(self, adder: FullAdder, *, drops_carry: bool) -> None:
        a, b, c, digit, carry = self._tables(adder.inputs, adder.digit, adder.carry)
        _confirm(digit == a ^ b ^ c and (drops_carry or carry == a & b | a & c | b & c))

    def _tables(self, inputs: tuple[Wire, Wire, Wire], *outputs: Wire) -> list[int]:
        """The truth tables of all these, or -1. An input that the others decide is no variable."""
        tables, variables = {FALSE: 0}, iter(_VARIABLES)
        for literal in sorted(map(self._literal, inputs)):
            if self._table(literal >> 1, tables, _XOR_DEPTH) is None:
                tables[literal >> 1] = next(variables)
        found = [self._table(wire, tables, 2 * _XOR_DEPTH) for wire in (*inputs, *outputs)]
        _confirm(None not in found[: len(inputs)])
        return [-1 if each is None else each for each in found]

    def _table(self, wire: Wire, tables: dict[Wire, int], depth: int) -> int | None:
        """None unless the wires in `tables` decide it, within so many gates."""
        origin, negated = divmod(self._literal(wire), 2)
        if origin not in tables:
            left, right = self._operands[origin]
            if not depth or left == NO_WIRE or (a := self._table(left, tables, depth - 1)) is None:
                return None
            if (b := self._table(right, tables, depth - 1)) is None:
                return None
            tables[origin] = _EVERY_ROW ^ a & b
        return tables[origin] ^ negated * _EVERY_ROW

    def _remainder(self, division: Division) -> _Number:
        if division not in self._remainders:
            number, divisor, count = (
                self._dividend(division),
                division.divisor,
                len(division.quotient),
            )
            _confirm(number.lowest >= 0 and divisor > 0 and number.highest // divisor <= count)
            for k, wire in enumerate(division.quotient):
                form, multiple = number.form, (k + 1) * divisor
                if division.cases:
                    self._check_cases(wire, form, multiple, division.late, *division.cases[k])
                else:
                    _confirm(self._tells(wire, Constraint.of(form, multiple)))
            form = total(
                [(1, number.form), (1, self._form((-divisor, x) for x in division.quotient))]
            )
            self._remainders[division] = _Number(form, 0, min(divisor - 1, number.highest))
        return self._remainders[division]

    def _check_cases(
        self, wire: Wire, form: Form, threshold: int, late: Wire, without: Wire, with_: Wire
    ) -> None:
        """The wire tells whether the form reaches the threshold, by cases on `late`."""
        origin, negated = divmod(self._literal(late), 2)
        weight = -form.get(origin, 0) if negated else form.get(origin, 0)
        rest = total([(1, form), (-weight, self._form([(1, late)]))])
        _confirm(weight >= 0 and self._tells(without, Constraint.of(rest, threshold)))
        _confirm(self._tells(with_, Constraint.of(rest, threshold - weight)))
        carry, generate, propagate, found = self._tables((late, without, with_), wire)
        _confirm(found == generate | carry & propagate)

    def _dividend(self, division: Division) -> _Number:
        wires = self._form((w, x) for w, x in division.terms if not isinstance(x, Division))
        parts = [(1, _Number(wires, *_bounds(wires)))]
        parts += [(w, self._remainder(x)) for w, x in division.terms if isinstance(x, Division)]
        form, over = total((w, x.form) for w, x in parts), division.over
        _confirm(over > 0 and not any(weight % over for weight in form.values()))
        ranges = [sorted((w * x.lowest, w * x.highest)) for w, x in parts]
        lowest, highest = map(sum, zip(*ranges, strict=True))
        highest = min(highest, _bounds(form)[1])
        return _Number({x: w // over for x, w in form.items()}, -(-lowest // over), highest // over)

    def _tells(self, wire: Wire, constraint: Constraint) -> bool:
        """Whether the wire is a comparison cell with just this constraint, or is all it reads."""
        origin, negated = divmod(self._literal(wire), 2)
        meanings = [self._form([(1, origin)])]
        if (each := self._comparisons.get(origin)) and isinstance(cell := each.cell, Comparison):
            meanings.insert(0, self._value(cell.weights, cell.constant, each.inputs))
        wanted = ~constraint if negated else constraint
        return any(Constraint.of(form, 1) == wanted for form in meanings)

    def _value(self, weights: Sequence[int], constant: int, inputs: Bus) -> Form:
        return self._form([(constant, TRUE), *zip(weights, inputs, strict=True)])

    def _form(self, terms: Iterable[Term]) -> Form:
        """Over wires that are neither buffers nor NOTs."""
        form: Form = defaultdict(int)
        for weight, wire in terms:
            origin, negated = divmod(self._literal(wire), 2)
            form[origin] += -weight if negated else weight
            form[TRUE] += weight * negated
        form.pop(FALSE, None)
        return form

    def _literal(self, wire: Wire) -> int:
        """Twice the wire that this one copies, plus 1 if it negates it. TRUE negates FALSE."""
        negated = 0
        while True:
            a, b = self._operands[wire]
            if a == NO_WIRE or b not in (a, NO_WIRE):
                return (wire if wire <= TRUE else 2 * wire) ^ negated
            wire, negated = a, negated ^ (a == b)


def check_merges(written: Design, merged: Sequence[CellInstance]) -> None:
    """Raises Unconfirmed, unless each merged cell drives its wires as the written one does.

    What a merge changed must vanish, modulo its width, once the digits of earlier sums in it are
    replaced by their terms.
    """
    drivers = written.drivers()
    originals = {each.outputs: each.renumbered(drivers) for each in written.cells}
    _confirm([each.outputs for each in merged] == sorted(originals))
    identities: dict[Wire, tuple[Form, int]] = {}
    """By a sum's first digit: its terms less its digits, and a number that divides that."""
    for new in merged:
        old = originals[new.outputs]
        if not (isinstance(old.cell, Sum) and isinstance(new.cell, Sum)):
            _confirm(old == new)
            continue
        value, modulus = _terms(new.cell, new.inputs), 1 << len(new.outputs)
        error = total([(1, _terms(old.cell, old.inputs)), (-1, value)])
        for first in sorted(identities.keys() & set(old.inputs), reverse=True):
            (excess, divisor), scale = identities[first], error[first]
            _confirm(scale * divisor % modulus == 0)
            error = total([(1, error), (scale, excess)]) if scale else error
        _confirm(not any(weight % modulus for weight in error.values()))
        digits = {wire: 1 << place for place, wire in enumerate(new.outputs)}
        lowest, highest = _bounds(value)
        is_exact = lowest >= 0 and highest < modulus
        identities[new.outputs[0]] = total([(1, value), (-1, digits)]), 0 if is_exact else modulus


def _terms(cell: Sum, inputs: Bus) -> Form:
    terms = zip((cell.constant, *cell.weights), (TRUE, *inputs), strict=True)
    return total((weight, {wire: 1}) for weight, wire in terms)
