"""Functions as a logic course has them: numbered minterms, and minimal two-level forms.

A minimal sum uses only prime implicants, so an integer programme chooses among those: the fewest
products, and then the fewest literals. A minimal product of sums is a minimal sum for the NOT.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np

from nandnet.ir import Netlist
from nandnet.logic.cells.dont_cares import care_set, specified
from nandnet.logic.functions.specification import PartialFunction, netlist_of, output_tables
from nandnet.logic.functions.two_level import Cube, irredundant
from nandnet.logic.truth_tables import Table, everywhere, rows_of, split

MAX_EXACT_VARIABLES = 8
_MOST_BRANCHES = 200
"""Of the search for the cheapest cover. A few dense functions of 8 variables need more."""
_MOST_COVERS, _MOST_STEPS = 64, 5_000
"""Of the search for every minimal cover."""
LETTER = re.compile(r"[^\W\d_₀-₉](?:_?[\d₀-₉]+)?")
"""A variable as textbooks write it: one letter, and perhaps a subscript."""


@dataclass(frozen=True)
class TwoLevelForm:
    cubes: list[Cube]
    """Short ones first."""
    is_minimal: bool


@dataclass(frozen=True)
class NamedFunction:
    name: str
    variables: tuple[str, ...]
    """The most significant first, so the table's variable 0 is the last."""
    rows: PartialFunction

    @property
    def minterms(self) -> list[int]:
        return self.numbers(self.rows.on)

    @property
    def maxterms(self) -> list[int]:
        return self.numbers(self.rows.off)

    @property
    def dont_cares(self) -> list[int]:
        return self.numbers(everywhere(len(self.variables)) ^ self.rows.on ^ self.rows.off)

    @property
    def is_exact(self) -> bool:
        """Whether the two forms are known to be minimal."""
        return self._ones.is_minimal and self._zeros.is_minimal

    @property
    def products(self) -> list[Cube]:
        return self._ones.cubes

    @property
    def sums(self) -> list[Cube]:
        """The rows on which each is 0."""
        return self._zeros.cubes

    @property
    def sum_of_products(self) -> str:
        return self.cover_text(self.products)

    @cached_property
    def product_of_sums(self) -> str:
        return self._and.join(self.sum_texts) or "1"

    @property
    def sum_texts(self) -> list[str]:
        """With brackets where the product needs them."""
        sums = [" + ".join(self._literals(cube, negated=True)) or "0" for cube in self.sums]
        return [f"({text})" if len(sums) > 1 and " + " in text else text for text in sums]

    @property
    def in_nands(self) -> str:
        """The sum of products by De Morgan's law, with each NAND as a primed product."""
        return self._two_levels(self.products, self._and, negated=False) or self.sum_of_products

    @property
    def in_nors(self) -> str:
        return self._two_levels(self.sums, " + ", negated=True) or self.product_of_sums

    @cached_property
    def primes(self) -> dict[Cube, Table]:
        """Each prime implicant that has a minterm, with its minterms. Short ones come first."""
        count, on = len(self.variables), self.rows.on
        primes = _primes(everywhere(count) ^ self.rows.off, count)
        return {x: primes[x] & on for x in sorted(primes, key=_book_order) if primes[x] & on}

    @property
    def essential_primes(self) -> list[Cube]:
        once = twice = 0
        for rows in self.primes.values():
            once, twice = once | rows, twice | once & rows
        return [cube for cube, rows in self.primes.items() if rows & ~twice]

    def minimal_covers(self) -> tuple[list[list[Cube]], bool]:
        """Those that cost what `products` does, and whether they are known to be all.

        The search branches on the row with the fewest primes. A prime that has been tried for a
        row is left out of the later branches, so no cover is found twice.
        """
        found, steps = list[list[Cube]](), _MOST_STEPS
        cost = len(self.products), sum(map(len, self.products))
        pending = [(list[Cube](), self.rows.on, list(self.primes))]
        while pending and steps and len(found) <= _MOST_COVERS:
            (chosen, left, allowed), steps = pending.pop(), steps - 1
            if not left and (len(chosen), sum(map(len, chosen))) == cost:
                found.append(sorted(chosen, key=_book_order))
            elif left:
                rows = [[x for x in allowed if self.primes[x] >> k & 1] for k in self.numbers(left)]
                if len(chosen) + _independent(rows) > cost[0]:
                    continue
                for cube in min(rows, key=len):
                    allowed = [each for each in allowed if each != cube]
                    pending.append(([*chosen, cube], left & ~self.primes[cube], allowed))
        found.sort(key=lambda cover: [*map(_book_order, cover)])
        is_all = not pending and len(found) <= _MOST_COVERS and self._ones.is_minimal
        return found[:_MOST_COVERS] or [self.products], is_all

    def cover_text(self, cubes: Sequence[Cube]) -> str:
        return " + ".join(map(self.product_text, cubes)) or "0"

    def _two_levels(self, cubes: list[Cube], sign: str, *, negated: bool) -> str | None:
        """A term of one literal needs no gate. A constant or a lone literal gives None."""
        if sum(map(len, cubes)) <= 1:
            return None
        terms = [
            f"({sign.join(self._literals(cube, negated=negated))})'"
            if len(cube) > 1
            else self._literals(cube, negated=not negated)[0]
            for cube in cubes
        ]
        return f"({sign.join(terms)})'"

    def product_text(self, cube: Cube) -> str:
        return self._and.join(self._literals(cube)) or "1"

    @cached_property
    def _ones(self) -> TwoLevelForm:
        return minimal_cover(self.rows, len(self.variables))

    @cached_property
    def _zeros(self) -> TwoLevelForm:
        return minimal_cover(~self.rows, len(self.variables))

    @property
    def _and(self) -> str:
        return "" if all(map(LETTER.fullmatch, self.variables)) else "·"

    def _literals(self, cube: Cube, *, negated: bool = False) -> list[str]:
        literals = sorted(cube, reverse=True)
        return [self.variables[~(x >> 1)] + "'" * (x & 1 ^ negated) for x in literals]

    def numbers(self, table: Table) -> list[int]:
        return [*map(int, np.flatnonzero(rows_of(table, len(self.variables))))]


