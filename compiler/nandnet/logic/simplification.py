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
from nandnet.logic.cells.dont_cares import care_set
from nandnet.logic.functions.specification import PartialFunction, netlist_of, output_tables
from nandnet.logic.functions.two_level import Cube, irredundant
from nandnet.logic.truth_tables import Table, everywhere, rows_of, split

MAX_EXACT_VARIABLES = 8
_MOST_BRANCHES = 200
"""Of the search for the cheapest cover. A few dense functions of 8 variables need more."""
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
        return self._numbers(self.rows.on)

    @property
    def maxterms(self) -> list[int]:
        return self._numbers(self.rows.off)

    @property
    def dont_cares(self) -> list[int]:
        return self._numbers(everywhere(len(self.variables)) ^ self.rows.on ^ self.rows.off)

    @property
    def is_exact(self) -> bool:
        """Whether the two forms are known to be minimal."""
        return self._ones.is_minimal and self._zeros.is_minimal

    @property
    def products(self) -> list[Cube]:
        return self._ones.cubes

    @property
    def sum_of_products(self) -> str:
        return " + ".join(map(self.product_text, self.products)) or "0"

    @cached_property
    def product_of_sums(self) -> str:
        cubes = self._zeros.cubes
        sums = [" + ".join(self._literals(cube, negated=True)) or "0" for cube in cubes]
        bracketed = [f"({text})" if len(sums) > 1 and " + " in text else text for text in sums]
        return self._and.join(bracketed) or "1"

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

    def _numbers(self, table: Table) -> list[int]:
        return [*map(int, np.flatnonzero(rows_of(table, len(self.variables))))]


def named_functions(netlist: Netlist) -> list[NamedFunction]:
    """Each sink over the sources, which are listed as in a table, or else as in a book."""
    ports = netlist.registers + netlist.inputs
    variables = tuple(name for port in ports for name in reversed(port.bit_names))
    if not netlist.written.declares_inputs:
        variables = tuple(in_book_order(variables))
    places = [~variables.index(name) for name in netlist.source_names]

    def tables(gates: Netlist) -> list[Table]:
        return output_tables(
            netlist_of(len(places), lambda new, bus: new.sinks_of(gates, [bus[k] for k in places]))
        )

    sinks = zip(netlist.sink_names, tables(netlist), tables(care_set(netlist)), strict=True)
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
    cubes.sort(key=lambda cube: (len(cube), sorted(-(x ^ 1) for x in cube)))
    return TwoLevelForm(cubes, is_minimal)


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