def variables_of(netlist: Netlist) -> tuple[str, ...]:
    """The sources, listed as in a table, or else as in a book."""
    ports = netlist.registers + netlist.inputs
    variables = [name for port in ports for name in reversed(port.bit_names)]
    return tuple(variables if netlist.written.declares_inputs else in_book_order(variables))


def named_functions(netlist: Netlist) -> list[NamedFunction]:
    """Each sink over `variables_of` the netlist."""
    variables = variables_of(netlist)
    places = [~variables.index(name) for name in netlist.source_names]

    def tables(gates: Netlist) -> list[Table]:
        return output_tables(
            netlist_of(len(places), lambda new, bus: new.sinks_of(gates, [bus[k] for k in places]))
        )

    cares = tables(specified(netlist) or care_set(netlist))
    sinks = zip(netlist.sink_names, tables(netlist), cares, strict=True)
    return [
        NamedFunction(name, variables, PartialFunction(table & care, ~table & care))
        for name, table, care in sinks
    ]


def step_text(weights: Sequence[float], names: Sequence[str]) -> str:
    """A perceptron as `step(-2a - 2b + 3)`. Its bias is the last of the weights."""
    terms = [
        f" {'+-'[weight < 0]} {'' if name and abs(weight) == 1 else f'{abs(weight):.15g}'}{name}"
        for weight, name in zip(weights, [*names, ""], strict=True)
        if weight
    ]
    text = "".join(terms) or " + 0"
    return f"step({'-' * (text[1] == '-')}{text[3:]})"


def in_book_order(names: Collection[str]) -> list[str]:
    """By the alphabet, then by subscript: `x1, x2, x10`, but `S1, S0` for bits numbered from 0."""
    stems = {name: name.rstrip("0123456789₀₁₂₃₄₅₆₇₈₉") for name in names}
    from_0 = {stem for name, stem in stems.items() if name[len(stem) :] in ("0", "₀")}
    ordered: list[str] = []
    by_subscript = sorted(names, key=lambda x: (stems[x].casefold(), stems[x], len(x), x))
    for stem, family in groupby(by_subscript, key=stems.get):
        ordered += [*family][:: -1 if stem in from_0 else 1]
    return ordered


def minimal_cover(function: PartialFunction, count: int) -> TwoLevelForm:
    """With too many variables the cover is only irredundant."""
    allowed = everywhere(count) ^ function.off
    cubes = list(irredundant(function.on, allowed, tuple(range(count))))
    if (is_minimal := count <= MAX_EXACT_VARIABLES) and cubes:
        cheapest, is_minimal = _cheapest(_primes(allowed, count), function.on, count)
        cubes = cheapest or cubes
    return TwoLevelForm(sorted(cubes, key=_book_order), is_minimal)


def _book_order(cube: Cube) -> tuple[int, list[int]]:
    return len(cube), sorted(-(x ^ 1) for x in cube)


def _independent(rows: list[list[Cube]]) -> int:
    """A number of rows of which no two share a prime, so that each needs its own."""
    taken, count = set[Cube](), 0
    for primes in sorted(rows, key=len):
        if taken.isdisjoint(primes):
            taken, count = taken.union(primes), count + 1
    return count


@lru_cache(maxsize=1 << 12)
def _primes(table: Table, count: int) -> dict[Cube, Table]:
    """Each prime implicant, with its rows. One has the last variable unless both halves hold it."""
    if table in (0, everywhere(count)):
        return {Cube(): table} if table else {}
    (low, high), half = split(table, count), 1 << count - 1
    shared = _primes(low & high, count - 1)
    primes = {cube: rows | rows << half for cube, rows in shared.items()}
    for part, literal, shift in (low, 2 * count - 1, 0), (high, 2 * count - 2, half):
        own = _primes(part, count - 1).items()
        primes |= {cube | {literal}: rows << shift for cube, rows in own if cube not in shared}
    return primes


def _cheapest(primes: dict[Cube, Table], needed: Table, count: int) -> tuple[list[Cube], bool]:
    """The best cover that the search finds, if any, and whether the search was complete."""
    covers = np.array([rows_of(rows, count) for rows in primes.values()]).T[rows_of(needed, count)]
    chosen = covers[covers.sum(axis=1) == 1].any(axis=0)  # the essential primes
    is_complete = True
    if len(left := covers[~covers[:, chosen].any(axis=1)]):
        from scipy.optimize import LinearConstraint, milp

        # One more product outweighs all the literals that a minimal cover can have.
        costs = np.array([len(cube) + count * len(left) for cube in primes])
        constraint = LinearConstraint(left, lb=1)
        found = milp(
            costs,
            constraints=constraint,
            integrality=[1],
            options={"mip_rel_gap": 0, "node_limit": _MOST_BRANCHES},
        )
        if found.x is None:
            return [], False
        chosen, is_complete = chosen | (found.x > 0.5), bool(found.success)
    return [cube for cube, is_chosen in zip(primes, chosen, strict=True) if is_chosen], is_complete
